#include "shared/reads.h"

#include <inttypes.h>
#include <stdlib.h>

#include "qmgr/body_cache.h"
#include "qmgr/log.h"
#include "shared/bodies.h"
#include "shared/exchange.h"
#include "shared/mirror.h"

enum {
    CLAIMS_PER_LOOK_AHEAD = 8,
    AHEAD_MESSAGES = 128,
    AHEAD_BYTES = 1024 * 1024,
};

/* Small bodies, or one that is in chunks. */
struct read {
    struct list_node node;
    struct array ids;
    uint64_t round; /* once some have not come: the first that is newer */

    int64_t parcel_key;
    struct blob *body;
    size_t length;
    uint32_t chunks_left;
};

static void read_free(struct read *read)
{
    list_remove(&read->node);
    array_free(&read->ids);
    blob_release(read->body);
    free(read);
}

static void end_read(struct group *group, struct read *read, bool whole)
{
    if (whole) {
        read_free(read);
        return;
    }
    read->round = exchange_want_round(group);
    list_remove(&read->node);
    list_append(&group->reads.missing, &read->node);
}

static void set_aside(struct group *group, struct entry *entry)
{
    body_drop(group->qm, entry);
    if (!entry_is_offered(entry) || entry->shared.tenure != TENURE_LISTED)
        return;
    qmgr_log_limited(group->qm, "CVY8010E",
                     "Queue %s: the body of message %" PRIu64 " is damaged in the database. The "
                     "message is set aside and will not be delivered.",
                     entry->queue->object->name, entry->shared.id);
    queue_hold(entry, ENTRY_DAMAGED);
}

static void arrive(struct group *group, uint64_t id, struct blob *body)
{
    struct entry *entry = mirror_entry(group, id);
    struct message message;
    if (entry && message_decode(blob_slice(body), &message))
        body_arrived(group->qm, entry, blob_share(body));
    else if (entry)
        set_aside(group, entry);
}

static void rows_read(struct group *group, const PGresult *result)
{
    for (int row = 0; row < PQntuples(result); row++) {
        struct blob *body = blob_copy(cell_bytes(result, row, 1));
        arrive(group, (uint64_t)cell_number(result, row, 0), body);
        blob_release(body);
    }
    struct read *read = LIST_FIRST_ITEM(&group->reads.sent, struct read, node);
    end_read(group, read, (uint32_t)PQntuples(result) == read->ids.count);
}

static void chunk_read(struct group *group, const PGresult *result)
{
    struct read *read = LIST_FIRST_ITEM(&group->reads.sent, struct read, node);
    struct slice chunk = PQntuples(result) > 0 ? cell_bytes(result, 0, 0) : slice_of("", 0);
    size_t length = MIN(chunk.length, read->body->length - read->length);
    memcpy(read->body->bytes + read->length, chunk.bytes, length);
    read->length += length;
    if (--read->chunks_left > 0)
        return;
    bool whole = read->length == read->body->length;
    struct reader ids = numbers_of(writer_slice(&read->ids.out));
    for (int64_t id = 0; whole && numbers_next(&ids, &id);)
        arrive(group, (uint64_t)id, read->body);
    end_read(group, read, whole);
}

static struct read *read_new(struct group *group)
{
    struct read *read = NEW(struct read);
    list_append(&group->reads.sent, &read->node);
    return read;
}

static void read_rows(struct timer *timer)
{
    struct group *group = CONTAINER_OF(timer, struct group, reads.send);
    struct read *read = read_new(group);
    read->ids = group->reads.wanted;
    group->reads.wanted = (struct array){0};
    struct arguments arguments = {0};
    argument_numbers(&arguments, &read->ids);
    group_send(group, SQL_BODIES, &arguments, rows_read);
}

static void read_chunks(struct group *group, const struct entry *entry)
{
    struct read *read = read_new(group);
    array_add_number(&read->ids, (int64_t)entry->shared.id);
    read->parcel_key = entry->shared.parcel_key;
    read->body = blob_new(entry->shared.length);
    read->chunks_left = chunks_in(entry->shared.length);
    for (uint32_t part = 0; part < read->chunks_left; part++) {
        struct arguments arguments = {0};
        argument_number(&arguments, read->parcel_key);
        argument_number(&arguments, part);
        group_send(group, SQL_CHUNK, &arguments, chunk_read);
    }
}

void reads_start(struct sharing *sharing, struct entry *entry)
{
    struct group *group = group_of(sharing);
    /* Between runs; the next starts with new entries. */
    if (!group->run)
        return;
    if (entry->shared.parcel_key) {
        read_chunks(group, entry);
        return;
    }
    array_add_number(&group->reads.wanted, (int64_t)entry->shared.id);
    timer_soon(group->qm->scheduler, &group->reads.send, read_rows);
}

void reads_note_claim(struct group *group, const struct entry *claimed)
{
    struct shared_queue *shared = claimed->queue->shared;
    if (++shared->claims_in_order % CLAIMS_PER_LOOK_AHEAD != 0)
        return;
    array_add_number(&group->reads.fronts, (int64_t)claimed->shared.id);
}

static void read_following(struct group *group, const struct entry *claimed)
{
    struct entry *next = queue_next(claimed->queue, entry_position(claimed));
    for (size_t count = 0, bytes = 0; next && count < AHEAD_MESSAGES; count++) {
        bytes += next->shared.length;
        if (bytes > AHEAD_BYTES)
            return;
        body_of(group->qm, next, false);
        next = queue_next(claimed->queue, entry_position(next));
    }
}

void reads_look_ahead(struct group *group)
{
    struct reader ids = numbers_of(writer_slice(&group->reads.fronts.out));
    for (int64_t id = 0; numbers_next(&ids, &id);) {
        const struct entry *claimed = mirror_entry(group, (uint64_t)id);
        if (claimed)
            read_following(group, claimed);
    }
    array_free(&group->reads.fronts);
}

bool reads_would_evict(const struct entry *entry)
{
    const struct queue *queue = entry->queue;
    return queue->shared->read_in_order &&
           (uint64_t)queue->status.depth * entry->shared.length > queue->qm->cache.budget_bytes &&
           !queue_next(queue, entry_position(entry));
}

void reads_expect(struct group *group, struct entry *entry)
{
    const struct shared_queue *shared = entry->queue->shared;
    if (shared->own.input && shared->read_in_order &&
        entry->queue->status.depth <= AHEAD_MESSAGES &&
        entry->shared.length <= AHEAD_BYTES / AHEAD_MESSAGES && !entry->shared.parcel_key)
        body_of(group->qm, entry, false);
}

/* A small one may only have been taken and given back, and then loading afresh does no harm. */
static void check_missing(struct group *group, const struct read *read, struct entry *entry)
{
    if (!entry || !entry->resident || body_of(group->qm, entry, false))
        return;
    if (!read->parcel_key)
        group_fail(group, "a message's row was missing from the database");
    else if (read->parcel_key == entry->shared.parcel_key)
        set_aside(group, entry);
}

void reads_check_missing(struct group *group)
{
    LIST_EACH (read, &group->reads.missing, struct read, node) {
        if (read->round > group->exchange.rounds_answered)
            return;
        struct reader ids = numbers_of(writer_slice(&read->ids.out));
        for (int64_t id = 0; numbers_next(&ids, &id);)
            check_missing(group, read, mirror_entry(group, (uint64_t)id));
        read_free(read);
    }
}

void reads_run_ended(struct group *group)
{
    list_move_all(&group->reads.sent, &group->reads.missing);
    LIST_EACH (read, &group->reads.sent, struct read, node)
        read_free(read);
    array_free(&group->reads.wanted);
    array_free(&group->reads.fronts);
    timer_stop(&group->reads.send);
}
