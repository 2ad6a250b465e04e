/* Each container, against an array that holds what it should. */
#include "unit/unit.h"

#include "base/list.h"
#include "base/map.h"
#include "base/random.h"
#include "base/text.h"

enum {
    KEYS = 200,
    STEPS = 20000,
};

struct item {
    int key;
    bool present;
    struct tree_node tree_node;
    struct list_node list_node;
    char name[8];
};

static int key_of(const struct tree_node *node)
{
    return node ? CONTAINER_OF(node, struct item, tree_node)->key : -1;
}

static int compare_item(const void *key, const struct tree_node *node)
{
    return COMPARE(*(const int *)key, key_of(node));
}

static void number(struct item *items, int count)
{
    for (int i = 0; i < count; i++) {
        items[i] = (struct item){.key = i};
        text_format(items[i].name, sizeof items[i].name, "%05d", i);
    }
}

static int present_after(const struct item *items, int key)
{
    while (++key < KEYS)
        if (items[key].present)
            return key;
    return -1;
}

TEST(a_tree_is_an_ordered_set)
{
    struct random random = {1};
    struct item items[KEYS];
    struct tree tree = {0};
    number(items, KEYS);
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[random_below(&random, KEYS)];
        int expected = item->present ? item->key : -1;
        assert_int_equal(key_of(tree_find(&tree, &item->key, compare_item)), expected);
        assert_int_equal(key_of(tree_after(&tree, &item->key, compare_item)),
                         present_after(items, item->key));
        int first = present_after(items, -1);
        assert_int_equal(key_of(tree_first(&tree)), first);

        if (random_below(&random, 20) == 0) {
            assert_int_equal(key_of(tree_take_first(&tree)), first);
            items[MAX(first, 0)].present = false;
        } else if (item->present || random_below(&random, 4) == 0) {
            assert_int_equal(key_of(tree_remove(&tree, &item->key, compare_item)), expected);
            item->present = false;
        } else {
            tree_insert(&tree, &item->tree_node, &item->key, compare_item);
            item->present = true;
        }
    }
}

static int height(const struct tree_node *node)
{
    int left = node ? height(node->left) : -1;
    int right = node ? height(node->right) : -1;
    return 1 + MAX(left, right);
}

TEST(keys_that_arrive_in_order_leave_a_tree_shallow)
{
    static struct item items[10000];
    struct tree tree = {0};
    number(items, ARRAY_LENGTH(items));
    for (size_t i = 0; i < ARRAY_LENGTH(items); i++)
        tree_insert(&tree, &items[i].tree_node, &items[i].key, compare_item);
    /* A random tree of this size is about 31 high. */
    assert_in_range(height(tree.root), 14, 70);
}

TEST(a_map_keeps_text_keys_in_order)
{
    struct random random = {2};
    struct item items[KEYS];
    struct map map = {0};
    size_t count = 0;
    number(items, KEYS);
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[random_below(&random, KEYS)];
        int next = present_after(items, item->key);
        assert_ptr_equal(map_get(&map, item->name), item->present ? item : NULL);
        assert_ptr_equal(map_value(map_after(&map, item->name)), next < 0 ? NULL : &items[next]);
        assert_ptr_equal(map_remove(&map, item->name), item->present ? item : NULL);
        count -= item->present;
        item->present = random_below(&random, 2);
        count += item->present;
        if (item->present)
            map_add(&map, item->name, item);
        assert_int_equal(map.count, count);
    }

    int previous = -1;
    MAP_EACH (item, &map, struct item) {
        assert_int_equal(item->key, present_after(items, previous));
        previous = item->key;
        if (item->key % 2)
            item->present = !map_remove(&map, item->name);
    }
    assert_int_equal(present_after(items, previous), -1);
    for (int key = -1; (key = present_after(items, key)) >= 0;)
        assert_ptr_equal(map_take_first(&map), &items[key]);
    assert_null(map_take_first(&map));
    assert_int_equal(map.count, 0);
}

struct expected_list {
    int keys[KEYS];
    size_t count;
};

/* Checks the list, and takes `unwanted` off it on the way. */
static void check_and_remove(struct list *list, struct expected_list *expected, int unwanted)
{
    size_t seen = 0;
    size_t kept = 0;
    assert_int_equal(list_empty(list), expected->count == 0);
    LIST_EACH (item, list, struct item, list_node) {
        assert_int_equal(item->key, expected->keys[seen++]);
        if (item->key == unwanted)
            list_remove(&item->list_node);
        else
            expected->keys[kept++] = item->key;
    }
    assert_int_equal(seen, expected->count);
    expected->count = kept;
}

TEST(lists_keep_their_order_through_removals_and_moves)
{
    struct random random = {3};
    struct item items[8];
    struct list lists[2] = {0};
    struct expected_list expected[2] = {0};
    number(items, ARRAY_LENGTH(items));
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[random_below(&random, ARRAY_LENGTH(items))];
        size_t to = random_below(&random, 2);
        check_and_remove(&lists[0], &expected[0], item->key);
        check_and_remove(&lists[1], &expected[1], item->key);
        assert_false(list_linked(&item->list_node));
        list_remove(&item->list_node);

        if (random_below(&random, 3) > 0) {
            list_append(&lists[to], &item->list_node);
            expected[to].keys[expected[to].count++] = item->key;
        } else {
            list_move_all(&lists[to], &lists[!to]);
            for (size_t i = 0; i < expected[!to].count; i++)
                expected[to].keys[expected[to].count++] = expected[!to].keys[i];
            expected[!to].count = 0;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_is_an_ordered_set),
        cmocka_unit_test(keys_that_arrive_in_order_leave_a_tree_shallow),
        cmocka_unit_test(a_map_keeps_text_keys_in_order),
        cmocka_unit_test(lists_keep_their_order_through_removals_and_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
