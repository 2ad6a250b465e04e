/* Makes the end of a recovered log sound and durable, before anything is built on it. */
#include <inttypes.h>

#include "store/internal.h"

enum {
    COPY_BYTES = 1024 * 1024
};

static int copy_bytes(struct disk *disk, struct disk_step from, struct disk_step to,
                      uint64_t length)
{
    struct disk_step steps[] = {from, to};
    void *buffer = memory_resize(NULL, MIN(length, COPY_BYTES));
    int cause = 0;
    for (uint64_t done = 0; done < length && !cause; done += COPY_BYTES) {
        steps[0].offset = from.offset + done;
        steps[1].offset = to.offset + done;
        steps[0].length = steps[1].length = MIN(length - done, COPY_BYTES);
        steps[0].bytes = steps[1].bytes = buffer;
        cause = disk->run(disk, steps, ARRAY_LENGTH(steps));
    }
    free(buffer);
    return cause;
}

static int save_torn_frame(struct store *store, const char *segment, const char *copy,
                           uint64_t length)
{
    struct disk_step remove = {DISK_REMOVE, .name = copy};
    struct disk_step create[] = {remove, {DISK_ALLOCATE, copy, .length = length}};
    struct disk_step from = {DISK_READ, segment, .offset = store->head_offset};
    int cause = store->disk->run(store->disk, create, ARRAY_LENGTH(create));
    if (!cause)
        cause = copy_bytes(store->disk, from, (struct disk_step){DISK_WRITE, .name = copy}, length);
    if (!cause)
        cause = disk_run_step(store->disk, (struct disk_step){DISK_FLUSH, .name = copy});
    if (cause)
        disk_run_step(store->disk, remove);
    return cause;
}

/* Zeros take its place, so that no later write can happen to complete it. */
static int drop_torn_frame(struct store *store, const char *segment, uint64_t length)
{
    struct file_name copy = file_name(FILE_TORN, store->last.sequence + 1);
    int cause = save_torn_frame(store, segment, copy.text, length);
    store->counters.torn_tails++;
    store_report(store, "CVY1001W",
                 "The last write to log file %s, %" PRIu64 " bytes at offset %" PRIu32 ", is not "
                 "whole and was dropped. After a crash or a power cut that is expected, and none "
                 "of it had been acknowledged; otherwise check the disk. %s %s.",
                 segment, length, store->head_offset,
                 cause ? "It could not be saved:" : "It is saved in",
                 cause ? strerror(cause) : copy.text);
    return disk_run_step(
        store->disk,
        (struct disk_step){DISK_WRITE, segment, .offset = store->head_offset, .length = length});
}

/* After a failed flush the cache can hold pages that look clean and are not on the disk. Only
 * the last frame can be among them, and writing it again makes the flush mean something. Its
 * padding and trailer are made anew, since it counts as whole without them. */
static int rewrite_last_frame(struct store *store, const char *name)
{
    const struct frame *last = &store->last;
    struct writer trailer = {0};
    frame_write_trailer(&trailer, last);
    uint64_t zeros = frame_padding_offset(last);
    uint64_t end = frame_trailer_offset(last);
    struct disk_step ending[] = {
        {DISK_WRITE, name, .offset = zeros, .length = end - zeros},
        {DISK_WRITE, name, .offset = end, .length = trailer.length, .bytes = trailer.bytes},
    };
    int cause = copy_bytes(store->disk, (struct disk_step){DISK_READ, name, .offset = last->offset},
                           (struct disk_step){DISK_WRITE, name, .offset = last->offset},
                           zeros - last->offset);
    if (!cause)
        cause = store->disk->run(store->disk, ending, ARRAY_LENGTH(ending));
    writer_free(&trailer);
    return cause;
}

bool tail_repair(struct store *store, uint64_t torn_end, struct error *error)
{
    struct file_name name = file_name(FILE_SEGMENT, store->last.segment);
    struct disk_step flush[] = {{DISK_FLUSH, .name = name.text}, {.action = DISK_FLUSH_NAMES}};
    int cause = 0;
    if (torn_end)
        cause = drop_torn_frame(store, name.text, torn_end - store->head_offset);
    if (!cause && store->last.offset > 0)
        cause = rewrite_last_frame(store, name.text);
    if (!cause)
        cause = store->disk->run(store->disk, flush, ARRAY_LENGTH(flush));
    return !cause || fail(error, "log file %s cannot be written: %s", name.text, strerror(cause));
}
