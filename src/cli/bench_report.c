#include "cli/bench_report.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/log_tools.h"

static const struct {
    const char *name;
    unsigned thousandths;
} ranks[] = {{"p50", 500}, {"p90", 900}, {"p99", 990}, {"p99.9", 999}, {"max", 1000}};

static const char *const timing_names[TIMING_COUNT] = {"put", "get", "whole"};

/* At a fixed rate the last message ends well before its share of the time does. */
static double seconds_of(const struct bench *bench)
{
    double seconds = (double)(bench->end_ns - bench->start_ns) / NS_PER_S;
    long rate = bench->settings->rate;
    return MAX(seconds, rate ? (double)bench->finished / (double)rate : 0);
}

static double rate_of(const struct bench *bench)
{
    return bench->finished ? (double)bench->finished / seconds_of(bench) : 0;
}

static double mean_ns(const struct histogram *times)
{
    return (double)times->sum / (double)times->count;
}

static const char *transport_of(const struct bench_settings *settings)
{
    return settings->tls ? "TLS" : settings->server.addresses ? "TCP" : "Unix socket";
}

static void print_time(double ns)
{
    if (ns < 1e6)
        printf("%8.1f us", ns / 1e3);
    else if (ns < 1e9)
        printf("%8.2f ms", ns / 1e6);
    else
        printf("%8.2f s ", ns / 1e9);
}

static void print_settings(const struct bench_settings *settings)
{
    printf("%s on %s by %s: %ld client%s", workload_names[settings->workload], settings->qmgr,
           transport_of(settings), settings->clients, plural((uint64_t)settings->clients));
    if (settings->consumers)
        printf(" and %ld consumer%s", settings->consumers, plural((uint64_t)settings->consumers));
    printf(", %spersistent messages of %ld bytes", settings->persistent ? "" : "non-",
           settings->size);
    if (settings->batch)
        printf(", in commits of %ld", settings->batch);
    printf("\n\n");
}

static void print_timings(const struct bench *bench)
{
    printf("\n%-18s%11s", bench->settings->batch > 1 ? "Time for a commit" : "Time", "mean");
    for (size_t i = 0; i < ARRAY_LENGTH(ranks); i++)
        printf("%11s", ranks[i].name);
    for (int timing = 0; timing < TIMING_COUNT; timing++) {
        const struct histogram *times = &bench->timings[timing];
        if (times->count == 0)
            continue;
        printf("\n  %-16s", timing_names[timing]);
        print_time(mean_ns(times));
        for (size_t i = 0; i < ARRAY_LENGTH(ranks); i++)
            print_time((double)histogram_rank(times, ranks[i].thousandths));
    }
    printf("\n");
}

static void print_floor(const char *what, uint64_t ns)
{
    if (ns == 0)
        return;
    printf("  %-16s", what);
    print_time((double)ns);
    printf("\n");
}

static void print_floors(const struct bench_floors *floors)
{
    if (floors->round_trip_ns || floors->flush_ns)
        printf("\nThis machine, with no queue manager\n");
    print_floor("round trip", floors->round_trip_ns);
    print_floor("flushed write", floors->flush_ns);
    if (floors->log_rate_in > 0)
        printf("  %-16s%8.0f messages a second in, or %.0f in and out\n", "raw log",
               floors->log_rate_in, floors->log_rate_in_and_out);
}

void bench_print_text(const struct bench *bench, const struct bench_floors *floors,
                      const struct bench_verdict *verdict)
{
    const struct bench_settings *settings = bench->settings;
    double rate = rate_of(bench);
    print_settings(settings);
    printf("%.0f messages a second, %.1f MB/s: %" PRIu64 " in %.2f s%s\n", rate,
           rate * (double)settings->size / 1e6, (uint64_t)bench->finished, seconds_of(bench),
           bench_signal_count() ? ", until interrupted" : "");
    if (rate < 0.98 * (double)settings->rate)
        printf("That is short of %ld, so the times below grow with the length of the run.\n",
               settings->rate);
    print_timings(bench);
    print_floors(floors);
    if (verdict)
        printf("\nChecked %" PRIu64 " message%s: %" PRIu64 " lost, %" PRIu64 " doubled, %" PRIu64
               " damaged, %" PRIu64 " out of order.\n",
               verdict->sent, plural(verdict->sent), verdict->lost, verdict->doubled,
               verdict->damaged, verdict->out_of_order);
}

static json_t *number_or_null(double number)
{
    return number > 0 ? json_real(number) : json_null();
}

static json_t *timings_json(const struct bench *bench)
{
    json_t *all = json_object();
    for (int timing = 0; timing < TIMING_COUNT; timing++) {
        const struct histogram *times = &bench->timings[timing];
        if (times->count == 0)
            continue;
        json_t *one = json_pack("{s:f}", "mean", mean_ns(times) / 1e3);
        for (size_t i = 0; i < ARRAY_LENGTH(ranks); i++)
            json_object_set_new(
                one, ranks[i].name,
                json_real((double)histogram_rank(times, ranks[i].thousandths) / 1e3));
        json_object_set_new(all, timing_names[timing], one);
    }
    return all;
}

static json_t *settings_json(const struct bench_settings *settings)
{
    return json_pack("{s:s, s:s, s:i, s:i, s:i, s:b, s:i, s:i, s:b, s:i, s:i}", "workload",
                     workload_names[settings->workload], "transport", transport_of(settings),
                     "clients", (int)settings->clients, "consumers", (int)settings->consumers,
                     "size", (int)settings->size, "persistent", settings->persistent, "batch",
                     (int)settings->batch, "rate", (int)settings->rate, "by_id", settings->by_id,
                     "depth", (int)settings->depth, "idle", (int)settings->idle);
}

static json_t *verdict_json(const struct bench_verdict *verdict)
{
    return json_pack("{s:I, s:I, s:I, s:I, s:I}", "sent", (json_int_t)verdict->sent, "lost",
                     (json_int_t)verdict->lost, "doubled", (json_int_t)verdict->doubled, "damaged",
                     (json_int_t)verdict->damaged, "out_of_order",
                     (json_int_t)verdict->out_of_order);
}

void bench_print_json(const struct bench *bench, const struct bench_floors *floors,
                      const struct bench_verdict *verdict)
{
    json_t *floors_json = json_pack("{s:o, s:o, s:o, s:o}", "round_trip_us",
                                    number_or_null((double)floors->round_trip_ns / 1e3), "flush_us",
                                    number_or_null((double)floors->flush_ns / 1e3), "log_rate_in",
                                    number_or_null(floors->log_rate_in), "log_rate_in_and_out",
                                    number_or_null(floors->log_rate_in_and_out));
    json_t *report = json_pack(
        "{s:o, s:I, s:f, s:f, s:b, s:o, s:o, s:o}", "settings", settings_json(bench->settings),
        "messages", (json_int_t)bench->finished, "seconds", seconds_of(bench), "rate",
        rate_of(bench), "interrupted", bench_signal_count() > 0, "latency_us", timings_json(bench),
        "floors", floors_json, "checked", verdict ? verdict_json(verdict) : json_null());
    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(8));
    printf("\n");
    json_decref(report);
}
