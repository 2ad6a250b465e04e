/* What a run has sent, and what has come back. Each sender numbers its messages from 0, and every
 * byte of a message follows from its stamp. Any thread may make any call, but for open and close.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/writer.h"

enum {
    STAMP_BYTES = 32
};

struct stamp {
    uint32_t sender;
    uint64_t number;
    int64_t time_ns;
};

struct sender_account {
    _Atomic uint64_t issued;    /* the messages that may come back */
    _Atomic uint64_t confirmed; /* those that must */
    pthread_mutex_t lock;
    struct writer seen; /* a bit for each */
};

struct bench_ledger {
    uint64_t run;
    size_t size;
    uint8_t *pattern;
    uint32_t senders;
    struct sender_account *accounts;
    _Atomic uint64_t doubled;
    _Atomic uint64_t damaged;
    _Atomic uint64_t out_of_order;
};

struct bench_verdict {
    uint64_t sent;
    uint64_t lost; /* a damaged message is missing too, and so is counted twice */
    uint64_t doubled;
    uint64_t damaged;
    uint64_t out_of_order;
};

/* `run` is random, and `size` is at least STAMP_BYTES. */
void bench_ledger_open(struct bench_ledger *ledger, uint64_t run, uint32_t senders, size_t size);
void bench_ledger_close(struct bench_ledger *ledger);

/* Gives the first of the sender's next `count` numbers. */
uint64_t bench_ledger_issue(struct bench_ledger *ledger, uint32_t sender, uint64_t count);
/* All that the sender was issued has been acknowledged. */
void bench_ledger_confirm(struct bench_ledger *ledger, uint32_t sender);
/* Replaces what `out` holds. */
void bench_ledger_compose(const struct bench_ledger *ledger, struct stamp stamp,
                          struct writer *out);
/* Whether the message is whole and has not come before. `reached` is one reader's own: for each
 * sender, a number that starts at 0. */
bool bench_ledger_check(struct bench_ledger *ledger, uint64_t *reached, struct slice message,
                        struct stamp *stamp);
struct bench_verdict bench_ledger_verdict(struct bench_ledger *ledger);
