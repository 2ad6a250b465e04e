#include "cli/bench_workloads.h"

#include <sys/prctl.h>

#include "base/memory.h"

enum {
    NAP_NS = 50 * NS_PER_MS,
    BACKLOG_NAP_NS = NS_PER_MS / 2,
    OVERTIME_NS = NS_PER_S,
};

uint64_t bench_share(const struct bench_settings *settings, uint32_t index)
{
    if (settings->count == 0)
        return UINT64_MAX;
    return (uint64_t)((settings->count + settings->clients - 1 - index) / settings->clients);
}

static int64_t record(struct bench_worker *worker, enum timing timing, int64_t since_ns)
{
    int64_t now_ns = bench_clock_ns();
    histogram_add(&worker->timings[timing], (uint64_t)(now_ns - since_ns));
    return now_ns;
}

static void finish(struct bench *bench, size_t count, int64_t now_ns)
{
    bench->finished += count;
    for (int64_t end_ns = bench->end_ns; end_ns < now_ns;) {
        if (atomic_compare_exchange_weak(&bench->end_ns, &end_ns, now_ns))
            break;
    }
}

/* Gets and commits all that is wanted, unless the run is given up first. Replies are got one at a
 * time unless they were committed together, since a take by id must leave no gap. */
static bool get_unit(struct bench_client *client, struct wanted wanted, size_t together)
{
    for (size_t left = wanted.count, taken = 0; left > 0; left -= taken) {
        wanted.count = MIN(left, together);
        if (client->bench->over || !bench_take(client, wanted, true, &taken))
            return false;
        wanted.number += taken;
    }
    return bench_commit(client);
}

/* One unit of the workload, which was to start at `due_ns`. `done` messages came before it. */
static bool do_unit(struct bench_worker *worker, uint64_t done, size_t count, int64_t due_ns)
{
    struct bench_client *client = &worker->client;
    struct bench *bench = client->bench;
    enum workload workload = bench->settings->workload;
    struct wanted wanted = {count, bench->settings->by_id, worker->index, done};
    if (workload == WORKLOAD_REQUEST) {
        wanted.sender += (uint32_t)bench->settings->clients;
        bench_ledger_issue(&bench->ledger, wanted.sender, count);
    }
    int64_t now_ns = due_ns;
    if (workload != WORKLOAD_GET) {
        if (!bench_put_unit(client, worker->index, count, due_ns))
            return false;
        now_ns = record(worker, TIMING_PUT, due_ns);
    }
    bench->begun += count;
    if (workload == WORKLOAD_STREAM)
        return true;
    if (workload != WORKLOAD_PUT) {
        if (!get_unit(client, wanted, workload == WORKLOAD_REQUEST ? 1 : count))
            return false;
        now_ns = record(worker, TIMING_GET, now_ns);
    }
    if (workload == WORKLOAD_REQUEST)
        bench_ledger_confirm(&bench->ledger, wanted.sender);
    if (workload == WORKLOAD_REQUEST || workload == WORKLOAD_PUT_GET)
        histogram_add(&worker->timings[TIMING_WHOLE], (uint64_t)(now_ns - due_ns));
    finish(bench, count, now_ns);
    return true;
}

static bool is_backlogged(const struct bench *bench)
{
    return bench->settings->workload == WORKLOAD_STREAM &&
           (int64_t)(bench->begun - bench->finished) >= bench->settings->backlog;
}

/* Gives the time from which the next unit is measured, or 0 if there is to be none. At a fixed rate
 * that is its place in the schedule, however late it starts, so a pause counts against every unit
 * that it held up. That includes a pause which outlasts the run, so overdue units get a little
 * overtime, until `*overtime_end_ns`. The clients' schedules are evenly staggered. */
static int64_t await_turn(const struct bench_worker *worker, uint64_t done,
                          int64_t *overtime_end_ns)
{
    const struct bench *bench = worker->client.bench;
    const struct bench_settings *settings = bench->settings;
    double before = (double)done * (double)settings->clients +
                    (double)worker->index * (double)MAX(settings->batch, 1);
    int64_t due_ns = bench->start_ns;
    if (settings->rate)
        due_ns += (int64_t)(before * NS_PER_S / (double)settings->rate);
    int64_t end_ns = settings->duration_ns ? bench->start_ns + settings->duration_ns : INT64_MAX;
    for (;;) {
        int64_t now_ns = bench_clock_ns();
        if (now_ns >= end_ns)
            *overtime_end_ns = MIN(*overtime_end_ns, now_ns + (settings->rate ? OVERTIME_NS : 0));
        if (bench->stopping || due_ns >= end_ns || now_ns >= *overtime_end_ns)
            return 0;
        if (now_ns < due_ns)
            bench_sleep_until(MIN(due_ns, now_ns + NAP_NS));
        else if (is_backlogged(bench))
            bench_sleep_until(now_ns + BACKLOG_NAP_NS);
        else
            return settings->rate ? due_ns : now_ns;
    }
}

static void drive(struct bench_worker *worker)
{
    const struct bench_settings *settings = worker->client.bench->settings;
    /* By default a sleep may overrun by 50 microseconds, which would count as latency. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    uint64_t share = bench_share(settings, worker->index);
    int64_t overtime_end_ns = INT64_MAX;
    for (uint64_t done = 0, count = 0; done < share; done += count) {
        count = MIN(share - done, (uint64_t)MAX(settings->batch, 1));
        int64_t due_ns = await_turn(worker, done, &overtime_end_ns);
        if (!due_ns || !do_unit(worker, done, count, due_ns))
            return;
    }
}

static bool reply(struct bench_client *client)
{
    uint32_t clients = (uint32_t)client->bench->settings->clients;
    for (size_t i = 0; i < client->stamp_count; i++) {
        struct stamp stamp = client->stamps[i];
        stamp.sender += clients;
        if (!bench_put(client, stamp))
            return false;
    }
    return true;
}

static void consume(struct bench_worker *worker)
{
    struct bench_client *client = &worker->client;
    struct bench *bench = client->bench;
    bool replies = bench->settings->workload == WORKLOAD_REQUEST;
    struct wanted wanted = {.count = (size_t)MAX(bench->settings->batch, 1)};
    for (size_t taken = 0; !bench->over;) {
        if (!bench_take(client, wanted, true, &taken) ||
            (taken > 0 && !((!replies || reply(client)) && bench_commit(client)))) {
            bench->over = true;
            return;
        }
        if (replies || taken == 0)
            continue;
        int64_t now_ns = bench_clock_ns();
        for (size_t i = 0; i < client->stamp_count; i++)
            histogram_add(&worker->timings[TIMING_WHOLE],
                          (uint64_t)(now_ns - client->stamps[i].time_ns));
        finish(bench, taken, now_ns);
    }
}

void bench_work(struct bench_worker *worker)
{
    if (worker->consumes)
        consume(worker);
    else
        drive(worker);
}
