/* Every item that the store knows is on one list: the dirty list, a list of the sweep or of
 * compaction, or else its home. Each segment counts the live bodies and records in it. */
#include "store/internal.h"

struct segment *segment_add(struct store *store, uint32_t number, uint32_t size)
{
    struct segment *segment = NEW(struct segment);
    segment->number = number;
    segment->size = size;
    ARRAY_NEXT(store->segments) = segment;
    return segment;
}

size_t segment_position(const struct store *store, uint32_t number)
{
    size_t low = 0;
    for (size_t high = store->segments.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (store->segments.at[middle]->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct segment *segment_find(const struct store *store, uint32_t number)
{
    return store->segments.at[segment_position(store, number)];
}

uint32_t oldest_described(const struct store *store)
{
    struct segment **segment = store->segments.at + segment_position(store, store->last.window);
    while (*segment != store->head && (*segment)->record_bytes == 0)
        segment++;
    return (*segment)->number;
}

void item_go_home(struct store *store, struct store_item *item)
{
    uint32_t segment = item->body.segment;
    list_remove(&item->node);
    list_append(segment ? &segment_find(store, segment)->items : &store->bodiless, &item->node);
}

void item_make_dirty(struct store *store, struct store_item *item)
{
    if (item->flags & ITEM_DIRTY)
        return;
    item->flags |= ITEM_DIRTY;
    list_remove(&item->node);
    list_append(&store->dirty, &item->node);
    store->dirty_count++;
}

/* A review looks at every segment, so it waits until there may be something to find. */
static void note_freed(struct store *store, const struct segment *segment, uint64_t bytes,
                       bool emptied)
{
    if (segment->number >= store->last.segment)
        return;
    store->freed_since_review += bytes;
    if (emptied || store->freed_since_review >= store->segment_bytes / 8) {
        store->review_wanted = true;
        store->review_after_batch = store->open_batch;
    }
}

void item_count_record(struct store *store, struct store_item *item, uint32_t segment,
                       uint32_t record_bytes)
{
    item->described_in = segment;
    item->record_bytes = record_bytes;
    segment_find(store, segment)->record_bytes += record_bytes;
    store->record_bytes += record_bytes;
    store->item_count++;
}

void item_drop_record(struct store *store, struct store_item *item)
{
    if (item->described_in == 0) {
        store->undescribed_bodies -= (item->flags & ITEM_HAS_BODY) != 0;
        return;
    }
    struct segment *segment = segment_find(store, item->described_in);
    segment->record_bytes -= item->record_bytes;
    store->record_bytes -= item->record_bytes;
    store->item_count--;
    note_freed(store, segment, item->record_bytes, segment->record_bytes == 0);
}

void item_count_body(struct store *store, const struct store_item *item)
{
    struct segment *segment = segment_find(store, item->body.segment);
    segment->body_bytes += item->body.length;
    segment->body_count++;
    store->body_bytes += item->body.length;
}

void item_hold_body(struct store *store, struct store_item *item, struct blob *body)
{
    item->flags |= ITEM_BODY_PENDING;
    item->body.offset = (uint32_t)store->pending.count;
    ARRAY_NEXT(store->pending) = (struct held_body){.item = item, .blob = body};
    store->pending_bytes += body->length;
}

static void drop_pending_body(struct store *store, struct store_item *item)
{
    struct held_body *held = &store->pending.at[item->body.offset];
    blob_release(held->blob);
    *held = store->pending.at[--store->pending.count];
    held->item->body.offset = item->body.offset;
    store->pending_bytes -= item->body.length;
    item->flags &= ~ITEM_BODY_PENDING;
}

void item_drop_body(struct store *store, struct store_item *item)
{
    if (item->flags & ITEM_BODY_PENDING)
        drop_pending_body(store, item);
    if (item->body.segment == 0)
        return;
    struct segment *segment = segment_find(store, item->body.segment);
    segment->body_bytes -= item->body.length;
    segment->body_count--;
    store->body_bytes -= item->body.length;
    if (item->described_in)
        segment->needed_until = store->open_batch;
    note_freed(store, segment, item->body.length, segment->body_count == 0);
    item->body.segment = 0;
}

void held_bodies_free(held_bodies *bodies)
{
    for (size_t i = 0; i < bodies->count; i++)
        blob_release(bodies->at[i].blob);
    ARRAY_FREE(*bodies);
}
