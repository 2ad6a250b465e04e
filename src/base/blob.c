#include "base/blob.h"

#include <stdlib.h>

#include "base/memory.h"

struct blob *blob_new(size_t length)
{
    struct blob *blob = memory_resize(NULL, sizeof *blob + length);
    blob->references = 1;
    blob->length = length;
    return blob;
}

struct blob *blob_copy(struct slice bytes)
{
    struct blob *blob = blob_new(bytes.length);
    if (bytes.length > 0)
        memcpy(blob->bytes, bytes.bytes, bytes.length);
    return blob;
}

struct blob *blob_share(struct blob *blob)
{
    blob->references++;
    return blob;
}

void blob_release(struct blob *blob)
{
    if (blob && --blob->references == 0)
        free(blob);
}
