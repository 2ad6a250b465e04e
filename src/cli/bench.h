/* What the parts of `covey bench` share. */
#pragma once

#include <time.h>

#include "cli/bench_histogram.h"
#include "cli/bench_ledger.h"
#include "cli/password_input.h"
#include "cli/qmgr_dial.h"
#include "client/client.h"

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

enum workload {
    WORKLOAD_PUT_GET,
    WORKLOAD_PUT,
    WORKLOAD_GET,
    WORKLOAD_STREAM,
    WORKLOAD_REQUEST,
    WORKLOAD_COUNT,
};

extern const char *const workload_names[WORKLOAD_COUNT];

/* A number is 0 where there is none, or no limit. */
struct bench_settings {
    const char *qmgr;
    const char *queue;    /* may be NULL */
    const char *get_from; /* the queue manager that has the queue */
    enum workload workload;
    long clients;
    long consumers;
    long size;
    long batch;
    long rate;
    long count;
    long depth;
    long backlog;
    long idle;
    int64_t duration_ns;
    bool persistent;
    bool by_id;

    struct server_route server; /* with no addresses for a queue manager of the home */
    bool tls;
    struct writer authority;
    const char *user;
    password_text password;
};

/* Where the run's messages go. */
struct bench_queue {
    mq_name name;
    bool own;                /* the run made it, and will delete it */
    int32_t handle;          /* on the control connection */
    struct mq_id message_id; /* on another's queue, that of all the run's messages */
};

enum timing {
    TIMING_PUT,
    TIMING_GET,
    TIMING_WHOLE, /* from when a message was to be sent, until it or its reply has been got */
    TIMING_COUNT,
};

struct bench {
    const struct bench_settings *settings;
    struct bench_ledger ledger;
    struct client *control;    /* to the queue manager that has the queues */
    struct mq_address address; /* that was reached, with --server */
    struct bench_queue queue;
    struct bench_queue replies;

    int64_t start_ns;
    _Atomic int64_t end_ns;
    _Atomic uint64_t begun;    /* the timed messages that are on the queue, or have been */
    _Atomic uint64_t finished; /* those that have gone the workload's whole way */
    atomic_bool stopping;      /* no more is to be sent */
    atomic_bool over;          /* nor waited for */
    atomic_bool failed;
    struct error failure; /* the first */

    struct histogram timings[TIMING_COUNT];
    bool started; /* so something may have been put */
    bool stalled;
    bool drained; /* so what has not come back is lost */
};

static inline int64_t bench_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* A signal may end it early. */
static inline void bench_sleep_until(int64_t time_ns)
{
    struct timespec time = {.tv_sec = time_ns / NS_PER_S, .tv_nsec = time_ns % NS_PER_S};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

/* bench_run.c */

/* The first signal ends the timed part, the second all waiting, and the third the process. */
void bench_catch_signals(void);
int bench_signal_count(void);
/* Stops the run, and keeps the first failure. Returns false. */
bool bench_fail(struct bench *bench, const struct error *error);
/* Connects the clients, fills the queue, times the workload, and takes back what is left. */
void bench_run(struct bench *bench);

/* bench_queues.c */

/* NULL after bench_fail. For the main thread alone. */
struct client *bench_connect(struct bench *bench, const char *qmgr);
/* These call bench_fail too. */
bool bench_open(struct bench *bench, struct client *client, struct client_object object,
                int32_t options, int32_t *handle);
/* Makes the control connection, and makes or examines the queues. */
bool bench_queues_open(struct bench *bench);
/* False, with a sentence, if something of the run's may be left behind. */
bool bench_queues_close(struct bench *bench, struct error *error);
