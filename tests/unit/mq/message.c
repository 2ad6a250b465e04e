#include "unit/unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "mq/message.h"

/* An MQMD in which every byte after the version is random, so that no field can be forgotten.
 * Without blanks and NULs its text fields are full, and it is written back byte for byte. */
static void write_random_mqmd(struct writer *out, struct random *random)
{
    write_padded(out, "MD", 4);
    write_i32(out, 2);
    while (out->length < MQMD_LENGTH_2)
        write_u8(out, (uint8_t)('!' + random_below(random, 256 - '!')));
}

static struct mqmd read_mqmd(const struct writer *from, int32_t version)
{
    struct mqmd md;
    struct reader in = {writer_slice(from), .big_endian = from->big_endian};
    assert_int_equal(mqmd_read(&in, &md), version);
    assert_true(reader_finished(&in));
    return md;
}

static void assert_same_mqmd(const struct mqmd *a, const struct mqmd *b)
{
    struct writer first = {0};
    struct writer second = {0};
    mqmd_write(&first, a, 2);
    mqmd_write(&second, b, 2);
    assert_memory_equal(first.bytes, second.bytes, MQMD_LENGTH_2);
    writer_free(&first);
    writer_free(&second);
}

TEST(an_mqmd_is_written_as_it_was_read)
{
    struct random random = {1};
    for (int round = 0; round < 200; round++) {
        struct writer original = {.big_endian = round % 2};
        struct writer copy = original;
        write_random_mqmd(&original, &random);
        struct mqmd md = read_mqmd(&original, 2);
        mqmd_write(&copy, &md, 2);
        assert_true(slice_equal(writer_slice(&copy), writer_slice(&original)));

        copy.length = 0;
        mqmd_write(&copy, &md, 1);
        assert_int_equal(copy.length, MQMD_LENGTH_1);
        struct mqmd older = read_mqmd(&copy, 1);
        assert_true(mq_id_equal(&older.message_id, &md.message_id));
        assert_true(mq_id_is_none(&older.group_id));
        assert_int_equal(older.sequence_number, 1);
        writer_free(&original);
        writer_free(&copy);
    }
}

static struct message random_message(struct random *random)
{
    struct writer raw = {0};
    write_random_mqmd(&raw, random);
    for (uint64_t zeros = random_below(random, 300); zeros > 0; zeros--)
        raw.bytes[8 + random_below(random, MQMD_LENGTH_2 - 8)] = 0;
    struct message message = {.md = read_mqmd(&raw, 2)};
    writer_free(&raw);
    message.md.backout_count = 0; /* it changes, so it is kept apart from the message */
    memset(message.putter, 'u', random_below(random, MQ_USER_LENGTH + 1));
    message.putter_is_administrator = random_below(random, 2);
    message.binding = random_below(random, BINDING_COUNT);
    message.binding_id = random_next(random);
    message.data = slice_of("da\0ta", random_below(random, 6));
    return message;
}

TEST(a_message_decodes_as_it_was_encoded_and_a_cut_header_does_not)
{
    struct random random = {2};
    for (int round = 0; round < 300; round++) {
        struct message message = random_message(&random);
        struct blob *blob = message_encode(&message);
        struct message decoded;
        assert_true(message_decode(blob_slice(blob), &decoded));
        assert_same_mqmd(&decoded.md, &message.md);
        assert_string_equal(decoded.putter, message.putter);
        assert_int_equal(decoded.putter_is_administrator, message.putter_is_administrator);
        assert_int_equal(decoded.binding, message.binding);
        assert_int_equal(decoded.binding_id, message.binding_id);
        assert_true(slice_equal(decoded.data, message.data));

        size_t header_length = blob->length - message.data.length;
        assert_true(header_length < MESSAGE_HEADER_MAX);
        for (size_t length = 0; length < header_length; length++)
            assert_false(message_decode(slice_of(blob->bytes, length), &decoded));
        blob_release(blob);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_mqmd_is_written_as_it_was_read),
        cmocka_unit_test(a_message_decodes_as_it_was_encoded_and_a_cut_header_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
