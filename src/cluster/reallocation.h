/* Moves messages that are not fixed, and not in doubt, away from a channel that has failed or a
 * destination that refuses them, to another instance that can take them now. */
#pragma once

#include "cluster/sender.h"

/* When the channel's health has changed. Both tell the rescuers too. */
void reallocate_soon(struct sender *sender);
/* When another way has opened. */
void reallocate_all_soon(struct cluster *cluster);
/* When a body that it may be waiting for has come. */
void reallocation_resume(struct sender *sender);
/* When a batch has been answered. */
void reallocation_room_made(struct cluster *cluster);
void reallocation_cancel(struct sender *sender);
