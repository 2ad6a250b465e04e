/* The messages that wait for one destination by one way, in order. */
#pragma once

#include "qmgr/entry.h"

struct address {
    bool by_cluster_channel;
    bool rescue;   /* the messages stay on their own queue until the other end has them */
    bool by_alias; /* `qmgr` is an alias that members advertise, and any of them will do */
    mq_name via;   /* that channel, or else the transmission queue that a sender serves */
    mq_name qmgr;
    mq_name queue;
};

struct route {
    struct address address;
    size_t references;
    struct tree available;
    uint32_t available_count;
    uint32_t movable_count; /* those of them that are not fixed to it */
    struct lane *lane;      /* the router's */
};

void address_write(struct writer *out, const struct address *address);
void address_read(struct reader *in, struct address *address);

/* NULL if there is none. */
struct route *route_find(const struct qmgr *qm, const struct address *address);
/* Walks the routes by which a queue's messages are being rescued. `after` is NULL at first. */
struct route *route_next_rescue(const struct qmgr *qm, const char *queue,
                                const struct route *after);
/* Returns a reference. A route lasts while an entry, or the router, holds one. */
struct route *route_get(struct qmgr *qm, const struct address *address);
void route_release(struct qmgr *qm, struct route *route);

/* For queue.c, which keeps routes in step with their transmission queues. */
void route_add(struct qmgr *qm, struct outbound *outbound);
void route_remove(struct qmgr *qm, struct outbound *outbound);

/* The first available entry after a position, or NULL. */
struct entry *route_next(const struct route *route, position after);
/* Gives a transmission queue's entry another address, and keeps its place in the order. */
void route_move(struct qmgr *qm, struct entry *entry, struct queue *xmitq,
                const struct address *address);
/* Starts to rescue an available entry, or gives that up for one that is not numbered. */
void route_leave_by(struct qmgr *qm, struct entry *entry, const struct address *address);
void route_recall(struct qmgr *qm, struct entry *entry);
