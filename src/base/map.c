#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static int compare_key(const void *key, const struct tree_node *node)
{
    return strcmp(key, CONTAINER_OF(node, struct map_pair, node)->key);
}

static struct map_pair *pair_of(struct tree_node *node)
{
    return node ? CONTAINER_OF(node, struct map_pair, node) : NULL;
}

void *map_get(const struct map *map, const char *key)
{
    return map_value(pair_of(tree_find(&map->tree, key, compare_key)));
}

void map_add(struct map *map, const char *key, void *value)
{
    size_t size = strlen(key) + 1;
    struct map_pair *pair = memory_zeroed(1, sizeof *pair + size);
    pair->value = value;
    memcpy(pair->key, key, size);
    tree_insert(&map->tree, &pair->node, key, compare_key);
    map->count++;
}

static void *release_pair(struct map *map, struct map_pair *pair)
{
    void *value = map_value(pair);
    map->count -= pair != NULL;
    free(pair);
    return value;
}

void *map_remove(struct map *map, const char *key)
{
    return release_pair(map, pair_of(tree_remove(&map->tree, key, compare_key)));
}

void *map_take_first(struct map *map)
{
    return release_pair(map, pair_of(tree_take_first(&map->tree)));
}

struct map_pair *map_after(const struct map *map, const char *key)
{
    return pair_of(key ? tree_after(&map->tree, key, compare_key) : tree_first(&map->tree));
}

void *map_walk_step(struct map_walk *walk)
{
    struct map_pair *pair = walk->next;
    if (pair)
        walk->next = map_after(walk->map, pair->key);
    return map_value(pair);
}
