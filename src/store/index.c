/* An index is a segment's headers and records without its bodies. Recovery reads it instead of
 * the segment, and the segment can go as soon as its bodies are dead. A log with few items needs
 * none, since describing them all again is cheaper. */
#include "store/internal.h"

enum {
    INDEX_BYTES_ALWAYS_KEPT = 128 * 1024,
    SEGMENT_BYTES_PER_RECORD_BYTE = 64, /* with fewer live records than this, no index pays */
};

void index_drop_if_useless(struct store *store, uint32_t segment)
{
    if (store->index.length > INDEX_BYTES_ALWAYS_KEPT + store->record_bytes ||
        store->index.length > segment_find(store, segment)->size / 2) {
        store->indexing = false;
        writer_free(&store->index);
    }
}

void index_add_frame(struct store *store, const struct frame *frame, struct slice records)
{
    if (!store->indexing)
        return;
    frame_write_header(&store->index, frame);
    write_slice(&store->index, records);
    index_drop_if_useless(store, frame->segment);
}

static void index_written(struct store *store, struct task *task)
{
    struct segment *segment = segment_find(store, task->segment);
    segment->users--;
    store->review_wanted = true;
    if (task->job.error) {
        segment->index_bytes = 0;
        remove_later(store, task->name);
        remove_later(store, task->new_name);
        return;
    }
    store->counters.indexes_written++;
    store->counters.bytes_written += task->bytes.length;
}

static void write_index(struct store *store, struct segment *segment)
{
    struct task *task = task_new(store, DISK_LANE_UPKEEP, index_written);
    task->segment = segment->number;
    task->name = file_name(FILE_DRAFT, segment->number);
    task->new_name = file_name(FILE_INDEX, segment->number);
    task->bytes = store->index;
    store->index = (struct writer){0};
    task_add(task, DISK_ALLOCATE);
    task_add_bytes(task, DISK_WRITE, 0, writer_slice(&task->bytes));
    task_add(task, DISK_FLUSH);
    task_add(task, DISK_RENAME);
    task_add(task, DISK_FLUSH_NAMES);
    segment->index_bytes = (uint32_t)task->bytes.length;
    segment->users++;
    task_submit(task);
}

void index_finish(struct store *store, struct segment *segment)
{
    if (store->indexing && store->record_bytes * SEGMENT_BYTES_PER_RECORD_BYTE >= segment->size &&
        store->disk->free_bytes(store->disk) >= store->index.length)
        write_index(store, segment);
    writer_free(&store->index);
    store->indexing = true;
}
