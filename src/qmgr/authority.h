/* Authority records: what an identity may do to an object. */
#pragma once

#include "qmgr/identity.h"
#include "qmgr/qmgr.h"

/* The MQI's MQZAO_ bits. */
enum {
    RIGHT_CONNECT = 0x1,
    RIGHT_BROWSE = 0x2,
    RIGHT_GET = 0x4,
    RIGHT_PUT = 0x8,
    RIGHT_INQUIRE = 0x10,
    RIGHT_SET = 0x20,
    RIGHT_PASS_IDENTITY = 0x40,
    RIGHT_PASS_ALL = 0x80,
    RIGHT_SET_IDENTITY = 0x100,
    RIGHT_SET_ALL = 0x200,
    RIGHT_ALTERNATE_USER = 0x400,
    RIGHT_DELETE = 0x20000,
};

/* These numbers are stored. */
enum profile_type {
    PROFILE_QMGR = 1,
    PROFILE_QUEUE = 2,
    PROFILE_RQMNAME = 3,
    PROFILE_NAMELIST = 4,
};

/* Whether the identity has all those rights. If not, it logs what is missing, with the narrowest
 * MQSC that would allow it. */
bool authority_check(struct qmgr *qm, const struct identity *identity, enum profile_type type,
                     const char *name, uint32_t rights);
