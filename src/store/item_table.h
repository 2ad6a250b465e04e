/* Items by id, while the log is replayed. It chains them through their list nodes, so it costs a
 * few bytes for each. Empty when zeroed. */
#pragma once

#include "store/store.h"

struct item_table {
    struct list_node **buckets;
    unsigned bits;
    size_t count;
    size_t emptied; /* buckets that item_table_take has passed */
};

struct store_item *item_table_find(const struct item_table *table, uint64_t id);
void item_table_add(struct item_table *table, struct store_item *item);
/* Gives NULL if there is no such item. */
struct store_item *item_table_remove(struct item_table *table, uint64_t id);
/* Takes the items out, roughly in order of id. After the last it frees the table and gives NULL. */
struct store_item *item_table_take(struct item_table *table);
