#include "cluster/rescuer.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "cluster/recall.h"
#include "qmgr/body_cache.h"
#include "qmgr/groups.h"
#include "qmgr/log.h"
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
    uint32_t stuck; /* leaving for a target that is away or refusing */
    uint32_t stuck_routes;
};

enum step {
    STEP_MOVED,
    STEP_STAYS,
    STEP_LATER, /* a body or an index is on its way */
};

static const struct rescue_target *target_by(const struct pass *pass, const char *channel)
{
    for (size_t i = 0; i < pass->targets.count; i++) {
        if (text_equal(pass->targets.list[i].address.via, channel))
            return &pass->targets.list[i];
    }
    return NULL;
}

static struct number_key unit_key(const struct entry *entry)
{
    uint32_t group = entry->id_hashes[ID_GROUP];
    return key_of_number(group ? group : entry_position(entry));
}

static void give_second_chance(struct timer *timer)
{
    struct rescuer *rescuer = CONTAINER_OF(timer, struct rescuer, second_chance);
    set_clear(&rescuer->passed_over);
    rescuer->examined_to = 0;
    rescuer_work_soon(rescuer);
}

/* False if it has been already. */
static bool pass_over(const struct pass *pass, struct number_key key)
{
    struct rescuer *rescuer = pass->rescuer;
    if (!timer_pending(&rescuer->second_chance))
        timer_start(pass->qm->scheduler, &rescuer->second_chance, SECOND_CHANCE_MS,
                    give_second_chance);
    return set_add(&rescuer->passed_over, key.text);
}

static void too_long(const struct pass *pass, const struct entry *entry, const char *target)
{
    if (pass_over(pass, unit_key(entry)))
        qmgr_log_limited(pass->qm, "CVY4011W",
                         "Queue %s: a message is too long to move to %s, and stays here with the "
                         "rest of its group or handle. Raise MAXMSGL on that queue manager, its "
                         "queue or its cluster-receiver.",
                         pass->rescuer->queue, target);
}

static void note_if_too_long(const struct pass *pass, const struct lane *lane)
{
    if (lane->refusal != MQRC_MSG_TOO_BIG_FOR_Q && lane->refusal != MQRC_MSG_TOO_BIG_FOR_Q_MGR &&
        lane->refusal != MQRC_MSG_TOO_BIG_FOR_CHANNEL)
        return;
    const struct entry *entry = route_next(lane->route, lane->refused - 1);
    if (entry && entry_position(entry) == lane->refused)
        too_long(pass, entry, lane->route->address.qmgr);
}

static void recall_misdirected(struct pass *pass)
{
    struct rescuer *rescuer = pass->rescuer;
    bool unpinned = false;
    for (struct route *next, *route = route_next_rescue(pass->qm, rescuer->queue, NULL); route;
         route = next) {
        const struct rescue_target *target = target_by(pass, route->address.via);
        route->references++;
        note_if_too_long(pass, route->lane);
        if (!target || target->refusing) {
            if (recall(rescuer->cluster, route))
                rescuer->window = 0;
            pass->stuck += route_load(route);
            pass->stuck_routes += route_load(route) > 0;
        }
        unpinned |= !rescuer->pins_complete && route_carries_bound(route);
        next = route_next_rescue(pass->qm, rescuer->queue, route);
        route_release(pass->qm, route);
    }
    rescuer->pins_complete = !unpinned;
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

static bool still_leaving_by(const struct pass *pass, const char *channel)
{
    for (const struct route *route = NULL;
         (route = route_next_rescue(pass->qm, pass->rescuer->queue, route));) {
        if (text_equal(route->address.via, channel) && route_load(route) > 0)
            return true;
    }
    return false;
}

/* A handle's messages keep to the instance that they began with, while it can take them or earlier
 * ones may yet come back from it. */
static const struct rescue_target *pinned(const struct pass *pass, uint64_t binding_id)
{
    struct rescuer *rescuer = pass->rescuer;
    struct map *pins = &rescuer->pins;
    struct number_key key = key_of_number(binding_id);
    const char *channel = map_get(pins, key.text);
    const struct rescue_target *target = channel ? target_by(pass, channel) : NULL;
    if (target)
        return target->refusing ? NULL : target;
    if (channel && still_leaving_by(pass, channel))
        return NULL;
    free(map_remove(pins, key.text));
    if (pins->count == PINS_MAX) {
        clear_pins(rescuer);
        rescuer->pins_complete = false;
        rescuer->situation = 0;
        rescuer_work_soon(rescuer);
        return NULL;
    }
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

/* Part of a group never moves, since the rest may yet arrive here, and nor does one that the
 * target would take only part of. Groups whose ids share a hash move or stay as one. */
static bool group_may_move(const struct pass *pass, struct entry *first,
                           const struct rescue_target *target)
{
    bool later = false;
    for (struct entry *member = first; member;
         member = next_in_group(pass, first->id_hashes[ID_GROUP], entry_position(member), &later)) {
        const struct part *part = entry_part(member);
        if (part && (uint32_t)part->length > target->length_max) {
            too_long(pass, first, target->address.qmgr);
            return false;
        }
        /* Or each of its members would walk it again. */
        if (check_member(pass, member) != STEP_MOVED) {
            pass_over(pass, unit_key(first));
            return false;
        }
    }
    return true;
}

static bool is_passed_over(const struct pass *pass, struct number_key key)
{
    return set_has(&pass->rescuer->passed_over, key.text);
}

/* `first` is a message in no group, or the earliest of one. `binding_id` is 0 unless it was bound
 * on open. */
static enum step move(const struct pass *pass, struct entry *first, uint64_t binding_id)
{
    uint32_t group = first->id_hashes[ID_GROUP];
    if (is_passed_over(pass, unit_key(first)) || is_passed_over(pass, key_of_number(binding_id)))
        return STEP_STAYS;
    const struct rescue_target *target = binding_id ? pinned(pass, binding_id) : pick(pass, group);
    if (!target || (group && !group_may_move(pass, first, target)))
        return STEP_STAYS;
    first->leads_group = group != 0;
    route_leave_by(pass->qm, first, &target->address);
    bool later = false;
    for (struct entry *member; group && (member = next_in_group(pass, group, 0, &later));)
        route_leave_by(pass->qm, member, &target->address);
    return STEP_MOVED;
}

static enum step examine(const struct pass *pass, struct entry *entry)
{
    uint32_t group = entry->id_hashes[ID_GROUP];
    enum step step = check_member(pass, entry);
    if (step != STEP_MOVED)
        return step;
    bool later = false;
    struct entry *first = group ? next_in_group(pass, group, 0, &later) : entry;
    if (later)
        return STEP_LATER;
    if (first->binding != BINDING_ON_OPEN)
        return move(pass, first, 0);
    if (!pass->rescuer->pins_complete)
        return STEP_STAYS;
    const struct blob *body = body_of(pass->qm, first, true);
    if (!body)
        return STEP_LATER;
    struct message message;
    message_decode(blob_slice(body), &message);
    step = move(pass, first, message.binding_id);
    /* The handle's later messages must not overtake it. */
    if (step == STEP_STAYS && message.binding_id && is_passed_over(pass, unit_key(first)))
        pass_over(pass, key_of_number(message.binding_id));
    return step;
}

static uint32_t moving(const struct pass *pass)
{
    return pass->queue->status.leaving - pass->stuck;
}

static void send_more(const struct pass *pass)
{
    struct rescuer *rescuer = pass->rescuer;
    if (moving(pass) <= rescuer->window / 2)
        rescuer->window = MAX(WINDOW_FIRST, MIN(rescuer->window * 2, WINDOW_MAX));
    for (int done = 0; moving(pass) < rescuer->window; done++) {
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
    uint64_t situation = 1 + (uint64_t)pass->scope + 4 * (uint64_t)pass->rescuer->pins_complete +
                         8 * (uint64_t)pass->stuck_routes;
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
    struct pass pass = {.rescuer = rescuer,
                        .qm = cluster->qm,
                        .queue = object->queue,
                        .scope = rescuer_scope(rescuer, object)};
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
    set_clear(&rescuer->passed_over);
    clear_pins(rescuer);
    free(rescuer);
}
