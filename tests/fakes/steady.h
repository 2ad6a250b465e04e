/* A program that puts or gets persistent messages for ever, and thinks for a fixed time after each.
 * It runs as the world does. */
#pragma once

#include "fakes/application.h"

struct steady {
    struct application app;
    int32_t handle;
    bool gets;
    int64_t think_ms;
    struct mq_id correlation_id; /* what it puts, or asks for */
    int count;
    struct timer thinking;
};

/* `open_options` with MQOO_OUTPUT makes a producer. */
void steady_start(struct steady *steady, struct machine *machine, const char *queue,
                  int32_t open_options, int64_t think_ms);
void steady_end(struct steady *steady);
