/* An object that a connection has open. */
#pragma once

#include "qmgr/mqi.h"
#include "qmgr/resolve.h"
#include "qmgr/waiters.h"

#define MQOO_ANY_INPUT (MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE)

/* Where a handle has got to in a group or a segmented message that it is putting. */
struct put_order {
    bool in_group;
    bool in_message;
    struct mq_id group_id;
    int32_t sequence_number;
    int32_t offset;
    int32_t persistence;
    bool syncpoint;
    bool logical; /* the last put had MQPMO_LOGICAL_ORDER */
};

/* The warning for leaving logical order now, or MQRC_NONE. */
static inline enum reason order_unfinished(const struct put_order *order)
{
    if (order->logical && order->in_message)
        return MQRC_INCOMPLETE_MSG;
    return order->logical && order->in_group ? MQRC_INCOMPLETE_GROUP : MQRC_NONE;
}

struct pending_get {
    struct mqi_call *call;
    struct waiter waiter;
    struct timer timeout;
    bool may_wait;
    enum reason reason_if_none;
    /* A search that waits for a body goes on from here, unless messages arrive meanwhile. */
    position searched_to;
    uint64_t offers_seen;
};

struct handle {
    int32_t id;
    struct mqi_connection *connection;
    int32_t options;
    enum reason broken; /* what every verb but close now gives */
    struct destination destination;
    struct queue *queue; /* destination.local's, and still valid after that is deleted */
    struct list_node named_node;
    struct list_node queue_node;
    bool created_queue;

    enum binding binding;
    uint64_t binding_id;
    bool bound;
    struct placement placement; /* while it is bound; only `local` and `address` last */
    struct put_order order;

    struct pending_get get;
    position cursor; /* 0 before the first message */
    bool has_context;
    struct identity_context identity;
    struct origin_context origin;
};

/* Ties a handle to the objects of its destination, so that they count as open. */
void handle_attach(struct handle *handle, bool exclusive);
void handle_detach(struct handle *handle);

/* For object.c. The object was changed by force, was changed, or is being deleted. */
void handles_invalidate(struct object *object);
void handles_recheck(struct object *object);
void handles_forget(struct object *object);
