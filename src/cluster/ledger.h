/* What a sending channel knows about which messages its partner has: the heart of exactly-once.
 *
 * A persistent message gets its number in the log before it leaves. From then until the receiver
 * has said whether it has it, the message is in doubt: it is neither sent again, nor sent
 * elsewhere, nor removed. All messages in doubt belong to one connection, and share its tag. */
#pragma once

#include "cluster/outlet.h"

struct partner_position {
    mq_name qmid;
    struct mark confirmed;
};

struct ledger {
    struct cluster *cluster;
    mq_channel_name channel;
    struct record *record;
    struct map positions; /* by the partner's QMID */
    struct partner_position *partner;
    uint64_t partner_run_id;
    uint64_t tag;
    uint64_t last_sequence[STREAM_COUNT];
    uint64_t settled_volatile;
    struct list in_doubt; /* entries, in the order that they were numbered */
    uint32_t in_doubt_count;
    mq_name xmitq; /* where a plain sender's messages in doubt came from */

    bool started;   /* a plain sender has been told to run */
    bool resetting; /* the operator has said to go on from next_after_reset */
    uint64_t next_after_reset;
    bool unverified; /* waiting messages may have been sent already, so they must not move */
};

void ledger_save(struct ledger *ledger);
/* `ledger` has its cluster set, and nothing else. */
bool ledger_read(struct ledger *ledger, struct reader *in);
/* Takes a message that was in doubt when the queue manager last ended. Call in sequence order. */
void ledger_recover(struct ledger *ledger, struct entry *entry);
/* Leaves the log alone. */
void ledger_free(struct ledger *ledger);

/* Settles all doubt from what a new connection reports, and starts that connection's numbering.
 * False, with nothing changed, if one end holds a position that the other cannot account for. */
bool ledger_reconcile(struct ledger *ledger, const struct welcome *welcome, struct error *error);
void ledger_number(struct ledger *ledger, struct entry *entry);
struct entry *ledger_oldest_in_doubt(const struct ledger *ledger);
/* The fate of the oldest message in doubt: MQRC_NONE if the partner has it. */
void ledger_settle_next(struct ledger *ledger, enum reason refusal, bool dead_lettered,
                        int64_t retry_ms);
/* The partner has none of the messages in doubt; or, with `delivered`, all of them. */
void ledger_resolve(struct ledger *ledger, bool delivered);
/* The newest `count` messages never left. The connection has ended. */
void ledger_take_back(struct ledger *ledger, uint32_t count);
struct batch_end ledger_batch_end(const struct ledger *ledger);
