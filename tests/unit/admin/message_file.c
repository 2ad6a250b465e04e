#include "admin/message_file.h"

#include "unit/unit.h"

enum {
    COUNT = 3
};

static void write_file(struct writer *out, uint8_t id, struct slice data)
{
    struct message_file_writer file;
    message_file_begin(&file, out, &(struct message_file_label){.id = {{id}}, .removing = true});
    for (int i = 0; i < COUNT; i++) {
        message_file_add(&file, out, &mqmd_default, data);
        write_slice(out, data);
    }
    message_file_end(&file, out);
    message_file_mark_removed(&file, out);
}

/* How many whole messages there are, or -1 if the label is refused. */
static int read_file(struct slice bytes, struct slice data, bool *sound)
{
    struct message_file_reader file;
    struct error error;
    *sound = false;
    if (!message_file_open(&file, bytes, &error))
        return -1;
    int whole = 0;
    for (struct filed_message message; message_file_next(&file, &message); whole++) {
        struct mqmd md;
        struct slice found;
        assert_true(message_file_unpack(message.record, &md, &found));
        assert_true(slice_equal(found, data));
    }
    *sound = file.end_offset && file.removed && !file.lost && !file.stray_bytes;
    return whole;
}

TEST(every_truncation_is_noticed)
{
    struct slice data = slice_of_text("data");
    struct writer out = {0};
    write_file(&out, 1, data);
    for (size_t length = 0; length <= out.length; length++) {
        bool sound;
        read_file(slice_of(out.bytes, length), data, &sound);
        assert_int_equal(sound, length == out.length);
    }
    writer_free(&out);
}

/* The messages hold another file, whose records must not be taken for this one's. */
TEST(every_changed_byte_is_noticed_and_costs_at_most_one_message)
{
    struct writer inner = {0};
    struct writer out = {0};
    write_file(&inner, 1, slice_of_text("inner"));
    write_file(&out, 2, writer_slice(&inner));
    size_t refused = 0;
    for (size_t i = 0; i < out.length; i++) {
        bool sound;
        out.bytes[i] ^= 1U << i % 8;
        int whole = read_file(writer_slice(&out), writer_slice(&inner), &sound);
        out.bytes[i] ^= 1U << i % 8;
        assert_false(sound);
        assert_true(whole == -1 || whole >= COUNT - 1);
        refused += whole == -1;
    }
    assert_int_equal(refused, 148);
    writer_free(&inner);
    writer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_noticed),
        cmocka_unit_test(every_changed_byte_is_noticed_and_costs_at_most_one_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
