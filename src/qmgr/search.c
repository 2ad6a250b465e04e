#include "qmgr/search.h"

#include "qmgr/body_cache.h"
#include "qmgr/queue.h"

struct criteria {
    const struct mqi_call *call;
    uint32_t hashes[ID_KIND_COUNT];
    bool exact; /* only the message at `place` will do */
    position place;
};

void token_write(const struct qmgr *qm, const struct entry *entry, uint8_t token[MQ_TOKEN_LENGTH])
{
    /* Positions may be used again after a restart, so a token names the run too. */
    uint64_t words[] = {entry_position(entry), qm->run_id};
    memcpy(token, words, sizeof words);
}

static position token_place(const struct qmgr *qm, const uint8_t token[MQ_TOKEN_LENGTH])
{
    uint64_t words[2];
    memcpy(words, token, sizeof words);
    return words[1] == qm->run_id ? words[0] : 0;
}

static const struct mq_id *id_of(const struct mqmd *md, int kind)
{
    if (kind == ID_MESSAGE)
        return &md->message_id;
    return kind == ID_CORRELATION ? &md->correlation_id : &md->group_id;
}

static struct criteria criteria_of(const struct handle *handle)
{
    const struct mqi_call *call = handle->get.call;
    const struct qmgr *qm = handle->connection->qm;
    struct criteria criteria = {.call = call};
    if (call->options & UNDER_CURSOR) {
        criteria.exact = true;
        criteria.place = handle->cursor;
        return criteria;
    }
    if ((call->match_options & MQMO_MATCH_MSG_TOKEN) &&
        !slice_is_zero(slice_of(call->token, sizeof call->token))) {
        criteria.exact = true;
        criteria.place = token_place(qm, call->token);
    }
    for (int kind = 0; kind < ID_KIND_COUNT; kind++) {
        if (call->match_options & MQMO_MATCH_MSG_ID << kind)
            criteria.hashes[kind] = id_hash(qm, id_of(&call->message.md, kind));
    }
    return criteria;
}

static bool matches(const struct criteria *criteria, const struct mqmd *md)
{
    const struct mqi_call *call = criteria->call;
    const struct mqmd *wanted = &call->message.md;
    if (call->options & UNDER_CURSOR)
        return true;
    for (int kind = 0; kind < ID_KIND_COUNT; kind++) {
        if (criteria->hashes[kind] && !mq_id_equal(id_of(md, kind), id_of(wanted, kind)))
            return false;
    }
    return (!(call->match_options & MQMO_MATCH_MSG_SEQ_NUMBER) ||
            md->sequence_number == wanted->sequence_number) &&
           (!(call->match_options & MQMO_MATCH_OFFSET) || md->offset == wanted->offset);
}

static struct entry *candidate(struct queue *queue, const struct criteria *criteria, position after,
                               bool *later)
{
    if (criteria->exact)
        return after < criteria->place ? queue_at(queue, criteria->place) : NULL;
    return id_index_find(queue, criteria->hashes, after, later);
}

static enum search_outcome search_on(struct handle *handle, const struct criteria *criteria,
                                     struct found *found)
{
    struct queue *queue = handle->queue;
    position *after = &handle->get.searched_to;
    for (bool later = false;;) {
        struct entry *entry = candidate(queue, criteria, *after, &later);
        if (!entry)
            return later ? SEARCH_LATER : SEARCH_NONE;
        if (entry_expired(queue->qm, entry)) {
            queue_discard(entry);
            continue;
        }
        found->body = body_of(queue->qm, entry, !criteria->exact && !found->wanted_hash);
        if (!found->body)
            return SEARCH_LATER;
        message_decode(blob_slice(found->body), &found->message);
        found->entry = entry;
        if (matches(criteria, &found->message.md))
            return SEARCH_FOUND;
        *after = entry_position(entry);
    }
}

enum search_outcome search(struct handle *handle, struct found *found)
{
    struct pending_get *get = &handle->get;
    struct criteria criteria = criteria_of(handle);
    bool browsing_on = (get->call->options & MQGMO_BROWSE_NEXT) && !criteria.exact;
    position start = browsing_on ? handle->cursor : 0;
    found->wanted_hash = 0;
    for (int kind = ID_KIND_COUNT - 1; kind >= 0; kind--)
        found->wanted_hash = criteria.hashes[kind] ? criteria.hashes[kind] : found->wanted_hash;

    for (;;) {
        if (get->searched_to <= start) {
            get->searched_to = start;
            get->offers_seen = handle->queue->offers;
        }
        enum search_outcome outcome = search_on(handle, &criteria, found);
        if (outcome == SEARCH_LATER)
            return outcome;
        get->searched_to = 0;
        if (outcome == SEARCH_FOUND || get->offers_seen == handle->queue->offers)
            return outcome;
    }
}
