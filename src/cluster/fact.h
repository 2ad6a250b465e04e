/* One thing that a member says of itself to one cluster: a channel that reaches it, or a queue
 * that it hosts. Only the owner changes a fact, by issuing it again with a higher sequence number,
 * so copies can arrive in any order and any number of times. */
#pragma once

#include "qmgr/qmgr.h"

/* These numbers travel. */
enum fact_kind {
    FACT_MEMBER,
    FACT_QUEUE,
    FACT_QMGR_ALIAS,
    FACT_KIND_COUNT,
};

#define DAY_MS (INT64_C(24) * 60 * 60 * 1000)
#define FACT_RENEWAL_MS (27 * DAY_MS)
#define FACT_LIFETIME_MS (90 * DAY_MS)

struct fact {
    /* Which fact it is */
    enum fact_kind kind;
    mq_name qmid;
    mq_name cluster;
    mq_name name; /* the channel's, for a member */

    uint64_t sequence;
    bool withdrawn;
    mq_name qmgr;
    int64_t born_ms; /* when the owner was created */
    int64_t altered_ms;
    bool full_repository;
    bool suspended;
    bool has_consumer;
    bool limits_length; /* a local queue says how long a message it takes: */
    uint32_t length_max;
    enum object_type type;
    struct attributes *attributes; /* a CLUSRCVR's or a QCLUSTER's */

    /* By this queue manager's clock, since the owner's may differ */
    int64_t issued_ms;
    int64_t learned_ms;
    struct record *record;
    struct list_node repository_node;
};

/* Whether `a` replaces `b`. At one number a withdrawal wins: that is how RESET CLUSTER speaks for
 * an owner without using up its next number. */
static inline bool fact_supersedes(const struct fact *a, const struct fact *b)
{
    return a->sequence != b->sequence ? a->sequence > b->sequence : a->withdrawn && !b->withdrawn;
}

/* Whether two issues of a fact say the same. */
bool fact_same_content(const struct fact *a, const struct fact *b);
struct fact *fact_copy(const struct fact *fact);
/* Leaves its record alone. Accepts NULL. */
void fact_free(struct fact *fact);

/* Its age is written as of `now_ms`. */
void fact_write(struct writer *out, const struct fact *fact, int64_t now_ms);
/* NULL unless the bytes are one whole, valid fact. */
struct fact *fact_read(struct reader *in, int64_t now_ms);
