#include "cluster/outlet.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/reallocation.h"
#include "cluster/rescue.h"
#include "cluster/sender.h"
#include "qmgr/log.h"

enum {
    RETRY_MS_MIN = 50,
    /* Each try costs a flush at both ends, so a destination that stays shut is tried less often. */
    REFUSALS_BEFORE_SLOWING = 100,
    SLOW_RETRY_MS = 10 * 1000,
    COMPLAINT_MS = 60 * 1000,
};

struct outlet *outlet_for(struct cluster *cluster, bool by_cluster_channel, const char *via)
{
    struct key key = key_join(by_cluster_channel ? "C" : "X", via, NULL);
    struct outlet *outlet = map_get(&cluster->outlets, key.text);
    if (!outlet) {
        outlet = NEW(struct outlet);
        outlet->cluster = cluster;
        outlet->by_cluster_channel = by_cluster_channel;
        TEXT_COPY(outlet->via, via);
        map_add(&cluster->outlets, key.text, outlet);
    }
    return outlet;
}

struct lane *lane_for(struct cluster *cluster, struct route *route)
{
    if (!route->lane) {
        struct lane *lane = route->lane = NEW(struct lane);
        lane->route = route;
        lane->outlet = outlet_for(cluster, route->address.by_cluster_channel, route->address.via);
        list_append(&lane->outlet->lanes, &lane->node);
    }
    return route->lane;
}

static int compare_head(const void *key, const struct tree_node *node)
{
    return COMPARE(*(const position *)key, CONTAINER_OF(node, struct lane, ready_node)->head);
}

static void set_head(struct lane *lane, position head)
{
    if (lane->head == head)
        return;
    if (lane->head)
        tree_remove(&lane->outlet->ready, &lane->head, compare_head);
    lane->head = head;
    if (head)
        tree_insert(&lane->outlet->ready, &lane->ready_node, &head, compare_head);
}

static void refresh(struct lane *lane)
{
    struct outlet *outlet = lane->outlet;
    lane->recalled = false;
    bool may_send = !timer_pending(&lane->hold) && !(lane->refusal && lane->in_flight > 0);
    const struct entry *first = may_send ? route_next(lane->route, 0) : NULL;
    set_head(lane, first ? entry_position(first) : 0);
    outlet->waiting += lane->route->available_count - lane->counted;
    lane->counted = lane->route->available_count;
    if (outlet->waiting == 0)
        list_remove(&outlet->busy_node);
    else if (!list_linked(&outlet->busy_node))
        list_append(&outlet->cluster->busy_outlets, &outlet->busy_node);
    sender_outlet_changed(outlet);
    if (lane->route->address.rescue)
        rescue_wake(outlet->cluster, lane->route->address.queue);
}

struct entry *outlet_next(const struct outlet *outlet)
{
    struct tree_node *node = tree_first(&outlet->ready);
    return node ? route_next(CONTAINER_OF(node, struct lane, ready_node)->route, 0) : NULL;
}

void outlet_ask_the_way(struct outlet *outlet)
{
    struct router *router = &outlet->cluster->router;
    LIST_EACH (lane, &outlet->lanes, struct lane, node) {
        const struct route *route = lane->route;
        if (!route->address.by_cluster_channel)
            return;
        router->look_up(router, NAME_QMGR, route->address.qmgr, NULL);
        if (route->movable_count > 0)
            router->look_up(router, NAME_QUEUE, route->address.queue, NULL);
    }
}

void lane_sent(struct lane *lane)
{
    lane->in_flight++;
    refresh(lane);
}

void lane_landed(struct lane *lane)
{
    lane->in_flight--;
    refresh(lane);
}

/* Messages that waited behind a dead letter follow it at once. Later ones get their own retries. */
void lane_accepted(struct lane *lane, bool dead_lettered)
{
    lane->held_up = MIN(lane->held_up, lane->counted + lane->in_flight);
    if (dead_lettered && lane->held_up > 1) {
        lane->held_up--;
        return;
    }
    lane->refusal = MQRC_NONE;
    lane->refusals = lane->held_up = 0;
}

/* The refusals go with it, or one that every instance refuses would go round them for ever. The try
 * that it gets at once in its new place is not a retry. */
void lane_hand_over(struct lane *lane, const struct entry *entry)
{
    struct lane *to = lane_for(lane->outlet->cluster, entry->outbound->route);
    if (lane->refusals == 0 || entry_position(entry) != lane->refused)
        return;
    if (to->counted + to->in_flight == 1)
        to->refusals = lane->refusals - 1;
    lane->refusals = lane->held_up = 0;
}

/* A lane ends when it is empty, so it cannot remember what has been logged. */
static bool is_news(struct outlet *outlet, const char *queue, enum reason reason)
{
    int64_t now_ms = outlet->cluster->qm->scheduler->now_ms;
    if (now_ms - outlet->complained_ms >= COMPLAINT_MS) {
        set_clear(&outlet->complaints);
        outlet->complained_ms = now_ms;
    }
    return set_add(&outlet->complaints, key_join(queue, reason_name(reason), NULL).text);
}

static void release(struct timer *timer)
{
    struct lane *lane = CONTAINER_OF(timer, struct lane, hold);
    refresh(lane);
    route_release(lane->outlet->cluster->qm, lane->route);
}

void lane_refused(struct lane *lane, const struct entry *entry, enum reason reason,
                  int64_t retry_ms)
{
    struct qmgr *qm = lane->outlet->cluster->qm;
    const struct address *address = &lane->route->address;
    if (timer_pending(&lane->hold))
        return;
    if (lane->refusal != reason && !address->rescue &&
        is_news(lane->outlet, address->queue, reason))
        qmgr_log_limited(qm, "CVY4010W",
                         "%s refused a message for queue %s with reason %d (%s). Messages for that "
                         "queue wait here, in order, and others go on.",
                         address->qmgr, address->queue, (int)reason, reason_name(reason));
    lane->refusal = reason;
    lane->refused = entry_position(entry);
    if (lane->held_up == 0)
        lane->held_up = lane->counted + lane->in_flight;
    lane->refusals += lane->refusals < UINT32_MAX;
    int64_t floor_ms = lane->refusals > REFUSALS_BEFORE_SLOWING ? SLOW_RETRY_MS : RETRY_MS_MIN;
    /* The hold outlasts the lane's messages, to steer new ones elsewhere. */
    lane->route->references++;
    timer_start(qm->scheduler, &lane->hold, MAX(retry_ms, floor_ms), release);
    refresh(lane);
}

void outlet_route_changed(struct router *router, struct route *route)
{
    refresh(lane_for(cluster_of(router), route));
}

void outlet_body_loaded(struct router *router, struct route *route)
{
    struct outlet *outlet = lane_for(cluster_of(router), route)->outlet;
    sender_outlet_changed(outlet);
    if (outlet->sender)
        reallocation_resume(outlet->sender);
}

static void lane_free(struct lane *lane)
{
    set_head(lane, 0);
    list_remove(&lane->node);
    lane->route->lane = NULL;
    free(lane);
}

void outlet_route_dropped(struct router *router, struct route *route)
{
    (void)router;
    if (route->lane)
        lane_free(route->lane);
}

void outlets_free(struct cluster *cluster)
{
    for (struct outlet *outlet; (outlet = map_take_first(&cluster->outlets));) {
        LIST_EACH (lane, &outlet->lanes, struct lane, node) {
            struct route *route = lane->route;
            bool held = timer_pending(&lane->hold);
            timer_stop(&lane->hold);
            lane_free(lane);
            if (held)
                route_release(cluster->qm, route);
        }
        set_clear(&outlet->complaints);
        free(outlet);
    }
}
