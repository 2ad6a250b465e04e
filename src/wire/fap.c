#include "wire/fap.h"

#include "base/memory.h"
#include "mq/options.h"

enum {
    ORDER_BIG_ENDIAN = 1,
    ORDER_LITTLE_ENDIAN = 2,
    COMPRESSION_FLAGS = 0x03,
    DELIVERY_PLACE_LENGTH = 24,
    /* A sender may count the shared header's two ids on top of the agreed size. */
    SEGMENT_LIMIT = FAP_SEGMENT_MAX + FAP_SHARED_HEADER_LENGTH - FAP_HEADER_LENGTH,
};

static size_t header_length(enum fap_form form)
{
    return form == FAP_SHARED ? FAP_SHARED_HEADER_LENGTH : FAP_HEADER_LENGTH;
}

enum fap_parse fap_segment_read(struct slice input, struct fap_segment *segment)
{
    struct reader in = fap_reader(input, true);
    bool marked = slice_equal(read_slice(&in, 3), slice_of_text("TSH"));
    uint8_t form = read_u8(&in);
    size_t length = read_u32(&in);
    if (in.failed)
        return FAP_INCOMPLETE;
    if (!marked || (form != FAP_PLAIN && form != FAP_SHARED && form != FAP_CONTROL) ||
        length < header_length(form) || length > SEGMENT_LIMIT)
        return FAP_MALFORMED;
    if (length > input.length)
        return FAP_INCOMPLETE;

    struct fap_header header = {.form = form};
    if (form == FAP_SHARED) {
        header.conversation = read_u32(&in);
        header.request = read_u32(&in);
    }
    uint8_t order = read_u8(&in);
    header.big_endian = in.big_endian = order == ORDER_BIG_ENDIAN;
    header.type = read_u8(&in);
    header.flags = read_u8(&in);
    bool compressed = read_u8(&in) & COMPRESSION_FLAGS;
    read_slice(&in, 8 + 4); /* unit of work, encoding */
    header.ccsid = read_u16(&in);
    read_u16(&in);
    *segment = (struct fap_segment){header, read_slice(&in, length - header_length(form)), length};
    if (compressed || (order != ORDER_BIG_ENDIAN && order != ORDER_LITTLE_ENDIAN))
        return FAP_MALFORMED;
    return FAP_PARSED;
}

/* Lengths and ids are big-endian whatever the segment's order. */
static void write_network_u32(struct writer *out, size_t value)
{
    bool big_endian = out->big_endian;
    out->big_endian = true;
    write_u32(out, (uint32_t)value);
    out->big_endian = big_endian;
}

size_t fap_segment_begin(struct writer *out, const struct fap_header *header)
{
    size_t start = out->length;
    out->big_endian = header->big_endian;
    write_bytes(out, "TSH", 3);
    write_u8(out, (uint8_t)header->form);
    write_u32(out, 0);
    if (header->form == FAP_SHARED) {
        write_network_u32(out, header->conversation);
        write_network_u32(out, header->request);
    }
    write_u8(out, header->big_endian ? ORDER_BIG_ENDIAN : ORDER_LITTLE_ENDIAN);
    write_u8(out, header->type);
    write_u8(out, header->flags);
    write_repeated(out, 0, 1 + 8);
    write_u32(out, header->big_endian ? MQENC_BIG_ENDIAN : MQENC_LITTLE_ENDIAN);
    write_u16(out, MQCCSI_UTF8);
    write_u16(out, 0);
    return start;
}

void fap_segment_end(struct writer *out, size_t start)
{
    struct writer length = fap_overwrite(out, start + 4);
    write_network_u32(&length, out->length - start);
}

void fap_expect(struct reader *in, const char *eye_catcher)
{
    if (!slice_equal(read_slice(in, 4), slice_of(eye_catcher, 4)))
        in->failed = true;
}

struct writer fap_overwrite(const struct writer *out, size_t offset)
{
    return (struct writer){.bytes = out->bytes + offset,
                           .capacity = out->length - offset,
                           .big_endian = out->big_endian};
}

struct fap_api fap_api_read(struct reader *in)
{
    struct fap_api api;
    read_u32(in); /* a length, whose meaning varies from call to call */
    api.completion = read_i32(in);
    api.reason = read_i32(in);
    api.handle = read_i32(in);
    return api;
}

void fap_api_write(struct writer *out, struct fap_api api, size_t length)
{
    write_network_u32(out, FAP_HEADER_LENGTH + FAP_API_HEADER_LENGTH + length);
    write_i32(out, api.completion);
    write_i32(out, api.reason);
    write_i32(out, api.handle);
}

struct fap_socket_action fap_socket_action_read(struct reader *in)
{
    struct fap_socket_action action;
    action.conversation = read_u32(in);
    read_u32(in);
    action.action = read_i32(in);
    action.parameter = read_i32(in);
    read_u32(in);
    return action;
}

void fap_socket_action_write(struct writer *out, struct fap_socket_action action)
{
    write_u32(out, action.conversation);
    write_u32(out, 0);
    write_i32(out, action.action);
    write_i32(out, action.parameter);
    write_u32(out, 0);
}

static struct slice take_front(struct slice *from, size_t most)
{
    struct reader in = reader_of(*from);
    struct slice taken = read_slice(&in, MIN(most, from->length));
    *from = in.rest;
    return taken;
}

bool fap_stream_write(struct writer *out, struct fap_stream *stream, size_t segment_max)
{
    struct fap_header header = stream->header;
    bool delivery = header.type == FAP_ASYNC_MESSAGE;
    size_t room = segment_max - header_length(header.form) - (delivery ? DELIVERY_PLACE_LENGTH : 0);
    struct slice head = take_front(&stream->head, room);
    struct slice data = take_front(&stream->data, room - head.length);
    bool last = stream->head.length == 0 && stream->data.length == 0;
    header.flags |= (stream->segments_written == 0 ? FAP_FIRST : 0) | (last ? FAP_LAST : 0);

    writer_reserve(out, segment_max - room + head.length + data.length + 3);
    size_t start = fap_segment_begin(out, &header);
    if (delivery) {
        write_u32(out, 1);
        write_i32(out, stream->place.handle);
        write_u32(out, stream->place.index);
        write_u32(out, stream->place.global_index);
        write_u32(out, (uint32_t)data.length);
        write_u16(out, (uint16_t)stream->segments_written);
        write_u16(out, stream->place.selection);
    }
    write_slice(out, head);
    write_slice(out, data);
    /* On a shared socket IBM's client misreads what follows a segment of odd length. On any other
     * it cannot take padding after MQGET's data. */
    if (header.form == FAP_SHARED)
        write_repeated(out, 0, (4 - (out->length - start) % 4) % 4);
    fap_segment_end(out, start);
    stream->segments_written++;
    return last;
}
