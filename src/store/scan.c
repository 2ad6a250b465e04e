#include "store/scan.h"

#include <inttypes.h>

enum {
    READ_AHEAD_BYTES = 128 * 1024
};

struct scan scan_open(struct disk *disk, enum file_kind kind, const struct listed_file *file,
                      uint64_t epoch)
{
    return (struct scan){.disk = disk,
                         .name = file_name(kind, file->number),
                         .size = file->size,
                         .segment = (uint32_t)file->number,
                         .is_index = kind == FILE_INDEX,
                         .epoch = epoch};
}

void scan_close(struct scan *scan)
{
    writer_free(&scan->buffer);
}

static int fill(struct scan *scan, uint64_t offset, size_t length)
{
    scan->buffer.length = 0;
    struct disk_step read = {DISK_READ, scan->name.text, .offset = offset, .length = length,
                             .bytes = writer_reserve(&scan->buffer, length)};
    int error = disk_run_step(scan->disk, read);
    scan->buffer_offset = offset;
    scan->buffer.length = error ? 0 : length;
    scan->bytes_read += scan->buffer.length;
    return error;
}

struct slice scan_view(struct scan *scan, uint64_t offset, uint64_t length)
{
    if (length == 0 || offset + length > scan->size)
        return slice_of_text("");
    if (offset < scan->buffer_offset ||
        offset + length > scan->buffer_offset + scan->buffer.length) {
        uint64_t rest = scan->size - offset;
        uint64_t ahead = scan->is_index ? rest : MIN(rest, MAX(length, READ_AHEAD_BYTES));
        /* A bad sector further on must not hide these bytes. */
        int error = fill(scan, offset, ahead) ? fill(scan, offset, length) : 0;
        if (error) {
            scan->error = error;
            return slice_of_text("");
        }
    }
    return slice_of(scan->buffer.bytes + (offset - scan->buffer_offset), length);
}

static bool read_header(struct scan *scan, uint64_t offset, struct frame *frame)
{
    bool whole = frame_read_header(scan_view(scan, offset, FRAME_HEADER_BYTES), frame);
    if (offset == 0 && frame->version > LOG_VERSION)
        scan->newer_version = frame->version;
    return whole && frame->segment == scan->segment &&
           (scan->epoch == 0 || frame->epoch == scan->epoch) &&
           (scan->is_index || frame->offset == offset);
}

bool scan_next(struct scan *scan, struct frame *frame, struct slice *records)
{
    if (!read_header(scan, scan->offset, frame))
        return false;
    uint64_t start = scan->offset + FRAME_HEADER_BYTES + (scan->is_index ? 0 : frame->body_bytes);
    uint64_t end = scan->is_index ? start + frame->record_bytes : scan->offset + frame_size(frame);
    if (end > scan->size)
        return false;
    *records = scan_view(scan, start, frame->record_bytes);
    if (records->length != frame->record_bytes || checksum(0, *records) != frame->record_checksum)
        return false;
    scan->epoch = frame->epoch;
    scan->next_sequence = frame->sequence + 1;
    scan->offset = end;
    return true;
}

bool scan_skip_damage(struct scan *scan)
{
    uint64_t stride = scan->is_index ? 1 : BLOCK_BYTES;
    struct frame frame;
    for (uint64_t offset = scan->offset + stride; offset < scan->size; offset += stride) {
        if (read_header(scan, offset, &frame)) {
            scan->offset = offset;
            return true;
        }
    }
    return false;
}

bool scan_bodies_are_whole(struct scan *scan, const struct frame *frame)
{
    uint32_t sum = 0;
    uint64_t offset = frame->offset + FRAME_HEADER_BYTES;
    for (uint64_t end = offset + frame->body_bytes; offset < end; offset += READ_AHEAD_BYTES)
        sum = checksum(sum, scan_view(scan, offset, MIN(end - offset, READ_AHEAD_BYTES)));
    return sum == frame->body_checksum;
}

static void note_trace(const struct scan *scan, struct remains *remains, uint64_t sequence,
                       uint64_t end)
{
    if (sequence == 0 || sequence < scan->next_sequence)
        return;
    remains->end = MAX(remains->end, MIN(end, scan->size));
    remains->later_frames |= sequence > scan->next_sequence;
}

struct remains scan_remains(struct scan *scan)
{
    struct remains remains = {0};
    for (uint64_t offset = scan->offset; offset < scan->size; offset += BLOCK_BYTES) {
        struct frame frame;
        if (read_header(scan, offset, &frame))
            note_trace(scan, &remains, frame.sequence, offset + frame_size(&frame));
        uint64_t end = offset + BLOCK_BYTES;
        struct slice trailer = scan_view(scan, end - FRAME_TRAILER_BYTES, FRAME_TRAILER_BYTES);
        note_trace(scan, &remains, frame_read_trailer(trailer, scan->epoch), end);
    }
    return remains;
}

bool scan_fail(const struct scan *scan, struct error *error)
{
    if (scan->error)
        return fail(error, "log file %s cannot be read from offset %" PRIu64 " on: %s",
                    scan->name.text, scan->offset, strerror(scan->error));
    return fail(error, "log file %s is damaged at offset %" PRIu64, scan->name.text, scan->offset);
}
