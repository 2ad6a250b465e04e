/* A message that comes from another queue manager. */
#pragma once

#include "qmgr/identity.h"
#include "qmgr/unit.h"

struct arrival {
    const struct identity *peer;
    bool from_cluster_channel;
    bool rescued;           /* it has arrived once already, at another instance of its queue */
    uint32_t backout_count; /* from there */
    const char *queue;
    const char *qmgr;
    struct message message;
    int64_t expires_ms;
};

/* Puts it where its names resolve to here, which may be onward, if the peer may reach that. */
enum reason arrival_deliver(struct qmgr *qm, struct unit *unit, struct arrival *arrival);
/* For one that cannot be delivered: puts it on the dead-letter queue, or drops it if its sender
 * asked for that, and makes its exception report. False if it must wait instead. */
bool arrival_dead_letter(struct qmgr *qm, struct unit *unit, const struct arrival *arrival,
                         enum reason reason, bool use_dead_letter_queue);
