#include "store/builder.h"

#include "base/random.h"

uint32_t segment_bytes_limit(uint32_t configured)
{
    if (configured == 0)
        return SEGMENT_BYTES_DEFAULT;
    return (uint32_t)whole_blocks(MIN(MAX(configured, SEGMENT_BYTES_MIN), STORE_BODY_MAX));
}

struct builder builder_start(struct disk *disk, uint64_t run_id, uint32_t segment_bytes,
                             bool restored)
{
    return (struct builder){
        .disk = disk,
        .segment_bytes = segment_bytes_limit(segment_bytes),
        .frame = {.flags = FRAME_FIRST | FRAME_LAST | (restored ? FRAME_RESTORED : 0),
                  .epoch = random_mix(run_id) | 1,
                  .sequence = 1,
                  .segment = 1,
                  .window = 1},
    };
}

/* Writes parts one after another into a new file, which gets its name once they are durable. */
static bool write_file(struct builder *builder, enum file_kind kind, const struct slice *parts,
                       size_t part_count, struct error *error)
{
    struct file_name draft = file_name(FILE_DRAFT, builder->frame.segment);
    struct file_name name = file_name(kind, builder->frame.segment);
    struct disk_step start[] = {{DISK_REMOVE, .name = draft.text},
                                {DISK_ALLOCATE, .name = draft.text}};
    struct disk_step end[] = {{DISK_FLUSH, .name = draft.text},
                              {DISK_RENAME, draft.text, .new_name = name.text}};
    int cause = builder->disk->run(builder->disk, start, ARRAY_LENGTH(start));
    uint64_t offset = 0;
    for (size_t i = 0; i < part_count && !cause; offset += parts[i++].length)
        cause = disk_run_step(builder->disk,
                              (struct disk_step){DISK_WRITE, draft.text, .offset = offset,
                                                 .length = parts[i].length,
                                                 .bytes = (void *)parts[i].bytes});
    if (!cause)
        cause = builder->disk->run(builder->disk, end, ARRAY_LENGTH(end));
    return !cause || fail(error, "cannot write log file %s: %s", name.text, strerror(cause));
}

/* Each segment holds one frame. Only the last has room for more. */
static bool write_segment(struct builder *builder, bool last, struct error *error)
{
    struct frame *frame = &builder->frame;
    struct slice bodies = writer_slice(&builder->bodies);
    struct slice records = writer_slice(&builder->records);
    frame->body_bytes = (uint32_t)bodies.length;
    frame->body_checksum = checksum(0, bodies);
    frame->record_bytes = (uint32_t)records.length;
    frame->record_checksum = checksum(0, records);
    struct writer ends = {0};
    frame_write_header(&ends, frame);
    frame_write_trailer(&ends, frame);
    struct slice header = slice_of(ends.bytes, FRAME_HEADER_BYTES);
    struct slice segment[] = {
        header,
        bodies,
        records,
        slice_of(NULL, frame_trailer_offset(frame) - frame_padding_offset(frame)),
        slice_of(ends.bytes + header.length, FRAME_TRAILER_BYTES),
        slice_of(NULL,
                 last ? MIN(builder->segment_bytes, SEGMENT_BYTES_AT_FIRST) - BLOCK_BYTES : 0),
    };
    struct slice index[] = {header, records};
    bool ok = write_file(builder, FILE_SEGMENT, segment, ARRAY_LENGTH(segment), error) &&
              (last || records.length > bodies.length ||
               write_file(builder, FILE_INDEX, index, ARRAY_LENGTH(index), error));
    writer_free(&ends);
    builder->bodies.length = 0;
    builder->records.length = 0;
    return ok;
}

static bool finish_segment(struct builder *builder, struct error *error)
{
    bool ok = write_segment(builder, false, error);
    builder->frame.segment++;
    builder->frame.sequence++;
    return ok;
}

bool builder_add(struct builder *builder, const struct whole_item *item, struct error *error)
{
    size_t held = builder->bodies.length + builder->records.length;
    if (held > 0 && held + item->body.length + item->description.length > builder->segment_bytes &&
        !finish_segment(builder, error))
        return false;
    struct change change = {item->has_body ? CHANGE_SAVE_WITH_BODY : CHANGE_SAVE, item->id,
                            .description = item->description};
    if (item->body.length > 0)
        change.body = (struct body_place){builder->frame.segment,
                                          (uint32_t)(FRAME_HEADER_BYTES + builder->bodies.length),
                                          (uint32_t)item->body.length, item->body_checksum};
    write_slice(&builder->bodies, item->body);
    change_write(&builder->records, &change,
                 change_seed(builder->frame.epoch, builder->frame.segment));
    builder->frame.next_id = MAX(builder->frame.next_id, item->id + 1);
    return true;
}

bool builder_finish(struct builder *builder, uint64_t next_id, struct error *error)
{
    if (builder->records.length > 0 && !finish_segment(builder, error))
        return false;
    builder->frame.flags |= FRAME_CLOSED;
    builder->frame.next_id = MAX(builder->frame.next_id, next_id);
    if (!write_segment(builder, true, error))
        return false;
    struct file_name newest = file_name(FILE_NEWEST, builder->frame.segment);
    struct disk_step steps[] = {{.action = DISK_FLUSH_NAMES}, {DISK_ALLOCATE, .name = newest.text}};
    int cause = builder->disk->run(builder->disk, steps, ARRAY_LENGTH(steps));
    return !cause || fail(error, "cannot flush the log's directory: %s", strerror(cause));
}

void builder_free(struct builder *builder)
{
    writer_free(&builder->bodies);
    writer_free(&builder->records);
}
