/* Waiting, on libevent. Its callbacks only note what has happened. The work follows in the turn,
 * once the clocks have been read. */
#pragma once

#include <event2/event.h>

#include "base/error.h"
#include "base/scheduler.h"

struct loop {
    struct event_base *events;
    /* The shell's own timers, which run before the node's turn. */
    struct scheduler timers;
    struct event *alarm;
    int64_t alarm_ms;
};

/* Runs an action in the next turn whenever a descriptor is ready. Idle when zeroed. */
struct watch {
    struct loop *loop;
    struct event *event;
    struct timer timer;
    timer_action *action;
};

/* What holds the watch whose action is running. */
#define WATCHER_OF(fired, type, member)                                                            \
    CONTAINER_OF(CONTAINER_OF(fired, struct watch, timer), type, member)

bool loop_open(struct loop *loop, struct error *error);
/* Harmless after a failed open. */
void loop_close(struct loop *loop);
/* Sleeps until something happens, a timer of the shell is due or `until_ms` comes, which may be
 * NEVER. Then reads the clocks. */
void loop_wait(struct loop *loop, int64_t until_ms);
void read_clocks(struct scheduler *scheduler);
/* Monotonic. */
uint64_t clock_us(void);

/* A persistent event that has been added. `what` is EV_READ or EV_WRITE. */
struct event *loop_event(struct loop *loop, int fd, short what, event_callback_fn note,
                         void *argument);
/* Frees *event if there is one, and clears it. */
void loop_drop_event(struct event **event);

void watch_start(struct watch *watch, struct loop *loop, int fd, short what, timer_action *action);
void watch_stop(struct watch *watch);
