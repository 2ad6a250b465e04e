/* A unit of work: puts and gets that happen together or not at all. Empty when zeroed.
 *
 * Until the commit the log holds only bodies, which recovery ignores, so a crash backs it out with
 * no work. The commit goes into one batch. */
#pragma once

#include "mq/reasons.h"
#include "qmgr/route.h"

struct unit {
    struct list puts;
    struct list gets;
    uint32_t count;
    bool persistent;
};

/* Where one message goes. */
struct target {
    struct queue *queue;
    const struct address *address; /* for a transmission queue; otherwise NULL */
};

/* Applies the queue's limits. The message's priority and persistence are real values. */
enum reason unit_put(struct qmgr *qm, struct unit *unit, const struct target *target,
                     const struct message *message, int64_t expires_ms);
void unit_get(struct qmgr *qm, struct unit *unit, struct entry *entry);

/* These empty the unit, and return whether the outcome waits for store_sync. A commit shows its
 * puts once it is durable; setting `persistent` first keeps them behind earlier commits. */
bool unit_commit(struct qmgr *qm, struct unit *unit);
bool unit_backout(struct qmgr *qm, struct unit *unit);

/* Whether a transmission queue may hold messages whose commit is not durable yet. */
static inline bool commits_in_flight(const struct qmgr *qm)
{
    return !list_empty(&qm->committing);
}

/* For qmgr_free: drops the commits that are waiting for their flush. */
void units_free(struct qmgr *qm);
