#include "cluster/fact.h"

#include <stdlib.h>

enum {
    WITHDRAWN = 1,
    FULL_REPOSITORY = 2,
    SUSPENDED = 4,
    HAS_CONSUMER = 8,
    LIMITS_LENGTH = 16,
};

static void write_content(struct writer *out, const struct fact *fact)
{
    write_u8(out, (fact->withdrawn ? WITHDRAWN : 0) |
                      (fact->full_repository ? FULL_REPOSITORY : 0) |
                      (fact->suspended ? SUSPENDED : 0) | (fact->has_consumer ? HAS_CONSUMER : 0) |
                      (fact->limits_length ? LIMITS_LENGTH : 0));
    if (fact->limits_length)
        write_u32(out, fact->length_max);
    write_text(out, fact->qmgr);
    write_u64(out, (uint64_t)fact->born_ms);
    write_u64(out, (uint64_t)fact->altered_ms);
    write_u8(out, (uint8_t)fact->type);
    attributes_write(out, fact->attributes);
}

bool fact_same_content(const struct fact *a, const struct fact *b)
{
    struct writer first = {0};
    struct writer second = {0};
    write_content(&first, a);
    write_content(&second, b);
    bool same = slice_equal(writer_slice(&first), writer_slice(&second));
    writer_free(&first);
    writer_free(&second);
    return same;
}

struct fact *fact_copy(const struct fact *fact)
{
    struct fact *copy = NEW(struct fact);
    *copy = *fact;
    copy->attributes = attributes_copy(fact->attributes);
    copy->record = NULL;
    copy->repository_node = (struct list_node){0};
    return copy;
}

void fact_free(struct fact *fact)
{
    if (fact)
        attributes_free(fact->attributes);
    free(fact);
}

void fact_write(struct writer *out, const struct fact *fact, int64_t now_ms)
{
    write_u8(out, (uint8_t)fact->kind);
    write_text(out, fact->qmid);
    write_text(out, fact->cluster);
    write_text(out, fact->name);
    write_u64(out, fact->sequence);
    write_varint(out, (uint64_t)MAX(0, now_ms - fact->issued_ms));
    write_content(out, fact);
}

static bool qmid_valid(const char *qmid)
{
    for (const char *c = qmid; *c; c++) {
        if (*c <= ' ' || *c > '~')
            return false;
    }
    return *qmid != '\0';
}

static bool valid(const struct fact *fact)
{
    bool member = fact->kind == FACT_MEMBER;
    bool queue_type =
        fact->type == OBJECT_QLOCAL || fact->type == OBJECT_QALIAS || fact->type == OBJECT_QREMOTE;
    return fact->kind < FACT_KIND_COUNT && qmid_valid(fact->qmid) && fact->sequence < INT64_MAX &&
           mq_name_valid(fact->cluster, MQ_NAME_LENGTH) &&
           mq_name_valid(fact->qmgr, MQ_NAME_LENGTH) &&
           mq_name_valid(fact->name, member ? MQ_CHANNEL_NAME_LENGTH : MQ_NAME_LENGTH) &&
           (member || (queue_type && !fact->full_repository)) &&
           attributes_type(fact->attributes) == (member ? OBJECT_CLUSRCVR : OBJECT_QCLUSTER);
}

struct fact *fact_read(struct reader *in, int64_t now_ms)
{
    struct fact *fact = NEW(struct fact);
    fact->kind = (enum fact_kind)read_u8(in);
    read_text(in, fact->qmid, sizeof fact->qmid);
    read_text(in, fact->cluster, sizeof fact->cluster);
    read_text(in, fact->name, sizeof fact->name);
    fact->sequence = read_u64(in);
    uint64_t age_ms = read_varint(in);
    fact->issued_ms = now_ms - (int64_t)MIN(age_ms, (uint64_t)FACT_LIFETIME_MS);
    fact->learned_ms = now_ms;
    uint8_t flags = read_u8(in);
    fact->withdrawn = flags & WITHDRAWN;
    fact->full_repository = flags & FULL_REPOSITORY;
    fact->suspended = flags & SUSPENDED;
    fact->has_consumer = flags & HAS_CONSUMER;
    fact->limits_length = flags & LIMITS_LENGTH;
    fact->length_max = fact->limits_length ? read_u32(in) : 0;
    read_text(in, fact->qmgr, sizeof fact->qmgr);
    fact->born_ms = (int64_t)read_u64(in);
    fact->altered_ms = (int64_t)read_u64(in);
    fact->type = (enum object_type)read_u8(in);
    fact->attributes = attributes_read(in);
    if (reader_finished(in) && valid(fact))
        return fact;
    fact_free(fact);
    return NULL;
}
