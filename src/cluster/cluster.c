/* The cluster's life, and its side of the queue manager's router. */
#include <stdlib.h>

#include "cluster/exchange.h"
#include "cluster/interest.h"
#include "cluster/publication.h"
#include "cluster/receipt.h"
#include "cluster/receiver.h"
#include "cluster/rescue.h"
#include "cluster/rotation.h"
#include "cluster/sender.h"
#include "cluster/workload.h"

struct cluster *cluster_open(struct qmgr *qm, struct dialer *dialer, struct error *error)
{
    struct cluster *cluster = NEW(struct cluster);
    cluster->qm = qm;
    cluster->dialer = dialer;
    cluster->router = (struct router){
        .look_up = interest_look_up,
        .knows_qmgr = workload_knows_qmgr,
        .describe_queue = workload_describe_queue,
        .choose = workload_choose,
        .object_changed = publication_object_changed,
        .queue_changed = rescue_queue_changed,
        .route_changed = outlet_route_changed,
        .route_dropped = outlet_route_dropped,
        .body_loaded = outlet_body_loaded,
    };
    qm->router = &cluster->router;
    if (repository_open(&cluster->repository, qm, error) && publication_open(cluster, error) &&
        receiver_positions_open(cluster, error) && senders_open(cluster, error))
        return cluster;
    cluster_free(cluster);
    return NULL;
}

bool cluster_in_touch(const struct cluster *cluster)
{
    MAP_EACH (sender, &cluster->senders, struct sender) {
        bool trying = sender->phase == PHASE_CONNECTING
                          ? !sender->failed
                          : sender->phase == PHASE_RUNNING && !exchange_in_step(&sender->session);
        if (trying && sender_is_kept(sender))
            return false;
    }
    return true;
}

void cluster_stop(struct cluster *cluster)
{
    cluster->stopping = true;
    receivers_review(cluster);
    MAP_EACH (sender, &cluster->senders, struct sender)
        sender_review_soon(sender);
}

bool cluster_stopped(const struct cluster *cluster)
{
    MAP_EACH (sender, &cluster->senders, struct sender) {
        if (sender->phase != PHASE_IDLE)
            return false;
    }
    return list_empty(&cluster->receivers);
}

void cluster_free(struct cluster *cluster)
{
    cluster->freeing = true;
    receivers_free(cluster);
    senders_free(cluster);
    rescue_free(cluster);
    set_clear(&cluster->claiming_xmitqs);
    cluster->qm->router = NULL;
    outlets_free(cluster);
    receiver_positions_free(cluster);
    rotations_free(cluster);
    interests_free(cluster);
    publication_free(cluster);
    repository_free(&cluster->repository);
    free(cluster);
}
