/* How long a flush waits for more to share it: the shell's side of qmgr/gathering.h. */
#pragma once

#include "server/file_disk.h"
#include "server/loop.h"

struct lingering {
    int timer_fd; /* the loop's own timers count whole milliseconds */
    struct event *event;
    uint64_t until_us; /* what the timer was last set to */
    bool crowded;      /* several links spoke in this turn */
    bool looks_again;  /* so the loop must not sleep before the next */
    int looks;
};

bool lingering_open(struct lingering *lingering, struct loop *loop, struct error *error);
/* Harmless on a zeroed one. */
void lingering_close(struct lingering *lingering);
void lingering_begin_turn(struct lingering *lingering, size_t links_heard);
/* As `linger` in qmgr/host.h. */
bool lingering_goes_on(struct lingering *lingering, struct commit_times times,
                       bool some_are_expected);
