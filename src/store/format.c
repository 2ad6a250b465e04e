#include "store/format.h"

#include <inttypes.h>
#include <isa-l/crc.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"

/* Far enough below their types' ends that counting on from them cannot wrap. */
#define NUMBER_MAX ((uint64_t)INT64_MAX)
#define SEGMENT_NUMBER_MAX 4000000000U

static const char magic[] = "COVEYLOG";

static const char *const prefixes[FILE_KIND_COUNT] = {
    [FILE_SEGMENT] = "segment-", [FILE_INDEX] = "index-",   [FILE_DRAFT] = "draft-",
    [FILE_SPARE] = "spare-",     [FILE_NEWEST] = "newest-", [FILE_TORN] = "torn-",
};

uint32_t checksum(uint32_t so_far, struct slice bytes)
{
    if (bytes.length == 0)
        return so_far;
    return ~crc32_iscsi((unsigned char *)bytes.bytes, (int)bytes.length, ~so_far);
}

struct file_name file_name(enum file_kind kind, uint64_t number)
{
    struct file_name name;
    text_format(name.text, sizeof name.text, "%s%010" PRIu64, prefixes[kind], number);
    return name;
}

bool file_name_parse(const char *text, enum file_kind *kind, uint64_t *number)
{
    for (*kind = 0; *kind < FILE_KIND_COUNT; ++*kind) {
        if (!text_starts_with(text, prefixes[*kind]))
            continue;
        *number = strtoull(text + strlen(prefixes[*kind]), NULL, 10);
        uint64_t limit =
            *kind == FILE_SPARE || *kind == FILE_TORN ? NUMBER_MAX : SEGMENT_NUMBER_MAX;
        return *number > 0 && *number <= limit && text_equal(text, file_name(*kind, *number).text);
    }
    return false;
}

void frame_write_header(struct writer *out, const struct frame *frame)
{
    size_t start = out->length;
    write_slice(out, slice_of_text(magic));
    write_u32(out, LOG_VERSION);
    write_u32(out, frame->flags);
    write_u64(out, frame->epoch);
    write_u64(out, frame->sequence);
    write_u64(out, frame->next_id);
    write_u32(out, frame->segment);
    write_u32(out, frame->offset);
    write_u32(out, frame->window);
    write_u32(out, frame->segment_bytes);
    write_u32(out, frame->body_bytes);
    write_u32(out, frame->record_bytes);
    write_u32(out, frame->body_checksum);
    write_u32(out, frame->record_checksum);
    write_u32(out, checksum(0, slice_of(out->bytes + start, out->length - start)));
}

bool frame_read_header(struct slice bytes, struct frame *frame)
{
    struct reader in = reader_of(bytes);
    *frame = (struct frame){0};
    if (!slice_equal(read_slice(&in, strlen(magic)), slice_of_text(magic)))
        return false;
    frame->version = read_u32(&in);
    frame->flags = read_u32(&in);
    frame->epoch = read_u64(&in);
    frame->sequence = read_u64(&in);
    frame->next_id = read_u64(&in);
    frame->segment = read_u32(&in);
    frame->offset = read_u32(&in);
    frame->window = read_u32(&in);
    frame->segment_bytes = read_u32(&in);
    frame->body_bytes = read_u32(&in);
    frame->record_bytes = read_u32(&in);
    frame->body_checksum = read_u32(&in);
    frame->record_checksum = read_u32(&in);
    uint32_t stated = read_u32(&in);
    return !in.failed && frame->version == LOG_VERSION &&
           stated == checksum(0, slice_of(bytes.bytes, FRAME_HEADER_BYTES - sizeof stated)) &&
           frame->epoch != 0 && frame->sequence > 0 && frame->sequence <= NUMBER_MAX &&
           frame->next_id <= NUMBER_MAX && frame->window > 0 && frame->window <= frame->segment &&
           frame->offset + frame_size(frame) <= SEGMENT_BYTES_MAX;
}

void frame_write_trailer(struct writer *out, const struct frame *frame)
{
    write_u64(out, frame->sequence);
    write_u64(out, random_mix(frame->epoch + frame->sequence));
}

uint64_t frame_read_trailer(struct slice bytes, uint64_t epoch)
{
    struct reader in = reader_of(bytes);
    uint64_t sequence = read_u64(&in);
    return read_u64(&in) == random_mix(epoch + sequence) ? sequence : 0;
}

void change_write(struct writer *out, const struct change *change, uint32_t seed)
{
    size_t start = out->length;
    write_u8(out, (uint8_t)change->kind);
    write_varint(out, change->id);
    if (change->kind == CHANGE_SAVE_WITH_BODY) {
        write_varint(out, change->body.segment);
        write_varint(out, change->body.offset);
        write_varint(out, change->body.length);
        write_u32(out, change->body.checksum);
    }
    if (change->kind != CHANGE_REMOVE)
        write_counted(out, change->description);
    write_u32(out, checksum(seed, slice_of(out->bytes + start, out->length - start)));
}

static bool read_place(struct reader *in, struct body_place *body)
{
    uint64_t segment = read_varint(in);
    uint64_t offset = read_varint(in);
    uint64_t length = read_varint(in);
    *body =
        (struct body_place){(uint32_t)segment, (uint32_t)offset, (uint32_t)length, read_u32(in)};
    return segment <= SEGMENT_NUMBER_MAX && offset <= SEGMENT_BYTES_MAX &&
           length <= STORE_BODY_MAX && (segment == 0) == (length == 0);
}

bool change_read(struct reader *in, struct change *change)
{
    size_t before = in->rest.length;
    uint8_t kind = read_u8(in);
    if (kind < CHANGE_SAVE || kind > CHANGE_REMOVE)
        return false;
    *change = (struct change){.kind = kind, .id = read_varint(in)};
    if (kind == CHANGE_SAVE_WITH_BODY && !read_place(in, &change->body))
        return false;
    if (kind != CHANGE_REMOVE)
        change->description = read_counted(in);
    read_u32(in);
    change->record_bytes = (uint32_t)(before - in->rest.length);
    return !in->failed && change->id < NUMBER_MAX &&
           change->description.length <= STORE_DESCRIPTION_MAX;
}

bool change_is_whole(struct slice record, uint32_t seed)
{
    struct reader in = reader_of(record);
    struct slice covered = read_slice(&in, record.length - sizeof(uint32_t));
    return read_u32(&in) == checksum(seed, covered);
}
