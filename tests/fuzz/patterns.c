/* Two lines: an address pattern or a profile, and what to match it against. */
#include <stdlib.h>

#include "base/check.h"
#include "base/text.h"
#include "qmgr/address_pattern.h"
#include "qmgr/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void try_as_addresses(const char *first, const char *second)
{
    struct address_pattern pattern;
    struct address_pattern other;
    struct error error;
    if (!address_pattern_parse(first, &pattern, &error))
        return;
    REQUIRE(pattern.parts == 0 || pattern.parts == 4 || pattern.parts == 8);
    for (int i = 0; i < pattern.parts; i++)
        REQUIRE(pattern.low[i] <= pattern.high[i]);
    if (address_parse(second, &other) && address_pattern_matches(&pattern, &other))
        REQUIRE(address_pattern_compare(&other, &pattern) <= 0);
    if (address_pattern_parse(second, &other, &error)) {
        REQUIRE(address_pattern_compare(&pattern, &other) ==
                -address_pattern_compare(&other, &pattern));
        REQUIRE(address_patterns_conflict(&pattern, &other) ==
                address_patterns_conflict(&other, &pattern));
    }
}

static void try_as_profile(const char *profile, const char *name)
{
    bool matches = authority_profile_valid(profile) && authority_profile_matches(profile, name);
    matches |= channel_profile_valid(profile) && channel_profile_matches(profile, name);
    if (!profile_is_generic(profile))
        REQUIRE(!matches || text_equal(profile, name));
    if (matches && !profile_is_generic(name))
        REQUIRE(profile_compare(name, profile) <= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = strndup((const char *)bytes, length);
    char *rest = text;
    const char *first = strsep(&rest, "\n");
    try_as_addresses(first, rest ? rest : "");
    try_as_profile(first, rest ? rest : "");
    free(text);
    return 0;
}
