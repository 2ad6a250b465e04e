#include "cluster/rescuer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "cluster/outlet.h"
#include "qmgr/body_cache.h"
#include "qmgr/groups.h"
#include "qmgr/queue.h"

enum {
    WINDOW_FIRST = 8,
    WINDOW_MAX = 1024,
    ENTRIES_PER_TURN = 4000,
    PINS_MAX = 10 * 1000,
    SECOND_CHANCE_MS = 60 * 1000,
};

/* One run of the rescuer. */
struct pass {
    struct rescuer *rescuer;
    struct qmgr *qm;
    struct queue *queue;
    enum rescue_scope scope;
    struct rescue_targets targets;
};

enum step {
    STEP_MOVED,
    STEP_STAYS,
    STEP_LATER, /* a body or an index is on its way */
};

struct number_key {
    char text[17];
};

static struct number_key number_key(uint64_t number)
{
    struct number_key key;
    text_format(key.text, sizeof key.text, "%" PRIx64, number);
    return key;
}

static const struct rescue_target *target_by(const struct pass *pass, const char *channel)
{
    for (size_t i = 0; i < pass->targets.count; i++) {
        if (text_equal(pass->targets.list[i].address.via, channel))
            return &pass->targets.list[i];
    }
    return NULL;
}

static bool has_groups(const struct route *route)
{
    for (const struct entry *entry = route_next(route, 0); entry;
         entry = route_next(route, entry_position(entry))) {
        if (entry->id_hashes[ID_GROUP])
            return true;
    }
    return false;
}

static struct number_key unit_key(const struct entry *entry)
{
    uint32_t group = entry->id_hashes[ID_GROUP];
    return number_key(group ? group : entry_position(entry));
}

static void forget_too_long(struct timer *timer)
{
    struct rescuer *rescuer = CONTAINER_OF(timer, struct rescuer, second_chance);
    set_clear(&rescuer->too_long);
    rescuer->examined_to = 0;
    rescuer_work_soon(rescuer);
}

static void note_if_too_long(const struct pass *pass, const struct lane *lane)
{
    if (!lane ||
        (lane->refusal != MQRC_MSG_TOO_BIG_FOR_Q && lane->refusal != MQRC_MSG_TOO_BIG_FOR_Q_MGR &&
         lane->refusal != MQRC_MSG_TOO_BIG_FOR_CHANNEL))
        return;
    const struct entry *entry = route_next(lane->route, lane->refused - 1);
    if (entry && entry_position(entry) == lane->refused &&
        set_add(&pass->rescuer->too_long, unit_key(entry).text))
        timer_start(pass->qm->scheduler, &pass->rescuer->second_chance, SECOND_CHANCE_MS,
                    forget_too_long);
}

/* Merely not knowing of a member, as after a refresh, does not say that it has gone. */
static bool has_left(const struct repository *repository, const char *channel)
{
    struct key prefix = key_join(channel, NULL);
    return map_next_within(&repository->by_channel, &prefix, NULL) &&
           !repository_channel_owner(repository, channel);
}

/* A lane delivers in order, so a group is untouched exactly when its first message is still here.
 * The rest of one that has begun to arrive must follow it, unless the target has left the cluster.
 */
static void recall(const struct pass *pass, struct route *route)
{
    if (route->lane && route->lane->in_flight > 0 && has_groups(route))
        return;
    const struct cluster *cluster = pass->rescuer->cluster;
    bool for_good = has_left(&cluster->repository, route->address.via);
    struct map untouched = {0};
    position after = 0;
    for (struct entry *entry; (entry = route_next(route, after));) {
        struct number_key group = number_key(entry->id_hashes[ID_GROUP]);
        after = entry_position(entry);
        if (entry->leads_group)
            set_add(&untouched, group.text);
        if (for_good || !entry->id_hashes[ID_GROUP] || set_has(&untouched, group.text)) {
            route_recall(pass->qm, entry);
            pass->rescuer->window = 0;
        }
    }
    set_clear(&untouched);
}

static void recall_misdirected(const struct pass *pass)
{
    struct map routes = {0};
    const struct route *last = NULL;
    LIST_EACH (entry, &pass->queue->leaving, struct entry, held) {
        struct route *route = entry->outbound->route;
        struct key key = key_join(route->address.via, route->address.qmgr, NULL);
        if (route == last || map_get(&routes, key.text))
            continue;
        last = route;
        route->references++;
        map_add(&routes, key.text, route);
    }
    for (struct route *route; (route = map_take_first(&routes));) {
        const struct rescue_target *target = target_by(pass, route->address.via);
        note_if_too_long(pass, route->lane);
        if (!target || target->refusing)
            recall(pass, route);
        route_release(pass->qm, route);
    }
}

/* `affinity` 0 takes them in turn. */
static const struct rescue_target *pick(const struct pass *pass, uint64_t affinity)
{
    const struct rescue_target *best = NULL;
    uint64_t turn = affinity ? 0 : pass->rescuer->turns++ % MAX(pass->targets.preferred, 1);
    for (size_t i = 0; i < pass->targets.count; i++) {
        const struct rescue_target *target = &pass->targets.list[i];
        if (!target->preferred)
            continue;
        if (!affinity && turn-- == 0)
            return target;
        if (!best || affinity_score(affinity, target->address.via) >
                         affinity_score(affinity, best->address.via))
            best = target;
    }
    return best;
}

static void clear_pins(struct rescuer *rescuer)
{
    while (rescuer->pins.count > 0)
        free(map_take_first(&rescuer->pins));
}

/* A handle's messages keep to the instance that they began with, while it can be reached. */
static const struct rescue_target *pinned(const struct pass *pass, uint64_t binding_id)
{
    struct map *pins = &pass->rescuer->pins;
    struct number_key key = number_key(binding_id);
    const char *channel = map_get(pins, key.text);
    const struct rescue_target *target = channel ? target_by(pass, channel) : NULL;
    if (target)
        return target->refusing ? NULL : target;
    free(map_remove(pins, key.text));
    if (pins->count == PINS_MAX)
        clear_pins(pass->rescuer);
    target = pick(pass, binding_id | 1);
    if (target)
        map_add(pins, key.text, memory_copy_text(target->address.via));
    return target;
}

static bool may_move(const struct pass *pass, const struct entry *entry)
{
    return entry->binding != BINDING_NAMED &&
           (entry->binding != BINDING_ON_OPEN || pass->scope == SCOPE_ALL);
}

static void work(struct timer *timer);

static struct entry *next_in_group(const struct pass *pass, uint32_t hash, position after,
                                   bool *later)
{
    const uint32_t hashes[ID_KIND_COUNT] = {[ID_GROUP] = hash};
    return id_index_find(pass->queue, hashes, after, later);
}

static enum step check_member(const struct pass *pass, struct entry *member)
{
    if (!may_move(pass, member))
        return STEP_STAYS;
    enum wholeness wholeness = member->id_hashes[ID_GROUP] ? group_wholeness(member) : GROUP_WHOLE;
    if (wholeness == GROUP_UNKNOWN_YET)
        return STEP_LATER;
    return wholeness == GROUP_WHOLE ? STEP_MOVED : STEP_STAYS;
}

/* Part of a group never moves, since the rest may yet arrive here. Groups whose ids share a hash
 * move or stay as one. Sets *first to the earliest of what would move. */
static enum step check(const struct pass *pass, struct entry *entry, struct entry **first)
{
    uint32_t hash = entry->id_hashes[ID_GROUP];
    enum step step = check_member(pass, entry);
    *first = entry;
    if (step != STEP_MOVED || !hash)
        return step;
    bool later = false;
    *first = next_in_group(pass, hash, 0, &later);
    for (struct entry *member = *first; member && step == STEP_MOVED;
         member = next_in_group(pass, hash, entry_position(member), &later))
        step = check_member(pass, member);
    return later ? STEP_LATER : step;
}

static enum step examine(const struct pass *pass, struct entry *entry)
{
    uint32_t group = entry->id_hashes[ID_GROUP];
    enum step step = check(pass, entry, &entry);
    if (step != STEP_MOVED)
        return step;

    struct map *too_long = &pass->rescuer->too_long;
    bool stays = too_long->count > 0 && set_has(too_long, unit_key(entry).text);
    uint64_t binding_id = group;
    if (entry->binding == BINDING_ON_OPEN) {
        struct message message;
        const struct blob *body = body_of(pass->qm, entry, true);
        if (!body)
            return STEP_LATER;
        message_decode(blob_slice(body), &message);
        binding_id = message.binding_id;
        /* The handle's later messages must not overtake it. */
        if (stays)
            set_add(too_long, number_key(binding_id).text);
        stays = set_has(too_long, number_key(binding_id).text);
    }
    if (stays)
        return STEP_STAYS;
    const struct rescue_target *target = binding_id ? pinned(pass, binding_id) : pick(pass, 0);
    if (!target)
        return STEP_STAYS;

    entry->leads_group = group != 0;
    route_leave_by(pass->qm, entry, &target->address);
    bool later = false;
    for (struct entry *member; group && (member = next_in_group(pass, group, 0, &later));)
        route_leave_by(pass->qm, member, &target->address);
    return STEP_MOVED;
}

static void send_more(const struct pass *pass)
{
    struct rescuer *rescuer = pass->rescuer;
    if (pass->queue->status.leaving <= rescuer->window / 2)
        rescuer->window = MAX(WINDOW_FIRST, MIN(rescuer->window * 2, WINDOW_MAX));
    for (int done = 0; pass->queue->status.leaving < rescuer->window; done++) {
        struct entry *entry = queue_next(pass->queue, rescuer->examined_to);
        if (!entry)
            return;
        if (done == ENTRIES_PER_TURN) {
            timer_start(pass->qm->scheduler, &rescuer->work, 0, work);
            return;
        }
        position place = entry_position(entry);
        if (examine(pass, entry) == STEP_LATER)
            return;
        rescuer->examined_to = place;
    }
}

static uint64_t situation_of(const struct pass *pass)
{
    uint64_t situation = 1 + (uint64_t)pass->scope;
    for (size_t i = 0; i < pass->targets.count; i++) {
        const struct rescue_target *target = &pass->targets.list[i];
        situation = affinity_score(situation + target->preferred + 2 * (uint64_t)target->refusing,
                                   target->address.via);
    }
    return situation;
}

static void work(struct timer *timer)
{
    struct rescuer *rescuer = CONTAINER_OF(timer, struct rescuer, work);
    struct cluster *cluster = rescuer->cluster;
    const struct object *object = object_find_type(cluster->qm, OBJECT_QLOCAL, rescuer->queue);
    if (!object)
        return;
    struct pass pass = {rescuer, cluster->qm, object->queue, rescuer_scope(rescuer, object), {0}};
    if (pass.scope != SCOPE_NONE && !cluster->stopping)
        pass.targets = workload_rescue_targets(cluster, rescuer->queue, rescuer->draining);
    recall_misdirected(&pass);

    uint64_t situation = situation_of(&pass);

    if (situation != rescuer->situation)
        rescuer->examined_to = 0;
    else if (pass.queue->first_offered)
        rescuer->examined_to = MIN(rescuer->examined_to, pass.queue->first_offered - 1);
    rescuer->situation = situation;
    pass.queue->first_offered = 0;

    if (pass.targets.preferred > 0)
        send_more(&pass);
    rescue_targets_free(&pass.targets);
}

void rescuer_work_soon(struct rescuer *rescuer)
{
    if (!timer_pending(&rescuer->work))
        timer_soon(rescuer->cluster->qm->scheduler, &rescuer->work, work);
}

void rescuer_free(struct rescuer *rescuer)
{
    if (!rescuer)
        return;
    timer_stop(&rescuer->linger);
    timer_stop(&rescuer->work);

    timer_stop(&rescuer->second_chance);
    set_clear(&rescuer->too_long);
    clear_pins(rescuer);
    free(rescuer);
}
