#include "base/scheduler.h"

static struct timer *timer_of(const struct tree_node *node)
{
    return node ? CONTAINER_OF(node, struct timer, later_node) : NULL;
}

static int compare_timers(const void *key, const struct tree_node *node)
{
    const struct timer *a = key;
    const struct timer *b = CONTAINER_OF(node, struct timer, later_node);
    return a->due_ms != b->due_ms ? COMPARE(a->due_ms, b->due_ms) : COMPARE(a->order, b->order);
}

void timer_stop(struct timer *timer)
{
    if (list_linked(&timer->soon_node))
        list_remove(&timer->soon_node);
    else if (timer->scheduler)
        tree_remove(&timer->scheduler->later, timer, compare_timers);
    timer->scheduler = NULL;
}

void timer_start(struct scheduler *scheduler, struct timer *timer, int64_t delay_ms,
                 timer_action *action)
{
    timer_stop(timer);
    timer->scheduler = scheduler;
    timer->action = action;
    timer->due_ms = scheduler->now_ms + MAX(delay_ms, 0);
    timer->order = scheduler->timers_started++;
    tree_insert(&scheduler->later, &timer->later_node, timer, compare_timers);
}

void timer_soon(struct scheduler *scheduler, struct timer *timer, timer_action *action)
{
    timer->action = action;
    if (list_linked(&timer->soon_node))
        return;
    timer_stop(timer);
    timer->scheduler = scheduler;
    list_append(&scheduler->soon, &timer->soon_node);
}

static void fire(struct timer *timer)
{
    timer_stop(timer);
    timer->action(timer);
}

void scheduler_run(struct scheduler *scheduler)
{
    uint64_t started_before = scheduler->timers_started;
    for (;;) {
        struct timer *timer = LIST_FIRST_ITEM(&scheduler->soon, struct timer, soon_node);
        if (!timer) {
            timer = timer_of(tree_first(&scheduler->later));
            if (!timer || timer->due_ms > scheduler->now_ms || timer->order >= started_before)
                return;
        }
        fire(timer);
    }
}

int64_t scheduler_next_ms(const struct scheduler *scheduler)
{
    if (!list_empty(&scheduler->soon))
        return scheduler->now_ms;
    const struct timer *timer = timer_of(tree_first(&scheduler->later));
    return timer ? timer->due_ms : NEVER;
}
