#include "cli/bench_ledger.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/reader.h"

enum {
    /* A body is the run's random pattern from one of so many places, so that one message's body
     * behind another's stamp shows. */
    PATTERN_STARTS = 4093
};

void bench_ledger_open(struct bench_ledger *ledger, uint64_t run, uint32_t senders, size_t size)
{
    *ledger = (struct bench_ledger){.run = run,
                                    .size = size,
                                    .pattern = memory_zeroed(size + PATTERN_STARTS, 1),
                                    .senders = senders,
                                    .accounts = memory_zeroed(senders, sizeof *ledger->accounts)};
    struct random random = {run};
    for (size_t i = 0; i < size + PATTERN_STARTS; i++)
        ledger->pattern[i] = (uint8_t)random_next(&random);
    for (uint32_t i = 0; i < senders; i++)
        pthread_mutex_init(&ledger->accounts[i].lock, NULL);
}

void bench_ledger_close(struct bench_ledger *ledger)
{
    for (uint32_t i = 0; i < ledger->senders; i++) {
        pthread_mutex_destroy(&ledger->accounts[i].lock);
        writer_free(&ledger->accounts[i].seen);
    }
    free(ledger->accounts);
    free(ledger->pattern);
}

uint64_t bench_ledger_issue(struct bench_ledger *ledger, uint32_t sender, uint64_t count)
{
    return atomic_fetch_add(&ledger->accounts[sender].issued, count);
}

void bench_ledger_confirm(struct bench_ledger *ledger, uint32_t sender)
{
    ledger->accounts[sender].confirmed = ledger->accounts[sender].issued;
}

static uint64_t seal_of(const struct bench_ledger *ledger, struct stamp stamp)
{
    uint64_t seal = random_mix(random_mix(ledger->run ^ stamp.sender) ^ stamp.number);
    return random_mix(seal ^ (uint64_t)stamp.time_ns);
}

static struct slice body_of(const struct bench_ledger *ledger, uint64_t seal)
{
    return slice_of(ledger->pattern + seal % PATTERN_STARTS, ledger->size - STAMP_BYTES);
}

#define MARK "BNCH"

void bench_ledger_compose(const struct bench_ledger *ledger, struct stamp stamp, struct writer *out)
{
    uint64_t seal = seal_of(ledger, stamp);
    out->length = 0;
    write_slice(out, slice_of_text(MARK));
    write_u32(out, stamp.sender);
    write_u64(out, stamp.number);
    write_u64(out, (uint64_t)stamp.time_ns);
    write_u64(out, seal);
    write_slice(out, body_of(ledger, seal));
}

static bool is_whole(const struct bench_ledger *ledger, struct slice message, struct stamp *stamp)
{
    struct reader in = reader_of(message);
    struct slice mark = read_slice(&in, strlen(MARK));
    stamp->sender = read_u32(&in);
    stamp->number = read_u64(&in);
    stamp->time_ns = (int64_t)read_u64(&in);
    uint64_t seal = read_u64(&in);
    return !in.failed && slice_equal(mark, slice_of_text(MARK)) &&
           seal == seal_of(ledger, *stamp) && stamp->sender < ledger->senders &&
           stamp->number < ledger->accounts[stamp->sender].issued &&
           slice_equal(in.rest, body_of(ledger, seal));
}

static bool was_seen(const struct sender_account *account, uint64_t number)
{
    return number / 8 < account->seen.length && (account->seen.bytes[number / 8] >> number % 8 & 1);
}

/* False if it had been seen. */
static bool mark_seen(struct sender_account *account, uint64_t number)
{
    pthread_mutex_lock(&account->lock);
    bool first = !was_seen(account, number);
    if (number / 8 >= account->seen.length)
        write_repeated(&account->seen, 0, number / 8 + 1 - account->seen.length);
    account->seen.bytes[number / 8] |= (uint8_t)(1 << number % 8);
    pthread_mutex_unlock(&account->lock);
    return first;
}

bool bench_ledger_check(struct bench_ledger *ledger, uint64_t *reached, struct slice message,
                        struct stamp *stamp)
{
    if (!is_whole(ledger, message, stamp)) {
        ledger->damaged++;
        return false;
    }
    if (!mark_seen(&ledger->accounts[stamp->sender], stamp->number)) {
        ledger->doubled++;
        return false;
    }
    if (stamp->number < reached[stamp->sender])
        ledger->out_of_order++;
    else
        reached[stamp->sender] = stamp->number;
    return true;
}

struct bench_verdict bench_ledger_verdict(struct bench_ledger *ledger)
{
    struct bench_verdict verdict = {.doubled = ledger->doubled,
                                    .damaged = ledger->damaged,
                                    .out_of_order = ledger->out_of_order};
    for (uint32_t i = 0; i < ledger->senders; i++) {
        struct sender_account *account = &ledger->accounts[i];
        uint64_t confirmed = account->confirmed;
        verdict.sent += confirmed;
        pthread_mutex_lock(&account->lock);
        for (uint64_t number = 0; number < confirmed; number++)
            verdict.lost += !was_seen(account, number);
        pthread_mutex_unlock(&account->lock);
    }
    return verdict;
}
