#include "server/fine_alarm.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

static void only_wake(int fd, short what, void *argument)
{
    (void)fd, (void)what, (void)argument;
}

bool fine_alarm_open(struct fine_alarm *alarm, struct loop *loop, struct error *error)
{
    *alarm =
        (struct fine_alarm){timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), NULL, 0};
    if (alarm->timer_fd < 0)
        return fail(error, "Cannot make a timer: %s.", strerror(errno));
    /* On its edge, so that it need not be read. */
    alarm->event = loop_event(loop, alarm->timer_fd, EV_READ | EV_ET, only_wake, NULL);
    return true;
}

void fine_alarm_close(struct fine_alarm *alarm)
{
    if (!alarm->event)
        return;
    loop_drop_event(&alarm->event);
    close(alarm->timer_fd);
}

bool fine_alarm_set(struct fine_alarm *alarm, uint64_t until_us)
{
    if (clock_us() >= until_us)
        return false;
    if (until_us == alarm->until_us)
        return true;
    alarm->until_us = until_us;
    struct itimerspec when = {
        .it_value = {(time_t)(until_us / 1000000), (long)(until_us % 1000000 * 1000)}};
    return timerfd_settime(alarm->timer_fd, TFD_TIMER_ABSTIME, &when, NULL) == 0;
}
