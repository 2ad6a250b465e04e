/* Moves messages that are not fixed, and not in doubt, away from a channel that has failed or a
 * destination that refuses them, to another instance that can take them now. */
#pragma once

#include "cluster/sender.h"

void reallocate_soon(struct sender *sender);
/* When another way has opened. */
void reallocate_all_soon(struct cluster *cluster);
void reallocation_cancel(struct sender *sender);
