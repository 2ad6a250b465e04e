#include "cluster/name_set.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/check.h"
#include "base/memory.h"
#include "base/text.h"

bool set_add(struct map *set, const char *name)
{
    if (set_has(set, name))
        return false;
    map_add(set, name, memory_copy_text(name));
    return true;
}

void set_remove(struct map *set, const char *name)
{
    free(map_remove(set, name));
}

void set_clear(struct map *set)
{
    while (set->count > 0)
        free(map_take_first(set));
}

struct key key_join(const char *first, ...)
{
    struct key key;
    size_t length = 0;
    va_list parts;
    va_start(parts, first);
    for (const char *part = first; part; part = va_arg(parts, const char *)) {
        size_t size = strlen(part);
        REQUIRE(length + size + 2 <= sizeof key.text);
        memcpy(key.text + length, part, size);
        length += size;
        key.text[length++] = '\n';
    }
    va_end(parts);
    key.text[length] = '\0';
    return key;
}

struct map_pair *map_next_within(const struct map *map, const struct key *prefix,
                                 const struct map_pair *previous)
{
    struct map_pair *pair = map_after(map, previous ? previous->key : prefix->text);
    return pair && text_starts_with(pair->key, prefix->text) ? pair : NULL;
}

struct number_key key_of_number(uint64_t number)
{
    struct number_key key;
    text_format(key.text, sizeof key.text, "%" PRIx64, number);
    return key;
}
