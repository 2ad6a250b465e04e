#include "server/heap_trim.h"

#include <malloc.h>

#include "server/loop.h"

enum {
    DELAY_MS = 2000,
    /* A trim of a large, ragged heap is slow, so the next one waits this many times as long. */
    COST_FACTOR = 500,
};

static void trim_heap(struct timer *timer)
{
    struct heap_trim *trim = CONTAINER_OF(timer, struct heap_trim, timer);
    uint64_t start_us = clock_us();
    malloc_trim(0);
    trim->cost_ms = (int64_t)(clock_us() - start_us) / 1000;
    trim->just_done = true;
}

void heap_trim_plan(struct heap_trim *trim, struct scheduler *timers)
{
    if (!trim->just_done && !timer_pending(&trim->timer))
        timer_start(timers, &trim->timer, MAX(DELAY_MS, trim->cost_ms * COST_FACTOR), trim_heap);
    trim->just_done = false;
}
