/* Signals, taken as requests to stop. */
#pragma once

#include <signal.h>
#include <stdbool.h>

struct stop_request {
    bool asked;
    bool reconnect;
    bool immediate;
};

sigset_t signals_that_stop(void);
/* Blocks them in this thread and in those that it starts. Returns a descriptor that is readable
 * while one waits, or -1. */
int signals_open(void);
/* All that wait, as one, since the kernel does not keep them in order. */
struct stop_request signals_take(int fd, bool stopping);
