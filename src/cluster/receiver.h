/* Receiving channels: one for each connection that another queue manager has opened. */
#pragma once

#include "cluster/receipt.h"
#include "cluster/state.h"

enum receiver_phase {
    AWAITING_HELLO,
    PROBING,   /* another run of the sender seems to be connected */
    REPORTING, /* waiting for its position to be durable */
    RECEIVING,
    PARTING, /* sending the answers that it owes */
};

struct receiver {
    struct session session;
    struct list_node node;
    struct list_node kin_node; /* among those from one QMID, once it is admitted */
    struct channel_instance status;
    enum receiver_phase phase;
    struct identity peer;
    struct hello hello;
    struct receipt receipt;
    struct list answers;
    uint32_t answer_count;
    struct goodbye goodbye;
    int64_t heard_ms;
    struct timer deadline;
    struct timer reassurance;
    struct store_waiter flush;
};

/* Ends, in good order, those that may no longer run. */
void receivers_review(struct cluster *cluster);
void receivers_free(struct cluster *cluster);

/* For reception.c, which decides whether a connection may run, and receiver.c, which runs it. */
void reception_greet(struct receiver *receiver, const struct hello *hello);
/* The definition that lets it run, or NULL with the cause. */
const struct object *reception_check(const struct receiver *receiver, struct goodbye *why_not);
/* It has answered a ping, so any other run of its sender that waits to take its place is a copy. */
void reception_refuse_copies(struct receiver *alive);
void reception_forget(struct receiver *receiver);

/* Tells the sender, each second, that an answer is coming. */
void receiver_be_busy(struct receiver *receiver);
/* Reports its position, which must be durable, and starts to receive. */
void receiver_welcome(struct receiver *receiver, const struct object *channel);
/* These free it. `goodbye` may be NULL for receiver_free. */
void receiver_free(struct receiver *receiver, const struct goodbye *goodbye);
void receiver_drop(struct receiver *receiver, const char *cause);
