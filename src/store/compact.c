/* Empties sparse segments by copying their live bodies to the head. A dense segment is never
 * touched, however old. The bytes are copied as they are and the item keeps its checksum, so a
 * damaged body stays damaged. */
#include <inttypes.h>

#include "store/internal.h"

enum {
    BODIES_PER_STEP_MAX = 8192,
    IDLE_SEGMENTS = 4, /* so much waste is left alone, as it may come free by itself */
};

/* What emptying the segment would write, or UINT64_MAX if that is too much or would not free it. */
static uint64_t moving_cost(const struct store *store, const struct segment *segment)
{
    if (segment->body_count == 0 || segment->unreadable || segment->number >= store->last.segment ||
        (segment->number >= store->last.window && segment->index_bytes == 0))
        return UINT64_MAX;
    uint64_t record_bytes = store->record_bytes / MAX(store->item_count, 1);
    uint64_t cost = segment->body_bytes + BLOCK_BYTES +
                    MIN(segment->body_count, store->item_count) * record_bytes;
    bool sparse = reclaim_pressed(store) ? cost + BLOCK_BYTES <= segment->size / 4 * 3 &&
                                               space_can_lend(store, cost, segment->size)
                                         : cost <= segment->size / 2;
    return sparse ? cost : UINT64_MAX;
}

static struct segment *choose_segment(struct store *store)
{
    struct segment *sparsest = NULL;
    uint64_t lowest_share = UINT64_MAX;
    uint64_t waste = 0;
    for (size_t i = 0; i < store->segments.count; i++) {
        struct segment *segment = store->segments.at[i];
        uint64_t cost = moving_cost(store, segment);
        if (cost == UINT64_MAX)
            continue;
        waste += segment->size - cost;
        uint64_t share = cost * 1024 / segment->size;
        if (share < lowest_share && !list_empty(&segment->items)) {
            lowest_share = share;
            sparsest = segment;
        }
    }
    uint64_t tolerated = (uint64_t)IDLE_SEGMENTS * store->segment_bytes + store->body_bytes / 4;
    /* Once begun it takes several segments in a row, so that their survivors end up together
     * rather than each among new messages, to be copied again. */
    store->compacting = waste > (store->compacting ? tolerated / 4 : tolerated);
    return reclaim_pressed(store) || store->compacting ? sparsest : NULL;
}

void compact_give_way(struct store *store)
{
    LIST_EACH (item, &store->moving, struct store_item, node)
        item_go_home(store, item);
}

static void end_move(struct store *store)
{
    compact_give_way(store);
    held_bodies_free(&store->moves);
    store->move_state = MOVE_IDLE;
}

static void bodies_read(struct store *store, struct task *task)
{
    struct segment *segment = segment_find(store, task->segment);
    segment->users--;
    store->move_state = MOVE_READY;
    if (!task->job.error)
        return;
    store_report(store, "CVY1006W",
                 "Log file %s cannot be read: %s. It stays as it is until its messages are gone. "
                 "Check the disk.",
                 task->name.text, strerror(task->job.error));
    segment->unreadable = true;
    store->review_wanted = true;
    end_move(store);
}

void compact_consider(struct store *store)
{
    struct segment *segment = choose_segment(store);
    if (!segment)
        return;
    struct task *task = task_new(store, DISK_LANE_UPKEEP, bodies_read);
    task->segment = segment->number;
    task->name = file_name(FILE_SEGMENT, segment->number);
    uint64_t bytes = 0;
    uint64_t budget = MIN(reclaim_budget(store), store->segment_bytes * UINT64_C(3) / 4);
    LIST_EACH (item, &segment->items, struct store_item, node) {
        if (bytes >= budget || store->moves.count == BODIES_PER_STEP_MAX)
            break;
        struct blob *blob = blob_new(item->body.length);
        ARRAY_NEXT(store->moves) = (struct held_body){.item = item, .blob = blob};
        task_add_bytes(task, DISK_READ, item->body.offset, blob_slice(blob));
        list_remove(&item->node);
        list_append(&store->moving, &item->node);
        bytes += item->body.length + item->record_bytes;
    }
    segment->users++;
    store->move_state = MOVE_READING;
    task_submit(task);
}

static void move_body(struct store *store, struct store_item *item, struct blob *body)
{
    item_drop_body(store, item);
    item_hold_body(store, item, blob_share(body));
    if (item->described_in)
        item_make_dirty(store, item);
    else
        item_go_home(store, item);
    store->counters.bodies_copied++;
    store->batch_wanted = true;
}

void compact_step(struct store *store)
{
    if (store->move_state != MOVE_READY)
        return;
    /* Items that were saved or removed during the read have left the list. */
    bool blocked = false;
    for (size_t i = 0; i < store->moves.count && !blocked; i++) {
        const struct held_body *move = &store->moves.at[i];
        struct store_item *item = LIST_FIRST_ITEM(&store->moving, struct store_item, node);
        if (!item || item != move->item)
            continue;
        blocked = !space_land(store, move->blob->length);
        if (!blocked)
            move_body(store, item, move->blob);
    }
    end_move(store);
    store->review_after_batch = store->open_batch;
    store->review_wanted |= !store->batch_wanted && !blocked;
}
