/* Gets and channels drop the expired messages that they meet. A sweep finds the rest, and runs
 * only on a queue that has had a message with an expiry. */
#pragma once

#include "qmgr/entry.h"

/* Call for each entry that becomes available. */
void expiry_watch(struct queue *queue, const struct entry *entry);
/* When a message that is put now runs out, from MQMD.Expiry. */
int64_t expiry_deadline(const struct qmgr *qm, int32_t tenths);
/* What MQMD.Expiry shows for an entry: the time that is left. */
int32_t expiry_remaining(const struct qmgr *qm, const struct entry *entry);
