#include "mq/descriptor.h"

#include "mq/options.h"

#define READ_FIELD(in, array) read_padded(in, array, sizeof(array) - 1)
#define WRITE_FIELD(out, array) write_padded(out, array, sizeof(array) - 1)

const struct mqmd mqmd_default = {
    .type = MQMT_DATAGRAM,
    .expiry = MQEI_UNLIMITED,
    .encoding = MQENC_LITTLE_ENDIAN,
    .priority = MQPRI_PRIORITY_AS_Q_DEF,
    .persistence = MQPER_PERSISTENCE_AS_Q_DEF,
    .sequence_number = 1,
    .original_length = MQOL_UNDEFINED,
};

int32_t mqmd_read(struct reader *in, struct mqmd *md)
{
    *md = mqmd_default;
    bool marked = slice_equal(read_slice(in, 4), slice_of_text("MD  "));
    int32_t version = read_i32(in);
    if (!marked || version < 1 || version > 2) {
        in->failed = true;
        return 0;
    }
    md->report = read_i32(in);
    md->type = read_i32(in);
    md->expiry = read_i32(in);
    md->feedback = read_i32(in);
    md->encoding = read_i32(in);
    md->ccsid = read_i32(in);
    READ_FIELD(in, md->format);
    md->priority = read_i32(in);
    md->persistence = read_i32(in);
    read_bytes(in, &md->message_id, MQ_ID_LENGTH);
    read_bytes(in, &md->correlation_id, MQ_ID_LENGTH);
    md->backout_count = read_i32(in);
    READ_FIELD(in, md->reply_to_queue);
    READ_FIELD(in, md->reply_to_qmgr);
    READ_FIELD(in, md->identity.user);
    read_bytes(in, md->identity.accounting_token, sizeof md->identity.accounting_token);
    READ_FIELD(in, md->identity.application_data);
    md->origin.application_type = read_i32(in);
    READ_FIELD(in, md->origin.application_name);
    READ_FIELD(in, md->origin.date);
    READ_FIELD(in, md->origin.time);
    READ_FIELD(in, md->origin.application_data);
    if (version == 2) {
        read_bytes(in, &md->group_id, MQ_ID_LENGTH);
        md->sequence_number = read_i32(in);
        md->offset = read_i32(in);
        md->flags = read_i32(in);
        md->original_length = read_i32(in);
    }
    return version;
}

void mqmd_write(struct writer *out, const struct mqmd *md, int32_t version)
{
    write_bytes(out, "MD  ", 4);
    write_i32(out, version);
    write_i32(out, md->report);
    write_i32(out, md->type);
    write_i32(out, md->expiry);
    write_i32(out, md->feedback);
    write_i32(out, md->encoding);
    write_i32(out, md->ccsid);
    WRITE_FIELD(out, md->format);
    write_i32(out, md->priority);
    write_i32(out, md->persistence);
    write_bytes(out, &md->message_id, MQ_ID_LENGTH);
    write_bytes(out, &md->correlation_id, MQ_ID_LENGTH);
    write_i32(out, md->backout_count);
    WRITE_FIELD(out, md->reply_to_queue);
    WRITE_FIELD(out, md->reply_to_qmgr);
    WRITE_FIELD(out, md->identity.user);
    write_bytes(out, md->identity.accounting_token, sizeof md->identity.accounting_token);
    WRITE_FIELD(out, md->identity.application_data);
    write_i32(out, md->origin.application_type);
    WRITE_FIELD(out, md->origin.application_name);
    WRITE_FIELD(out, md->origin.date);
    WRITE_FIELD(out, md->origin.time);
    WRITE_FIELD(out, md->origin.application_data);
    if (version == 2) {
        write_bytes(out, &md->group_id, MQ_ID_LENGTH);
        write_i32(out, md->sequence_number);
        write_i32(out, md->offset);
        write_i32(out, md->flags);
        write_i32(out, md->original_length);
    }
}
