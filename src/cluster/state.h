/* What the files of this folder share, and how the layers above run it. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/repository.h"
#include "cluster/session.h"

struct cluster_counters {
    uint64_t reallocated;
    uint64_t doubts_settled; /* messages whose fate a new connection had to learn */
    uint64_t refused;
    uint64_t rescued;
    uint64_t mismatches;
};

struct cluster {
    struct router router;
    struct qmgr *qm;
    struct dialer *dialer;
    bool stopping;
    bool freeing;
    struct cluster_counters counters;
    struct repository repository;

    /* publication.c */
    struct map memberships; /* names of the clusters that it is in */
    struct map full_in;     /* and of those where it is a full repository */
    struct map suspensions;
    uint64_t last_sequence;
    struct map changed_queues;
    bool everything_changed;
    bool announce;
    struct timer publish;
    struct timer renewal;

    struct list exchanges;
    struct list repository_exchanges; /* those with a full repository */
    uint64_t exchanges_begun;
    struct map subscribers; /* exchanges, by the names that their partners asked for */
    struct map followers;   /* and by the members that they have been told of */
    struct map interests;
    struct list unmet_interests; /* names with no instance, least recently asked for first */
    size_t unmet_count;
    struct map rotations;
    uint64_t choices_made;

    struct map rescuers;
    struct map rescuing; /* names of the queues whose rescuers have, or may get, work */
    struct timer rescue_all;

    struct map claiming_xmitqs; /* names of those with a CLCHNAME */
    struct map outlets;
    struct list busy_outlets; /* those with messages waiting */
    struct timer reallocation;
    bool reallocation_awaits_room;
    struct map senders;
    struct timer review;
    struct list receivers;
    struct map receivers_by_qmid; /* lists */
    struct map receiver_positions;
};

/* Becomes the queue manager's router. */
struct cluster *cluster_open(struct qmgr *qm, struct dialer *dialer, struct error *error);
/* For a line that another queue manager has opened. */
struct session *cluster_accept(struct cluster *cluster, struct line *line);
/* Whether it has made, or failed to make, first contact with its full repositories. */
bool cluster_in_touch(const struct cluster *cluster);
/* Lets channels finish their batches and end, so that nothing is left in doubt. */
void cluster_stop(struct cluster *cluster);
bool cluster_stopped(const struct cluster *cluster);
/* At any moment. */
void cluster_free(struct cluster *cluster);

static inline struct cluster *cluster_of(struct router *router)
{
    return CONTAINER_OF(router, struct cluster, router);
}
