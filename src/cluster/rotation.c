#include "cluster/rotation.h"

#include <stdlib.h>

#include "base/check.h"
#include "base/text.h"

static void add_candidate(const struct cluster *cluster, struct rotation *rotation,
                          const struct fact *instance, const struct fact *member)
{
    if (!set_has(&cluster->memberships, member->cluster) ||
        !repository_is_current(&cluster->repository, member))
        return;
    /* A channel that is in two of the queue's clusters still gets one share. */
    for (size_t i = rotation->count; i > 0; i--) {
        const struct fact *earlier = rotation->candidates[i - 1].member;
        if (!text_equal(earlier->qmid, member->qmid))
            break;
        if (text_equal(earlier->name, member->name)) {
            if (earlier->suspended && !member->suspended)
                rotation->candidates[i - 1].member = member;
            return;
        }
    }
    rotation->candidates =
        memory_resize(rotation->candidates, (rotation->count + 1) * sizeof(struct candidate));
    struct candidate *candidate = &rotation->candidates[rotation->count++];
    *candidate = (struct candidate){
        .instance = instance,
        .member = member,
        .local = repository_owns(&cluster->repository, member),
    };
    TEXT_COPY(candidate->channel, member->name);
}

static void gather(const struct cluster *cluster, struct rotation *rotation, enum name_kind kind,
                   const char *name)
{
    const struct repository *repository = &cluster->repository;
    struct key instances = facts_named(kind == NAME_QUEUE ? FACT_QUEUE : FACT_QMGR_ALIAS, name);
    MAP_EACH_WITHIN (instance, &repository->by_name, &instances, struct fact) {
        if (instance->withdrawn || (kind == NAME_QMGR && repository_owns(repository, instance)))
            continue;
        struct key channels = facts_of_kind(instance->qmid, FACT_MEMBER);
        MAP_EACH_WITHIN (member, &repository->by_owner, &channels, struct fact) {
            if (text_equal(member->cluster, instance->cluster))
                add_candidate(cluster, rotation, instance, member);
        }
    }
    if (kind != NAME_QMGR)
        return;
    struct key members = facts_named(FACT_MEMBER, name);
    MAP_EACH_WITHIN (member, &repository->by_name, &members, struct fact)
        add_candidate(cluster, rotation, NULL, member);
}

static void inherit_turns(struct rotation *rotation, const struct rotation *old)
{
    for (size_t i = 0; i < rotation->count; i++) {
        struct candidate *candidate = &rotation->candidates[i];
        for (size_t step = 0; step < old->count; step++) {
            const struct candidate *earlier = &old->candidates[(i + step) % old->count];
            if (!text_equal(earlier->channel, candidate->channel))
                continue;
            candidate->last_chosen = earlier->last_chosen;
            /* With one gone, the others' credits no longer add up: start them afresh. */
            if (rotation->count >= old->count) {
                candidate->credit = earlier->credit;
                candidate->weight_in_play = earlier->weight_in_play;
            }
            break;
        }
    }
}

static void rotation_free(struct rotation *rotation)
{
    if (rotation)
        free(rotation->candidates);
    free(rotation);
}

struct rotation *rotation_for(struct cluster *cluster, enum name_kind kind, const char *name)
{
    struct key key = key_join(kind == NAME_QUEUE ? "Q" : "M", name, NULL);
    struct rotation *old = map_get(&cluster->rotations, key.text);
    if (old && old->generation == cluster->repository.generation)
        return old;

    struct rotation *rotation = NEW(struct rotation);
    rotation->generation = cluster->repository.generation;
    rotation->candidates = NEW(struct candidate);
    gather(cluster, rotation, kind, name);
    if (old)
        inherit_turns(rotation, old);
    rotation_free(map_remove(&cluster->rotations, key.text));
    /* All names without candidates share one place, so that unknown names cost no memory. */
    const char *place = rotation->count > 0 ? key.text : "";
    rotation_free(map_remove(&cluster->rotations, place));
    map_add(&cluster->rotations, place, rotation);
    return rotation;
}

static int32_t weight_of(const struct candidate *candidate)
{
    return candidate->verdict == VERDICT_IN ? attr_int(candidate->member->attributes, ATTR_CLWLWGHT)
                                            : 0;
}

static bool same_finalists(const struct rotation *rotation)
{
    for (size_t i = 0; i < rotation->count; i++) {
        if (weight_of(&rotation->candidates[i]) != rotation->candidates[i].weight_in_play)
            return false;
    }
    return true;
}

/* Smooth weighted round robin. Ties go to the least recently chosen, so equal weights alternate
 * strictly, even across a change of finalists. */
struct candidate *rotation_next(const struct rotation *rotation)
{
    bool keeps_credit = same_finalists(rotation);
    struct candidate *next = NULL;
    int32_t most = 0;
    for (size_t i = 0; i < rotation->count; i++) {
        struct candidate *candidate = &rotation->candidates[i];
        int32_t credit = (keeps_credit ? candidate->credit : 0) + weight_of(candidate);
        if (candidate->verdict == VERDICT_IN &&
            (!next || credit > most ||
             (credit == most && candidate->last_chosen < next->last_chosen))) {
            next = candidate;
            most = credit;
        }
    }
    return next;
}

struct candidate *rotation_take_turn(struct cluster *cluster, struct rotation *rotation)
{
    struct candidate *chosen = rotation_next(rotation);
    REQUIRE(chosen != NULL);
    bool keeps_credit = same_finalists(rotation);
    int32_t total = 0;
    for (size_t i = 0; i < rotation->count; i++) {
        struct candidate *candidate = &rotation->candidates[i];
        candidate->weight_in_play = weight_of(candidate);
        candidate->credit = (keeps_credit ? candidate->credit : 0) + candidate->weight_in_play;
        total += candidate->weight_in_play;
    }
    chosen->credit -= total;
    chosen->last_chosen = ++cluster->choices_made;
    return chosen;
}

void rotations_free(struct cluster *cluster)
{
    while (cluster->rotations.count > 0)
        rotation_free(map_take_first(&cluster->rotations));
}
