/* A set of entries that are parts, by their places in their groups.
 *
 * Each part leads to a next place. A place that some part leads to and none has is a hole, and the
 * place past a group's end is always one. So a group is whole exactly when its first part is there
 * and its first hole is past its end. Empty when zeroed. */
#pragma once

#include "qmgr/entry.h"

struct part_index {
    struct tree by_place;
    struct tree by_successor;
    struct tree holes;
};

void part_index_add(struct part_index *index, struct entry *entry);
void part_index_remove(struct part_index *index, const struct entry *entry);
void part_index_free(struct part_index *index);

/* The earliest entry at that place, or NULL. */
struct entry *part_index_find(const struct part_index *index, const struct group_place *place);
/* The entry that follows this one in its group, or NULL. Those of one place are in queue order. */
struct entry *part_index_next(const struct part_index *index, const struct entry *entry);

/* Of the group, or the logical message, that a place is in. */
bool part_index_has_group(const struct part_index *index, const struct group_place *place);
bool part_index_has_message(const struct part_index *index, const struct group_place *place);
