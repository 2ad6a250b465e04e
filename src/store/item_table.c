#include "store/item_table.h"

#include <stdlib.h>

#include "base/random.h"

enum {
    FIRST_BITS = 8,
    ITEMS_PER_BUCKET = 2,
};

static struct store_item *item_of(struct list_node *node)
{
    return node ? CONTAINER_OF(node, struct store_item, node) : NULL;
}

static size_t bucket_count(const struct item_table *table)
{
    return table->buckets ? (size_t)1 << table->bits : 0;
}

/* Neighbouring ids get neighbouring buckets, which suits the cache, yet no stride crowds one. */
static struct list_node **bucket_of(const struct item_table *table, uint64_t id)
{
    uint64_t pair = id / ITEMS_PER_BUCKET;
    return &table->buckets[(pair + random_mix(pair >> table->bits)) & (bucket_count(table) - 1)];
}

static struct list_node **link_to(const struct item_table *table, uint64_t id)
{
    struct list_node **link = bucket_of(table, id);
    while (*link && item_of(*link)->id != id)
        link = &(*link)->next;
    return link;
}

static struct store_item *unlink_item(struct item_table *table, struct list_node **link)
{
    struct list_node *node = *link;
    if (node) {
        *link = node->next;
        node->next = NULL;
        table->count--;
    }
    return item_of(node);
}

static void link_item(struct item_table *table, struct store_item *item)
{
    struct list_node **bucket = bucket_of(table, item->id);
    item->node.next = *bucket;
    *bucket = &item->node;
    table->count++;
}

static void grow(struct item_table *table)
{
    struct item_table old = *table;
    *table = (struct item_table){.bits = old.buckets ? old.bits + 1 : FIRST_BITS};
    table->buckets = memory_zeroed((size_t)1 << table->bits, sizeof(struct list_node *));
    for (struct store_item *item; (item = item_table_take(&old));)
        link_item(table, item);
}

struct store_item *item_table_find(const struct item_table *table, uint64_t id)
{
    return table->buckets ? item_of(*link_to(table, id)) : NULL;
}

void item_table_add(struct item_table *table, struct store_item *item)
{
    if (table->count >= bucket_count(table) * ITEMS_PER_BUCKET)
        grow(table);
    link_item(table, item);
}

struct store_item *item_table_remove(struct item_table *table, uint64_t id)
{
    return table->buckets ? unlink_item(table, link_to(table, id)) : NULL;
}

struct store_item *item_table_take(struct item_table *table)
{
    for (; table->emptied < bucket_count(table); table->emptied++)
        if (table->buckets[table->emptied])
            return unlink_item(table, &table->buckets[table->emptied]);
    free(table->buckets);
    *table = (struct item_table){0};
    return NULL;
}
