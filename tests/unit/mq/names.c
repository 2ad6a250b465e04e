#include "unit/unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "mq/names.h"

TEST(a_name_has_only_mq_characters)
{
    assert_true(mq_name_valid("Az09./_%", 8));
    assert_false(mq_name_valid("Az09./_%", 7));
    const char *invalid[] = {"", " ", "A B", "A-B", "A*", "A'", "A\n", "\303\251"};
    for (size_t i = 0; i < ARRAY_LENGTH(invalid); i++)
        assert_false(mq_name_valid(invalid[i], MQ_NAME_LENGTH));
}

static void write_spaced(struct writer *out, struct random *random, const char *text)
{
    write_repeated(out, ' ', random_below(random, 3));
    write_format(out, "%s", text);
}

static struct mq_address write_random_address(struct writer *out, struct random *random)
{
    static const char *const hosts[] = {"a", "mq-1.example.org", "192.0.2.7", "2001:db8::1"};
    struct mq_address address = {.port = MQ_DEFAULT_PORT};
    TEXT_COPY(address.host, hosts[random_below(random, ARRAY_LENGTH(hosts))]);
    write_spaced(out, random, address.host);
    if (random_below(random, 2)) {
        address.port = 1 + (int)random_below(random, 65535);
        write_spaced(out, random, "(");
        write_spaced(out, random, "");
        write_format(out, "%d", address.port);
        write_spaced(out, random, ")");
    }
    write_spaced(out, random, "");
    return address;
}

TEST(a_conname_list_reads_back_however_it_is_spaced)
{
    struct random random = {1};
    for (int round = 0; round < 2000; round++) {
        struct mq_address expected[4];
        struct writer text = {0};
        size_t count = 1 + random_below(&random, ARRAY_LENGTH(expected));
        for (size_t i = 0; i < count; i++) {
            write_repeated(&text, ',', i > 0);
            expected[i] = write_random_address(&text, &random);
        }
        const char *rest = writer_text(&text);
        struct mq_address address;
        for (size_t i = 0; i < count; i++) {
            assert_true(mq_conn_name_next(&rest, &address));
            assert_string_equal(address.host, expected[i].host);
            assert_int_equal(address.port, expected[i].port);
        }
        assert_false(mq_conn_name_next(&rest, &address));
        assert_string_equal(rest, "");
        writer_free(&text);
    }
}

TEST(a_mistake_in_a_conname_is_told_from_its_end)
{
    char too_long[MQ_CONN_NAME_LENGTH + 2] = {0};
    memset(too_long, 'h', sizeof too_long - 1);
    const char *mistakes[] = {"(1414)", "h(",    "h()",   "h(0)",   "h(65536)",
                              "h(-1)",  "h(+1)", "h(1x)", "h(1",    "h(1)x",
                              "h)",     "h i",   ",h",    too_long, "h(99999999999999999999)"};
    for (size_t i = 0; i < ARRAY_LENGTH(mistakes); i++) {
        const char *rest = mistakes[i];
        struct mq_address address;
        assert_false(mq_conn_name_next(&rest, &address));
        assert_string_not_equal(rest, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_has_only_mq_characters),
        cmocka_unit_test(a_conname_list_reads_back_however_it_is_spaced),
        cmocka_unit_test(a_mistake_in_a_conname_is_told_from_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
