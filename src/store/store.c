/* What the owner calls, but for opening and reading. */
#include <stdarg.h>
#include <stdio.h>

#include "base/check.h"
#include "store/internal.h"

_Static_assert(sizeof(struct store_item) <= 48, "a deep queue has millions");

enum {
    UNASKED_BYTES = 256 * 1024, /* so much is written although nobody waits for it */
    UNASKED_ITEMS = 16 * 1024,
    CONGESTED_BYTES = 8 * 1024 * 1024,
    CONGESTED_SEGMENTS = 4,
    BORROWED_BODY_MAX = 2048,
};

void store_report(struct store *store, const char *id, const char *format, ...)
{
    struct error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    store->owner.report(store->owner.context, id, line.text);
}

void store_fail(struct store *store, const char *name, int cause)
{
    struct error error;
    fail(&error, "log file %s cannot be written: %s", name, strerror(cause));
    store->failed = true;
    store->owner.failed(store->owner.context, error.text);
}

void store_free(struct store *store)
{
    if (!store)
        return;
    list_move_all(&store->tasks, &store->ready_reads);
    LIST_EACH (task, &store->tasks, struct task, node)
        task_free(task);
    for (size_t i = 0; i < store->segments.count; i++)
        free(store->segments.at[i]);
    ARRAY_FREE(store->segments);
    ARRAY_FREE(store->spares);
    held_bodies_free(&store->pending);
    held_bodies_free(&store->moves);
    held_bodies_free(&store->batch.bodies);
    writer_free(&store->batch.records);
    ARRAY_FREE(store->removals);
    writer_free(&store->description);
    writer_free(&store->index);
    free(store);
}

bool store_was_restored(const struct store *store)
{
    return store->last.flags & FRAME_RESTORED;
}

uint64_t store_free_bytes(struct store *store)
{
    return store->disk->free_bytes(store->disk);
}

const struct store_counters *store_counters(const struct store *store)
{
    return &store->counters;
}

uint64_t store_new_id(struct store *store)
{
    return store->next_id++;
}

static void give_body(struct store *store, struct store_item *item, struct blob *body)
{
    item->flags |= ITEM_HAS_BODY | (item->flags & ITEM_CHANGED ? ITEM_BODY_SAVED : 0);
    item->body = (struct body_place){.length = (uint32_t)body->length,
                                     .checksum = checksum(0, blob_slice(body))};
    store->undescribed_bodies += item->described_in == 0;
    if (body->length > 0)
        item_hold_body(store, item, blob_share(body));
}

bool store_put_body(struct store *store, struct store_item *item, struct blob *body)
{
    REQUIRE(!store_has_body(item) && body->length <= STORE_BODY_MAX);
    if (!space_admit(store, body->length)) {
        store->counters.bodies_refused++;
        return false;
    }
    give_body(store, item, body);
    return true;
}

bool store_borrow_for_body(struct store *store, struct store_item *item, struct blob *body)
{
    if (store_put_body(store, item, body))
        return true;
    if (body->length > BORROWED_BODY_MAX ||
        !space_can_lend(store, body->length + store->segment_bytes / 2, 0) ||
        !space_land(store, body->length))
        return false;
    give_body(store, item, body);
    return true;
}

bool store_has_room(struct store *store)
{
    return space_admit(store, 0);
}

bool store_has_body(const struct store_item *item)
{
    return item->flags & ITEM_HAS_BODY;
}

uint32_t store_body_length(const struct store_item *item)
{
    return item->body.length;
}

void store_save(struct store *store, struct store_item *item)
{
    store->changed_count += !(item->flags & ITEM_CHANGED);
    store->next_id = MAX(store->next_id, item->id + 1);
    item->flags |= ITEM_CHANGED | (store_has_body(item) ? ITEM_BODY_SAVED : 0);
    item_make_dirty(store, item);
}

void store_remove(struct store *store, struct store_item *item)
{
    if (item->described_in)
        ARRAY_NEXT(store->removals) = item->id;
    store->dirty_count -= (item->flags & ITEM_DIRTY) != 0;
    store->changed_count -= (item->flags & ITEM_CHANGED) != 0;
    item_drop_body(store, item);
    item_drop_record(store, item);
    list_remove(&item->node);
    *item = (struct store_item){.id = item->id};
}

void store_sync(struct store *store, struct store_waiter *waiter)
{
    waiter->batch = store->open_batch - batch_is_empty(store);
    list_remove(&waiter->node);
    list_append(&store->waiters, &waiter->node);
}

void store_cancel_sync(struct store_waiter *waiter)
{
    list_remove(&waiter->node);
}

bool store_dirty(const struct store *store)
{
    return store->changed_count > 0 || store->removals.count > 0 || store->batch.has_changes;
}

bool store_congested(const struct store *store)
{
    return store->pending_bytes >=
           MIN(CONGESTED_BYTES, (uint64_t)CONGESTED_SEGMENTS * store->segment_bytes_limit);
}

bool store_stalled(const struct store *store)
{
    return store->batch.stalled;
}

bool store_call_waiters(struct store *store)
{
    /* A waiter that a callback adds has to wait for the next call. */
    struct list ready = {0};
    LIST_EACH (waiter, &store->waiters, struct store_waiter, node) {
        if (waiter->batch > store->durable_batch)
            break;
        list_remove(&waiter->node);
        list_append(&ready, &waiter->node);
    }
    bool called = !list_empty(&ready);
    for (struct store_waiter *waiter;
         (waiter = LIST_FIRST_ITEM(&ready, struct store_waiter, node));) {
        list_remove(&waiter->node);
        waiter->durable(waiter);
    }
    return called;
}

bool store_is_awaited(const struct store *store)
{
    if (store->batch.active)
        return false;
    LIST_EACH (waiter, &store->waiters, struct store_waiter, node)
        if (waiter->batch == store->open_batch)
            return true;
    return false;
}

void store_keep_open(struct store *store, bool keep)
{
    store->kept_open = keep;
}

static bool batch_is_due(const struct store *store)
{
    if (!store->kept_open && store_is_awaited(store))
        return true;
    uint64_t unasked_bytes = MIN(UNASKED_BYTES, store->segment_bytes / 2);
    return store->pending_bytes >= unasked_bytes ||
           store->dirty_count + store->removals.count + store->pending.count >= UNASKED_ITEMS ||
           (!batch_is_empty(store) && (store->closing || store->refusing));
}

static bool room_for_a_frame(const struct store *store)
{
    return store->head_offset < store->head->size || store->spares.count > 0 ||
           store->landing.number;
}

static void start_batch(struct store *store)
{
    uint64_t owner_bytes = store->pending_bytes;
    if (!store->closing) {
        sweep_step(store);
        compact_step(store);
    }
    bool due = batch_is_due(store);
    if (store->batch_wanted || (due && !batch_is_empty(store))) {
        store->recent_bytes = owner_bytes;
        batch_seal(store, 0);
    } else if (due) {
        store->durable_batch = store->open_batch++; /* its changes undid each other */
    } else if (store->closing && !(store->last.flags & FRAME_CLOSED) && room_for_a_frame(store)) {
        batch_seal(store, FRAME_CLOSED);
    }
}

static bool finish_closing(struct store *store)
{
    struct store_waiter *closed = LIST_FIRST_ITEM(&store->close_waiters, struct store_waiter, node);
    if (!closed || store->batch.active || !list_empty(&store->tasks) || !batch_is_empty(store))
        return false;
    list_remove(&closed->node);
    closed->durable(closed);
    return true;
}

bool store_pump(struct store *store)
{
    if (store->failed)
        return false;
    do {
        if (store->review_wanted && !store->closing)
            reclaim_review(store);
        if (store->batch.stalled)
            batch_write_frame(store);
        else if (!store->batch.active)
            start_batch(store);
    } while (store->review_wanted && !store->closing && !store->batch.active);
    bool called = store_call_waiters(store);
    called |= reads_deliver(store);
    return called || finish_closing(store);
}

void store_close(struct store *store, struct store_waiter *closed)
{
    store->closing = true;
    list_remove(&closed->node);
    list_append(&store->close_waiters, &closed->node);
}
