#include "server/lingering.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    WAKING_US = 200, /* what the answers and wake-ups add to each flush */
    LOOKS_MAX = 3,
    WAIT_US_MAX = 10 * 1000, /* one stall of the disk swells the usual time for many flushes */
};

static void only_wake(int fd, short what, void *argument)
{
    (void)fd, (void)what, (void)argument;
}

bool lingering_open(struct lingering *lingering, struct loop *loop, struct error *error)
{
    int timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (timer_fd < 0)
        return fail(error, "Cannot make a timer: %s.", strerror(errno));
    /* On its edge, so that it need not be read. */
    *lingering =
        (struct lingering){.timer_fd = timer_fd,
                           .event = loop_event(loop, timer_fd, EV_READ | EV_ET, only_wake, NULL)};
    return true;
}

void lingering_close(struct lingering *lingering)
{
    if (!lingering->event)
        return;
    loop_drop_event(&lingering->event);
    close(lingering->timer_fd);
}

void lingering_begin_turn(struct lingering *lingering, size_t links_heard)
{
    lingering->looks = lingering->looks_again ? lingering->looks + 1 : 0;
    lingering->crowded = links_heard > 1;
    lingering->looks_again = false;
}

static bool sleep_until(struct lingering *lingering, uint64_t until_us)
{
    if (clock_us() >= until_us)
        return false;
    if (until_us == lingering->until_us)
        return true;
    lingering->until_us = until_us;
    struct itimerspec when = {
        .it_value = {(time_t)(until_us / 1000000), (long)(until_us % 1000000 * 1000)}};
    return timerfd_settime(lingering->timer_fd, TFD_TIMER_ABSTIME, &when, NULL) == 0;
}

bool lingering_goes_on(struct lingering *lingering, struct commit_times times,
                       bool some_are_expected)
{
    /* While several clients were served, more will have spoken, and looking costs no sleep. */
    lingering->looks_again = lingering->crowded && lingering->looks < LOOKS_MAX;
    /* A client is worth waiting for if it is back before a flush without it would be over. */
    uint64_t wait_us = times.usual_us + MIN(times.usual_us, WAKING_US);
    uint64_t until_us = times.last_end_us + MIN(wait_us, WAIT_US_MAX);
    return lingering->looks_again || (some_are_expected && sleep_until(lingering, until_us));
}
