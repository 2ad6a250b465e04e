/* Growing arrays, empty when zeroed. */
#pragma once

#include <stdlib.h>

#include "base/memory.h"

#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

static inline void *array_with_room(void *elements, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return elements;
    *capacity = MAX(8, *capacity * 2);
    return memory_resize(elements, *capacity * size);
}

/* The place of a new last element, to assign to. */
#define ARRAY_NEXT(array)                                                                          \
    (*((array).at =                                                                                \
           array_with_room((array).at, (array).count, &(array).capacity, sizeof((array).at[0])),   \
       &(array).at[(array).count++]))

#define ARRAY_FREE(array)                                                                          \
    (free((array).at), (array).at = NULL, (array).count = (array).capacity = 0)
