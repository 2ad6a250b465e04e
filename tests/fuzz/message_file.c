/* A file for covey load. If the first byte is odd, the rest is a list of counted messages, which
 * get their framing and checksums here, and then have one byte changed. Each message that is read
 * is also offered to the parser of dead-letter and transmission headers. */
#include "admin/message_file.h"

#include "admin/envelope.h"
#include "base/check.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static uint64_t frame_messages(struct writer *out, struct reader *in)
{
    static const char *const formats[] = {"", "MQDEAD", "MQXMIT"};
    struct message_file_writer file;
    uint16_t place = read_u16(in);
    uint8_t change = read_u8(in);
    message_file_begin(&file, out, &(struct message_file_label){0});
    while (in->rest.length > 0 && !in->failed) {
        struct mqmd md = mqmd_default;
        TEXT_COPY(md.format, formats[read_u8(in) % 3]);
        struct slice data = read_counted(in);
        message_file_add(&file, out, &md, data);
        write_slice(out, data);
    }
    message_file_end(&file, out);
    out->bytes[place % out->length] ^= change;
    return file.count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct reader in = reader_of(slice_of(bytes, length));
    struct writer framed = {0};
    uint64_t written = read_u8(&in) & 1 ? frame_messages(&framed, &in) : 0;
    struct message_file_reader file;
    struct error error;
    if (message_file_open(&file, framed.length ? writer_slice(&framed) : in.rest, &error)) {
        uint64_t whole = 0;
        for (struct filed_message message; message_file_next(&file, &message); whole++) {
            struct mqmd md;
            struct slice data;
            REQUIRE(message_file_unpack(message.record, &md, &data));
            envelope_open(&md, &data, &(struct envelope){0});
        }
        REQUIRE(whole + file.lost == file.last_number && whole + 1 >= written);
    }
    writer_free(&framed);
    return 0;
}
