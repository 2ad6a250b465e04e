/* Recovery reads the window: every segment, or its index, from the oldest live record on. The
 * sweep keeps that in proportion to the live records by describing the oldest items again. It
 * never copies a body. */
#include "store/internal.h"

enum {
    FILES_PER_SEGMENT = 128, /* opening so many costs about as much as reading one segment */
    VISIT_BYTES = 16,        /* what passing over an item takes from a step's budget */
};

static uint64_t replay_cost(const struct store *store, const struct segment *segment)
{
    return segment->index_bytes ? segment->index_bytes + store->segment_bytes / FILES_PER_SEGMENT
                                : segment->size;
}

/* A record is copied only to shorten the window by three times its size, which bounds both the
 * window and the copying. On a full disk a smaller gain will do. */
void sweep_consider(struct store *store)
{
    bool pressed = reclaim_pressed(store);
    int64_t best = store->segment_bytes / (pressed ? 4 : 2);
    int64_t gain = 0;
    /* Until the sealed batch is durable, it is no use asking for what it will bring. */
    uint32_t window = store->batch.active ? store->batch.window : store->last.window;
    for (size_t i = segment_position(store, window);
         store->segments.at[i]->number < store->last.segment; i++) {
        const struct segment *segment = store->segments.at[i];
        gain += (int64_t)replay_cost(store, segment) -
                (int64_t)(segment->record_bytes * (pressed ? 5 : 12) / 4);
        if (gain >= best) {
            best = gain;
            store->sweep_goal = segment->number + 1;
        }
    }
    store->sweep_next = 0;
}

/* An item described before the goal has its body there too, or else in the very next segment. */
static struct store_item *next_item(struct store *store)
{
    if (store->sweep_next == 0) {
        list_move_all(&store->sweeping, &store->bodiless);
        store->sweep_next = 1;
    }
    while (list_empty(&store->sweeping)) {
        size_t position = segment_position(store, store->sweep_next);
        if (position == store->segments.count ||
            store->segments.at[position]->number > store->sweep_goal)
            return NULL;
        list_move_all(&store->sweeping, &store->segments.at[position]->items);
        store->sweep_next = store->segments.at[position]->number + 1;
    }
    return LIST_FIRST_ITEM(&store->sweeping, struct store_item, node);
}

static void finish_sweep(struct store *store)
{
    store->batch_wanted |= store->last.window < store->sweep_goal;
    store->review_after_batch = store->open_batch;
    store->review_wanted |= !store->batch_wanted;
    store->sweep_goal = 0;
}

void sweep_step(struct store *store)
{
    if (store->sweep_goal == 0)
        return;
    bool arrived = oldest_described(store) >= store->sweep_goal;
    for (uint64_t spent = 0; spent < reclaim_budget(store); spent += VISIT_BYTES) {
        struct store_item *item = arrived && list_empty(&store->sweeping) ? NULL : next_item(store);
        if (!item) {
            finish_sweep(store);
            return;
        }
        if (item->described_in == 0 || item->described_in >= store->sweep_goal) {
            item_go_home(store, item);
            continue;
        }
        item_make_dirty(store, item);
        store->batch_wanted = true;
        spent += item->record_bytes;
    }
    /* With nothing to write, an empty job brings the next turn. */
    if (!store->batch_wanted && list_empty(&store->tasks))
        task_submit(task_new(store, DISK_LANE_UPKEEP, NULL));
}
