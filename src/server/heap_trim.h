/* glibc keeps freed memory for itself unless it is asked. */
#pragma once

#include "base/scheduler.h"

/* Idle when zeroed. */
struct heap_trim {
    struct timer timer;
    int64_t cost_ms;
    bool just_done;
};

/* Call after each turn. One trim follows each spell of work, so an idle process stays asleep. */
void heap_trim_plan(struct heap_trim *trim, struct scheduler *timers);
