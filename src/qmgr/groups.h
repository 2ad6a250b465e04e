/* Which groups and segmented messages are whole on a queue. Most queues are never asked, so the
 * index is built when it is first needed, a slice at a time, and kept from then on. After that
 * every question, and every arrival, costs a few steps in a tree and reads no body. */
#pragma once

#include "qmgr/entry.h"

/* What a get may demand of a message, in any combination. */
enum {
    NEEDS_GROUP_START = 1,
    NEEDS_MESSAGE_START = 2,
    NEEDS_WHOLE_MESSAGE = 4,
    NEEDS_WHOLE_GROUP = 8,
    NEEDS_COMBINATIONS = 16,
};

enum wholeness {
    GROUP_WHOLE,
    GROUP_INCOMPLETE,
    GROUP_UNKNOWN_YET, /* the queue's waiters, and the router if it watches, will hear */
};

/* Whether every message and segment of an available entry's group, from the first to the last, is
 * available on its queue. An entry with no entry_part is whole by itself. */
enum wholeness group_wholeness(struct entry *entry);

/* Starts the index if need be. The next three may be used only once this has given true. */
bool groups_ready(struct queue *queue);
/* The earliest available entry at that place, or NULL. */
struct entry *groups_find(const struct queue *queue, const struct group_place *place);
bool groups_satisfy(const struct entry *entry, unsigned needs);
/* The first available entry after a position that satisfies `needs`. Entries that do not are
 * passed once, not once for each get, and each costs one of *steps. With none left it gives NULL,
 * and the next call goes on from there. */
struct entry *groups_next(struct queue *queue, unsigned needs, position after, int *steps);

/* For queue.c: an entry has become available, or has ceased to be. */
void groups_add(struct queue *queue, struct entry *entry);
void groups_remove(struct queue *queue, const struct entry *entry);
void groups_free(struct queue *queue);
