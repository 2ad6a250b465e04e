/* REFRESH CLUSTER and RESET CLUSTER. */
#include "base/text.h"
#include "cluster/exchange.h"
#include "cluster/interest.h"
#include "cluster/publication.h"
#include "qmgr/log.h"

static bool selects(const char *pattern, const char *cluster_name)
{
    return text_equal(pattern, "*") || text_equal(pattern, cluster_name);
}

static bool has_heard_of(const struct cluster *cluster, const char *name)
{
    MAP_EACH (fact, &cluster->repository.by_owner, struct fact) {
        if (text_equal(fact->cluster, name))
            return true;
    }
    return false;
}

static bool survives_refresh(const struct cluster *cluster, const struct fact *fact, bool repos)
{
    if (repository_owns(&cluster->repository, fact))
        return true;
    /* A full repository's withdrawals are what keeps others' stale copies from coming back. */
    if (set_has(&cluster->full_in, fact->cluster))
        return fact->kind == FACT_MEMBER || fact->withdrawn;
    return fact->full_repository && !repos;
}

enum repository_outcome cluster_refresh(struct cluster *cluster, const char *name, bool repos)
{
    if (!text_equal(name, "*") && !has_heard_of(cluster, name))
        return REPOSITORY_UNKNOWN_CLUSTER;
    MAP_EACH (full, &cluster->full_in, const char) {
        if (repos && selects(name, full))
            return REPOSITORY_IS_FULL;
    }
    MAP_EACH (fact, &cluster->repository.by_owner, struct fact) {
        if (selects(name, fact->cluster) && !survives_refresh(cluster, fact, repos))
            repository_drop(&cluster->repository, fact);
    }
    interests_unanswer(cluster, name);
    publication_renew(cluster);
    exchange_start_over(cluster);
    qmgr_log(cluster->qm, "CVY4030I", "Cluster %s has been refreshed.", name);
    return REPOSITORY_DONE;
}

static bool is_target(const struct fact *fact, const char *name, const char *qmgr, const char *qmid,
                      bool queues)
{
    return !fact->withdrawn && text_equal(fact->cluster, name) &&
           (queues || fact->kind == FACT_MEMBER) &&
           (*qmid ? text_equal(fact->qmid, qmid) : text_equal(fact->qmgr, qmgr));
}

enum repository_outcome cluster_remove_member(struct cluster *cluster, const char *name,
                                              const char *qmgr, const char *qmid, bool queues)
{
    if (!set_has(&cluster->full_in, name))
        return has_heard_of(cluster, name) ? REPOSITORY_NOT_FULL : REPOSITORY_UNKNOWN_CLUSTER;
    mq_name found = "";
    MAP_EACH (fact, &cluster->repository.by_owner, struct fact) {
        if (!is_target(fact, name, qmgr, qmid, queues))
            continue;
        if (*found && !text_equal(found, fact->qmid))
            return REPOSITORY_AMBIGUOUS_MEMBER;
        TEXT_COPY(found, fact->qmid);
    }
    if (!*found)
        return REPOSITORY_UNKNOWN_MEMBER;
    if (text_equal(found, cluster->qm->qmid))
        return REPOSITORY_OWN_MEMBER;

    MAP_EACH (fact, &cluster->repository.by_owner, struct fact) {
        if (!is_target(fact, name, qmgr, qmid, queues))
            continue;
        struct fact *withdrawal = fact_copy(fact);
        withdrawal->withdrawn = true;
        withdrawal->learned_ms = cluster->qm->scheduler->wall_ms;
        exchange_adopt(cluster, withdrawal, NULL);
    }
    qmgr_log(cluster->qm, "CVY4031I", "%s has been removed from cluster %s.", found, name);
    return REPOSITORY_DONE;
}
