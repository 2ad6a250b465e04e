/* The course of a run, and its threads. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/bench_workloads.h"

enum {
    PATIENCE_S = 10,
    WATCH_NS = 20 * NS_PER_MS,
    PROGRESS_NS = 250 * NS_PER_MS,
    /* Of a unit that is not timed. */
    BULK_MESSAGES = 500,
    BULK_BYTES = 4 * 1024 * 1024,
};

struct crew {
    struct bench *bench;
    struct member {
        struct bench_worker worker;
        struct crew *crew;
        pthread_t thread;
    } * members;
    size_t connected;
    size_t started;
    pthread_rwlock_t gate; /* held shut until all have started */
    atomic_long sending;
    struct client **idle;
    size_t idle_count;
    struct bench_client porter; /* fills and drains */
};

static atomic_int signal_count;

static void count_signal(int number)
{
    if (++signal_count > 2) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void bench_catch_signals(void)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        if (signal(numbers[i], count_signal) == SIG_IGN && numbers[i] == SIGHUP) /* nohup */
            signal(SIGHUP, SIG_IGN);
    }
}

int bench_signal_count(void)
{
    return signal_count;
}

bool bench_fail(struct bench *bench, const struct error *error)
{
    if (!atomic_exchange(&bench->failed, true))
        bench->failure = *error;
    bench->stopping = true;
    return false;
}

static bool may_go_on(const struct bench *bench)
{
    return !bench->failed && signal_count == 0;
}

/* One line on a terminal, which the next replaces. NULL clears it. */
static void show_progress(const char *doing, uint64_t count)
{
    static int64_t shown_ns;
    static uint64_t shown_count;
    static const char *shown_doing;
    int64_t now_ns = bench_clock_ns();
    if (doing == shown_doing && now_ns - shown_ns < PROGRESS_NS)
        return;
    if (isatty(STDERR_FILENO) && doing && doing == shown_doing)
        fprintf(stderr, "\r%s: %" PRIu64 ", at %.0f a second\033[K", doing, count,
                (double)(count - shown_count) * NS_PER_S / (double)(now_ns - shown_ns));
    else if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%s\033[K", doing ? doing : "");
    shown_ns = now_ns;
    shown_count = count;
    shown_doing = doing;
}

static size_t bulk_count(const struct bench_settings *settings)
{
    return (size_t)MAX(1, MIN(BULK_MESSAGES, BULK_BYTES / settings->size));
}

static void connect_member(struct crew *crew, size_t index)
{
    struct bench *bench = crew->bench;
    const struct bench_settings *settings = bench->settings;
    struct bench_worker *worker = &crew->members[index].worker;
    worker->index = (uint32_t)index;
    worker->consumes = index >= (size_t)settings->clients;
    const struct bench_queue *queue = &bench->queue;
    const struct bench_queue *back = settings->workload == WORKLOAD_REQUEST  ? &bench->replies
                                     : settings->workload == WORKLOAD_STREAM ? NULL
                                                                             : queue;
    size_t batch = (size_t)MAX(settings->batch, 1);
    if (worker->consumes)
        bench_client_open(&worker->client, bench, settings->get_from, back, queue, batch);
    else
        bench_client_open(&worker->client, bench, settings->qmgr, queue, back, batch);
}

static void connect_all(struct crew *crew)
{
    struct bench *bench = crew->bench;
    const struct bench_settings *settings = bench->settings;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    bench_client_open(&crew->porter, bench, settings->get_from, &bench->queue, &bench->queue,
                      bulk_count(settings));
    crew->porter.syncpoint = true;
    while (may_go_on(bench) &&
           crew->connected < (size_t)(settings->clients + settings->consumers)) {
        connect_member(crew, crew->connected++);
        show_progress("Connecting", crew->connected);
    }
    while (may_go_on(bench) && crew->idle_count < (size_t)settings->idle &&
           (crew->idle[crew->idle_count] = bench_connect(bench, settings->qmgr)))
        show_progress("Making idle connections", ++crew->idle_count);
}

static void fill_for(struct crew *crew, uint32_t sender, uint64_t count, uint64_t *filled)
{
    for (uint64_t unit = 0; count > 0 && may_go_on(crew->bench); count -= unit) {
        unit = MIN(count, bulk_count(crew->bench->settings));
        bench_put_unit(&crew->porter, sender, unit, bench_clock_ns());
        show_progress("Filling the queue", *filled += unit);
    }
}

static void fill(struct crew *crew)
{
    struct bench *bench = crew->bench;
    const struct bench_settings *settings = bench->settings;
    uint64_t filled = 0;
    bench->started = may_go_on(bench);
    uint32_t last = bench->ledger.senders - 1;
    fill_for(crew, last, (uint64_t)settings->depth, &filled);
    for (uint32_t i = 0; settings->workload == WORKLOAD_GET && i < settings->clients; i++)
        fill_for(crew, i, bench_share(settings, i), &filled);
    /* A queue's first get by id builds its index, once, which is not what is to be timed. */
    if (may_go_on(bench) && settings->by_id)
        bench_take(&crew->porter, (struct wanted){1, true, last, UINT64_MAX}, false, &(size_t){0});
}

static void *run_member(void *context)
{
    struct member *member = context;
    pthread_rwlock_rdlock(&member->crew->gate);
    pthread_rwlock_unlock(&member->crew->gate);
    bench_work(&member->worker);
    member->crew->sending -= !member->worker.consumes;
    return NULL;
}

static void start_members(struct crew *crew)
{
    pthread_rwlock_wrlock(&crew->gate);
    for (; crew->started < crew->connected; crew->started++) {
        struct member *member = &crew->members[crew->started];
        member->crew = crew;
        int cause = pthread_create(&member->thread, NULL, run_member, member);
        if (cause) {
            struct error error;
            fail(&error, "Cannot start a thread: %s. Use fewer clients.", strerror(cause));
            bench_fail(crew->bench, &error);
            break;
        }
        crew->sending += !member->worker.consumes;
    }
    crew->bench->start_ns = bench_clock_ns();
    pthread_rwlock_unlock(&crew->gate);
}

/* Until all that was begun has finished, or nothing has for too long. */
static void watch(struct crew *crew)
{
    struct bench *bench = crew->bench;
    uint64_t finished = 0;
    int64_t moved_ns = bench->start_ns;
    while (!bench->over && (crew->sending > 0 || bench->finished < bench->begun)) {
        bench_sleep_until(bench_clock_ns() + WATCH_NS);
        int64_t now_ns = bench_clock_ns();
        if (bench->finished > finished || bench->finished >= bench->begun)
            moved_ns = now_ns;
        finished = bench->finished;
        bench->stalled = now_ns - moved_ns > PATIENCE_S * NS_PER_S;
        if (signal_count > 0)
            bench->stopping = true;
        /* A stream's consumers outlast a failure, for what is on its way to another member. */
        if (bench->stalled || signal_count > 1 ||
            (bench->failed && bench->settings->workload != WORKLOAD_STREAM))
            break;
        show_progress("Messages", finished);
    }
    bench->stopping = true;
    bench->over = true;
}

static void end_members(struct crew *crew)
{
    for (size_t i = 0; i < crew->started; i++)
        pthread_join(crew->members[i].thread, NULL);
    for (size_t i = 0; i < crew->connected; i++) {
        struct bench_worker *worker = &crew->members[i].worker;
        /* A unit that was given up is kept, since the ledger has seen what it got. */
        if (worker->client.client)
            client_commit(worker->client.client);
        bench_client_close(&worker->client);
        for (int timing = 0; timing < TIMING_COUNT; timing++)
            histogram_merge(&crew->bench->timings[timing], &worker->timings[timing]);
    }
    for (size_t i = 0; i < crew->idle_count; i++)
        client_free(crew->idle[i]);
}

/* A queue of the run's own is about to be deleted, so the impatient need not wait. */
static bool drain_queue(struct bench *bench, const struct bench_queue *queue)
{
    struct wanted wanted = {.count = bulk_count(bench->settings)};
    struct bench_client client;
    bool going =
        bench_client_open(&client, bench, bench->settings->get_from, NULL, queue, wanted.count);
    client.syncpoint = true;
    for (size_t taken = 1, drained = 0; going && taken > 0; drained += taken) {
        show_progress("Checking the rest", drained);
        going = !(queue->own && signal_count > 1) && bench_take(&client, wanted, false, &taken) &&
                bench_commit(&client);
    }
    bench_client_close(&client);
    return going;
}

void bench_run(struct bench *bench)
{
    const struct bench_settings *settings = bench->settings;
    struct crew crew = {
        .bench = bench,
        .members =
            memory_zeroed((size_t)(settings->clients + settings->consumers), sizeof *crew.members),
        .idle = memory_zeroed((size_t)settings->idle + 1, sizeof(struct client *)),
        .gate = PTHREAD_RWLOCK_INITIALIZER,
    };
    connect_all(&crew);
    fill(&crew);
    bench_client_close(&crew.porter);
    if (may_go_on(bench)) {
        start_members(&crew);
        watch(&crew);
    }
    end_members(&crew);
    bench->drained = bench->started && drain_queue(bench, &bench->queue) &&
                     (!*bench->replies.name || drain_queue(bench, &bench->replies));
    show_progress(NULL, 0);
    free(crew.members);
    free(crew.idle);
}
