/* DISPLAY ROUTE and DISPLAY DRAIN: the views of cluster/explain.h, as rows of several TYPEs. */
#pragma once

#include "admin/command.h"

extern const struct command_type route_commands[];
#define DISPLAY_ROUTE (&route_commands[0])
