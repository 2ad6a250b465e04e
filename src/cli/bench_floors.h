/* What this machine takes for the same work with no queue manager. */
#pragma once

#include "cli/bench.h"

/* 0 where a floor does not apply, or could not be measured. */
struct bench_floors {
    uint64_t round_trip_ns; /* medians */
    uint64_t flush_ns;
    /* Messages a second that a bare log takes, in commits of --batch; and the same with a second
     * flushed write that removes each commit's messages. */
    double log_rate_in;
    double log_rate_in_and_out;
    struct error warning; /* why one is missing, if that is a surprise */
};

void bench_measure_floors(const struct bench *bench, struct bench_floors *floors);
