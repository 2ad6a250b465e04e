/* Loads the mirror afresh, a page in each turn, and then calls group_loaded. */
#pragma once

#include "shared/group.h"

void snapshot_load(struct group *group);
void snapshot_abandon(struct group *group);
