#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/check.h"

enum {
    SMALL_BYTES = 1024
};

static void *allocated(void *memory)
{
    REQUIRE(memory != NULL);
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SMALL_BYTES)
        return allocated(calloc(count, size));
    /* glibc's calloc passes over its cache of small blocks, and compilers make calloc of memset. */
    void *memory = memory_resize(NULL, bytes);
    explicit_bzero(memory, bytes);
    return memory;
}

void *memory_resize(void *memory, size_t size)
{
    return allocated(realloc(memory, MAX(size, 1)));
}

char *memory_copy_text(const char *text)
{
    return allocated(strdup(text));
}
