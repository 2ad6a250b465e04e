/* A fuzz target starts a queue manager for every input, and most of that time goes on the default
 * objects. So it prepares a disk once, without those that it has no use for. */
#pragma once

#include "fakes/machine.h"

enum {
    LEAN_SEGMENT_BYTES = 32 * 1024
};

/* Deletes most SYSTEM objects, stops the queue manager, and returns a copy of its disk. */
struct sim_disk *lean_disk_from(struct machine *machine);
