/* covey-sim: see docs/reliability.md. */
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/sim.h"

enum {
    /* Fewer seeds than this need not reach everything. */
    SEEDS_FOR_COVERAGE = 100,
    REPEAT_EVERY = 50,
};

static const char *const event_names[EVENT_KINDS] = {
#define X(name, text) text,
    SIM_EVENTS(X)
#undef X
};

static char replay[1024];
static size_t replay_length;
static uint64_t current_seed;

static void print_replay(void)
{
    ssize_t written = write(STDOUT_FILENO, replay, replay_length);
    (void)written;
}

/* For a broken invariant in the product. */
static void crashed(int signal_number)
{
    print_replay();
    _exit(128 + signal_number);
}

/* The sanitizers end in abort(), and so reach `crashed` too. */
const char *
__asan_default_options(void); // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
const char *
__ubsan_default_options(void); // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

const char *__asan_default_options(void)
{
    return "abort_on_error=1";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1:print_stacktrace=1";
}

void sim_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("FAIL seed=%" PRIu64 ": ", current_seed);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
    print_replay();
    _exit(EXIT_FAILURE);
}

void sim_trace(const struct sim *sim, const char *format, ...)
{
    if (!sim->world->trace)
        return;
    va_list arguments;
    va_start(arguments, format);
    printf("%8" PRId64 " ", world_elapsed_ms(sim->world));
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
}

static void run_seed(const char *program, uint64_t seed, bool trace, uint64_t events[EVENT_KINDS])
{
    current_seed = seed;
    snprintf(replay, sizeof replay, "replay: %s --seed %" PRIu64 " --trace\n", program, seed);
    replay_length = strlen(replay);
    uint64_t digest = sim_run(seed, trace, events);
    uint64_t unused[EVENT_KINDS] = {0};
    if (seed % REPEAT_EVERY == 0 && !trace && sim_run(seed, false, unused) != digest)
        sim_fail("the same seed gave two different runs");
}

static bool report(uint64_t count, const uint64_t events[EVENT_KINDS])
{
    bool covered = true;
    for (int event = 0; event < EVENT_KINDS; event++) {
        bool missed = events[event] == 0 && count >= SEEDS_FOR_COVERAGE;
        printf("%12" PRIu64 " %s%s\n", events[event], event_names[event],
               missed ? ": NEVER REACHED" : "");
        covered &= !missed;
    }
    if (covered)
        printf("%" PRIu64 " seeds are clean\n", count);
    return covered;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'},
        {"seeds", required_argument, NULL, 'n'},
        {"trace", no_argument, NULL, 't'},
        {0},
    };
    uint64_t first = 1;
    uint64_t count = 1;
    bool trace = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        char *end = NULL;
        if (option == 's' || option == 'n')
            *(option == 's' ? &first : &count) = strtoull(optarg, &end, 10);
        trace |= option == 't';
        if (option == '?' || (end && (*end || end == optarg))) {
            fprintf(stderr, "usage: %s [--seed FIRST] [--seeds COUNT] [--trace]\n", argv[0]);
            return 2;
        }
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGABRT, crashed);
    signal(SIGSEGV, crashed);

    uint64_t events[EVENT_KINDS] = {0};
    for (uint64_t done = 0; done < count; done++)
        run_seed(argv[0], first + done, trace, events);
    return report(count, events) ? EXIT_SUCCESS : EXIT_FAILURE;
}
