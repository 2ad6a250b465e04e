/* Lets go of the files that nothing needs, and starts the work that frees more. A segment is
 * needed for its live bodies, and for its records while it is in the window and has no index. */
#include "store/internal.h"

enum {
    STEP_BYTES_MIN = 256 * 1024,
    STEP_BYTES_MAX = 8 * 1024 * 1024,
    COPIES_PER_OWNER_BYTE = 8,
};

uint64_t reclaim_budget(const struct store *store)
{
    /* It follows the traffic, so that reclaiming keeps up with it. */
    return MIN(MIN(STEP_BYTES_MIN, store->segment_bytes / 2) + store->recent_bytes, STEP_BYTES_MAX);
}

/* With small gains the copies are themselves the next thing to reclaim, and it could go round for
 * ever. So it may rewrite all that is live about once, and after that only as traffic pays. */
bool reclaim_pressed(const struct store *store)
{
    uint64_t allowance = store->body_bytes + 4 * (store->record_bytes + store->segment_bytes);
    return space_under_pressure(store) && store->reclaim_debt < allowance;
}

void reclaim_account(struct store *store, uint64_t owner_bytes, uint64_t copied_bytes)
{
    uint64_t debt = space_under_pressure(store) ? store->reclaim_debt + copied_bytes : 0;
    store->reclaim_debt = debt - MIN(debt, COPIES_PER_OWNER_BYTE * owner_bytes);
}

static void release_files(struct store *store, struct segment *segment)
{
    bool in_window = segment->number >= store->last.window;
    if (segment->size > 0 && segment->body_count == 0 && (!in_window || segment->index_bytes > 0)) {
        if (segment->needed_until <= store->durable_batch) {
            space_retire(store, segment->number, segment->size);
            segment->size = 0;
            store->counters.segments_reclaimed++;
        } else {
            store->review_after_batch = MAX(store->review_after_batch, segment->needed_until);
            store->batch_wanted |= segment->needed_until == store->open_batch;
        }
    }
    if (segment->index_bytes > 0 && !in_window) {
        remove_later(store, file_name(FILE_INDEX, segment->number));
        segment->index_bytes = 0;
    }
}

static void release_segments(struct store *store)
{
    size_t kept = 0;
    for (size_t i = 0; i < store->segments.count; i++) {
        struct segment *segment = store->segments.at[i];
        if (segment->number < store->last.segment && segment->users == 0)
            release_files(store, segment);
        if (segment->size > 0 || segment->index_bytes > 0 || segment->number >= store->last.window)
            store->segments.at[kept++] = segment;
        else
            free(segment);
    }
    store->segments.count = kept;
}

void reclaim_review(struct store *store)
{
    store->review_wanted = false;
    store->freed_since_review = 0;
    release_segments(store);
    space_review(store);
    /* Both take items off their segments' lists, so they take turns. But on a full disk the
     * reserve runs down until the sweep is done, and it cannot wait for a slow read. */
    if (store->sweep_goal == 0 && (store->move_state == MOVE_IDLE || space_under_pressure(store)))
        sweep_consider(store);
    if (store->sweep_goal != 0)
        compact_give_way(store);
    if (store->sweep_goal == 0 && store->move_state == MOVE_IDLE)
        compact_consider(store);
}
