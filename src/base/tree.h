/* An intrusive ordered set with unique keys, empty when zeroed. It is a treap that draws its
 * balance from node addresses: two pointers a node, no rehashing pause, and no choice of keys
 * can unbalance it. */
#pragma once

struct tree_node {
    struct tree_node *left;
    struct tree_node *right;
};

struct tree {
    struct tree_node *root;
};

/* Negative if the key sorts before the node, zero if it is the node's, else positive. */
typedef int tree_compare(const void *key, const struct tree_node *node);

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* `key` is the node's own, and must be absent. */
void tree_insert(struct tree *tree, struct tree_node *node, const void *key, tree_compare *compare);
/* These give NULL when there is no such node. */
struct tree_node *tree_remove(struct tree *tree, const void *key, tree_compare *compare);
struct tree_node *tree_find(const struct tree *tree, const void *key, tree_compare *compare);
struct tree_node *tree_after(const struct tree *tree, const void *key, tree_compare *compare);
struct tree_node *tree_first(const struct tree *tree);
struct tree_node *tree_take_first(struct tree *tree);
/* Replaces `later` with the nodes that come after the key, which none may equal. */
void tree_split(struct tree *tree, struct tree *later, const void *key, tree_compare *compare);
