/* The messages that wait for one channel. Each destination has a lane of its own, so that one
 * which is refused can be held while the others go on. */
#pragma once

#include "cluster/state.h"

struct lane {
    struct route *route;
    struct outlet *outlet;
    struct list_node node;
    struct tree_node ready_node;
    position head; /* its key among the ready lanes; 0 while it is not one */
    uint32_t counted;
    uint32_t in_flight;

    enum reason refusal; /* why the last answer was no; then it sends one message at a time */
    uint32_t refusals;   /* in a row */
    uint32_t held_up;    /* messages that have waited through all of those */
    position refused;    /* which message it was */
    struct timer hold;
    bool recalled; /* since it last changed, so what is left must stay on it */
};

struct outlet {
    struct cluster *cluster;
    bool by_cluster_channel;
    mq_name via;
    struct sender *sender; /* NULL for a transmission queue that no channel serves */
    struct list lanes;
    struct tree ready;
    uint32_t waiting;
    struct list_node busy_node;
    struct map complaints; /* the refusals that have been logged since: */
    int64_t complained_ms;
};

struct outlet *outlet_for(struct cluster *cluster, bool by_cluster_channel, const char *via);
struct lane *lane_for(struct cluster *cluster, struct route *route);
/* The first message, by priority and arrival, of the lanes that may send now. */
struct entry *outlet_next(const struct outlet *outlet);

/* Subscribes to the names that its messages need, which a refresh may have made it forget. */
void outlet_ask_the_way(struct outlet *outlet);

/* A message has been sent on the lane, or its fate is known. */
void lane_sent(struct lane *lane);
void lane_landed(struct lane *lane);
void lane_accepted(struct lane *lane, bool dead_lettered);
void lane_refused(struct lane *lane, const struct entry *entry, enum reason reason,
                  int64_t retry_ms);
/* The message has been moved from this lane to another. */
void lane_hand_over(struct lane *lane, const struct entry *entry);

void outlet_route_changed(struct router *router, struct route *route);
void outlet_route_dropped(struct router *router, struct route *route);
void outlet_body_loaded(struct router *router, struct route *route);
void outlets_free(struct cluster *cluster);
