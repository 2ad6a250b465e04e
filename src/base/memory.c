#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/check.h"

static void *allocated(void *memory)
{
    REQUIRE(memory != NULL);
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return allocated(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_resize(void *memory, size_t size)
{
    return allocated(realloc(memory, MAX(size, 1)));
}

char *memory_copy_text(const char *text)
{
    return allocated(strdup(text));
}
