/* A local queue's messages. Only available entries are in its order and its indexes, so nothing
 * ever walks past uncommitted work. */
#pragma once

#include "qmgr/delay.h"
#include "qmgr/id_index.h"
#include "qmgr/marks.h"
#include "qmgr/object.h"
#include "qmgr/precedence.h"
#include "qmgr/queue_statistics.h"
#include "qmgr/trigger.h"
#include "qmgr/waiters.h"

struct queue {
    struct qmgr *qm;
    struct object *object; /* NULL once deleted: handles and held entries may outlast that */
    uint64_t id;           /* of its definition's record; 0 for a temporary queue */
    struct queue_status status;
    bool is_shared;
    struct shared_queue *shared; /* the group's; NULL once the queue is deleted */
    struct tree available;
    uint64_t offers; /* how many times an entry has become available */
    struct id_index indexes[ID_KIND_COUNT];
    struct groups *groups; /* NULL until it is needed */
    struct list leaving;
    struct list damaged;
    struct delays delays;
    struct trigger trigger;
    struct queue_marks marks;
    struct waiters waiters;
    struct precedence precedence;
    struct marks browse_marks;
    struct list handles;
    bool exclusive;
    bool
        transient; /* a non-durable subscription's: it takes persistent messages, and stores none */
    bool retains;  /* it is RETAINED_QUEUE */
    /* While the router wants to hear of arrivals, it also gets, and clears, the earliest one's
     * position. */
    bool watched;
    position first_offered;

    /* A reader that may call the queue full for some putters. */
    bool (*admits)(void *reader, const struct message *message);
    void *reader;

    mq_user creator; /* of a dynamic queue */

    struct waiting_reports *waiting_reports; /* only on the queue that holds those */

    struct timer sweep;
    struct waiter sweeper; /* while the sweep waits for a body */
    bool sweeping;
    position swept_to;
    int64_t earliest_expiry_ms;
};

struct queue *queue_new(struct qmgr *qm, struct object *object);
/* Discards its messages, ends its waiting gets, and frees it once nothing refers to it. */
void queue_delete(struct queue *queue);
/* Call after detaching a handle. */
void queue_free_if_unused(struct queue *queue);
/* Frees it with its available and damaged entries, and leaves the log alone. */
void queue_free(struct queue *queue);
/* Whether a unit of work or a channel holds one of its messages, which a purge would leave. */
bool queue_has_unsettled(const struct queue *queue);
void queue_purge(struct queue *queue);
bool queue_transmits(const struct queue *queue);
/* A body or an index that somebody may be waiting for has come. */
void queue_loaded(struct queue *queue);

/* An entry's life. It joins in the state that it has, is held and offered any number of times, and
 * is discarded in any state. Its holder links and unlinks entry->held. */
void queue_join(struct queue *queue, struct entry *entry);
void queue_offer(struct entry *entry);
void queue_hold(struct entry *entry, enum entry_state state);
/* For the group, which moves a shared queue's entries as its journal says: from any state. */
void queue_seize(struct entry *entry, enum entry_state state);
/* Moves a held entry to another queue. */
void queue_transfer(struct entry *entry, struct queue *to);
/* Removes it from the log too. */
void queue_discard(struct entry *entry);
/* For a held entry whose holder is being freed, as in a crash: leaves the log alone. */
void queue_forget(struct entry *entry);
/* Keeps an entry whose body cannot be read where no get or channel will find it. */
void queue_set_aside(struct entry *entry);

struct entry *queue_next(const struct queue *queue, position after);
struct entry *queue_at(const struct queue *queue, position place);
