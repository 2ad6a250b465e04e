/* Borrowed bytes that travel with their length. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct slice {
    const uint8_t *bytes;
    size_t length;
};

static inline struct slice slice_of(const void *bytes, size_t length)
{
    return (struct slice){bytes, length};
}

static inline struct slice slice_of_text(const char *text)
{
    return slice_of(text, strlen(text));
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline bool slice_is_zero(struct slice slice)
{
    return slice.length == 0 ||
           (slice.bytes[0] == 0 && memcmp(slice.bytes, slice.bytes + 1, slice.length - 1) == 0);
}
