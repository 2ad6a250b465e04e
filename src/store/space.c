/* The log only ever writes into space that it owns already, so a full disk fails no write. Spare
 * files hold that space. A part of it, the reserve, is closed to new bodies: it lets removals be
 * logged and space be reclaimed when the disk has nothing left.
 *
 * Spares are recycled segments, or are filled with zeros in the background. When those run short,
 * the loop allocates one itself, which writes no data and gives store_put_body its answer. */
#include <errno.h>

#include "store/internal.h"

enum {
    RESERVED_SEGMENTS = 3,
    SEGMENTS_AHEAD = 2,          /* of the reserve: the landing, and its successor */
    EXPECTED_RECORD_BYTES = 192, /* for a body that may yet be saved */
    WRITTEN_SEGMENTS_TO_GROW = 8,
    FREE_SEGMENTS_TO_GROW = 32,
};

/* Enough to describe every item twice over, with the removals that make it worth while. */
static uint64_t reserve_bytes(const struct store *store)
{
    return (uint64_t)RESERVED_SEGMENTS * store->segment_bytes + store->record_bytes * 5 / 2 +
           store->undescribed_bodies * EXPECTED_RECORD_BYTES;
}

/* A segment comes free only as a whole, so one huge spare is no substitute for several. */
static uint64_t worth(const struct store *store, uint64_t size)
{
    return MIN(size, store->segment_bytes);
}

static uint64_t bytes_in_hand(const struct store *store)
{
    return store->spare_bytes + worth(store, store->landing.size);
}

static uint64_t bytes_in_sight(const struct store *store)
{
    return bytes_in_hand(store) + store->spares_coming * store->segment_bytes;
}

static uint64_t bytes_wanted(const struct store *store)
{
    return reserve_bytes(store) + (uint64_t)SEGMENTS_AHEAD * store->segment_bytes;
}

static bool oversized(const struct store *store, uint64_t size)
{
    return size > 2 * (uint64_t)store->segment_bytes;
}

/* A large file is better given back, so that the disk can turn it into several. But what is given
 * back, someone else may take, so it stays while the reserve is nearly spent. */
static bool better_given_back(const struct store *store, uint64_t size, uint64_t other_spare_bytes)
{
    return oversized(store, size) && other_spare_bytes >= 2 * (uint64_t)store->segment_bytes;
}

bool space_under_pressure(const struct store *store)
{
    return store->short_of_space || store->refusing;
}

bool space_can_lend(const struct store *store, uint64_t bytes, uint32_t to_free)
{
    uint64_t kept = (oversized(store, to_free) ? 2 : 1) * (uint64_t)store->segment_bytes;
    return bytes_in_hand(store) >= bytes + kept + store->record_bytes * 5 / 4;
}

void space_add(struct store *store, struct spare spare)
{
    ARRAY_NEXT(store->spares) = spare;
    store->spare_bytes += worth(store, spare.size);
}

static struct spare take_at(struct store *store, size_t position)
{
    struct spare spare = store->spares.at[position];
    store->spares.at[position] = store->spares.at[--store->spares.count];
    store->spare_bytes -= worth(store, spare.size);
    return spare;
}

static void give_back_landing(struct store *store)
{
    if (store->landing.number)
        space_add(store, store->landing);
    store->landing = (struct spare){0};
}

static struct spare take_best(struct store *store, uint64_t size)
{
    const struct spare *best = NULL;
    for (size_t i = 0; i < store->spares.count; i++) {
        const struct spare *spare = &store->spares.at[i];
        if (spare->size >= size &&
            (!best ||
             (spare->written == best->written ? spare->size < best->size : spare->written)))
            best = spare;
    }
    return best ? take_at(store, (size_t)(best - store->spares.at)) : (struct spare){0};
}

/* Some room is left over, for indexes and for the error log. */
static bool disk_can_give(const struct store *store, uint64_t bytes)
{
    return store->disk->free_bytes(store->disk) >= bytes + store->segment_bytes / 2;
}

/* Grows a spare, or makes one if its number is 0. */
static bool allocate_now(struct store *store, struct spare *spare, uint64_t size)
{
    uint64_t number = spare->number ? spare->number : ++store->last_spare;
    struct file_name name = file_name(FILE_SPARE, number);
    if (disk_run_step(store->disk, (struct disk_step){DISK_ALLOCATE, name.text, .length = size})) {
        if (spare->number == 0)
            disk_run_step(store->disk, (struct disk_step){DISK_REMOVE, .name = name.text});
        return false;
    }
    *spare = (struct spare){number, (uint32_t)size, false};
    return true;
}

static bool fill_reserve(struct store *store)
{
    while (store->spare_bytes < reserve_bytes(store)) {
        struct spare spare = {0};
        if (!disk_can_give(store, store->segment_bytes) ||
            !allocate_now(store, &spare, store->segment_bytes))
            return false;
        space_add(store, spare);
    }
    return true;
}

bool space_land(struct store *store, size_t length)
{
    uint64_t size = whole_blocks(FRAME_OVERHEAD_BYTES + store->pending_bytes + length);
    if (size <= store->landing.size)
        return true;
    struct spare larger = take_best(store, size);
    if (larger.number) {
        give_back_landing(store);
        store->landing = larger;
        return true;
    }
    size = MAX(whole_blocks(size + store->segment_bytes / 4), store->segment_bytes);
    return size <= SEGMENT_BYTES_MAX && disk_can_give(store, size - store->landing.size) &&
           allocate_now(store, &store->landing, size);
}

bool space_admit(struct store *store, size_t length)
{
    /* The landing may come out of the reserve, which then needs filling again. */
    bool admitted = fill_reserve(store) && space_land(store, length) && fill_reserve(store);
    store->review_wanted |= !admitted && !store->refusing;
    store->refusing = !admitted;
    if (!admitted && !store->told_full) {
        store->told_full = true;
        store_report(store, "CVY1003W",
                     "The log's disk is full. Puts that need it fail, while gets and commands go "
                     "on. Get messages or free some space, and puts resume by themselves.");
    } else if (admitted && store->told_full && disk_can_give(store, store->segment_bytes)) {
        store->told_full = false;
        store->review_wanted = true;
        store_report(store, "CVY1004I", "The log's disk has room again.");
    }
    return admitted;
}

struct spare space_take(struct store *store, uint64_t size)
{
    if (store->pending.count == 0)
        give_back_landing(store);
    struct spare spare = take_best(store, size);
    if (spare.number)
        return spare;
    uint64_t available = store->disk->free_bytes(store->disk) / BLOCK_BYTES * BLOCK_BYTES;
    if (available >= size)
        allocate_now(store, &spare, MAX(size, worth(store, available)));
    return spare;
}

static void spare_arrived(struct store *store, struct task *task)
{
    store->spares_coming--;
    store->review_wanted = true;
    if (!task->job.error)
        space_add(store, task->spare);
    else
        remove_later(store, task->name);
}

static void prepared(struct store *store, struct task *task)
{
    store->preparing_failed = task->job.error != 0;
    spare_arrived(store, task);
}

static void recycled(struct store *store, struct task *task)
{
    spare_arrived(store, task);
    if (task->job.error)
        remove_later(store, task->new_name);
}

static struct task *start_spare(struct store *store, uint32_t size, task_finisher *finish)
{
    struct task *task = task_new(store, DISK_LANE_UPKEEP, finish);
    task->spare = (struct spare){++store->last_spare, size, true};
    task->name = task->new_name = file_name(FILE_SPARE, task->spare.number);
    store->spares_coming++;
    return task;
}

void space_retire(struct store *store, uint32_t segment, uint32_t size)
{
    struct file_name name = file_name(FILE_SEGMENT, segment);
    bool useful = size >= store->segment_bytes / 2 ||
                  (size >= SEGMENT_BYTES_MIN && space_under_pressure(store));
    if (!useful || better_given_back(store, size, store->spare_bytes) ||
        bytes_in_sight(store) >= bytes_wanted(store) + store->segment_bytes) {
        remove_later(store, name);
        return;
    }
    /* The old name must be gone for good before the file holds new frames. */
    struct task *task = start_spare(store, size, recycled);
    task->name = name;
    task_add(task, DISK_RECYCLE);
    task_add(task, DISK_FLUSH_NAMES);
    task_submit(task);
}

static void prepare(struct store *store)
{
    struct task *task = start_spare(store, store->segment_bytes, prepared);
    task_add_bytes(task, DISK_ALLOCATE, 0, slice_of(NULL, store->segment_bytes));
    task_add_bytes(task, DISK_WRITE, 0, slice_of(NULL, store->segment_bytes));
    task_add(task, DISK_FLUSH);
    task_submit(task);
}

/* Segments start small, and double as the log is used, while the disk has plenty of room. */
static void grow_segments(struct store *store)
{
    uint64_t size = store->segment_bytes;
    if (size == store->segment_bytes_limit ||
        store->counters.bytes_written < WRITTEN_SEGMENTS_TO_GROW * size ||
        !disk_can_give(store, FREE_SEGMENTS_TO_GROW * size))
        return;
    store->segment_bytes = (uint32_t)MIN(2 * size, store->segment_bytes_limit);
    store->spare_bytes = 0;
    for (size_t i = 0; i < store->spares.count; i++)
        store->spare_bytes += worth(store, store->spares.at[i].size);
}

static void shed_spares(struct store *store)
{
    if (store->pending.count == 0 && oversized(store, store->landing.size))
        give_back_landing(store);
    uint64_t plenty = bytes_wanted(store) + 2 * (uint64_t)store->segment_bytes;
    for (size_t i = store->spares.count; i > 0; i--)
        if (better_given_back(store, store->spares.at[i - 1].size,
                              store->spare_bytes - worth(store, store->spares.at[i - 1].size)) ||
            bytes_in_hand(store) > plenty)
            remove_later(store, file_name(FILE_SPARE, take_at(store, i - 1).number));
}

void space_review(struct store *store)
{
    grow_segments(store);
    shed_spares(store);
    bool lacking = bytes_in_sight(store) < bytes_wanted(store);
    store->short_of_space = lacking && !disk_can_give(store, store->segment_bytes);
    if (lacking && !store->short_of_space && !store->preparing_failed && store->spares_coming == 0)
        prepare(store);
}
