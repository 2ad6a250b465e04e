#include "unit/unit.h"

#include "mq/pcf.h"

static const uint8_t escape[] = {
    0, 0, 0, 1, 0, 0, 0, 36, 0, 0, 0,    1,    0, 0, 0, 38,   0, 0, 0, 1, 0,   0,   0,   1, 0,
    0, 0, 0, 0, 0, 0, 0, 0,  0, 0, 2,                      /* header */
    0, 0, 0, 3, 0, 0, 0, 16, 0, 0, 3,    0xF9, 0, 0, 0, 1, /* type */
    0, 0, 0, 4, 0, 0, 0, 24, 0, 0, 0x0B, 0xC6, 0, 0, 4, 0xB8, 0, 0, 0, 3, 'E', 'N', 'D', 0, /* text
                                                                                             */
};

static int32_t read_all(struct slice bytes, struct slice *text)
{
    struct reader in = reader_of(bytes);
    in.big_endian = true;
    struct pcf_header header;
    int32_t reason = pcf_read_header(&in, &header);
    return reason ? reason : pcf_read_escape(&in, &header, text);
}

TEST(an_escape_has_the_documented_layout)
{
    struct writer out = {.big_endian = true};
    pcf_write_escape(&out, (struct pcf_header){MQCFT_COMMAND, MQCMD_ESCAPE, 1, .last = true},
                     slice_of_text("END"));
    assert_true(slice_equal(writer_slice(&out), slice_of(escape, sizeof escape)));
    struct slice text = {0};
    assert_int_equal(read_all(writer_slice(&out), &text), 0);
    assert_true(slice_equal(text, slice_of_text("END")));
    writer_free(&out);
}

TEST(each_fault_has_its_reason_code)
{
    const int32_t cases[][3] = {
        /* the offset, the byte to put there, and the reason */
        {7, 40, MQRCCF_CFH_LENGTH_ERROR},        {11, 4, MQRCCF_CFH_VERSION_ERROR},
        {32, 0x80, MQRCCF_CFH_PARM_COUNT_ERROR}, {35, 1, MQRCCF_CFH_PARM_COUNT_ERROR},
        {43, 8, MQRCCF_MSG_LENGTH_ERROR},        {43, 20, MQRCCF_CFIN_LENGTH_ERROR},
        {47, 0, MQRCCF_STRUCTURE_TYPE_ERROR},    {51, 2, MQRCCF_ESCAPE_TYPE_ERROR},
        {56, 0xFF, MQRCCF_MSG_LENGTH_ERROR},     {71, 5, MQRCCF_CFST_STRING_LENGTH_ERR},
    };
    struct slice text = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint8_t bytes[sizeof escape];
        memcpy(bytes, escape, sizeof bytes);
        bytes[cases[i][0]] = (uint8_t)cases[i][1];
        assert_int_equal(read_all(slice_of(bytes, sizeof bytes), &text), cases[i][2]);
    }
    for (size_t length = 0; length < sizeof escape; length++)
        assert_int_not_equal(read_all(slice_of(escape, length), &text), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_escape_has_the_documented_layout),
        cmocka_unit_test(each_fault_has_its_reason_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
