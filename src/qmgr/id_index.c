#include "qmgr/id_index.h"

#include <limits.h>
#include <stdlib.h>

#include "qmgr/queue.h"

enum {
    ENTRIES_PER_TURN = 2000,
    ENTRIES_PER_TREE = 4,
    KEPT_TREES_MAX = 1024, /* by an index that is empty */
    /* With several ids to match, this many misses on one index bring in the others. */
    MISSES_BEFORE_JOINING = 8,
};

#define COMPLETE UINT64_MAX

struct indexed {
    struct tree_node node;
    struct entry *entry;
};

struct index_key {
    enum id_kind kind;
    uint32_t hash;
    position place;
};

static int compare_key(const void *untyped, const struct tree_node *node)
{
    const struct index_key *key = untyped;
    const struct entry *entry = CONTAINER_OF(node, struct indexed, node)->entry;
    uint32_t hash = entry->id_hashes[key->kind];
    uint32_t differing = key->hash ^ hash;
    if (!differing)
        return COMPARE(key->place, entry_position(entry));
    /* The lowest bit counts most, so that one cut parts a tree by its next bit. */
    return key->hash & differing & -differing ? 1 : -1;
}

/* In one tree of a million, most steps down would miss the processor's cache. So this is linear
 * hashing: trees are added one at a time, each cut from an earlier one, and there is no pause. */
static struct tree *tree_for(const struct id_index *index, uint32_t hash)
{
    uint32_t mask = UINT32_MAX >> __builtin_clz(index->tree_count);
    return &index->trees[(hash & mask) < index->tree_count ? hash & mask : hash & mask >> 1];
}

static void add_tree(struct id_index *index)
{
    uint32_t number = index->tree_count;
    if ((number & (number - 1)) == 0)
        index->trees =
            memory_resize(index->trees, MAX(1, 2 * (size_t)number) * sizeof(struct tree));
    index->trees[number] = (struct tree){0};
    if (number > 0)
        tree_split(tree_for(index, number), &index->trees[number],
                   &(struct index_key){index->kind, number, 0}, compare_key);
    index->tree_count++;
}

static void free_trees(struct id_index *index)
{
    free(index->trees);
    index->trees = NULL;
    index->tree_count = index->entry_count = 0;
}

static bool key_for(const struct id_index *index, const struct entry *entry, struct index_key *key)
{
    *key = (struct index_key){index->kind, entry->id_hashes[index->kind], entry_position(entry)};
    return key->hash != 0 && key->place <= index->built_to;
}

void id_index_add(struct id_index *index, struct entry *entry)
{
    struct index_key key;
    if (!key_for(index, entry, &key))
        return;
    struct indexed *indexed = NEW(struct indexed);
    indexed->entry = entry;
    if (index->entry_count++ / ENTRIES_PER_TREE >= index->tree_count)
        add_tree(index);
    tree_insert(tree_for(index, key.hash), &indexed->node, &key, compare_key);
}

void id_index_remove(struct id_index *index, const struct entry *entry)
{
    struct index_key key;
    if (index->entry_count == 0 || !key_for(index, entry, &key))
        return;
    struct tree_node *node = tree_remove(tree_for(index, key.hash), &key, compare_key);
    index->entry_count -= node != NULL;
    free(node);
    if (index->entry_count == 0 && index->tree_count > KEPT_TREES_MAX)
        free_trees(index);
}

void id_index_free(struct id_index *index)
{
    timer_stop(&index->build);
    for (uint32_t i = 0; i < index->tree_count; i++) {
        while (index->trees[i].root)
            free(tree_take_first(&index->trees[i]));
    }
    free_trees(index);
}

static void build_slice(struct timer *timer)
{
    struct id_index *index = CONTAINER_OF(timer, struct id_index, build);
    for (int done = 0; done < ENTRIES_PER_TURN; done++) {
        struct entry *entry = queue_next(index->queue, index->built_to);
        if (!entry) {
            index->built_to = COMPLETE;
            queue_loaded(index->queue);
            return;
        }
        index->built_to = entry_position(entry);
        id_index_add(index, entry);
    }
    timer_start(index->queue->qm->scheduler, timer, 0, build_slice);
}

static bool ready(struct id_index *index)
{
    if (index->built_to != COMPLETE && !timer_pending(&index->build))
        build_slice(&index->build);
    return index->built_to == COMPLETE;
}

static bool has_hashes(const struct entry *entry, const uint32_t hashes[ID_KIND_COUNT])
{
    for (int kind = 0; kind < ID_KIND_COUNT; kind++) {
        if (hashes[kind] && entry->id_hashes[kind] != hashes[kind])
            return false;
    }
    return true;
}

static int next_kind(const uint32_t hashes[ID_KIND_COUNT], int kind)
{
    do
        kind = (kind + 1) % ID_KIND_COUNT;
    while (!hashes[kind]);
    return kind;
}

struct entry *id_index_seek(struct queue *queue, const uint32_t hashes[ID_KIND_COUNT],
                            position *after, int *steps, bool *later)
{
    if (!hashes[ID_MESSAGE] && !hashes[ID_CORRELATION] && !hashes[ID_GROUP])
        return queue_next(queue, *after);

    /* A full match is in every index, so each may skip what the others have passed. */
    int kind = next_kind(hashes, -1);
    for (int misses = 0; *steps > 0; misses++, --*steps) {
        if (misses >= MISSES_BEFORE_JOINING)
            kind = next_kind(hashes, kind);
        if (!ready(&queue->indexes[kind])) {
            *later = true;
            return NULL;
        }
        struct index_key key = {(enum id_kind)kind, hashes[kind], *after};
        const struct id_index *index = &queue->indexes[kind];
        struct tree_node *node =
            index->entry_count ? tree_after(tree_for(index, key.hash), &key, compare_key) : NULL;
        struct entry *entry = node ? CONTAINER_OF(node, struct indexed, node)->entry : NULL;
        if (!entry || entry->id_hashes[kind] != hashes[kind])
            return NULL;
        if (has_hashes(entry, hashes))
            return entry;
        *after = entry_position(entry);
    }
    return NULL;
}

struct entry *id_index_find(struct queue *queue, const uint32_t hashes[ID_KIND_COUNT],
                            position after, bool *later)
{
    int steps = INT_MAX;
    return id_index_seek(queue, hashes, &after, &steps, later);
}
