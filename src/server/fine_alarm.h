/* A wait that is shorter than the loop's timers can make, for qmgr/gathering.h. */
#pragma once

#include "server/loop.h"

struct fine_alarm {
    int timer_fd;
    struct event *event;
    uint64_t until_us; /* what the timer was last set to */
};

bool fine_alarm_open(struct fine_alarm *alarm, struct loop *loop, struct error *error);
/* Harmless on a zeroed one. */
void fine_alarm_close(struct fine_alarm *alarm);
/* False if that time, on the monotonic clock, has come. Otherwise the loop will wake at it. */
bool fine_alarm_set(struct fine_alarm *alarm, uint64_t until_us);
