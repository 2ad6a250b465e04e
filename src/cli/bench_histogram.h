/* Times in nanoseconds, counted in buckets that are each under 1% wide. Empty when zeroed. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_STEP_BITS = 7, /* each power of two is cut into 128 equal steps */
    HISTOGRAM_BUCKETS = (64 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS,
};

struct histogram {
    uint64_t count;
    uint64_t sum;
    uint64_t most;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_merge(struct histogram *into, const struct histogram *other);
/* The least value that so many thousandths of all are at or below, overstated by at most 1/128.
 * 0 if there are none. */
uint64_t histogram_rank(const struct histogram *histogram, unsigned thousandths);
