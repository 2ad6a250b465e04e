/* A map that is used only for its keys. Each value is its own key, so MAP_EACH gives the names. */
#pragma once

#include <stdint.h>

#include "base/map.h"

static inline bool set_has(const struct map *set, const char *name)
{
    return map_get(set, name) != NULL;
}

/* False if it was there already. */
bool set_add(struct map *set, const char *name);
void set_remove(struct map *set, const char *name);
void set_clear(struct map *set);

/* Names joined by newlines, which sort before anything that a name can hold. */
struct key {
    char text[256];
};

/* The list ends with NULL. Every part is followed by a newline, so a key made from fewer parts is
 * a prefix of those that it selects. */
struct key key_join(const char *first, ...) __attribute__((sentinel));
struct number_key {
    char text[17];
};

struct number_key key_of_number(uint64_t number);

/* The pair after `previous` (NULL at first) whose key starts with the prefix, or NULL. */
struct map_pair *map_next_within(const struct map *map, const struct key *prefix,
                                 const struct map_pair *previous);

/* Declares `item`. The body must not change the map. */
#define MAP_EACH_WITHIN(item, source, prefix, type)                                                \
    for (struct map_pair *item##_pair = map_next_within(source, prefix, NULL); item##_pair;        \
         item##_pair = NULL)                                                                       \
        for (type * item; (item = map_value(item##_pair));                                         \
             item##_pair = map_next_within(source, prefix, item##_pair))
