/* Finds the end of the log, and plays the committed changes that lead to it. It blocks on the
 * disk, and writes nothing. */
#pragma once

#include "store/scan.h"

struct replay {
    struct disk *disk;
    const struct inventory *inventory;
    struct error *error;

    void *context;
    /* `segment` is where the change's batch begins. False if it cannot be understood. */
    bool (*apply)(void *context, const struct change *change, uint32_t segment);
    /* If this is set, the replay tells it of damage and goes on with every record that is
     * whole, even if its batch is not. Otherwise damage ends the replay. */
    void (*tolerate)(void *context, const char *damage);
    /* Optional: an index is damaged, and its segment was read instead. */
    void (*index_ignored)(void *context, uint32_t segment);
    /* Optional: each frame of the newest segment. */
    void (*newest_frame)(void *context, const struct frame *frame, struct slice records);

    struct frame last;
    uint64_t torn_end; /* of a torn frame that follows the last; 0 if there is none */
    uint64_t bytes_read;
    bool damaged; /* whether a failure was for damage, which a salvage can get past */
};

static inline uint32_t replay_end(const struct replay *replay)
{
    return replay->last.offset + (uint32_t)frame_size(&replay->last);
}

bool replay_find_end(struct replay *replay);
/* May be repeated, and then plays the same changes, even if the log has grown. */
bool replay_changes(struct replay *replay);
/* Takes the replay's error as damage. Returns whether to go on. */
bool replay_meet_damage(struct replay *replay);
