/* Consumers before producers. A persistent message costs its consumer more calls than its producer,
 * so on a busy machine producers win and a backlog grows for no good reason. While a queue's
 * consumers are at work and falling behind, the answer to a commit that feeds it waits a little.
 *
 * It is not flow control. A connection waits no longer than it has run, so it keeps half its speed
 * or more, and nobody waits for consumers that are too slow to catch up that way. */
#pragma once

#include "qmgr/unit.h"

struct mqi_call;

/* A queue's. Idle when zeroed. */
struct precedence {
    int64_t owed; /* arrivals less gets, since its consumers last had all that they wanted */
    int64_t got_ms;
    /* Recent counts, halved in each period. */
    uint32_t arrivals;
    uint32_t gets;
    int64_t period;
    struct list committing; /* calls that feed it */
    struct list held;
    /* A transmission queue's: where the other end says that consumers are behind. */
    mq_name eased_queue;
    int64_t asked_ms; /* when it last said so, until a producer has been told */
    int64_t eased_until_ms;
};

/* A connection's. Zeroed at first. */
struct patience {
    int64_t left_ms; /* how long it has run in this spell of commits, less how long it has waited */
    int64_t counted_to_ms;
};

void precedence_note_arrival(struct queue *queue);
/* Before the entry leaves the order. */
void precedence_note_get(const struct entry *entry);
/* A get found nothing that it wants. */
void precedence_note_hunger(struct queue *queue);
/* Whether consumers are behind, apart from the `fresh` messages that have only just come. */
bool precedence_is_behind(struct queue *queue, uint32_t fresh);
/* The receiver of this outbound entry has said so of its destination. */
void precedence_ease(const struct entry *entry);
void precedence_free(struct queue *queue);

/* The call is about to commit this unit. */
void precedence_follow(struct mqi_call *call, const struct unit *unit);
/* The call has its outcome. With true, `finish` runs later from the call's own timer. */
bool precedence_holds(struct mqi_call *call, timer_action *finish);
