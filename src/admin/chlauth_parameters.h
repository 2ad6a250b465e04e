/* The keywords that SET CHLAUTH and DISPLAY CHLAUTH share. */
#pragma once

#include "qmgr/attribute_table.h"

extern const struct attribute chlauth_profile;
extern const struct attribute chlauth_type;
extern const struct attribute chlauth_address;
extern const struct attribute chlauth_addrlist;
extern const struct attribute chlauth_chckclnt;
extern const struct attribute chlauth_clntuser;
extern const struct attribute chlauth_custom;
extern const struct attribute chlauth_descr;
extern const struct attribute chlauth_mcauser;
extern const struct attribute chlauth_qmname;
extern const struct attribute chlauth_sslcerti;
extern const struct attribute chlauth_sslpeer;
extern const struct attribute chlauth_userlist;
extern const struct attribute chlauth_usersrc;
extern const struct attribute chlauth_warn;
