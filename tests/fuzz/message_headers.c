/* The headers at the front of a message's data. The first byte picks the format and byte order. */
#include "base/check.h"
#include "base/memory.h"
#include "base/text.h"
#include "mq/headers.h"
#include "mq/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char *const formats[] = {MQFMT_XMIT_Q_HEADER, MQFMT_MD_EXTENSION,
                                          MQFMT_DEAD_LETTER_HEADER, "MQHRF2"};
    struct reader in = reader_of(slice_of(bytes, length));
    uint8_t choice = read_u8(&in);
    struct message message = {.md = mqmd_default, .data = in.rest};
    TEXT_COPY(message.md.format, formats[choice % ARRAY_LENGTH(formats)]);
    message.md.encoding = choice & 4 ? MQENC_BIG_ENDIAN : MQENC_LITTLE_ENDIAN;
    REQUIRE(message_headers_length(&message) <= message.data.length);

    mq_name queue;
    mq_name qmgr;
    if (message_strip_xqh(&message, queue, qmgr))
        REQUIRE(mq_name_valid(queue, MQ_NAME_LENGTH));
    message_strip_mde(&message);
    REQUIRE(message.data.bytes + message.data.length == in.rest.bytes + in.rest.length);
    blob_release(message_encode(&message));
    return 0;
}
