#include "wire/peer_codec.h"

/* Reads or writes, so that each frame's fields are listed once. */
struct codec {
    struct reader *in;
    struct writer *out;
};

static void code_u64(struct codec *codec, uint64_t *value)
{
    if (codec->in)
        *value = read_varint(codec->in);
    else
        write_varint(codec->out, *value);
}

static void code_bounded(struct codec *codec, uint32_t *value, uint32_t most)
{
    uint64_t wide = *value;
    code_u64(codec, &wide);
    if (codec->in && wide > most)
        codec->in->failed = true;
    else
        *value = (uint32_t)wide;
}

static void code_u32(struct codec *codec, uint32_t *value)
{
    code_bounded(codec, value, UINT32_MAX);
}

static void code_bool(struct codec *codec, bool *value)
{
    uint32_t number = *value;
    code_bounded(codec, &number, 1);
    *value = number != 0;
}

static void code_text(struct codec *codec, char *text, size_t size)
{
    if (codec->in)
        read_text(codec->in, text, size);
    else
        write_text(codec->out, text);
}

/* Names go into keys, displays and log lines, so they are visible ASCII or nothing. */
static void code_word(struct codec *codec, char *text, size_t size, bool required)
{
    code_text(codec, text, size);
    if (!codec->in)
        return;
    codec->in->failed |= required && !*text;
    for (; *text; text++)
        codec->in->failed |= *text <= ' ' || *text > '~';
}

#define CODE_NAME(codec, array) code_word(codec, array, sizeof(array), true)

static void code_sentence(struct codec *codec, char *text, size_t size)
{
    code_text(codec, text, size);
    for (; *text; text++) {
        if (*text < ' ' || *text > '~')
            *text = '?';
    }
}

static void code_slice(struct codec *codec, struct slice *bytes)
{
    if (codec->in)
        *bytes = read_counted(codec->in);
    else
        write_counted(codec->out, *bytes);
}

static void code_introduction(struct codec *codec, struct introduction *from)
{
    CODE_NAME(codec, from->qmgr);
    CODE_NAME(codec, from->qmid);
    code_u64(codec, &from->run_id);
}

/* Every version starts its HELLO like this, so that any two can at least name their difference. */
static void code_hello(struct codec *codec, struct hello *hello)
{
    code_u32(codec, &hello->version);
    code_introduction(codec, &hello->from);
    CODE_NAME(codec, hello->channel);
    if (codec->in && hello->version != PEER_PROTOCOL_VERSION) {
        read_slice(codec->in, codec->in->rest.length);
        return;
    }
    code_bool(codec, &hello->cluster_channel);
    code_word(codec, hello->expected_qmgr, sizeof hello->expected_qmgr, false);
    code_u32(codec, &hello->heartbeat_s);
    code_bool(codec, &hello->ping);
}

static void code_welcome(struct codec *codec, struct welcome *welcome)
{
    code_introduction(codec, &welcome->from);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        struct stream_report *report = &welcome->streams[stream];
        code_u64(codec, &report->position.sequence);
        code_u64(codec, &report->position.tag);
        code_u64(codec, &report->settled);
        code_slice(codec, &report->refusals);
    }
    code_u32(codec, &welcome->message_length_max);
    code_u32(codec, &welcome->batch_messages_max);
    code_u32(codec, &welcome->put_retries);
    code_u32(codec, &welcome->put_retry_ms);
}

static void code_goodbye(struct codec *codec, struct goodbye *goodbye)
{
    code_bool(codec, &goodbye->nothing_else_taken);
    code_bool(codec, &goodbye->lasting);
    code_sentence(codec, goodbye->cause, sizeof goodbye->cause);
}

static void code_message(struct codec *codec, struct message_start *start)
{
    code_bool(codec, &start->persistent);
    code_bool(codec, &start->follows);
    code_bool(codec, &start->last_try);
    code_bool(codec, &start->rescued);
    if (start->rescued)
        code_bounded(codec, &start->backout_count, INT32_MAX);
    CODE_NAME(codec, start->qmgr);
    CODE_NAME(codec, start->queue);
    code_u64(codec, &start->expires_in_ms);
    code_u32(codec, &start->length);
}

static void code_batch_end(struct codec *codec, struct batch_end *end)
{
    code_u64(codec, &end->tag);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        code_u64(codec, &end->last_sequence[stream]);
        code_u64(codec, &end->settled[stream]);
    }
    code_bool(codec, &end->reset);
}

static void code_subscription(struct codec *codec, struct subscription *subscription)
{
    bool of_qmgr = subscription->kind == NAME_QMGR;
    CODE_NAME(codec, subscription->cluster);
    code_bool(codec, &of_qmgr);
    CODE_NAME(codec, subscription->name);
    subscription->kind = of_qmgr ? NAME_QMGR : NAME_QUEUE;
}

static void code_fields(struct codec *codec, struct frame *frame)
{
    switch (frame->type) {
    case FRAME_HELLO:
        code_hello(codec, &frame->hello);
        break;
    case FRAME_WELCOME:
        code_welcome(codec, &frame->welcome);
        break;
    case FRAME_GOODBYE:
        code_goodbye(codec, &frame->goodbye);
        break;
    case FRAME_MESSAGE:
        code_message(codec, &frame->message);
        break;
    case FRAME_BATCH_END:
        code_batch_end(codec, &frame->batch_end);
        break;
    case FRAME_SUBSCRIBE:
    case FRAME_UNSUBSCRIBE:
    case FRAME_SUBSCRIBED:
        code_subscription(codec, &frame->subscription);
        break;
    case FRAME_UNREACHABLE:
        CODE_NAME(codec, frame->unreachable.channel);
        code_sentence(codec, frame->unreachable.cause, sizeof frame->unreachable.cause);
        break;
    default:
        break;
    }
}

void peer_frame_write(struct writer *out, const struct frame *frame)
{
    size_t start = out->length;
    struct frame fields = *frame;
    write_u32(out, 0);
    write_u8(out, (uint8_t)frame->type);
    code_fields(&(struct codec){.out = out}, &fields);
    write_slice(out, frame->bytes);
    writer_patch_u32(out, start, (uint32_t)(out->length - start - 4));
}

enum peer_decoding peer_frame_read(struct slice input, struct frame *frame, size_t *length)
{
    struct reader outer = reader_of(input);
    uint32_t size = read_u32(&outer);
    if (size > PEER_FRAME_MAX)
        return PEER_MALFORMED;
    struct reader in = reader_of(read_slice(&outer, size));
    if (outer.failed)
        return PEER_INCOMPLETE;
    *length = 4 + (size_t)size;

    uint8_t type = read_u8(&in);
    if (type < FRAME_HELLO || type >= FRAME_TYPE_END)
        return PEER_MALFORMED;
    memset(frame, 0, sizeof *frame);
    frame->type = (enum frame_type)type;
    code_fields(&(struct codec){.in = &in}, frame);
    frame->bytes = in.rest;
    return in.failed ? PEER_MALFORMED : PEER_DECODED;
}
