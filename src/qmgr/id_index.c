#include "qmgr/id_index.h"

#include <limits.h>
#include <stdlib.h>

#include "qmgr/queue.h"

enum {
    ENTRIES_PER_TURN = 2000,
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
    return key->hash != hash ? COMPARE(key->hash, hash)
                             : COMPARE(key->place, entry_position(entry));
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
    tree_insert(&index->tree, &indexed->node, &key, compare_key);
}

void id_index_remove(struct id_index *index, const struct entry *entry)
{
    struct index_key key;
    if (key_for(index, entry, &key))
        free(tree_remove(&index->tree, &key, compare_key));
}

void id_index_free(struct id_index *index)
{
    timer_stop(&index->build);
    while (index->tree.root)
        free(tree_take_first(&index->tree));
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
        struct tree_node *node = tree_after(&queue->indexes[kind].tree, &key, compare_key);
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
