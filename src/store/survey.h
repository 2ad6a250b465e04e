/* Reads a log's items without opening a store, and without writing. It blocks on the disk, and
 * keeps about 70 bytes for each item in memory. */
#pragma once

#include "store/builder.h"
#include "store/replay.h"

struct survey {
    struct disk *disk;
    void *context;
    /* As in struct replay. It may hear of one place more than once. */
    void (*tolerate)(void *context, const char *damage);
    /* Each live item, once. `damage` is NULL if its body is whole; otherwise the body is what
     * could be read of it. Returning false ends the survey. */
    bool (*visit)(void *context, const struct whole_item *item, const char *damage,
                  struct error *error);

    struct frame last;
    bool torn;
};

bool survey_run(struct survey *survey, struct error *error);
