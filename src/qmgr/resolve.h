/* Name resolution: from the names that a sender gives to where its messages go. */
#pragma once

#include "qmgr/router.h"
#include "qmgr/unit.h"

enum destination_kind {
    TO_LOCAL_QUEUE,
    TO_MODEL_QUEUE,
    TO_TRANSMISSION_QUEUE,
    TO_CLUSTER_QUEUE, /* any instance, a local one included */
    TO_CLUSTER_QMGR,
};

struct destination {
    enum destination_kind kind;
    mq_name queue;
    mq_name qmgr;
    struct object *named; /* the first local definition that the queue's name matched */
    struct object *local; /* the local queue, instance, model or transmission queue */
};

struct resolution {
    const char *queue;
    const char *qmgr;
    bool local_only;       /* for input, a cluster queue means the instance that is here */
    bool out_of_time;      /* the repositories did not answer: go by what is known */
    struct lookup *waiter; /* may be NULL */
    int64_t wait_ms;       /* set: how long the answer is worth waiting for */
};

/* MQRC_CALL_IN_PROGRESS means that the repositories are being asked. Resolve again once the
 * waiter is answered, or after wait_ms with out_of_time set. */
enum reason resolve(struct qmgr *qm, struct resolution *request, struct destination *destination);

/* Where one message goes. `bound` is an earlier choice to keep, or NULL. */
enum reason destination_choose(struct qmgr *qm, const struct destination *destination,
                               const struct placement *bound, bool from_cluster_channel,
                               struct placement *placement);

static inline struct target placement_target(const struct placement *placement)
{
    return placement->local ? (struct target){placement->local->queue, NULL}
                            : (struct target){placement->xmitq, &placement->address};
}
