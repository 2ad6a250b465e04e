/* When the loop wakes, the kernel gives it a core at once, often that of a client which was about
 * to send more. So while many clients keep it busy, it asks to wait for a core (SCHED_BATCH), and
 * finds more to read when it gets one. With a core free that changes nothing. Behind a program that
 * never sleeps it would cost milliseconds, so it ends as soon as turns become scarce. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ready to use when zeroed. */
struct courtesy {
    bool on;
    int64_t changed_ms;
    int64_t window_ms; /* when the counts began */
    uint32_t turns;
    uint32_t crowded_turns;
    int64_t rest_ms;
};

/* Call in each turn. It leaves alone a thread that was given another policy. */
void courtesy_note_turn(struct courtesy *courtesy, int64_t now_ms, size_t links_heard);
