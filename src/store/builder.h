/* Writes a new log from whole items, for creating, restoring and salvaging. It blocks on the
 * disk. */
#pragma once

#include "store/findings.h"
#include "store/format.h"

struct builder {
    struct disk *disk;
    uint32_t segment_bytes;
    struct frame frame;
    struct writer bodies;
    struct writer records;
};

/* The disk must hold no log. `run_id` and `segment_bytes` are as in store_config. */
struct builder builder_start(struct disk *disk, uint64_t run_id, uint32_t segment_bytes,
                             bool restored);
bool builder_add(struct builder *builder, const struct whole_item *item, struct error *error);
/* The log is durable when this succeeds. */
bool builder_finish(struct builder *builder, uint64_t next_id, struct error *error);
void builder_free(struct builder *builder);

/* The size that segments grow to, for a store_config's `segment_bytes`. */
uint32_t segment_bytes_limit(uint32_t configured);
