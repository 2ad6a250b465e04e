/* Checks and salvages the log of a stopped queue manager. Neither changes that log. Both fail only
 * when they cannot do their work; damage goes to the findings. */
#pragma once

#include "base/error.h"
#include "store/disk.h"
#include "store/findings.h"

/* Reads every frame of every segment and index, and the body of every item. */
bool log_verify(struct disk *disk, struct findings *findings, struct error *error);
/* Writes every whole item to a new log, marked as restored, on the empty disk `to`. `run_id` is
 * random. */
bool log_salvage(struct disk *from, struct disk *to, uint64_t run_id, struct findings *findings,
                 struct error *error);
