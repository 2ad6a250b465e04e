/* Compares what each member holds of the cluster with what the others say of themselves. */
#include "base/text.h"
#include "cluster/interest.h"
#include "sim/sim.h"

static const struct cluster *cluster_at(const struct sim *sim, size_t index)
{
    return node_cluster(sim->members[index].machine->node);
}

static bool should_hold(const struct cluster *holder, const struct fact *fact)
{
    if (holder->full_in.count > 0 || fact->full_repository)
        return true;
    MAP_EACH (interest, &holder->interests, struct interest) {
        if (text_equal(interest->name, fact->kind == FACT_MEMBER ? fact->qmgr : fact->name))
            return true;
    }
    return false;
}

static bool says_the_same(const struct fact *held, const struct fact *truth)
{
    bool holds = held && !held->withdrawn;
    bool exists = truth && !truth->withdrawn;
    return holds == exists && (!holds || fact_same_content(held, truth));
}

static bool agree(const struct cluster *holder, const struct cluster *owner,
                  struct error *difference)
{
    struct key prefix = facts_of_owner(owner->qm->qmid);
    MAP_EACH_WITHIN (truth, &owner->repository.by_owner, &prefix, struct fact) {
        if (should_hold(holder, truth) &&
            !says_the_same(repository_find(&holder->repository, truth), truth))
            return fail(difference, "%s lacks what %s now says of %s", holder->qm->name,
                        truth->qmgr, truth->name);
    }
    MAP_EACH_WITHIN (held, &holder->repository.by_owner, &prefix, struct fact) {
        /* An old withdrawal of a name that the holder no longer follows routes nothing, and its
         * next use of the name asks again. The names that it does follow are checked above. */
        if (!held->withdrawn && !says_the_same(held, repository_find(&owner->repository, held)))
            return fail(difference, "%s holds what %s no longer says of %s", holder->qm->name,
                        held->qmgr, held->name);
    }
    return true;
}

bool repositories_agree(const struct sim *sim, struct error *difference)
{
    for (size_t holder = 0; holder < sim->member_count; holder++) {
        for (size_t owner = 0; owner < sim->member_count; owner++) {
            if (!agree(cluster_at(sim, holder), cluster_at(sim, owner), difference))
                return false;
        }
    }
    return true;
}
