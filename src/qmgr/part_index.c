#include "qmgr/part_index.h"

#include <stdlib.h>

struct indexed_part {
    struct tree_node by_place;
    struct tree_node by_successor;
    struct entry *entry;
};

struct hole {
    struct tree_node node;
    struct group_place place;
};

struct part_key {
    struct group_place place;
    position in_queue;
};

static struct entry *placed_entry(const struct tree_node *node)
{
    return node ? CONTAINER_OF(node, struct indexed_part, by_place)->entry : NULL;
}

static struct part_key place_key(const struct entry *entry)
{
    return (struct part_key){entry_part(entry)->place, entry_position(entry)};
}

static struct part_key successor_key(const struct entry *entry)
{
    return (struct part_key){part_successor(entry_part(entry)), entry_position(entry)};
}

static int compare_keys(const struct part_key *a, struct part_key b)
{
    int by_place = group_place_compare(&a->place, &b.place);
    return by_place != 0 ? by_place : COMPARE(a->in_queue, b.in_queue);
}

static int compare_places(const void *key, const struct tree_node *node)
{
    return compare_keys(key, place_key(CONTAINER_OF(node, struct indexed_part, by_place)->entry));
}

static int compare_successors(const void *key, const struct tree_node *node)
{
    return compare_keys(
        key, successor_key(CONTAINER_OF(node, struct indexed_part, by_successor)->entry));
}

static int compare_holes(const void *key, const struct tree_node *node)
{
    return group_place_compare(key, &CONTAINER_OF(node, struct hole, node)->place);
}

struct entry *part_index_find(const struct part_index *index, const struct group_place *place)
{
    struct part_key key = {*place, 0};
    struct entry *entry = placed_entry(tree_after(&index->by_place, &key, compare_places));
    return entry && group_place_compare(&entry_part(entry)->place, place) == 0 ? entry : NULL;
}

struct entry *part_index_next(const struct part_index *index, const struct entry *entry)
{
    struct part_key key = place_key(entry);
    struct entry *next = placed_entry(tree_after(&index->by_place, &key, compare_places));
    return next && mq_id_equal(&entry_part(next)->place.id, &key.place.id) ? next : NULL;
}

static bool is_led_to(const struct part_index *index, const struct group_place *place)
{
    struct part_key key = {*place, 0};
    const struct tree_node *node = tree_after(&index->by_successor, &key, compare_successors);
    if (!node)
        return false;
    key = successor_key(CONTAINER_OF(node, struct indexed_part, by_successor)->entry);
    return group_place_compare(&key.place, place) == 0;
}

static void review_place(struct part_index *index, const struct group_place *place)
{
    if (!is_led_to(index, place) || part_index_find(index, place)) {
        free(tree_remove(&index->holes, place, compare_holes));
    } else if (!tree_find(&index->holes, place, compare_holes)) {
        struct hole *hole = NEW(struct hole);
        hole->place = *place;
        tree_insert(&index->holes, &hole->node, place, compare_holes);
    }
}

void part_index_add(struct part_index *index, struct entry *entry)
{
    struct part_key own = place_key(entry);
    struct part_key next = successor_key(entry);
    struct indexed_part *indexed = NEW(struct indexed_part);
    indexed->entry = entry;
    tree_insert(&index->by_place, &indexed->by_place, &own, compare_places);
    tree_insert(&index->by_successor, &indexed->by_successor, &next, compare_successors);
    review_place(index, &own.place);
    review_place(index, &next.place);
}

void part_index_remove(struct part_index *index, const struct entry *entry)
{
    struct part_key own = place_key(entry);
    struct part_key next = successor_key(entry);
    tree_remove(&index->by_successor, &next, compare_successors);
    free(tree_remove(&index->by_place, &own, compare_places));
    review_place(index, &own.place);
    review_place(index, &next.place);
}

void part_index_free(struct part_index *index)
{
    while (index->by_place.root)
        free(tree_take_first(&index->by_place));
    while (index->holes.root)
        free(tree_take_first(&index->holes));
    *index = (struct part_index){0};
}

/* Where the parts from `start` on come to an end, or NULL if there is none at `start`. */
static const struct group_place *reach_from(const struct part_index *index,
                                            const struct group_place *start)
{
    if (!part_index_find(index, start))
        return NULL;
    return &CONTAINER_OF(tree_after(&index->holes, start, compare_holes), struct hole, node)->place;
}

bool part_index_has_group(const struct part_index *index, const struct group_place *place)
{
    const struct group_place *end = reach_from(index, &(struct group_place){place->id, 1, 0});
    return end && end->offset == OFFSET_PAST_THE_END;
}

bool part_index_has_message(const struct part_index *index, const struct group_place *place)
{
    const struct group_place *end =
        reach_from(index, &(struct group_place){place->id, place->sequence_number, 0});
    return end &&
           (end->sequence_number > place->sequence_number || end->offset == OFFSET_PAST_THE_END);
}
