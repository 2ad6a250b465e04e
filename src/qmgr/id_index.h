/* Finds a queue's messages by one kind of id, in the queue's order. Most queues are never read by
 * id, so an index is built when a get first needs it, a slice at a time, and kept from then on. */
#pragma once

#include "qmgr/entry.h"

struct id_index {
    struct queue *queue;
    enum id_kind kind;
    struct tree *trees; /* a hash's low bits choose one */
    uint32_t tree_count;
    uint32_t entry_count;
    position built_to; /* entries up to here are in the trees */
    struct timer build;
};

void id_index_add(struct id_index *index, struct entry *entry);
void id_index_remove(struct id_index *index, const struct entry *entry);
void id_index_free(struct id_index *index);

/* The first available entry after a position that has all the non-zero hashes. Sets *later and
 * gives NULL if an index must be built first; the queue's waiters are resumed when it is. */
struct entry *id_index_find(struct queue *queue, const uint32_t hashes[ID_KIND_COUNT],
                            position after, bool *later);
/* The same, in at most *steps misses. With none left it gives NULL, and has moved *after on. */
struct entry *id_index_seek(struct queue *queue, const uint32_t hashes[ID_KIND_COUNT],
                            position *after, int *steps, bool *later);
