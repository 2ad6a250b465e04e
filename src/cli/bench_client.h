/* One connection of a run, and its puts and gets. A call that gives false has called bench_fail. */
#pragma once

#include "cli/bench.h"

struct bench_client {
    struct bench *bench;
    struct client *client;
    int32_t output;
    int32_t input;
    const struct bench_queue *to;
    const struct bench_queue *from;
    bool syncpoint;
    bool ran_dry; /* the last get found nothing */

    struct writer message;
    uint64_t *reached;    /* for bench_ledger_check */
    struct stamp *stamps; /* of the sound messages among those that the last take got */
    size_t stamp_count;
};

/* What a take is for: any of the run's messages, or by CorrelId a sender's from `number` on. */
struct wanted {
    size_t count;
    bool by_id;
    uint32_t sender;
    uint64_t number;
};

/* `to` or `from` may be NULL. No take may be for more than `count_max`. It must be closed even if
 * it fails. */
bool bench_client_open(struct bench_client *client, struct bench *bench, const char *qmgr,
                       const struct bench_queue *to, const struct bench_queue *from,
                       size_t count_max);
void bench_client_close(struct bench_client *client);

/* Under syncpoint it is asynchronous, so it shares the commit's round trip. */
bool bench_put(struct bench_client *client, struct stamp stamp);
/* Puts and commits the sender's next `count` messages. */
bool bench_put_unit(struct bench_client *client, uint32_t sender, size_t count, int64_t time_ns);
/* Gets and checks those that are there. With `wait`, a caller that asks again does not spin. */
bool bench_take(struct bench_client *client, struct wanted wanted, bool wait, size_t *taken);
/* Outside syncpoint it does nothing. */
bool bench_commit(struct bench_client *client);
