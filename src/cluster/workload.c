#include "cluster/workload.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "cluster/rotation.h"
#include "cluster/sender.h"
#include "cluster/transmission.h"

struct contest {
    struct cluster *cluster;
    const struct placement_request *request;
    struct rotation *rotation;
    bool for_rescue;
    bool consumer_elsewhere;
};

typedef int64_t score_of(const struct contest *contest, const struct candidate *candidate);

#define EACH_REMAINING(candidate, rotation)                                                        \
    for (struct candidate *candidate = (rotation)->candidates;                                     \
         candidate != (rotation)->candidates + (rotation)->count; candidate++)                     \
        if (candidate->verdict == VERDICT_IN)

static int32_t channel_int(const struct candidate *candidate, enum attr attr)
{
    return attr_int(candidate->member->attributes, attr);
}

static int32_t instance_int(const struct candidate *candidate, enum attr attr)
{
    return candidate->instance ? attr_int(candidate->instance->attributes, attr) : 0;
}

static int64_t channel_rank(const struct contest *contest, const struct candidate *candidate)
{
    (void)contest;
    return channel_int(candidate, ATTR_CLWLRANK);
}

static int64_t queue_rank(const struct contest *contest, const struct candidate *candidate)
{
    (void)contest;
    return instance_int(candidate, ATTR_CLWLRANK);
}

static int64_t takes_puts(const struct contest *contest, const struct candidate *candidate)
{
    (void)contest;
    return instance_int(candidate, ATTR_PUT) != MQQA_PUT_INHIBITED;
}

static int64_t local_wins(const struct contest *contest, const struct candidate *candidate)
{
    if (!candidate->local)
        return false;
    int32_t use = attr_int(contest->request->local->attributes, ATTR_CLWLUSEQ);
    if (use == MQCLWL_USEQ_AS_Q_MGR)
        use = qmgr_int(contest->cluster->qm, ATTR_CLWLUSEQ);
    return use == MQCLWL_USEQ_LOCAL || !takes_puts(contest, candidate);
}

static int64_t not_suspended(const struct contest *contest, const struct candidate *candidate)
{
    (void)contest;
    return !candidate->member->suspended;
}

static struct address address_of(const struct contest *contest, const struct candidate *candidate)
{
    const struct placement_request *request = contest->request;
    struct address address = {
        .by_cluster_channel = true,
        .rescue = contest->for_rescue,
        .by_alias = request->kind == NAME_QMGR && candidate->instance,
    };
    TEXT_COPY(address.via, candidate->member->name);
    TEXT_COPY(address.qmgr, request->kind == NAME_QMGR ? request->qmgr : candidate->member->qmgr);
    TEXT_COPY(address.queue, request->queue);
    return address;
}

static int64_t health(const struct contest *contest, const struct candidate *candidate)
{
    if (candidate->local)
        return HEALTH_GOOD;
    struct address address = address_of(contest, candidate);
    return sender_health(contest->cluster, &address);
}

static bool is_open_to_rescue(const struct contest *contest, const struct candidate *candidate)
{
    return candidate->instance && candidate->instance->type == OBJECT_QLOCAL &&
           takes_puts(contest, candidate) && !candidate->member->suspended;
}

static bool has_ready_consumer(const struct contest *contest, const struct candidate *candidate)
{
    return candidate->instance && candidate->instance->has_consumer &&
           is_open_to_rescue(contest, candidate) && health(contest, candidate) == HEALTH_GOOD;
}

static int64_t not_passed_over(const struct contest *contest, const struct candidate *candidate)
{
    return !contest->consumer_elsewhere || candidate->instance->has_consumer ||
           (!contest->for_rescue && instance_int(candidate, ATTR_RESCUE) == RESCUE_NO);
}

static int64_t best_network(const struct contest *contest, const struct candidate *candidate)
{
    /* One member's channels are next to each other. */
    const struct candidate *first = contest->rotation->candidates;
    const struct candidate *end = first + contest->rotation->count;
    const struct candidate *rival = candidate;
    while (rival > first && text_equal(rival[-1].member->qmid, candidate->member->qmid))
        rival--;
    for (; rival < end && text_equal(rival->member->qmid, candidate->member->qmid); rival++) {
        if (rival->verdict == VERDICT_IN &&
            channel_int(rival, ATTR_NETPRTY) > channel_int(candidate, ATTR_NETPRTY))
            return false;
    }
    return true;
}

static int64_t channel_priority(const struct contest *contest, const struct candidate *candidate)
{
    (void)contest;
    return channel_int(candidate, ATTR_CLWLPRTY);
}

static int64_t queue_priority(const struct contest *contest, const struct candidate *candidate)
{
    (void)contest;
    return instance_int(candidate, ATTR_CLWLPRTY);
}

static const struct {
    enum verdict verdict;
    score_of *score;
} steps[] = {
    {VERDICT_NO_CONSUMER, not_passed_over},
    {VERDICT_CHANNEL_RANK, channel_rank},
    {VERDICT_QUEUE_RANK, queue_rank},
    {VERDICT_PUT_DISABLED, takes_puts},
    {VERDICT_LOCAL_WINS, local_wins},
    {VERDICT_SUSPENDED, not_suspended},
    {VERDICT_CHANNEL_STATE, health},
    {VERDICT_NETWORK_PRIORITY, best_network},
    {VERDICT_CHANNEL_PRIORITY, channel_priority},
    {VERDICT_QUEUE_PRIORITY, queue_priority},
};

static size_t keep_highest(const struct contest *contest, enum verdict verdict, score_of *score)
{
    int64_t best = INT64_MIN;
    size_t kept = 0;
    EACH_REMAINING (candidate, contest->rotation) {
        candidate->score = score(contest, candidate);
        best = MAX(best, candidate->score);
    }
    EACH_REMAINING (candidate, contest->rotation) {
        if (candidate->score < best)
            candidate->verdict = verdict;
        else
            kept++;
    }
    return kept;
}

static int by_recent_use(const void *a, const void *b)
{
    const struct candidate *first = *(struct candidate *const *)a;
    const struct candidate *second = *(struct candidate *const *)b;
    int order = COMPARE(second->last_chosen, first->last_chosen);
    return order ? order : COMPARE(first, second);
}

static void keep_most_recent(struct rotation *rotation, size_t remaining, size_t limit)
{
    if (remaining <= limit)
        return;
    struct candidate **order = memory_zeroed(remaining, sizeof(struct candidate *));
    size_t count = 0;
    EACH_REMAINING (candidate, rotation)
        order[count++] = candidate;
    qsort(order, count, sizeof(struct candidate *), by_recent_use);
    for (size_t i = limit; i < count; i++)
        order[i]->verdict = VERDICT_CHANNEL_LIMIT;
    free(order);
}

/* Leaves the finalists with VERDICT_IN, and returns one of them, or NULL if there are none. */
static struct candidate *narrow(struct contest *contest)
{
    struct rotation *rotation = contest->rotation;
    size_t remaining = 0;
    for (size_t i = 0; i < rotation->count; i++) {
        struct candidate *candidate = &rotation->candidates[i];
        bool absent = (candidate->local && !contest->request->local) ||
                      (contest->for_rescue && (!is_open_to_rescue(contest, candidate) ||
                                               health(contest, candidate) != HEALTH_GOOD));
        candidate->verdict = absent ? VERDICT_NOT_OFFERED : VERDICT_IN;
        remaining += !absent;
        contest->consumer_elsewhere |= !absent && has_ready_consumer(contest, candidate);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(steps) && remaining > 1; i++)
        remaining = keep_highest(contest, steps[i].verdict, steps[i].score);
    keep_most_recent(rotation, remaining, (size_t)qmgr_int(contest->cluster->qm, ATTR_CLWLMRUC));
    EACH_REMAINING (candidate, rotation)
        return candidate;
    return NULL;
}

static enum reason place(const struct contest *contest, const struct candidate *candidate,
                         struct placement *placement)
{
    if (candidate->local) {
        placement->local = contest->request->local;
        return MQRC_NONE;
    }
    placement->address = address_of(contest, candidate);
    placement->attributes = candidate->instance ? candidate->instance->attributes : NULL;
    placement->xmitq = transmission_queue_for(contest->cluster, placement->address.via);
    if (!placement->xmitq)
        return MQRC_CLUSTER_RESOURCE_ERROR;
    return takes_puts(contest, candidate) ? MQRC_NONE : MQRC_PUT_INHIBITED;
}

static enum reason keep_binding(const struct contest *contest, struct placement *placement)
{
    const struct address *bound = contest->request->bound;
    for (size_t i = 0; i < contest->rotation->count; i++) {
        const struct candidate *candidate = &contest->rotation->candidates[i];
        if (!candidate->local && text_equal(candidate->channel, bound->via) &&
            text_equal(address_of(contest, candidate).qmgr, bound->qmgr))
            return place(contest, candidate, placement);
    }
    /* The instance has left the cluster. While its host is a member it may still have the queue. */
    if (!repository_channel_owner(&contest->cluster->repository, bound->via))
        return MQRC_OBJECT_CHANGED;
    placement->address = *bound;
    placement->xmitq = transmission_queue_for(contest->cluster, bound->via);
    return placement->xmitq ? MQRC_NONE : MQRC_CLUSTER_RESOURCE_ERROR;
}

static struct contest contest_for(struct cluster *cluster, const struct placement_request *request)
{
    const char *name = request->kind == NAME_QUEUE ? request->queue : request->qmgr;
    return (struct contest){.cluster = cluster,
                            .request = request,
                            .rotation = rotation_for(cluster, request->kind, name)};
}

static bool offers_local(const struct rotation *rotation)
{
    for (size_t i = 0; i < rotation->count; i++) {
        if (rotation->candidates[i].local)
            return true;
    }
    return false;
}

uint64_t affinity_score(uint64_t affinity, const char *channel)
{
    uint64_t score = random_mix(affinity);
    for (; *channel; channel++)
        score = random_mix(score + (uint8_t)*channel);
    return score;
}

static const struct candidate *by_affinity(const struct rotation *rotation,
                                           const struct candidate *best, uint64_t affinity)
{
    EACH_REMAINING (candidate, rotation) {
        if (affinity_score(affinity, candidate->channel) > affinity_score(affinity, best->channel))
            best = candidate;
    }
    return best;
}

enum reason workload_choose(struct router *router, const struct placement_request *request,
                            struct placement *placement)
{
    struct contest contest = contest_for(cluster_of(router), request);
    if (request->bound)
        return keep_binding(&contest, placement);
    /* What a cluster channel brings stays here. If it is refused, its sender chooses again. */
    if (request->local && (request->from_cluster_channel || !offers_local(contest.rotation))) {
        placement->local = request->local;
        return MQRC_NONE;
    }
    const struct candidate *finalist = narrow(&contest);
    if (!finalist)
        return request->kind == NAME_QUEUE ? MQRC_UNKNOWN_OBJECT_NAME : MQRC_UNKNOWN_REMOTE_Q_MGR;
    return place(&contest,
                 request->affinity ? by_affinity(contest.rotation, finalist, request->affinity)
                                   : rotation_take_turn(contest.cluster, contest.rotation),
                 placement);
}

struct preview workload_preview(struct cluster *cluster, const struct placement_request *request)
{
    struct contest contest = contest_for(cluster, request);
    return (struct preview){contest.rotation,
                            narrow(&contest) ? rotation_next(contest.rotation) : NULL};
}

bool workload_choose_again(struct cluster *cluster, const struct address *stuck, uint64_t affinity,
                           struct placement *placement)
{
    struct placement_request request = {
        .kind = stuck->by_alias ? NAME_QMGR : NAME_QUEUE,
        .queue = stuck->queue,
        .qmgr = stuck->qmgr,
        .local =
            stuck->by_alias ? NULL : object_find_type(cluster->qm, OBJECT_QLOCAL, stuck->queue),
    };
    struct contest contest = contest_for(cluster, &request);
    const struct candidate *finalist = narrow(&contest);
    if (!finalist || health(&contest, finalist) != HEALTH_GOOD || !takes_puts(&contest, finalist))
        return false;
    *placement = (struct placement){0};
    finalist = affinity ? by_affinity(contest.rotation, finalist, affinity)
                        : rotation_take_turn(cluster, contest.rotation);
    return place(&contest, finalist, placement) == MQRC_NONE &&
           !text_equal(placement->address.via, stuck->via);
}

static uint32_t length_max(const struct candidate *candidate)
{
    const struct fact *instance = candidate->instance;
    uint32_t channel = (uint32_t)channel_int(candidate, ATTR_MAXMSGL);
    return MIN(channel ? channel : UINT32_MAX,
               instance->limits_length ? instance->length_max : UINT32_MAX);
}

struct rescue_targets workload_rescue_targets(struct cluster *cluster, const char *queue,
                                              bool draining)
{
    struct placement_request request = {.kind = NAME_QUEUE, .queue = queue};
    struct contest contest = contest_for(cluster, &request);
    contest.for_rescue = true;
    narrow(&contest);
    struct rescue_targets targets = {
        .list = memory_zeroed(contest.rotation->count, sizeof(struct rescue_target))};
    for (size_t i = 0; i < contest.rotation->count; i++) {
        const struct candidate *candidate = &contest.rotation->candidates[i];
        if (candidate->local || !is_open_to_rescue(&contest, candidate) ||
            health(&contest, candidate) < HEALTH_REFUSING ||
            !(draining || candidate->instance->has_consumer))
            continue;
        targets.list[targets.count++] = (struct rescue_target){
            .address = address_of(&contest, candidate),
            .preferred = candidate->verdict == VERDICT_IN,
            .refusing = health(&contest, candidate) == HEALTH_REFUSING,
            .length_max = length_max(candidate),
        };
        targets.preferred += candidate->verdict == VERDICT_IN;
    }
    return targets;
}

void rescue_targets_free(struct rescue_targets *targets)
{
    free(targets->list);
}

const struct attributes *workload_describe_queue(struct router *router, const char *name)
{
    struct placement_request request = {.kind = NAME_QUEUE, .queue = name};
    struct contest contest = contest_for(cluster_of(router), &request);
    const struct candidate *finalist = narrow(&contest);
    return finalist ? finalist->instance->attributes : NULL;
}

bool workload_knows_qmgr(struct router *router, const char *name)
{
    return rotation_for(cluster_of(router), NAME_QMGR, name)->count > 0;
}
