#include "client/transport.h"

#include "mq/names.h"

enum {
    CHUNK_BYTES = 64 * 1024,
    KEPT_BYTES_MAX = 256 * 1024, /* of the room for a long reply */
    REPLY_MAX = MQ_MESSAGE_LENGTH_MAX + FAP_STRUCTURES_MAX,
};

void transport_close(struct transport *transport)
{
    stream_close(&transport->stream);
    writer_free(&transport->output);
    writer_free(&transport->input);
    writer_free(&transport->joined);
}

void transport_flush(struct transport *transport)
{
    transport->broken =
        transport->broken || !stream_send(&transport->stream, writer_slice(&transport->output));
    transport->output.length = 0;
}

void transport_send(struct transport *transport, uint8_t type, struct slice head, struct slice data)
{
    struct fap_stream stream = {
        .header = {.form = FAP_PLAIN, .type = type}, .head = head, .data = data};
    for (bool last = false; !last && !transport->broken;) {
        last = fap_stream_write(&transport->output, &stream, transport->segment_max);
        if (transport->output.length >= CHUNK_BYTES)
            transport_flush(transport);
    }
}

static void fill(struct transport *transport)
{
    struct writer *input = &transport->input;
    writer_drop_front(input, transport->input_taken);
    transport->input_taken = 0;
    size_t count =
        stream_receive(&transport->stream, writer_reserve(input, CHUNK_BYTES), CHUNK_BYTES);
    input->length += count;
    transport->broken = count == 0;
}

static bool next_segment(struct transport *transport, struct fap_segment *segment)
{
    while (!transport->broken) {
        struct reader in = reader_of(writer_slice(&transport->input));
        read_slice(&in, transport->input_taken);
        enum fap_parse parse = fap_segment_read(in.rest, segment);
        if (parse == FAP_PARSED) {
            transport->input_taken += segment->length;
            return true;
        }
        if (parse == FAP_MALFORMED)
            transport->broken = true;
        else
            fill(transport);
    }
    return false;
}

/* A queue manager sends them while a get waits. */
static bool next_past_heartbeats(struct transport *transport, struct fap_segment *segment)
{
    while (next_segment(transport, segment)) {
        if (segment->header.type != FAP_HEARTBEAT)
            return true;
        if (segment->header.flags & FAP_CONFIRM) {
            transport_send(transport, FAP_HEARTBEAT, slice_of("", 0), slice_of("", 0));
            transport_flush(transport);
        }
    }
    return false;
}

struct reader transport_receive(struct transport *transport, uint8_t type)
{
    transport_flush(transport);
    if (transport->joined.capacity > KEPT_BYTES_MAX)
        writer_free(&transport->joined);
    transport->joined.length = 0;
    struct fap_segment segment = {0};
    while (next_past_heartbeats(transport, &segment) && segment.header.type == type &&
           transport->joined.length <= REPLY_MAX) {
        const struct fap_header *header = &segment.header;
        if (type == FAP_INITIAL_DATA || type == FAP_STATUS ||
            (header->flags & FAP_WHOLE) == FAP_WHOLE)
            return fap_reader(segment.body, header->big_endian);
        write_slice(&transport->joined, segment.body);
        if (header->flags & FAP_LAST)
            return fap_reader(writer_slice(&transport->joined), header->big_endian);
    }
    if (!transport->broken && segment.header.type == FAP_STATUS) {
        struct reader status = fap_reader(segment.body, segment.header.big_endian);
        read_u32(&status);
        transport->status = read_i32(&status);
    }
    transport->broken = true;
    return (struct reader){.failed = true};
}
