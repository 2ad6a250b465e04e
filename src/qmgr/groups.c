#include "qmgr/groups.h"

#include <stdlib.h>

#include "qmgr/part_index.h"
#include "qmgr/queue.h"

enum {
    ENTRIES_PER_TURN = 1000,
    /* When more parts than this become whole at once, the queue is sifted again instead. */
    REVIVALS_MAX = 1000,
};

#define COMPLETE UINT64_MAX

/* For one combination of needs. Every entry up to `sifted_to` that satisfies them is in `kept`,
 * perhaps beside some that no longer do. */
struct sieve {
    position sifted_to;
    struct tree kept;
};

struct kept {
    struct tree_node node;
    struct entry *entry;
};

struct groups {
    struct queue *queue;
    struct part_index parts;
    position built_to;
    struct timer build;
    struct sieve sieves[NEEDS_COMBINATIONS];
};

static int compare_kept(const void *key, const struct tree_node *node)
{
    return COMPARE(*(const position *)key,
                   entry_position(CONTAINER_OF(node, struct kept, node)->entry));
}

static void keep(struct sieve *sieve, struct entry *entry)
{
    position place = entry_position(entry);
    if (tree_find(&sieve->kept, &place, compare_kept))
        return;
    struct kept *kept = NEW(struct kept);
    kept->entry = entry;
    tree_insert(&sieve->kept, &kept->node, &place, compare_kept);
}

static void let_go(struct sieve *sieve, const struct entry *entry)
{
    position place = entry_position(entry);
    free(tree_remove(&sieve->kept, &place, compare_kept));
}

static unsigned qualities(const struct groups *groups, const struct entry *entry, unsigned asked)
{
    const struct part *part = entry_part(entry);
    if (!part)
        return asked;
    const struct group_place *place = &part->place;
    unsigned has = 0;
    if (place->offset == 0)
        has |= NEEDS_MESSAGE_START | (place->sequence_number == 1 ? NEEDS_GROUP_START : 0);
    if ((asked & NEEDS_WHOLE_MESSAGE) && part_index_has_message(&groups->parts, place))
        has |= NEEDS_WHOLE_MESSAGE;
    if ((asked & NEEDS_WHOLE_GROUP) && part_index_has_group(&groups->parts, place))
        has |= NEEDS_WHOLE_GROUP;
    return has & asked;
}

bool groups_satisfy(const struct entry *entry, unsigned needs)
{
    return needs == 0 || qualities(entry->queue->groups, entry, needs) == needs;
}

static void offer_to_sieves(struct groups *groups, struct entry *entry)
{
    for (unsigned needs = 0; needs < NEEDS_COMBINATIONS; needs++) {
        struct sieve *sieve = &groups->sieves[needs];
        if (entry_position(entry) <= sieve->sifted_to && groups_satisfy(entry, needs))
            keep(sieve, entry);
    }
}

static void sift_again(struct groups *groups)
{
    /* A group's start is the first to be revived, so the sieves that want it are up to date. */
    for (unsigned needs = 0; needs < NEEDS_COMBINATIONS; needs++) {
        if (!(needs & NEEDS_GROUP_START))
            groups->sieves[needs].sifted_to = 0;
    }
    waiters_wake_all(groups->queue);
}

/* The group or message that `changed` is in has become whole, so its other parts are news. */
static void revive(struct groups *groups, const struct entry *changed, bool whole_group)
{
    struct group_place start = entry_part(changed)->place;
    start.sequence_number = whole_group ? 1 : start.sequence_number;
    start.offset = 0;
    groups->queue->offers++;
    struct entry *entry = part_index_find(&groups->parts, &start);
    for (int count = 0; entry; entry = part_index_next(&groups->parts, entry)) {
        if (!whole_group && entry_part(entry)->place.sequence_number != start.sequence_number)
            return;
        if (++count > REVIVALS_MAX) {
            sift_again(groups);
            return;
        }
        offer_to_sieves(groups, entry);
        waiters_notice(groups->queue, entry);
    }
}

static unsigned wholeness_around(const struct groups *groups, const struct entry *entry)
{
    return qualities(groups, entry, NEEDS_WHOLE_MESSAGE | NEEDS_WHOLE_GROUP);
}

static void note_gains(struct groups *groups, const struct entry *changed, unsigned before)
{
    unsigned gained = wholeness_around(groups, changed) & ~before;
    if (gained && groups->built_to == COMPLETE)
        revive(groups, changed, gained & NEEDS_WHOLE_GROUP);
}

void groups_add(struct queue *queue, struct entry *entry)
{
    struct groups *groups = queue->groups;
    if (!groups || entry_position(entry) > groups->built_to)
        return;
    if (entry_part(entry)) {
        unsigned before = wholeness_around(groups, entry);
        part_index_add(&groups->parts, entry);
        note_gains(groups, entry, before);
    }
    offer_to_sieves(groups, entry);
}

void groups_remove(struct queue *queue, const struct entry *entry)
{
    struct groups *groups = queue->groups;
    if (!groups || entry_position(entry) > groups->built_to)
        return;
    for (unsigned needs = 0; needs < NEEDS_COMBINATIONS; needs++)
        let_go(&groups->sieves[needs], entry);
    if (!entry_part(entry))
        return;
    /* A stray segment takes its hole with it. */
    unsigned before = wholeness_around(groups, entry);
    part_index_remove(&groups->parts, entry);
    note_gains(groups, entry, before);
}

static bool build_some(struct groups *groups)
{
    for (int done = 0; done < ENTRIES_PER_TURN; done++) {
        struct entry *entry = queue_next(groups->queue, groups->built_to);
        groups->built_to = entry ? entry_position(entry) : COMPLETE;
        if (!entry)
            return true;
        if (entry_part(entry))
            part_index_add(&groups->parts, entry);
    }
    return false;
}

static void build_on(struct timer *timer)
{
    struct groups *groups = CONTAINER_OF(timer, struct groups, build);
    if (build_some(groups))
        queue_loaded(groups->queue);
    else
        timer_start(groups->queue->qm->scheduler, timer, 0, build_on);
}

bool groups_ready(struct queue *queue)
{
    if (!queue->groups) {
        queue->groups = NEW(struct groups);
        queue->groups->queue = queue;
        if (!build_some(queue->groups))
            timer_start(queue->qm->scheduler, &queue->groups->build, 0, build_on);
    }
    return queue->groups->built_to == COMPLETE;
}

enum wholeness group_wholeness(struct entry *entry)
{
    if (entry_part(entry) && !groups_ready(entry->queue))
        return GROUP_UNKNOWN_YET;
    return groups_satisfy(entry, NEEDS_WHOLE_GROUP) ? GROUP_WHOLE : GROUP_INCOMPLETE;
}

struct entry *groups_find(const struct queue *queue, const struct group_place *place)
{
    return part_index_find(&queue->groups->parts, place);
}

struct entry *groups_next(struct queue *queue, unsigned needs, position after, int *steps)
{
    struct sieve *sieve = &queue->groups->sieves[needs];
    for (; *steps > 0; --*steps) {
        struct tree_node *node = tree_after(&sieve->kept, &after, compare_kept);
        struct entry *entry = node ? CONTAINER_OF(node, struct kept, node)->entry : NULL;
        if (entry && entry_position(entry) <= sieve->sifted_to) {
            if (groups_satisfy(entry, needs))
                return entry;
            let_go(sieve, entry);
            continue;
        }
        entry = queue_next(queue, sieve->sifted_to);
        if (!entry)
            return NULL;
        sieve->sifted_to = entry_position(entry);
        if (groups_satisfy(entry, needs))
            keep(sieve, entry);
    }
    return NULL;
}

void groups_free(struct queue *queue)
{
    struct groups *groups = queue->groups;
    if (!groups)
        return;
    timer_stop(&groups->build);
    part_index_free(&groups->parts);
    for (unsigned needs = 0; needs < NEEDS_COMBINATIONS; needs++) {
        while (groups->sieves[needs].kept.root)
            free(tree_take_first(&groups->sieves[needs].kept));
    }
    free(groups);
}
