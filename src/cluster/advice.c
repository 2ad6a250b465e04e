#include "cluster/advice.h"

#include "base/text.h"
#include "qmgr/log.h"

void advise_on_partner(const struct session *session, const char *cluster, bool full_here,
                       bool full_there)
{
    struct qmgr *qm = session->cluster->qm;
    if (!session->dialed)
        return;
    bool manual = object_find_type(qm, OBJECT_CLUSSDR, session->channel) != NULL;
    if (manual && !full_there)
        qmgr_log_limited(qm, "CVY4020W",
                         "Channel %s is a manual cluster-sender, but %s is not a full repository "
                         "for cluster %s. Aim it at one that is, or on %s run: ALTER QMGR "
                         "REPOS('%s')",
                         session->channel, session->partner.qmgr, cluster, session->partner.qmgr,
                         cluster);
    if (!manual && full_here && full_there)
        qmgr_log_limited(qm, "CVY4021W",
                         "This queue manager and %s are full repositories for cluster %s, with no "
                         "manual channel from here to there. Define the cluster-sender %s, so that "
                         "they can always find each other.",
                         session->partner.qmgr, cluster, session->channel);
}

void advise_nothing_shared(const struct session *session)
{
    if (session->dialed && object_find_type(session->cluster->qm, OBJECT_CLUSSDR, session->channel))
        qmgr_log_limited(session->cluster->qm, "CVY4022W",
                         "Channel %s is in different clusters here and on %s. Give both ends the "
                         "same CLUSTER.",
                         session->channel, session->partner.qmgr);
}

void advise_on_newcomer(struct cluster *cluster, const struct fact *member)
{
    if (member->withdrawn)
        return;
    struct key namesakes = facts_named(FACT_MEMBER, member->qmgr);
    MAP_EACH_WITHIN (other, &cluster->repository.by_name, &namesakes, struct fact) {
        if (other->withdrawn || text_equal(other->qmid, member->qmid) ||
            !text_equal(other->cluster, member->cluster))
            continue;
        const struct fact *older = other->born_ms < member->born_ms ? other : member;
        qmgr_log_limited(
            cluster->qm, "CVY4023W",
            "Cluster %s has two members named %s: %s and %s. If the older one is gone, "
            "on a full repository run: RESET CLUSTER('%s') ACTION(FORCEREMOVE) "
            "QMID('%s') QUEUES(YES)",
            member->cluster, member->qmgr, other->qmid, member->qmid, member->cluster, older->qmid);
    }
    struct key sharers = key_join(member->name, NULL);
    MAP_EACH_WITHIN (other, &cluster->repository.by_channel, &sharers, struct fact) {
        if (!other->withdrawn && !text_equal(other->qmgr, member->qmgr))
            qmgr_log_limited(cluster->qm, "CVY4024W",
                             "%s and %s both have a cluster-receiver named %s, so only the older "
                             "of them gets messages by it. Give each a name of its own.",
                             other->qmgr, member->qmgr, member->name);
    }
}

void advise_on_being_unreachable(const struct session *session, const struct unreachable *report)
{
    struct qmgr *qm = session->cluster->qm;
    if (object_find_type(qm, OBJECT_CLUSRCVR, report->channel) &&
        !channel_is_stopped(qm, report->channel))
        qmgr_log_limited(qm, "CVY4025W",
                         "%s cannot reach this queue manager by channel %s: %s. Its CONNAME must "
                         "be the address of a running listener here, as other members see it.",
                         session->partner.qmgr, report->channel, report->cause);
}
