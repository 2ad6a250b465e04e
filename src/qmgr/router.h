/* What the queue manager asks of the cluster, which it cannot include. */
#pragma once

#include "qmgr/object.h"
#include "qmgr/route.h"

enum name_kind {
    NAME_QUEUE,
    NAME_QMGR, /* a member, or an alias that one advertises */
};

enum knowledge {
    KNOWN, /* as well as it can be: perhaps that there is no such name */
    ASKING,
    ASKING_NOBODY, /* no full repository is connected yet */
};

struct lookup {
    struct list_node node; /* remove it to cancel */
    void (*answered)(struct lookup *lookup);
};

struct placement {
    struct object *local; /* the local instance, if that was chosen; otherwise: */
    struct address address;
    struct queue *xmitq;
    const struct attributes *attributes; /* the instance's, if known; valid until the next turn */
};

struct placement_request {
    enum name_kind kind;
    const char *queue;
    const char *qmgr;
    struct object *local;        /* the local instance, if there is one */
    const struct address *bound; /* an earlier choice that must be kept */
    bool from_cluster_channel;
    uint64_t affinity; /* if not 0, requests that share it share a place, and take no turn */
};

struct router {
    /* `waiter` may be NULL. It is queued unless the name is KNOWN. */
    enum knowledge (*look_up)(struct router *router, enum name_kind kind, const char *name,
                              struct lookup *waiter);
    bool (*knows_qmgr)(struct router *router, const char *name);
    /* The attributes of an instance that a put might go to, or NULL if there is none. */
    const struct attributes *(*describe_queue)(struct router *router, const char *name);
    /* The workload choice. Each call moves the rotation on, unless the request is bound. */
    enum reason (*choose)(struct router *router, const struct placement_request *request,
                          struct placement *placement);

    /* These are called in the middle of changes, so they only take note. */
    void (*object_changed)(struct router *router, enum object_class class, const char *name);
    /* It has gained its first consumer or lost its last; or it is watched, and has a new message
     * or a body or index that was waited for. */
    void (*queue_changed)(struct router *router, struct queue *queue);
    void (*route_changed)(struct router *router, struct route *route);
    void (*route_dropped)(struct router *router, struct route *route);
    /* A body that a channel asked for has come. */
    void (*body_loaded)(struct router *router, struct route *route);
};
