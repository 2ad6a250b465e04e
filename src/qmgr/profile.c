#include "qmgr/profile.h"

#include "base/text.h"
#include "base/tree.h"
#include "mq/names.h"

bool profile_is_generic(const char *profile)
{
    return strpbrk(profile, "*?") != NULL;
}

/* The most specific first. The end beats what could match nothing, so that A beats A* and A.** */
enum rank {
    RANK_PLAIN,
    RANK_ONE_CHARACTER,
    RANK_END,
    RANK_DOT_BEFORE_ANY_QUALIFIERS,
    RANK_ANY_CHARACTERS,
    RANK_ANY_QUALIFIERS,
};

static enum rank rank_of(const char *rest)
{
    switch (*rest) {
    case '\0':
        return RANK_END;
    case '?':
        return RANK_ONE_CHARACTER;
    case '*':
        return rest[1] == '*' ? RANK_ANY_QUALIFIERS : RANK_ANY_CHARACTERS;
    default:
        return text_starts_with(rest, ".**") ? RANK_DOT_BEFORE_ANY_QUALIFIERS : RANK_PLAIN;
    }
}

int profile_compare(const char *a, const char *b)
{
    for (size_t i = 0;; i++) {
        int order = COMPARE(rank_of(a + i), rank_of(b + i));
        if (order || !a[i])
            return order ? order : strcmp(a, b);
    }
}

static bool valid_with(const char *profile, const char *wildcards, size_t longest)
{
    for (const char *at = profile; *at; at++)
        if (!strchr(wildcards, *at) && !mq_name_valid((char[]){*at, '\0'}, 1))
            return false;
    return *profile && strlen(profile) <= longest;
}

/* Only the latest asterisk is ever retried, so no pattern takes more than quadratic time. */
static bool glob_matches(struct slice pattern, struct slice text)
{
    size_t at = 0;
    size_t after_star = 0;
    size_t retry_from = 0;
    for (size_t taken = 0; taken < text.length;) {
        int wanted = at < pattern.length ? pattern.bytes[at] : -1;
        if (wanted == '*') {
            after_star = ++at;
            retry_from = taken;
        } else if (wanted == '?' || wanted == text.bytes[taken]) {
            at++;
            taken++;
        } else if (after_star) {
            at = after_star;
            taken = ++retry_from;
        } else {
            return false;
        }
    }
    while (at < pattern.length && pattern.bytes[at] == '*')
        at++;
    return at == pattern.length;
}

bool channel_profile_valid(const char *profile)
{
    return valid_with(profile, "*", MQ_CHANNEL_NAME_LENGTH);
}

bool channel_profile_matches(const char *profile, const char *name)
{
    return glob_matches(slice_of_text(profile), slice_of_text(name));
}

bool authority_profile_valid(const char *profile)
{
    const char *any = strstr(profile, "**");
    if (any &&
        ((any > profile && any[-1] != '.') || (any[2] && any[2] != '.') || strstr(any + 2, "**")))
        return false;
    return valid_with(profile, "*?", MQ_NAME_LENGTH);
}

static struct slice first_qualifier(const char *text)
{
    return slice_of(text, strcspn(text, "."));
}

/* NULL after the last. */
static const char *next_qualifier(const char *text)
{
    const char *dot = strchr(text, '.');
    return dot ? dot + 1 : NULL;
}

static size_t count_qualifiers(const char *text)
{
    size_t count = 0;
    for (; text; text = next_qualifier(text))
        count++;
    return count;
}

bool authority_profile_matches(const char *profile, const char *name)
{
    for (; profile; profile = next_qualifier(profile)) {
        if (text_starts_with(profile, "**")) {
            size_t wanted = count_qualifiers(next_qualifier(profile));
            for (size_t left = count_qualifiers(name); name && left > wanted; left--)
                name = next_qualifier(name);
        } else if (name && glob_matches(first_qualifier(profile), first_qualifier(name))) {
            name = next_qualifier(name);
        } else {
            return false;
        }
    }
    return !name;
}
