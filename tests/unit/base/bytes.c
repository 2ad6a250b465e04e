/* The reader, the writer and the text functions. */
#include "unit/unit.h"

#include "base/error.h"
#include "base/random.h"
#include "base/reader.h"
#include "base/text.h"

#define BYTES(literal) slice_of(literal, sizeof(literal) - 1)

struct sample {
    uint64_t number;
    char text[12];
};

static struct sample random_sample(struct random *random)
{
    struct sample sample = {0};
    sample.number = random_next(random);
    sample.number >>= random_below(random, 64);
    for (size_t i = random_below(random, sizeof sample.text); i-- > 0;)
        sample.text[i] = (char)('!' + random_below(random, 200));
    return sample;
}

static void write_sample(struct writer *out, const struct sample *sample)
{
    write_u8(out, (uint8_t)sample->number);
    write_u16(out, (uint16_t)sample->number);
    write_i32(out, (int32_t)sample->number);
    write_u64(out, sample->number);
    write_varint(out, sample->number);
    write_text(out, sample->text);
    write_padded(out, sample->text, sizeof sample->text - 1);
}

static bool reads_back(struct reader *in, const struct sample *sample)
{
    char text[sizeof sample->text];
    bool same = read_u8(in) == (uint8_t)sample->number;
    same &= read_u16(in) == (uint16_t)sample->number;
    same &= read_i32(in) == (int32_t)sample->number;
    same &= read_u64(in) == sample->number;
    same &= read_varint(in) == sample->number;
    read_text(in, text, sizeof text);
    same &= text_equal(text, sample->text);
    read_padded(in, text, sizeof text - 1);
    return same && text_equal(text, sample->text);
}

TEST(what_is_written_reads_back_and_every_shorter_copy_fails)
{
    struct random random = {1};
    for (int round = 0; round < 2000; round++) {
        struct sample sample = random_sample(&random);
        struct writer out = {.big_endian = round % 2};
        write_sample(&out, &sample);
        for (size_t length = 0; length <= out.length; length++) {
            struct reader in = {slice_of(out.bytes, length), .big_endian = out.big_endian};
            bool same = reads_back(&in, &sample);
            assert_int_equal(in.failed, length < out.length);
            assert_true(in.failed || (same && reader_finished(&in)));
        }
        writer_free(&out);
    }
}

TEST(the_stored_layouts_are_fixed)
{
    struct writer out = {0};
    write_u32(&out, 0x01020304);
    out.big_endian = true;
    write_u32(&out, 0);
    write_varint(&out, 300);
    write_text(&out, "ab");
    write_padded(&out, "cd", 3);
    write_padded(&out, "efg", 2);
    writer_patch_u32(&out, 4, 0x05060708);
    assert_true(slice_equal(writer_slice(&out), BYTES("\4\3\2\1\5\6\7\10\254\2\2abcd ef")));
    writer_drop_front(&out, 11);
    assert_string_equal(writer_text(&out), "abcd ef");
    writer_free(&out);
}

static bool text_is_readable(struct slice bytes)
{
    char text[4];
    struct reader in = reader_of(bytes);
    read_text(&in, text, sizeof text);
    return !in.failed;
}

TEST(bad_bytes_fail_the_reader_for_good)
{
    assert_true(text_is_readable(BYTES("\3abc")));
    assert_false(text_is_readable(BYTES("\4abcd")));
    assert_false(text_is_readable(BYTES("\3a\0c")));
    assert_false(text_is_readable(BYTES("\377\377\377\377\377\377\377\377\377\1abc")));
    assert_false(text_is_readable(BYTES("\200\200\200\200\200\200\200\200\200\200\0")));

    struct reader in = reader_of(BYTES("\1\2\3"));
    assert_int_equal(read_u32(&in), 0);
    assert_int_equal(read_u8(&in), 0);
    assert_false(reader_finished(&in));
}

TEST(formatted_text_of_any_length_is_whole)
{
    struct writer out = {0};
    size_t total = 0;
    for (int width = 1; width < 600; width++) {
        write_format(&out, "%*s", width, "x");
        total += width;
        assert_int_equal(strlen(writer_text(&out)), total);
        assert_int_equal(out.bytes[total - 1], 'x');
    }
    writer_free(&out);
}

TEST(text_is_cut_to_fit_and_made_harmless)
{
    char small[4];
    TEXT_COPY(small, "abcdef");
    assert_string_equal(small, "abc");

    struct writer out = {0};
    write_printable(&out, BYTES("a b\n\33\0\177\377~"));
    assert_string_equal(writer_text(&out), "a b\\x0A\\x1B\\x00\\x7F\\xFF~");
    writer_free(&out);

    struct error error;
    assert_false(fail(&error, "cause %d", 1));
    assert_false(fail_within(&error, "place %d", 2));
    assert_string_equal(error.text, "place 2: cause 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_and_every_shorter_copy_fails),
        cmocka_unit_test(the_stored_layouts_are_fixed),
        cmocka_unit_test(bad_bytes_fail_the_reader_for_good),
        cmocka_unit_test(formatted_text_of_any_length_is_whole),
        cmocka_unit_test(text_is_cut_to_fit_and_made_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
