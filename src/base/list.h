/* Intrusive circular lists. A zeroed list is empty and a zeroed node is in no list. A list that
 * has been used must not be moved. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

struct list_node {
    struct list_node *previous;
    struct list_node *next;
};

struct list {
    struct list_node ends;
};

static inline bool list_empty(const struct list *list)
{
    return !list->ends.next || list->ends.next == &list->ends;
}

static inline bool list_linked(const struct list_node *node)
{
    return node->next != NULL;
}

static inline void list_append(struct list *list, struct list_node *node)
{
    struct list_node *last = list->ends.previous ? list->ends.previous : &list->ends;
    *node = (struct list_node){last, &list->ends};
    last->next = node;
    list->ends.previous = node;
}

/* Does nothing to a node that is in no list. */
static inline void list_remove(struct list_node *node)
{
    if (!node->next)
        return;
    node->previous->next = node->next;
    node->next->previous = node->previous;
    *node = (struct list_node){0};
}

/* Moves every node of `from` to the end of `to`. */
static inline void list_move_all(struct list *to, struct list *from)
{
    if (list_empty(from))
        return;
    struct list_node *last = to->ends.previous ? to->ends.previous : &to->ends;
    last->next = from->ends.next;
    last->next->previous = last;
    to->ends.previous = from->ends.previous;
    to->ends.previous->next = &to->ends;
    from->ends = (struct list_node){0};
}

static inline void *list_item(const struct list *list, struct list_node *node, size_t offset)
{
    return !node || node == &list->ends ? NULL : (char *)node - offset;
}

/* Each gives NULL at the end. */
#define LIST_FIRST_ITEM(list, type, member)                                                        \
    ((type *)list_item(list, (list)->ends.next, offsetof(type, member)))
#define LIST_NEXT_ITEM(list, item, type, member)                                                   \
    ((type *)list_item(list, (item)->member.next, offsetof(type, member)))

/* Declares `item`. The body may remove or free that item, and no other. */
#define LIST_EACH(item, list, type, member)                                                        \
    for (type * item##_next, *item = LIST_FIRST_ITEM(list, type, member);                          \
         item && (item##_next = LIST_NEXT_ITEM(list, item, type, member), true);                   \
         item = item##_next)
