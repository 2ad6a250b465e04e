/* Forms clusters of simulated members, and reports what that costs. Build it optimised. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "fakes/crowd.h"

enum {
    QUEUES_EACH = 10,
    MEMBERS_MIN = 3,
    MEMBERS_MAX = 9999,
};

static double seconds_for(void (*work)(struct crowd *), struct crowd *crowd)
{
    clock_t began = clock();
    work(crowd);
    return (double)(clock() - began) / CLOCKS_PER_SEC;
}

static void measure(size_t count)
{
    struct crowd crowd = crowd_define(count, QUEUES_EACH);
    double forming = seconds_for(crowd_form, &crowd);
    double using = seconds_for(crowd_use, &crowd);
    struct crowd_cost cost = crowd_cost(&crowd);
    printf("%7zu %7zu %8.2f %8.2f %14zu %14" PRIu64 "\n", count, count * QUEUES_EACH, forming,
           using, cost.facts, cost.bytes);
    crowd_free(&crowd);
}

int main(int argc, char **argv)
{
    puts("members  queues  form, s   use, s  partial facts  partial bytes");
    for (int i = 1; i < argc; i++) {
        unsigned long count = strtoul(argv[i], NULL, 10);
        if (count < MEMBERS_MIN || count > MEMBERS_MAX) {
            fprintf(stderr, "usage: form_cluster [MEMBERS]..., each from %d to %d\n", MEMBERS_MIN,
                    MEMBERS_MAX);
            return 2;
        }
        measure(count);
    }
    if (argc == 1) {
        measure(100);
        measure(1000);
    }
    return 0;
}
