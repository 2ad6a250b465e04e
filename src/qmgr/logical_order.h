/* Where a handle has got to in a group or a segmented message. It has one of these for putting,
 * one for getting and one for browsing. Between groups when zeroed. */
#pragma once

#include "mq/reasons.h"
#include "qmgr/part.h"

struct logical_order {
    bool in_group;
    bool in_message;
    struct group_place next;
    int32_t persistence;
    bool syncpoint;
    bool logical; /* the last call asked for logical order */
};

static inline bool order_in_progress(const struct logical_order *order)
{
    return order->in_group || order->in_message;
}

/* The warning for leaving logical order now, or MQRC_NONE. */
static inline enum reason order_unfinished(const struct logical_order *order)
{
    if (order->logical && order->in_message)
        return MQRC_INCOMPLETE_MSG;
    return order->logical && order->in_group ? MQRC_INCOMPLETE_GROUP : MQRC_NONE;
}

/* Moves it past a message. `part` is NULL for one that stands alone. */
static inline void order_pass(struct logical_order *order, const struct part *part)
{
    order->in_message = part && !part_ends_message(part);
    order->in_group = part && (part->flags & MQMF_IN_GROUP) && !part_ends_group(part);
    if (part)
        order->next = part_successor(part);
}
