#include "qmgr/address_pattern.h"

#include <arpa/inet.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/tree.h"

struct family {
    int parts;
    char separator;
    const char *digits;
    int base;
    size_t digits_max;
    uint16_t highest;
};

static const struct family ipv4 = {4, '.', "0123456789", 10, 3, UINT8_MAX};
static const struct family ipv6 = {8, ':', "0123456789abcdefABCDEF", 16, 4, UINT16_MAX};

bool address_parse(const char *text, struct address_pattern *address)
{
    char plain[INET6_ADDRSTRLEN];
    size_t length = strcspn(text, strchr(text, ':') ? "%" : "");
    if (length >= sizeof plain)
        return false;
    text_copy(plain, length + 1, text);

    struct in6_addr raw;
    const uint8_t *bytes = raw.s6_addr;
    *address = (struct address_pattern){.parts = ipv4.parts};
    if (inet_pton(AF_INET6, plain, &raw) == 1) {
        if (IN6_IS_ADDR_V4MAPPED(&raw))
            bytes += sizeof raw - sizeof(struct in_addr);
        else
            address->parts = ipv6.parts;
    } else if (inet_pton(AF_INET, plain, &raw) != 1) {
        return false;
    }
    for (size_t i = 0; i < (size_t)address->parts; i++)
        address->low[i] = address->high[i] =
            address->parts == ipv4.parts ? bytes[i] : bytes[2 * i] << 8 | bytes[2 * i + 1];
    return true;
}

/* A pattern as it is written, perhaps with too few parts. */
struct written {
    struct address_pattern pattern;
    int stars;
    int last_star;
    int gap; /* where :: stands, or -1 */
};

static bool read_number(const char **rest, const struct family *family, uint16_t *value)
{
    size_t length = strspn(*rest, family->digits);
    char *end = NULL;
    unsigned long number = strtoul(*rest, &end, family->base);
    if (length == 0 || length > family->digits_max || end != *rest + length ||
        number > family->highest)
        return false;
    *value = (uint16_t)number;
    *rest = end;
    return true;
}

static bool read_part(const char **rest, const struct family *family, struct written *written)
{
    if (written->pattern.parts == family->parts)
        return false;
    int index = written->pattern.parts++;
    uint16_t *low = &written->pattern.low[index];
    uint16_t *high = &written->pattern.high[index];
    if (**rest == '*') {
        ++*rest;
        *high = family->highest;
        written->stars++;
        written->last_star = index;
        return true;
    }
    if (!read_number(rest, family, low))
        return false;
    *high = *low;
    if (**rest != '-')
        return true;
    ++*rest;
    return read_number(rest, family, high) && *low <= *high;
}

static bool read_parts(const char *rest, const struct family *family, struct written *written)
{
    while (*rest) {
        if (written->gap < 0 && text_starts_with(rest, "::")) {
            written->gap = written->pattern.parts;
            rest += 2;
            if (!*rest)
                break;
        } else if (written->pattern.parts > 0 && *rest++ != family->separator) {
            return false;
        }
        if (!read_part(&rest, family, written))
            return false;
    }
    return true;
}

static void insert_parts(struct address_pattern *pattern, int at, int count, uint16_t high)
{
    pattern->parts += count;
    for (int i = pattern->parts - 1; i >= at; i--) {
        bool moved = i >= at + count;
        pattern->low[i] = moved ? pattern->low[i - count] : 0;
        pattern->high[i] = moved ? pattern->high[i - count] : high;
    }
}

/* The parts that were left out belong to the ::, the last asterisk or the only one. */
static bool fill_parts(struct written *written, const struct family *family)
{
    int missing = family->parts - written->pattern.parts;
    bool ends_in_star = written->stars > 0 && written->last_star == written->pattern.parts - 1;
    if (written->gap >= 0) {
        insert_parts(&written->pattern, written->gap, missing, 0);
        return missing > 0 && !ends_in_star;
    }
    insert_parts(&written->pattern, written->last_star, missing, family->highest);
    return missing == 0 || ends_in_star || written->stars == 1;
}

static bool only_ipv4_mapped(const struct address_pattern *pattern)
{
    return pattern->parts == ipv6.parts && pattern->low[5] == UINT16_MAX &&
           slice_is_zero(slice_of(pattern->high, 5 * sizeof pattern->high[0]));
}

bool address_pattern_parse(const char *text, struct address_pattern *pattern, struct error *error)
{
    *pattern = (struct address_pattern){0};
    if (text_equal(text, "*") || (!strchr(text, '%') && address_parse(text, pattern)))
        return true;

    const struct family *family = strchr(text, ':') ? &ipv6 : &ipv4;
    struct written written = {.gap = -1};
    if (!read_parts(text, family, &written))
        return fail(error,
                    "'%s' is not an IP address or a pattern such as 192.0.2.* or "
                    "192.0.2.1-8. Host names and prefix lengths are not supported.",
                    text);
    if (!fill_parts(&written, family))
        return fail(error, "'%s' leaves unclear which part is which. Write all %d parts.", text,
                    family->parts);
    if (only_ipv4_mapped(&written.pattern))
        return fail(error, "'%s' stands for IPv4 addresses. Write it as an IPv4 pattern.", text);
    *pattern = written.pattern;
    return true;
}

static bool overlap(const struct address_pattern *a, const struct address_pattern *b)
{
    for (int i = 0; i < a->parts; i++)
        if (a->high[i] < b->low[i] || b->high[i] < a->low[i])
            return false;
    return a->parts == b->parts;
}

bool address_pattern_matches(const struct address_pattern *pattern,
                             const struct address_pattern *address)
{
    return pattern->parts == 0 || overlap(pattern, address);
}

/* The number of parts, if there is none. */
static int first_difference(const struct address_pattern *a, const struct address_pattern *b)
{
    int i = 0;
    while (i < a->parts && a->low[i] == b->low[i] && a->high[i] == b->high[i])
        i++;
    return i;
}

int address_pattern_compare(const struct address_pattern *a, const struct address_pattern *b)
{
    int i = first_difference(a, b);
    if (a->parts != b->parts || i == a->parts)
        return COMPARE(b->parts, a->parts);
    int by_width = COMPARE(a->high[i] - a->low[i], b->high[i] - b->low[i]);
    return by_width ? by_width : COMPARE(a->low[i], b->low[i]);
}

bool address_patterns_conflict(const struct address_pattern *a, const struct address_pattern *b)
{
    int i = first_difference(a, b);
    return overlap(a, b) && i < a->parts &&
           COMPARE(a->low[i], b->low[i]) == COMPARE(a->high[i], b->high[i]);
}
