#include "admin/envelope.h"

#include "base/text.h"
#include "mq/headers.h"

enum {
    DLH_ORIGIN_LENGTH = 4 + 28 + 8 + 8
};

/* The version shows the byte order, even where the descriptor's encoding is wrong. */
static bool strip_dlh(struct message *message, struct envelope *envelope)
{
    struct reader in = reader_of(message->data);
    bool marked = slice_equal(read_slice(&in, 4), slice_of_text("DLH "));
    uint32_t version = read_u32(&in);
    in.big_endian = version == UINT32_C(1) << 24;
    envelope->reason = read_i32(&in);
    read_padded(&in, envelope->queue, MQ_NAME_LENGTH);
    read_padded(&in, envelope->qmgr, MQ_NAME_LENGTH);
    message->md.encoding = read_i32(&in);
    int32_t ccsid = read_i32(&in);
    if (ccsid > 0) /* the other values mean "as the header is" */
        message->md.ccsid = ccsid;
    read_padded(&in, message->md.format, sizeof message->md.format - 1);
    read_slice(&in, DLH_ORIGIN_LENGTH);
    message->data = in.rest;
    return marked && (version == 1 || in.big_endian) && !in.failed &&
           mq_name_valid(envelope->queue, MQ_NAME_LENGTH) &&
           (!*envelope->qmgr || mq_name_valid(envelope->qmgr, MQ_NAME_LENGTH));
}

bool envelope_open(struct mqmd *md, struct slice *data, struct envelope *envelope)
{
    *envelope = (struct envelope){.dead_letter = text_equal(md->format, MQFMT_DEAD_LETTER_HEADER)};
    struct message inner = {.md = *md, .data = *data};
    if (envelope->dead_letter ? !strip_dlh(&inner, envelope)
                              : !message_strip_xqh(&inner, envelope->queue, envelope->qmgr))
        return false;
    /* The rest of the outer descriptor is the same, but for an expiry that has gone on falling. */
    md->encoding = inner.md.encoding;
    md->ccsid = inner.md.ccsid;
    TEXT_COPY(md->format, inner.md.format);
    *data = inner.data;
    return true;
}
