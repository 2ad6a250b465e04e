/* What one session's two ends are to each other. For exchange.c and audience.c. */
#pragma once

#include "cluster/state.h"

/* One cluster that a session's channel is in, at either end. */
struct footing {
    mq_name cluster;
    bool here;
    bool there;
    bool full_here;
    bool full_there;
    bool changed;
};

struct exchange {
    struct session *session;
    struct list_node node;
    struct list_node repository_node; /* linked if the partner is a full repository anywhere */
    char number[21];                  /* unique in this run */
    struct map footings;
    struct map subscriptions; /* the partner's: cluster, kind, name */
    struct map owners_sent;   /* members whose queues it has heard of: cluster, name */
    bool heard_roles;
    bool in_step;
    bool told_unreachable;
};

static inline const struct footing *shared_footing(const struct exchange *exchange,
                                                   const char *cluster)
{
    const struct footing *footing = map_get(&exchange->footings, cluster);
    return footing && footing->here && footing->there ? footing : NULL;
}

/* A partial repository subscribes on the channels that it dials. */
static inline bool subscribes(const struct exchange *exchange, const struct footing *footing)
{
    return exchange->session->dialed && footing->here && footing->there && footing->full_there &&
           !footing->full_here;
}

static inline bool serves(const struct exchange *exchange, const struct footing *footing)
{
    return !exchange->session->dialed && footing->full_here && !footing->full_there;
}
