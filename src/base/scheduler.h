/* The time, and work that waits for it. The shell tells the scheduler the time; nothing else
 * reads a clock. Zeroed schedulers and timers are ready to use. */
#pragma once

#include <stdint.h>

#include "base/list.h"
#include "base/tree.h"

#define NEVER INT64_MAX

struct scheduler {
    int64_t now_ms;  /* monotonic */
    int64_t wall_ms; /* since 1970, UTC; it may jump either way */
    struct list soon;
    struct tree later;
    uint64_t timers_started;
};

struct timer;
typedef void timer_action(struct timer *timer);

struct timer {
    struct scheduler *scheduler; /* set while it is pending */
    timer_action *action;
    struct list_node soon_node;
    struct tree_node later_node;
    int64_t due_ms;
    uint64_t order;
};

/* Runs `action` once after the delay, in place of whatever the timer was set to do. */
void timer_start(struct scheduler *scheduler, struct timer *timer, int64_t delay_ms,
                 timer_action *action);
/* Runs `action` in this turn, from a fresh call stack. Asking again before then runs it once. */
void timer_soon(struct scheduler *scheduler, struct timer *timer, timer_action *action);
void timer_stop(struct timer *timer);

static inline bool timer_pending(const struct timer *timer)
{
    return timer->scheduler != NULL;
}

/* Runs what is due, then all that timer_soon asks for. A timer started during the run waits for
 * the next one, even with no delay: that is how long work yields to other clients. */
void scheduler_run(struct scheduler *scheduler);
/* When scheduler_run next has work, on the monotonic clock, or NEVER. */
int64_t scheduler_next_ms(const struct scheduler *scheduler);
