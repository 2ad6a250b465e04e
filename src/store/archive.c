#include "store/archive.h"

#include <inttypes.h>

#include "store/survey.h"

enum {
    ARCHIVE_VERSION = 1,
    CHUNK_BYTES_MAX = STORE_BODY_MAX + STORE_DESCRIPTION_MAX + 64,
};

enum chunk_kind {
    CHUNK_LABEL = 1,
    CHUNK_ITEM = 2,
    CHUNK_ITEM_WITH_BODY = 3,
    CHUNK_END = 4,
};

static const char magic[] = "COVEYBAK";

struct backup {
    struct archive *archive;
    struct findings *findings;
};

void archive_free(struct archive *archive)
{
    writer_free(&archive->chunk);
}

static bool put(struct archive *archive, struct slice bytes, struct error *error)
{
    archive->checksum = checksum(archive->checksum, bytes);
    return bytes.length == 0 || archive->write(archive->context, bytes, error);
}

static struct writer *start_chunk(struct archive *archive, enum chunk_kind kind)
{
    archive->chunk.length = 0;
    write_u32(&archive->chunk, 0);
    write_u8(&archive->chunk, (uint8_t)kind);
    return &archive->chunk;
}

/* Each checksum goes on from the one before, so no chunk can be dropped or moved unseen. */
static bool finish_chunk(struct archive *archive, struct slice tail, struct error *error)
{
    struct writer *chunk = &archive->chunk;
    writer_patch_u32(chunk, 0, (uint32_t)(chunk->length - sizeof(uint32_t) + tail.length));
    if (!put(archive, writer_slice(chunk), error) || !put(archive, tail, error))
        return false;
    chunk->length = 0;
    write_u32(chunk, archive->checksum);
    return archive->write(archive->context, writer_slice(chunk), error);
}

static bool write_item(void *context, const struct whole_item *item, const char *damage,
                       struct error *error)
{
    struct backup *backup = context;
    if (damage)
        findings_add(backup->findings, FINDING_DAMAGED_BODY, damage, item);
    else
        findings_count_whole(backup->findings, item);
    struct writer *out =
        start_chunk(backup->archive, item->has_body ? CHUNK_ITEM_WITH_BODY : CHUNK_ITEM);
    write_varint(out, item->id);
    write_counted(out, item->description);
    if (item->has_body)
        write_u32(out, item->body_checksum);
    return finish_chunk(backup->archive, item->body, error);
}

bool archive_back_up(struct archive *archive, struct disk *disk, const char *label,
                     struct findings *findings, struct error *error)
{
    struct backup backup = {archive, findings};
    struct survey survey = {.disk = disk, .context = &backup, .visit = write_item};
    write_slice(&archive->chunk, slice_of_text(magic));
    write_u32(&archive->chunk, ARCHIVE_VERSION);
    if (!put(archive, writer_slice(&archive->chunk), error))
        return false;
    write_text(start_chunk(archive, CHUNK_LABEL), label);
    if (!finish_chunk(archive, slice_of(NULL, 0), error) || !survey_run(&survey, error))
        return false;
    write_varint(start_chunk(archive, CHUNK_END), survey.last.next_id);
    return finish_chunk(archive, slice_of(NULL, 0), error);
}

/* Appends to the chunk. Fewer bytes than asked for are no failure. */
static bool take(struct archive *archive, size_t length, struct error *error)
{
    size_t count = 0;
    bool ok = archive->read(archive->context, writer_reserve(&archive->chunk, length), length,
                            &count, error);
    archive->chunk.length += count;
    return ok;
}

static bool fail_damaged(const struct archive *archive, struct error *error)
{
    return fail(error, "it is damaged or cut short after offset %" PRIu64 ". Use another backup",
                archive->offset);
}

static bool read_chunk(struct archive *archive, struct reader *payload, struct error *error)
{
    archive->offset += archive->chunk.length;
    archive->chunk.length = 0;
    if (!take(archive, sizeof(uint32_t), error))
        return false;
    struct reader in = reader_of(writer_slice(&archive->chunk));
    uint32_t length = read_u32(&in);
    if (in.failed || length > CHUNK_BYTES_MAX)
        return fail_damaged(archive, error);
    if (!take(archive, length + sizeof(uint32_t), error))
        return false;
    in = reader_of(writer_slice(&archive->chunk));
    struct slice covered = read_slice(&in, sizeof length + length);
    archive->checksum = checksum(archive->checksum, covered);
    if (read_u32(&in) != archive->checksum || in.failed)
        return fail_damaged(archive, error);
    *payload = reader_of(slice_of(covered.bytes + sizeof length, length));
    return true;
}

bool archive_read_label(struct archive *archive, char label[ARCHIVE_LABEL_SIZE],
                        struct error *error)
{
    if (!take(archive, strlen(magic) + sizeof(uint32_t), error))
        return false;
    struct reader in = reader_of(writer_slice(&archive->chunk));
    archive->checksum = checksum(0, in.rest);
    if (!slice_equal(read_slice(&in, strlen(magic)), slice_of_text(magic)))
        return fail(error, "it is not a Covey backup. Name a file that covey backup wrote");
    uint32_t version = read_u32(&in);
    if (version > ARCHIVE_VERSION)
        return fail(error,
                    "it has format %" PRIu32 ", which is newer than this Covey reads (%d). Use "
                    "the version of Covey that wrote it",
                    version, ARCHIVE_VERSION);
    if (!read_chunk(archive, &in, error))
        return false;
    bool is_label = read_u8(&in) == CHUNK_LABEL;
    read_text(&in, label, ARCHIVE_LABEL_SIZE);
    return (is_label && reader_finished(&in)) || fail_damaged(archive, error);
}

static bool read_item(struct reader *in, uint8_t kind, struct whole_item *item)
{
    *item = (struct whole_item){.id = read_varint(in), .has_body = kind == CHUNK_ITEM_WITH_BODY};
    item->description = read_counted(in);
    if (item->has_body) {
        item->body_checksum = read_u32(in);
        item->body = read_slice(in, in->rest.length);
    }
    return (item->has_body || kind == CHUNK_ITEM) && reader_finished(in) && item->id < INT64_MAX &&
           item->description.length <= STORE_DESCRIPTION_MAX && item->body.length <= STORE_BODY_MAX;
}

static bool restore_end(struct archive *archive, struct reader *in, struct builder *builder,
                        struct error *error)
{
    uint64_t next_id = read_varint(in);
    if (!reader_finished(in) || next_id > INT64_MAX)
        return fail_damaged(archive, error);
    archive->offset += archive->chunk.length;
    archive->chunk.length = 0;
    if (!take(archive, 1, error))
        return false;
    return archive->chunk.length > 0 ? fail_damaged(archive, error)
                                     : builder_finish(builder, next_id, error);
}

static bool restore_items(struct archive *archive, struct builder *builder,
                          struct findings *findings, struct error *error)
{
    for (struct reader in; read_chunk(archive, &in, error);) {
        struct whole_item item;
        uint8_t kind = read_u8(&in);
        if (kind == CHUNK_END)
            return restore_end(archive, &in, builder, error);
        if (!read_item(&in, kind, &item))
            return fail_damaged(archive, error);
        if (checksum(0, item.body) == item.body_checksum)
            findings_count_whole(findings, &item);
        else
            findings_add(findings, FINDING_DAMAGED_BODY,
                         "a body was damaged already when the backup was made", &item);
        if (!builder_add(builder, &item, error))
            return false;
    }
    return false;
}

bool archive_restore(struct archive *archive, struct disk *disk, uint64_t run_id,
                     uint32_t segment_bytes, struct findings *findings, struct error *error)
{
    struct builder builder = builder_start(disk, run_id, segment_bytes, true);
    bool ok = restore_items(archive, &builder, findings, error);
    builder_free(&builder);
    return ok;
}
