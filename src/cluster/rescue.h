#pragma once
#include "cluster/state.h"
static inline void rescue_queue_changed(struct router *router, struct queue *queue)
{
    (void)router;
    (void)queue;
}
