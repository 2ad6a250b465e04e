/* Bytes that are filled once and then shared. Only the owning thread counts references. */
#pragma once

#include "base/slice.h"

struct blob {
    size_t references;
    size_t length;
    uint8_t bytes[];
};

/* The caller fills the bytes and holds the one reference. */
struct blob *blob_new(size_t length);
struct blob *blob_copy(struct slice bytes);
struct blob *blob_share(struct blob *blob);
/* Accepts NULL. */
void blob_release(struct blob *blob);

static inline struct slice blob_slice(const struct blob *blob)
{
    return slice_of(blob->bytes, blob->length);
}
