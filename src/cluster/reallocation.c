#include "cluster/reallocation.h"

#include "base/text.h"
#include "cluster/rescue.h"
#include "cluster/workload.h"
#include "qmgr/arrival.h"
#include "qmgr/body_cache.h"

enum {
    ENTRIES_PER_TURN = 2000,
    OVERFLOW_MAX = 500,
};

static bool is_stuck(struct sender *sender, const struct lane *lane)
{
    struct cluster *cluster = sender->cluster;
    return lane->route->movable_count > 0 && !lane->route->address.rescue &&
           !sender->ledger.unverified && !cluster->stopping &&
           (sender_health(cluster, &lane->route->address) != HEALTH_GOOD ||
            !repository_channel_owner(&cluster->repository, sender->status.name));
}

static void turn_to(struct sender *sender, struct lane *lane)
{
    struct lane *previous = sender->reallocating;
    sender->reallocating = lane;
    sender->reallocated_to = 0;
    if (lane)
        lane->route->references++;
    if (previous)
        route_release(sender->cluster->qm, previous->route);
}

enum step {
    STEP_ON,
    STEP_LANE_DONE,
    STEP_NEEDS_BODY,
};

/* As if it had come back over a channel. */
static enum step bring_home(struct sender *sender, struct entry *entry)
{
    struct qmgr *qm = sender->cluster->qm;
    const struct blob *body = body_of(qm, entry, true);
    if (!body)
        return STEP_NEEDS_BODY;
    struct identity self = {0};
    TEXT_COPY(self.channel, sender->status.name);
    struct arrival arrival = {
        .peer = &self,
        .from_cluster_channel = true,
        .queue = entry->outbound->route->address.queue,
        .qmgr = qm->name,
        .expires_ms = entry->expires_ms,
    };
    message_decode(blob_slice(body), &arrival.message);
    struct unit unit = {.persistent = commits_in_flight(qm)};
    if (arrival_deliver(qm, &unit, &arrival) != MQRC_NONE)
        return STEP_LANE_DONE;
    unit_get(qm, &unit, entry);
    unit_commit(qm, &unit);
    return STEP_ON;
}

/* When one instance is full, others often are. So its backlog moves only as fast as they take it,
 * and is not passed back and forth whole. */
static bool must_wait_for_room(struct cluster *cluster, const struct lane *lane,
                               const struct placement *placement)
{
    const struct route *to = placement->local ? NULL : route_find(cluster->qm, &placement->address);
    bool waits = to && to->available_count >= OVERFLOW_MAX &&
                 sender_health(cluster, &lane->route->address) == HEALTH_REFUSING;
    cluster->reallocation_awaits_room |= waits;
    return waits;
}

static enum step step(struct sender *sender, struct lane *lane)
{
    struct entry *entry = route_next(lane->route, sender->reallocated_to);
    if (!entry || !is_stuck(sender, lane))
        return STEP_LANE_DONE;
    position place = entry_position(entry);
    struct placement placement;
    /* A backlog of fixed messages is not worth walking with nowhere to go. An affinity takes no
     * turn. */
    if (entry->binding != BINDING_NOT_FIXED && sender->reallocated_to == 0 &&
        !workload_choose_again(sender->cluster, &lane->route->address, 1, &placement))
        return STEP_LANE_DONE;
    if (entry->binding == BINDING_NOT_FIXED) {
        if (!workload_choose_again(sender->cluster, &lane->route->address,
                                   entry->id_hashes[ID_GROUP], &placement) ||
            must_wait_for_room(sender->cluster, lane, &placement))
            return STEP_LANE_DONE;
        enum step outcome = placement.local ? bring_home(sender, entry) : STEP_ON;
        if (outcome != STEP_ON)
            return outcome;
        if (!placement.local) {
            route_move(sender->cluster->qm, entry, placement.xmitq, &placement.address);
            lane_hand_over(lane, entry);
        }
        sender->cluster->counters.reallocated++;
    }
    sender->reallocated_to = place;
    return STEP_ON;
}

static void run(struct timer *timer)
{
    struct sender *sender = CONTAINER_OF(timer, struct sender, reallocation);
    struct list *lanes = &sender->outlet->lanes;
    for (int done = 0; done < ENTRIES_PER_TURN; done++) {
        struct lane *lane = sender->reallocating;
        if (!lane && !sender->reallocate_again)
            return;
        if (!lane) {
            sender->reallocate_again = false;
            turn_to(sender, LIST_FIRST_ITEM(lanes, struct lane, node));
            continue;
        }
        enum step outcome = step(sender, lane);
        if (outcome == STEP_NEEDS_BODY)
            return;
        if (outcome == STEP_LANE_DONE)
            turn_to(sender, LIST_NEXT_ITEM(lanes, lane, struct lane, node));
    }
    timer_start(sender->cluster->qm->scheduler, timer, 0, run);
}

void reallocation_resume(struct sender *sender)
{
    if ((sender->reallocating || sender->reallocate_again) && !timer_pending(&sender->reallocation))
        timer_soon(sender->cluster->qm->scheduler, &sender->reallocation, run);
}

static void begin(struct sender *sender)
{
    sender->reallocate_again =
        sender->outlet && sender->outlet->by_cluster_channel && sender->outlet->waiting > 0;
    reallocation_resume(sender);
}

void reallocate_soon(struct sender *sender)
{
    begin(sender);
    rescue_wake(sender->cluster, NULL);
}

static void begin_all(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, reallocation);
    LIST_EACH (outlet, &cluster->busy_outlets, struct outlet, busy_node) {
        if (outlet->sender)
            begin(outlet->sender);
    }
}

void reallocate_all_soon(struct cluster *cluster)
{
    if (!list_empty(&cluster->busy_outlets))
        timer_soon(cluster->qm->scheduler, &cluster->reallocation, begin_all);
    rescue_wake(cluster, NULL);
}

void reallocation_room_made(struct cluster *cluster)
{
    if (cluster->reallocation_awaits_room)
        reallocate_all_soon(cluster);
    cluster->reallocation_awaits_room = false;
}

void reallocation_cancel(struct sender *sender)
{
    timer_stop(&sender->reallocation);
    sender->reallocate_again = false;
    turn_to(sender, NULL);
}
