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
    QUIET_MS_MIN = 1000,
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

/* A lane delivers in order, so a group is untouched exactly when its first message is still here.
 * The rest of one that has begun to arrive must follow it, unless rescue is called off for good. */
static void recall(const struct pass *pass, struct route *route)
{
    if (route->lane && route->lane->in_flight > 0 && has_groups(route))
        return;
    const struct cluster *cluster = pass->rescuer->cluster;
    bool for_good = !repository_channel_owner(&cluster->repository, route->address.via);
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

static void became_quiet(struct timer *timer)
{
    struct rescuer *rescuer = CONTAINER_OF(timer, struct rescuer, quiet);
    rescuer->examined_to = 0;
    rescuer_work_soon(rescuer);
}

/* Many programs never mark a group's last message. Once nothing is being put, what there is of
 * such a group moves together, and any more of it follows to the same place. */
static bool is_quiet(const struct pass *pass)
{
    const struct queue_status *status = &pass->queue->status;
    int64_t interval_ms = MAX(
        1000 * (int64_t)attr_int(pass->queue->object->attributes, ATTR_RESCUEINT), QUIET_MS_MIN);
    int64_t since_ms = pass->qm->scheduler->now_ms - pass->rescuer->last_unfinished_ms;
    if (since_ms >= interval_ms && status->uncommitted == status->leaving)
        return true;
    if (!timer_pending(&pass->rescuer->quiet))
        timer_start(pass->qm->scheduler, &pass->rescuer->quiet,
                    since_ms < interval_ms ? interval_ms - since_ms : interval_ms, became_quiet);
    return false;
}

static struct entry *next_in_group(const struct pass *pass, uint32_t hash, position after,
                                   bool *later)
{
    const uint32_t hashes[ID_KIND_COUNT] = {[ID_GROUP] = hash};
    return id_index_find(pass->queue, hashes, after, later);
}

static enum step check_group(const struct pass *pass, struct entry *first)
{
    bool later = false;
    uint32_t hash = first->id_hashes[ID_GROUP];
    /* The group was examined at its first message, and stayed. */
    if (next_in_group(pass, hash, 0, &later) != first)
        return later ? STEP_LATER : STEP_STAYS;
    for (struct entry *member = first; member;
         member = next_in_group(pass, hash, entry_position(member), &later)) {
        if (!may_move(pass, member))
            return STEP_STAYS;
    }
    enum wholeness wholeness = group_wholeness(first);
    if (wholeness == GROUP_UNKNOWN_YET)
        return STEP_LATER;
    return wholeness == GROUP_WHOLE || is_quiet(pass) ? STEP_MOVED : STEP_STAYS;
}

static enum step examine(const struct pass *pass, struct entry *entry)
{
    uint32_t group = entry->id_hashes[ID_GROUP];
    enum step step = !may_move(pass, entry) ? STEP_STAYS
                     : group                ? check_group(pass, entry)
                                            : STEP_MOVED;
    if (step != STEP_MOVED)
        return step;

    uint64_t binding_id = group;
    if (entry->binding == BINDING_ON_OPEN) {
        struct message message;
        const struct blob *body = body_of(pass->qm, entry, true);
        if (!body)
            return STEP_LATER;
        message_decode(blob_slice(body), &message);
        binding_id = message.binding_id;
    }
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

    /* A group is examined at its first message, so a new member means starting again. */
    uint64_t situation = situation_of(&pass);
    if (pass.queue->group_offered)
        rescuer->last_unfinished_ms = cluster->qm->scheduler->now_ms;
    if (situation != rescuer->situation || pass.queue->group_offered)
        rescuer->examined_to = 0;
    else if (pass.queue->first_offered)
        rescuer->examined_to = MIN(rescuer->examined_to, pass.queue->first_offered - 1);
    rescuer->situation = situation;
    pass.queue->first_offered = 0;
    pass.queue->group_offered = false;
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
    timer_stop(&rescuer->quiet);
    clear_pins(rescuer);
    free(rescuer);
}
