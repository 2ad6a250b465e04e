/* How far a file has been loaded to a queue. It is a message on the queue manager, replaced in each
 * of the load's units of work, so it is exact whatever ends when. */
#pragma once

#include "base/error.h"
#include "client/client.h"

#define LOAD_PROGRESS_QUEUE "SYSTEM.LOAD.PROGRESS.QUEUE"

enum {
    LOAD_PROGRESS_ENTRIES = 2 /* in a unit of work */
};

struct load_progress {
    struct client *client;
    int32_t handle;
    struct mq_id key;
    uint64_t loaded; /* the number of the last message that an earlier run loaded, or 0 */
};

bool load_progress_open(struct load_progress *progress, struct client *client, const char *qmgr,
                        const struct mq_id *file, const char *queue, struct error *error);
/* Under syncpoint. */
enum reason load_progress_save(struct load_progress *progress, uint64_t loaded);
/* At once. */
enum reason load_progress_forget(struct load_progress *progress);
