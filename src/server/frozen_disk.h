/* A read-only view of a log that may be in use. It holds each file open under a shared lock, so
 * the queue manager can still remove a segment, but will not overwrite one. Frames that are added
 * to the newest segment show; later segments do not. */
#pragma once

#include "base/error.h"
#include "store/disk.h"

/* It takes a descriptor for each file, and has only the blocking form. */
struct disk *frozen_disk_open(int directory, struct error *error);
/* Accepts NULL. */
void frozen_disk_close(struct disk *disk);
