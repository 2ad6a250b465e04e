#include "mq/headers.h"

#include "base/text.h"
#include "mq/options.h"

static struct blob *prepend(struct message *message, struct writer *header, const char *format)
{
    struct blob *blob = blob_new(header->length + message->data.length);
    memcpy(blob->bytes, header->bytes, header->length);
    if (message->data.length > 0)
        memcpy(blob->bytes + header->length, message->data.bytes, message->data.length);
    writer_free(header);
    message->data = blob_slice(blob);
    message->md.encoding = MQENC_LITTLE_ENDIAN;
    message->md.ccsid = MQCCSI_UTF8;
    TEXT_COPY(message->md.format, format);
    return blob;
}

struct blob *message_add_xqh(struct message *message, const char *queue, const char *qmgr)
{
    struct writer header = {0};
    write_bytes(&header, "XQH ", 4);
    write_i32(&header, 1);
    write_padded(&header, queue, MQ_NAME_LENGTH);
    write_padded(&header, qmgr, MQ_NAME_LENGTH);
    mqmd_write(&header, &message->md, 1);
    return prepend(message, &header, MQFMT_XMIT_Q_HEADER);
}

struct blob *message_add_dlh(struct message *message, enum reason reason, const char *queue,
                             const char *qmgr, const struct origin_context *mover)
{
    struct writer header = {0};
    write_bytes(&header, "DLH ", 4);
    write_i32(&header, 1);
    write_i32(&header, reason);
    write_padded(&header, queue, MQ_NAME_LENGTH);
    write_padded(&header, qmgr, MQ_NAME_LENGTH);
    write_i32(&header, message->md.encoding);
    write_i32(&header, message->md.ccsid);
    write_padded(&header, message->md.format, sizeof message->md.format - 1);
    write_i32(&header, mover->application_type);
    write_padded(&header, mover->application_name, sizeof mover->application_name - 1);
    write_padded(&header, mover->date, sizeof mover->date - 1);
    write_padded(&header, mover->time, sizeof mover->time - 1);
    return prepend(message, &header, MQFMT_DEAD_LETTER_HEADER);
}
