/* What each client's thread does. */
#pragma once

#include "cli/bench_client.h"

/* Client N is the sender N. The replies to it are the sender N plus the number of clients, and the
 * last sender's messages are those of --depth. */
struct bench_worker {
    struct bench_client client;
    uint32_t index;
    bool consumes; /* it is one of --consumers, not of --clients */
    struct histogram timings[TIMING_COUNT];
};

/* How many of --count are this client's. */
uint64_t bench_share(const struct bench_settings *settings, uint32_t index);
void bench_work(struct bench_worker *worker);
