#include "base/tree.h"

#include <stddef.h>
#include <stdint.h>

#include "base/check.h"
#include "base/random.h"

static uint64_t weight(const struct tree_node *node)
{
    return random_mix((uintptr_t)node);
}

static void divide(struct tree_node *rest, struct tree_node **before, struct tree_node **after,
                   const void *key, tree_compare *compare)
{
    while (rest) {
        int order = compare(key, rest);
        REQUIRE(order != 0);
        if (order < 0) {
            *after = rest;
            after = &rest->left;
            rest = rest->left;
        } else {
            *before = rest;
            before = &rest->right;
            rest = rest->right;
        }
    }
    *before = *after = NULL;
}

void tree_insert(struct tree *tree, struct tree_node *node, const void *key, tree_compare *compare)
{
    uint64_t own_weight = weight(node);
    struct tree_node **place = &tree->root;
    while (*place && weight(*place) > own_weight) {
        int order = compare(key, *place);
        REQUIRE(order != 0);
        place = order < 0 ? &(*place)->left : &(*place)->right;
    }

    divide(*place, &node->left, &node->right, key, compare);
    *place = node;
}

void tree_split(struct tree *tree, struct tree *later, const void *key, tree_compare *compare)
{
    divide(tree->root, &tree->root, &later->root, key, compare);
}

static struct tree_node *unlink_node(struct tree_node **place)
{
    struct tree_node *node = *place;
    if (!node)
        return NULL;
    struct tree_node *left = node->left;
    struct tree_node *right = node->right;
    while (left && right) {
        if (weight(left) > weight(right)) {
            *place = left;
            place = &left->right;
            left = left->right;
        } else {
            *place = right;
            place = &right->left;
            right = right->left;
        }
    }
    *place = left ? left : right;
    *node = (struct tree_node){0};
    return node;
}

struct tree_node *tree_remove(struct tree *tree, const void *key, tree_compare *compare)
{
    struct tree_node **place = &tree->root;
    for (int order; *place && (order = compare(key, *place)) != 0;)
        place = order < 0 ? &(*place)->left : &(*place)->right;
    return unlink_node(place);
}

struct tree_node *tree_take_first(struct tree *tree)
{
    struct tree_node **place = &tree->root;
    while (*place && (*place)->left)
        place = &(*place)->left;
    return unlink_node(place);
}

struct tree_node *tree_find(const struct tree *tree, const void *key, tree_compare *compare)
{
    struct tree_node *node = tree->root;
    for (int order; node && (order = compare(key, node)) != 0;)
        node = order < 0 ? node->left : node->right;
    return node;
}

struct tree_node *tree_after(const struct tree *tree, const void *key, tree_compare *compare)
{
    struct tree_node *best = NULL;
    for (struct tree_node *node = tree->root; node;) {
        if (compare(key, node) < 0) {
            best = node;
            node = node->left;
        } else {
            node = node->right;
        }
    }
    return best;
}

struct tree_node *tree_first(const struct tree *tree)
{
    struct tree_node *node = tree->root;
    while (node && node->left)
        node = node->left;
    return node;
}
