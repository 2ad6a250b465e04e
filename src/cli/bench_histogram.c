#include "cli/bench_histogram.h"

#include "base/memory.h"

enum {
    STEPS = 1 << HISTOGRAM_STEP_BITS
};

static size_t bucket_of(uint64_t value)
{
    int shift = 63 - __builtin_clzll(value | STEPS) - HISTOGRAM_STEP_BITS;
    return (size_t)shift * STEPS + (size_t)(value >> shift);
}

static uint64_t top_of(size_t bucket)
{
    size_t shift = MAX(bucket / STEPS, 1) - 1;
    return (uint64_t)(bucket - shift * STEPS) << shift | (((uint64_t)1 << shift) - 1);
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    histogram->buckets[bucket_of(value)]++;
    histogram->count++;
    histogram->sum += value;
    histogram->most = MAX(histogram->most, value);
}

void histogram_merge(struct histogram *into, const struct histogram *other)
{
    for (size_t bucket = 0; bucket <= bucket_of(other->most); bucket++)
        into->buckets[bucket] += other->buckets[bucket];
    into->count += other->count;
    into->sum += other->sum;
    into->most = MAX(into->most, other->most);
}

uint64_t histogram_rank(const struct histogram *histogram, unsigned thousandths)
{
    uint64_t wanted = MAX((histogram->count * thousandths + 999) / 1000, 1);
    uint64_t passed = 0;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        passed += histogram->buckets[bucket];
        if (passed >= wanted)
            return MIN(top_of(bucket), histogram->most);
    }
    return histogram->most;
}
