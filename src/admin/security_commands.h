#pragma once

#include "admin/command.h"

extern const struct command_type chlauth_set_commands[];
extern const struct command_type chlauth_display_commands[];
/* SET, DISPLAY and DELETE AUTHREC, and REFRESH SECURITY. */
extern const struct command_type security_commands[];
