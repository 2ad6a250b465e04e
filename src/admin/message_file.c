#include "admin/message_file.h"

#include "store/format.h"

#define FILE_MARK "COVEYMSG"
#define MESSAGE_MARK "MESG"
#define END_MARK "LAST"
#define REMOVED_MARK "GONE"

enum {
    FILE_VERSION = 1,
    FLAG_REMOVING = 1,
    MARK_LENGTH = 4,
    HEAD_LENGTH = MARK_LENGTH + 8 + 4 + 4 + 4,
    /* A message from a transmission queue has a header on top of its own length. */
    RECORD_LENGTH_MAX = MQMD_LENGTH_2 + MQ_MESSAGE_LENGTH_MAX + 4096,
};

struct head {
    struct slice mark;
    uint64_t number;
    uint32_t length;
    uint32_t checksum;
};

static uint32_t checksum_from(uint32_t seed, const struct writer *out, size_t start)
{
    return checksum(seed, slice_of(out->bytes + start, out->length - start));
}

void message_file_begin(struct message_file_writer *file, struct writer *out,
                        const struct message_file_label *label)
{
    size_t start = out->length;
    write_slice(out, slice_of_text(FILE_MARK));
    write_u32(out, FILE_VERSION);
    write_u32(out, label->removing ? FLAG_REMOVING : 0);
    write_bytes(out, &label->id, sizeof label->id);
    write_u64(out, (uint64_t)label->written_ms);
    write_padded(out, label->qmgr, MQ_NAME_LENGTH);
    write_padded(out, label->queue, MQ_NAME_LENGTH);
    *file = (struct message_file_writer){.seed = checksum_from(0, out, start)};
    write_u32(out, file->seed);
}

/* The seed keeps the records of another file, held in a message, from passing for this one's. */
static void write_head(const struct message_file_writer *file, struct writer *out, const char *mark,
                       size_t length, uint32_t sum)
{
    size_t start = out->length;
    write_bytes(out, mark, MARK_LENGTH);
    write_u64(out, file->count);
    write_u32(out, (uint32_t)length);
    write_u32(out, sum);
    write_u32(out, checksum_from(file->seed, out, start));
}

void message_file_add(struct message_file_writer *file, struct writer *out, const struct mqmd *md,
                      struct slice data)
{
    struct writer descriptor = {0};
    mqmd_write(&descriptor, md, 2);
    file->count++;
    write_head(file, out, MESSAGE_MARK, descriptor.length + data.length,
               checksum(checksum(0, writer_slice(&descriptor)), data));
    write_slice(out, writer_slice(&descriptor));
    writer_free(&descriptor);
}

void message_file_end(const struct message_file_writer *file, struct writer *out)
{
    write_head(file, out, END_MARK, 0, 0);
}

void message_file_mark_removed(const struct message_file_writer *file, struct writer *out)
{
    write_head(file, out, REMOVED_MARK, 0, 0);
}

bool message_file_open(struct message_file_reader *file, struct slice bytes, struct error *error)
{
    *file = (struct message_file_reader){.bytes = bytes};
    struct message_file_label *label = &file->label;
    struct reader in = reader_of(bytes);
    if (!slice_equal(read_slice(&in, strlen(FILE_MARK)), slice_of_text(FILE_MARK)))
        return fail(error, "it was not written by covey unload");
    uint32_t version = read_u32(&in);
    if (!in.failed && version != FILE_VERSION)
        return fail(error, "its format is version %u, and this Covey reads version %d", version,
                    FILE_VERSION);
    label->removing = read_u32(&in) & FLAG_REMOVING;
    read_bytes(&in, &label->id, sizeof label->id);
    label->written_ms = (int64_t)read_u64(&in);
    read_padded(&in, label->qmgr, MQ_NAME_LENGTH);
    read_padded(&in, label->queue, MQ_NAME_LENGTH);
    size_t length = bytes.length - in.rest.length;
    file->seed = read_u32(&in);
    if (in.failed || file->seed != checksum(0, slice_of(bytes.bytes, length)))
        return fail(error, "its label is damaged or cut short");
    file->offset = bytes.length - in.rest.length;
    return true;
}

static bool has_mark(const struct head *head, const char *mark)
{
    return slice_equal(head->mark, slice_of_text(mark));
}

/* Whether the head of a record that may come next is at the offset. */
static bool read_head(const struct message_file_reader *file, struct reader *in, struct head *head)
{
    const uint8_t *start = file->bytes.bytes + file->offset;
    *in = reader_of(slice_of(start, file->bytes.length - file->offset));
    head->mark = read_slice(in, MARK_LENGTH);
    head->number = read_u64(in);
    head->length = read_u32(in);
    head->checksum = read_u32(in);
    uint32_t stated = read_u32(in);
    bool expected;
    if (file->end_offset)
        expected = has_mark(head, REMOVED_MARK) && !file->removed;
    else if (has_mark(head, MESSAGE_MARK))
        expected = head->number > file->last_number && head->length <= RECORD_LENGTH_MAX;
    else
        expected = has_mark(head, END_MARK) && head->number >= file->last_number;
    return expected && !in->failed &&
           stated == checksum(file->seed, slice_of(start, HEAD_LENGTH - sizeof stated));
}

static void lose_up_to(struct message_file_reader *file, uint64_t number)
{
    if (file->lost == 0 && number > file->last_number)
        file->first_lost = file->last_number + 1;
    file->lost += number - file->last_number;
    file->last_number = number;
}

bool message_file_unpack(struct slice record, struct mqmd *md, struct slice *data)
{
    struct reader in = reader_of(record);
    int32_t version = mqmd_read(&in, md);
    *data = in.rest;
    return version == 2 && !in.failed;
}

static bool take_message(struct message_file_reader *file, struct reader *in,
                         const struct head *head, struct filed_message *message)
{
    struct mqmd md;
    struct slice data;
    *message = (struct filed_message){head->number, read_slice(in, head->length)};
    file->offset = in->failed ? file->bytes.length : file->offset + head->length;
    bool whole = !in->failed && checksum(0, message->record) == head->checksum &&
                 message_file_unpack(message->record, &md, &data);
    lose_up_to(file, head->number - whole);
    file->last_number = head->number;
    return whole;
}

bool message_file_next(struct message_file_reader *file, struct filed_message *message)
{
    while (file->offset < file->bytes.length) {
        struct reader in;
        struct head head;
        if (!read_head(file, &in, &head)) {
            file->offset++;
            file->stray_bytes++;
            continue;
        }
        file->offset += HEAD_LENGTH;
        if (has_mark(&head, REMOVED_MARK)) {
            file->removed = true;
        } else if (has_mark(&head, END_MARK)) {
            lose_up_to(file, head.number);
            file->end_offset = file->offset;
        } else if (take_message(file, &in, &head, message)) {
            return true;
        }
    }
    return false;
}
