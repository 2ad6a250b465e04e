#include "cluster/reallocation.h"

#include "cluster/workload.h"

enum {
    ENTRIES_PER_TURN = 2000
};

static bool is_stuck(struct sender *sender, const struct lane *lane)
{
    struct cluster *cluster = sender->cluster;
    return lane->route->movable_count > 0 && !sender->ledger.unverified && !cluster->stopping &&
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

/* False when the lane has nothing more that can move. */
static bool step(struct sender *sender, struct lane *lane)
{
    struct entry *entry = route_next(lane->route, sender->reallocated_to);
    if (!entry || !is_stuck(sender, lane))
        return false;
    sender->reallocated_to = entry_position(entry);
    if (entry->binding != BINDING_NOT_FIXED)
        return true;
    struct placement placement;
    if (!workload_choose_again(sender->cluster, &lane->route->address, &placement))
        return false;
    route_move(sender->cluster->qm, entry, placement.xmitq, &placement.address);
    sender->cluster->counters.reallocated++;
    return true;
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
        } else if (!step(sender, lane)) {
            turn_to(sender, LIST_NEXT_ITEM(lanes, lane, struct lane, node));
        }
    }
    timer_start(sender->cluster->qm->scheduler, timer, 0, run);
}

void reallocate_soon(struct sender *sender)
{
    if (!sender->outlet || !sender->outlet->by_cluster_channel || sender->outlet->waiting == 0)
        return;
    sender->reallocate_again = true;
    if (!timer_pending(&sender->reallocation))
        timer_soon(sender->cluster->qm->scheduler, &sender->reallocation, run);
}

void reallocate_all_soon(struct cluster *cluster)
{
    MAP_EACH (sender, &cluster->senders, struct sender)
        reallocate_soon(sender);
}

void reallocation_cancel(struct sender *sender)
{
    timer_stop(&sender->reallocation);
    turn_to(sender, NULL);
}
