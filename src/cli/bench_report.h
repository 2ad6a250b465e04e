/* A run's results, on standard output. */
#pragma once

#include "cli/bench_floors.h"

void bench_print_text(const struct bench *bench, const struct bench_floors *floors,
                      const struct bench_verdict *verdict);
void bench_print_json(const struct bench *bench, const struct bench_floors *floors,
                      const struct bench_verdict *verdict);
