/* Generic names. In a channel profile `*` is any run of characters. An authority profile is made
 * of qualifiers between dots: `?` is one character and `*` any run within a qualifier, and the
 * qualifier `**` is any number of qualifiers. */
#pragma once

#include <stdbool.h>

bool profile_is_generic(const char *profile);
/* A total order on profiles of either kind, negative if `a` is the more specific. From the left,
 * a plain character beats `?`, which beats `*`, which beats `**`. */
int profile_compare(const char *a, const char *b);

bool channel_profile_valid(const char *profile);
bool channel_profile_matches(const char *profile, const char *name);

bool authority_profile_valid(const char *profile);
bool authority_profile_matches(const char *profile, const char *name);
