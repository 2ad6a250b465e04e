#include "unit/unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/writer.h"
#include "qmgr/address_pattern.h"

static struct address_pattern parse(const char *text)
{
    struct address_pattern pattern;
    struct error error;
    if (!address_pattern_parse(text, &pattern, &error))
        fail_msg("%s", error.text);
    return pattern;
}

static bool matches(const char *pattern_text, const char *address_text)
{
    struct address_pattern pattern = parse(pattern_text);
    struct address_pattern address;
    assert_true(address_parse(address_text, &address));
    return address_pattern_matches(&pattern, &address);
}

static int compare(const char *a, const char *b)
{
    struct address_pattern patterns[] = {parse(a), parse(b)};
    return address_pattern_compare(&patterns[0], &patterns[1]);
}

static bool conflict(const char *a, const char *b)
{
    struct address_pattern patterns[] = {parse(a), parse(b)};
    return address_patterns_conflict(&patterns[0], &patterns[1]);
}

TEST(each_form_matches_what_it_says)
{
    const char *cases[][3] = {
        /* the pattern, an address in it, and one that is not */
        {"192.0.2.1", "192.0.2.1", "192.0.2.10"},
        {"192.0.2.1", "::ffff:192.0.2.1", "::192.0.2.1"},
        {"::FFFF:192.0.2.1", "192.0.2.1", "192.0.2.2"},
        {"192.0.2.010", "192.0.2.10", "192.0.2.8"},
        {"192.0.*", "192.0.255.255", "192.1.0.0"},
        {"192.*.2", "192.7.7.2", "192.7.2.7"},
        {"192.*.2.*", "192.7.2.7", "192.7.7.2"},
        {"*.2", "10.0.0.2", "10.2.0.0"},
        {"192.0.*.1-8", "192.0.9.8", "192.0.9.9"},
        {"*.*", "0.0.0.0", "::"},
        {"*:*", "::", "0.0.0.0"},
        {"::1", "0:0:0:0:0:0:0:1", "127.0.0.1"},
        {"2001:DB8:*", "2001:db8:ffff::1", "2001:db9::"},
        {"2001:*:1", "2001:db8::1", "2001:db8::1:0"},
        {"2001:db8::a-1f", "2001:db8::10", "2001:db8::20"},
        {"2001:db8::*:1", "2001:db8::7:1", "2001:db8::7:7:1"},
        {"1-2::", "2::", "2::1"},
        {"fe80:*", "fe80::1%eth0", "fe81::1%eth0"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        if (!matches(cases[i][0], cases[i][1]) || matches(cases[i][0], cases[i][2]))
            fail_msg("%s", cases[i][0]);
        assert_true(matches("*", cases[i][1]));
    }
}

TEST(anything_unclear_is_refused)
{
    const char *cases[] = {
        "",
        "localhost",
        "*.example.org",
        "192.0.2",
        "192.0.2.",
        "192.0*",
        "192.0.2.256",
        "1.2.3.4.5",
        "1.2.3.4.*",
        "1..2.3",
        "1.2.3.8-1",
        "1.2.3.1-",
        "1.2.3.-1",
        "1.2.3.+1",
        "1.2.3. 4",
        "10.0.0.0/8",
        "*.*.2",
        "**",
        "2001::*",
        "1::2::3-4",
        ":1:*",
        "1:*:",
        "0x1:*",
        "10000:*",
        "fe80::1%eth0",
        "::ffff:1.2.3.*",
        "0:0:0:0:0:ffff:*",
        "1:2:3:4::5:6:7:8-9",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct address_pattern pattern;
        struct error error;
        if (address_pattern_parse(cases[i], &pattern, &error))
            fail_msg("%s", cases[i]);
        assert_false(address_parse(cases[i], &pattern) && !strchr(cases[i], '%'));
    }
}

TEST(the_leftmost_narrower_part_wins)
{
    const char *order[] = {"10.1.2.3", "10.1.2.2-4", "10.1.2.0-9", "10.1.2.*", "10.1.2-3.3",
                           "10.1.*.3", "10.*",       "*.1.2.3",    "*.*",      "*"};
    for (size_t i = 0; i < ARRAY_LENGTH(order); i++)
        for (size_t j = 0; j < ARRAY_LENGTH(order); j++)
            assert_int_equal(compare(order[i], order[j]), (i > j) - (i < j));
    assert_int_equal(compare("10.*", "10.*.0-255.*"), 0);
    assert_int_equal(compare("::1", "0:0:0:0:0:0:0:1-1"), 0);

    assert_true(conflict("10.0.0.1-5", "10.0.0.5-9"));
    assert_false(conflict("10.0.0.1-5", "10.0.0.6-9"));
    assert_false(conflict("10.0.0.1-9", "10.0.0.5-9"));
    assert_false(conflict("10.0.1-5.1", "10.0.5-9.2"));
}

/* Parts of 0 to 2 and one address beyond them: 4 to the 4th addresses, each a bit of a set. */
struct sample {
    struct address_pattern pattern;
    bool holds[256];
};

static struct sample random_sample(struct random *random)
{
    struct sample sample;
    struct writer text = {0};
    memset(sample.holds, true, sizeof sample.holds);
    for (int part = 0; part < 4; part++) {
        int low = (int)random_below(random, 3);
        int high = low + (int)random_below(random, 3 - low);
        write_repeated(&text, '.', part > 0);
        if (random_below(random, 2)) {
            write_u8(&text, '*');
            continue;
        }
        write_format(&text, low == high ? "%d" : "%d-%d", low, high);
        for (int i = 0; i < 256; i++)
            sample.holds[i] &= (i >> 2 * part & 3) >= low && (i >> 2 * part & 3) <= high;
    }
    sample.pattern = parse(writer_text(&text));
    writer_free(&text);
    return sample;
}

TEST(a_pattern_that_holds_less_is_the_more_specific)
{
    struct random random = {1};
    int subsets = 0;
    for (int round = 0; round < 3000; round++) {
        struct sample a = random_sample(&random);
        struct sample b = random_sample(&random);
        bool within = true;
        for (int i = 0; i < 256; i++) {
            struct address_pattern address = {.parts = 4};
            for (int part = 0; part < 4; part++)
                address.low[part] = address.high[part] = i >> 2 * part & 3;
            assert_int_equal(address_pattern_matches(&a.pattern, &address), a.holds[i]);
            within &= !a.holds[i] || b.holds[i];
        }
        int order = address_pattern_compare(&a.pattern, &b.pattern);
        assert_int_equal(order, -address_pattern_compare(&b.pattern, &a.pattern));
        assert_int_equal(order == 0, memcmp(a.holds, b.holds, sizeof a.holds) == 0);
        assert_true(!within || (order <= 0 && !address_patterns_conflict(&a.pattern, &b.pattern)));
        subsets += within;
    }
    assert_true(subsets > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_matches_what_it_says),
        cmocka_unit_test(anything_unclear_is_refused),
        cmocka_unit_test(the_leftmost_narrower_part_wins),
        cmocka_unit_test(a_pattern_that_holds_less_is_the_more_specific),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
