/* Text keys to pointers, in strcmp order. Keys are copied; values are never NULL and belong to
 * the caller. Empty when zeroed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/tree.h"

struct map {
    struct tree tree;
    size_t count;
};

struct map_pair {
    struct tree_node node;
    void *value;
    char key[];
};

void *map_get(const struct map *map, const char *key);
/* The key must be absent. */
void map_add(struct map *map, const char *key, void *value);
/* These give the value that was removed, or NULL. */
void *map_remove(struct map *map, const char *key);
void *map_take_first(struct map *map);
/* The first pair after `key`, or the very first when `key` is NULL. */
struct map_pair *map_after(const struct map *map, const char *key);

static inline void *map_value(const struct map_pair *pair)
{
    return pair ? pair->value : NULL;
}

struct map_walk {
    const struct map *map;
    struct map_pair *next;
};

void *map_walk_step(struct map_walk *walk);

/* Declares `item`. The body may remove that item's pair, and no other. */
#define MAP_EACH(item, source, type)                                                               \
    for (struct map_walk item##_walk = {source, map_after(source, NULL)}; item##_walk.map;         \
         item##_walk.map = NULL)                                                                   \
        for (type * item; (item = map_walk_step(&item##_walk));)
