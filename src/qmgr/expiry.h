/* Gets and channels drop the expired messages that they meet. A sweep finds the rest, and runs
 * only on a queue that has had a message with an expiry. */
#pragma once

#include "qmgr/entry.h"

enum expiry_outcome {
    EXPIRY_DROPPED,
    EXPIRY_LATER, /* its report needs its body, which is being read: see body_of */
    EXPIRY_KEPT,  /* there is no room for its report; the sweep will try again */
};

/* The only way that an offered entry which has expired is removed. Its report, if it asks for one,
 * goes into the same batch of the log. */
enum expiry_outcome expiry_drop(struct entry *entry);
/* Call for each entry that becomes available. */
void expiry_watch(struct queue *queue, const struct entry *entry);
/* When a message that is put now runs out, from MQMD.Expiry. */
int64_t expiry_deadline(const struct qmgr *qm, int32_t tenths);
/* What MQMD.Expiry shows: the time that is left. */
int32_t expiry_remaining(const struct qmgr *qm, int64_t expires_ms);
