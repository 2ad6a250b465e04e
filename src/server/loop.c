#include "server/loop.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "base/check.h"

static int64_t clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

uint64_t clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void read_clocks(struct scheduler *scheduler)
{
    scheduler->now_ms = clock_ms(CLOCK_MONOTONIC);
    scheduler->wall_ms = clock_ms(CLOCK_REALTIME);
}

static void note_alarm(int fd, short what, void *argument)
{
    (void)fd, (void)what;
    ((struct loop *)argument)->alarm_ms = NEVER;
}

bool loop_open(struct loop *loop, struct error *error)
{
    *loop = (struct loop){.events = event_base_new(), .alarm_ms = NEVER};
    loop->alarm = loop->events ? evtimer_new(loop->events, note_alarm, loop) : NULL;
    read_clocks(&loop->timers);
    return loop->alarm || fail(error, "Cannot start the event loop: %s.", strerror(errno));
}

void loop_close(struct loop *loop)
{
    loop_drop_event(&loop->alarm);
    if (loop->events)
        event_base_free(loop->events);
}

static void set_alarm(struct loop *loop, int64_t due_ms)
{
    if (due_ms == loop->alarm_ms)
        return;
    loop->alarm_ms = due_ms;
    if (due_ms == NEVER) {
        evtimer_del(loop->alarm);
        return;
    }
    int64_t delay_ms = MAX(due_ms - clock_ms(CLOCK_MONOTONIC), 0);
    struct timeval delay = {delay_ms / 1000, delay_ms % 1000 * 1000};
    evtimer_add(loop->alarm, &delay);
}

void loop_wait(struct loop *loop, int64_t until_ms)
{
    int64_t due_ms = MIN(until_ms, scheduler_next_ms(&loop->timers));
    bool overdue = due_ms <= loop->timers.now_ms;
    if (!overdue)
        set_alarm(loop, due_ms);
    REQUIRE(event_base_loop(loop->events, EVLOOP_ONCE | (overdue ? EVLOOP_NONBLOCK : 0)) >= 0);
    read_clocks(&loop->timers);
}

struct event *loop_event(struct loop *loop, int fd, short what, event_callback_fn note,
                         void *argument)
{
    struct event *event = event_new(loop->events, fd, (short)(what | EV_PERSIST), note, argument);
    /* Both fail only for want of memory. */
    REQUIRE(event && event_add(event, NULL) == 0);
    return event;
}

void loop_drop_event(struct event **event)
{
    if (*event)
        event_free(*event);
    *event = NULL;
}

static void note_ready(int fd, short what, void *argument)
{
    (void)fd, (void)what;
    struct watch *watch = argument;
    timer_soon(&watch->loop->timers, &watch->timer, watch->action);
}

void watch_start(struct watch *watch, struct loop *loop, int fd, short what, timer_action *action)
{
    watch_stop(watch);
    watch->loop = loop;
    watch->action = action;
    watch->event = loop_event(loop, fd, what, note_ready, watch);
}

void watch_stop(struct watch *watch)
{
    loop_drop_event(&watch->event);
    timer_stop(&watch->timer);
}
