/* Moves messages from this queue manager's instance of a cluster queue to another: toward a
 * consumer when it has none (RESCUE), or anywhere when it is being drained.
 *
 * A message stays on its queue, hidden, until the target has it, and crosses the channel under the
 * same exactly-once rules as any other. If the target refuses it, it is simply shown again. */
#pragma once

#include "cluster/state.h"

void rescue_free(struct cluster *cluster);
void rescue_queue_changed(struct router *router, struct queue *queue);
/* After its definition has changed; with NULL, after anyone's may have. */
void rescue_reconsider(struct cluster *cluster, const char *queue);
/* After news of the queue's other instances, or of the ways to them; with NULL, of any queue's. */
void rescue_wake(struct cluster *cluster, const char *queue);
/* A handle is open for destructive input, or was within RESCUEINT. */
bool rescue_has_consumer(const struct cluster *cluster, const struct object *queue);

struct rescue_view {
    bool draining;
    bool has_consumer;
    bool active;    /* it is draining, or has rescue on and no consumer */
    size_t targets; /* instances that could take its messages now */
    uint32_t leaving;
    /* Of the first `examined` available messages: */
    uint32_t examined;
    uint32_t addressed_here; /* by this queue manager's name, so they always stay */
    uint32_t bound;          /* on open, so RESCUE(YES) leaves them; 0 when they may move */
    uint32_t grouped;        /* in a group that is not whole, so they wait for the rest */
};

/* For a local queue. It changes nothing. */
struct rescue_view rescue_describe(struct cluster *cluster, const struct object *queue);
