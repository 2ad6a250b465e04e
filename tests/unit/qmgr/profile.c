#include "unit/unit.h"

#include <fnmatch.h>
#include <regex.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "qmgr/profile.h"

struct word {
    char text[8];
};

static struct word random_word(struct random *random, const char *alphabet)
{
    struct word word = {0};
    for (size_t i = 1 + random_below(random, 6); i-- > 0;)
        word.text[i] = alphabet[random_below(random, strlen(alphabet))];
    return word;
}

static struct word random_profile(struct random *random)
{
    struct word word;
    do
        word = random_word(random, "AB..?***");
    while (!authority_profile_valid(word.text));
    return word;
}

TEST(wildcards_stay_within_a_qualifier)
{
    const char *cases[][3] = {
        /* the profile, a name in it, and one that is not */
        {"AB.?D", "AB.CD", "AB.D"},      {"A?B", "AXB", "A.B"},
        {"*", "ORDERS", "APP.ORDERS"},   {"APP*", "APP1", "APP.1"},
        {"APP.*", "APP.IN", "APP.IN.2"}, {"APP.*.IN", "APP.X.IN", "APP.IN"},
        {"APP.**", "APP", "APPLE"},      {"APP.**", "APP.A.B", "app.A"},
        {"**.IN", "A.B.IN", "A.IN.B"},   {"A.**.Z", "A.Z", "A.BZ"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        if (!authority_profile_matches(cases[i][0], cases[i][1]) ||
            authority_profile_matches(cases[i][0], cases[i][2]))
            fail_msg("%s", cases[i][0]);
        assert_true(authority_profile_matches("**", cases[i][1]));
    }
    const char *invalid[] = {"", "A**", "**A", "***", "**.A.**", "A B", "A-B"};
    for (size_t i = 0; i < ARRAY_LENGTH(invalid); i++)
        assert_false(authority_profile_valid(invalid[i]));
}

/* For a name with a dot put before it, so that every qualifier starts with one. */
static void compile(regex_t *regex, const char *profile)
{
    struct writer dotted = {0};
    struct writer out = {0};
    write_format(&dotted, ".%s", profile);
    write_u8(&out, '^');
    for (const char *at = writer_text(&dotted); *at; at++) {
        if (text_starts_with(at, ".**")) {
            write_format(&out, "([.][^.]*)*");
            at += 2;
        } else {
            write_format(&out, *at == '*' ? "[^.]*" : *at == '?' ? "[^.]" : "[%c]", *at);
        }
    }
    write_u8(&out, '$');
    assert_int_equal(regcomp(regex, writer_text(&out), REG_EXTENDED | REG_NOSUB), 0);
    writer_free(&dotted);
    writer_free(&out);
}

TEST(authority_profiles_agree_with_regular_expressions)
{
    struct random random = {1};
    int matched = 0;
    for (int round = 0; round < 1000; round++) {
        struct word profile = random_profile(&random);
        regex_t regex;
        compile(&regex, profile.text);
        for (int i = 0; i < 50; i++) {
            struct word name = random_word(&random, "AB.");
            char dotted[10];
            text_format(dotted, sizeof dotted, ".%s", name.text);
            bool expected = regexec(&regex, dotted, 0, NULL, 0) == 0;
            if (authority_profile_matches(profile.text, name.text) != expected)
                fail_msg("%s against %s", profile.text, name.text);
            assert_true(!expected || profile_compare(name.text, profile.text) <= 0);
            matched += expected;
        }
        regfree(&regex);
    }
    assert_true(matched > 1000);
}

TEST(channel_profiles_agree_with_the_shell)
{
    struct random random = {2};
    for (int round = 0; round < 50000; round++) {
        struct word profile = random_word(&random, "AB.**");
        struct word name = random_word(&random, "AB.");
        bool expected = fnmatch(profile.text, name.text, 0) == 0;
        assert_int_equal(channel_profile_matches(profile.text, name.text), expected);
        assert_true(!expected || profile_compare(name.text, profile.text) <= 0);
    }
}

TEST(the_leftmost_plainer_character_wins)
{
    const char *order[] = {"AB.CD", "AB.CD.**", "AB.CD*", "AB.C?", "AB.C*D", "AB.C*", "AB.?D",
                           "AB.*",  "AB.**",    "AB*.CD", "A?.CD", "*.CD",   "**.CD", "**"};
    for (size_t i = 0; i < ARRAY_LENGTH(order); i++) {
        assert_true(authority_profile_matches(order[i], "AB.CD"));
        for (size_t j = i + 1; j < ARRAY_LENGTH(order); j++)
            if (profile_compare(order[i], order[j]) >= 0)
                fail_msg("%s should beat %s", order[i], order[j]);
    }
}

TEST(specificity_is_a_total_order)
{
    struct random random = {3};
    for (int round = 0; round < 50000; round++) {
        struct word a = random_profile(&random);
        struct word b = random_profile(&random);
        struct word c = random_profile(&random);
        int order = profile_compare(a.text, b.text);
        assert_int_equal(order == 0, text_equal(a.text, b.text));
        assert_int_equal(order<0, profile_compare(b.text, a.text)> 0);
        if (order < 0 && profile_compare(b.text, c.text) < 0)
            assert_true(profile_compare(a.text, c.text) < 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wildcards_stay_within_a_qualifier),
        cmocka_unit_test(authority_profiles_agree_with_regular_expressions),
        cmocka_unit_test(channel_profiles_agree_with_the_shell),
        cmocka_unit_test(the_leftmost_plainer_character_wins),
        cmocka_unit_test(specificity_is_a_total_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
