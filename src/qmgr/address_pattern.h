/* IP addresses, and the patterns that channel authentication rules match them with. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum {
    ADDRESS_PARTS_MAX = 8,
    ADDRESS_PATTERN_LENGTH = 79, /* eight ranges of IPv6 groups */
};

/* A range for each part: four for IPv4, eight for IPv6, and none for `*`, which matches both.
 * An address is a pattern whose ranges each hold one value. */
struct address_pattern {
    int parts;
    uint16_t low[ADDRESS_PARTS_MAX];
    uint16_t high[ADDRESS_PARTS_MAX];
};

/* One numeric address. A zone is dropped, and an IPv4-mapped address becomes IPv4. */
bool address_parse(const char *text, struct address_pattern *address);
/* An address, or one with `*` and ranges such as 10.1.*.1-8. */
bool address_pattern_parse(const char *text, struct address_pattern *pattern, struct error *error);
bool address_pattern_matches(const struct address_pattern *pattern,
                             const struct address_pattern *address);
/* A total order, negative if `a` is the more specific: from the left, the first narrower part
 * decides. Zero only for two spellings of one pattern. */
int address_pattern_compare(const struct address_pattern *a, const struct address_pattern *b);
/* Whether some address matches both, and the part that would decide between them has ranges of
 * which neither holds the other. */
bool address_patterns_conflict(const struct address_pattern *a, const struct address_pattern *b);
