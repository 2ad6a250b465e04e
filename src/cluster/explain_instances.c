/* The workload choice in words: the step that rules each instance out, and whose turn it is. */
#include "base/text.h"
#include "cluster/explain_parts.h"
#include "cluster/sender.h"
#include "cluster/workload.h"

/* The steps that compare a number. */
static const struct comparison {
    enum verdict verdict;
    bool of_queue;
    enum attr attr;
    const char *what;
} comparisons[] = {
    {VERDICT_CHANNEL_RANK, false, ATTR_CLWLRANK, "Its channel's CLWLRANK"},
    {VERDICT_QUEUE_RANK, true, ATTR_CLWLRANK, "Its CLWLRANK"},
    {VERDICT_CHANNEL_PRIORITY, false, ATTR_CLWLPRTY, "Its channel's CLWLPRTY"},
    {VERDICT_QUEUE_PRIORITY, true, ATTR_CLWLPRTY, "Its CLWLPRTY"},
};

static const char *const plain_causes[] = {
    [VERDICT_NOT_OFFERED] = "It is not a local queue here, so it takes no part.",
    [VERDICT_NO_CONSUMER] = "It has RESCUE on and no consumer, and another instance has one.",
    [VERDICT_PUT_DISABLED] = "It has PUT(DISABLED).",
    [VERDICT_LOCAL_WINS] = "The local instance takes every put, since CLWLUSEQ is LOCAL.",
    [VERDICT_SUSPENDED] = "Its queue manager is suspended from the cluster.",
    [VERDICT_NETWORK_PRIORITY] = "Another channel to the same queue manager has a higher NETPRTY.",
    [VERDICT_CHANNEL_LIMIT] = "CLWLMRUC keeps to the channels that were used more recently.",
};

static const char *const health_causes[] = {
    [HEALTH_STOPPED] = "Its channel is stopped.",
    [HEALTH_FAILING] = "Its channel is retrying.",
    [HEALTH_REFUSING] = "It is refusing messages.",
    [HEALTH_GOOD] = "",
};

static int32_t value_in(const struct comparison *comparison, const struct candidate *candidate)
{
    if (!comparison->of_queue)
        return attr_int(candidate->member->attributes, comparison->attr);
    return candidate->instance ? attr_int(candidate->instance->attributes, comparison->attr) : 0;
}

static enum health health_of(struct cluster *cluster, const struct destination *to,
                             const struct candidate *candidate)
{
    struct address address = {.by_cluster_channel = true,
                              .by_alias = to->kind == TO_CLUSTER_QMGR && candidate->instance};
    TEXT_COPY(address.via, candidate->channel);
    TEXT_COPY(address.qmgr, to->kind == TO_CLUSTER_QMGR ? to->qmgr : candidate->member->qmgr);
    TEXT_COPY(address.queue, to->queue);
    return candidate->local ? HEALTH_GOOD : sender_health(cluster, &address);
}

static void say_why_out(struct instance_verdict *view, const struct preview *preview,
                        const struct candidate *candidate, enum health health)
{
    for (size_t i = 0; i < ARRAY_LENGTH(comparisons); i++) {
        const struct comparison *comparison = &comparisons[i];
        if (comparison->verdict != view->verdict)
            continue;
        text_format(view->why, sizeof view->why, "%s is %d, and the highest is %d.",
                    comparison->what, value_in(comparison, candidate),
                    value_in(comparison, preview->next));
        return;
    }
    TEXT_COPY(view->why, view->verdict == VERDICT_CHANNEL_STATE ? health_causes[health]
                                                                : plain_causes[view->verdict]);
}

static void say_why_in(struct instance_verdict *view, const struct rotation *rotation,
                       const struct candidate *candidate)
{
    int32_t total = 0;
    for (size_t i = 0; i < rotation->count; i++) {
        const struct candidate *rival = &rotation->candidates[i];
        if (rival->verdict == VERDICT_IN)
            total += attr_int(rival->member->attributes, ATTR_CLWLWGHT);
    }
    int32_t weight = attr_int(candidate->member->attributes, ATTR_CLWLWGHT);
    view->share = (100 * weight + total / 2) / MAX(total, 1);
    if (weight == total)
        TEXT_COPY(view->why,
                  rotation->count == 1 ? "It is the only one." : "It is the only one left.");
    else
        text_format(view->why, sizeof view->why, "%s, with CLWLWGHT %d of %d.",
                    view->next ? "It is its turn" : "It waits for its turn", weight, total);
}

static struct instance_verdict *add_view(struct explanation *explanation, const struct fact *fact)
{
    size_t count = ++explanation->instance_count;
    explanation->instances =
        memory_resize(explanation->instances, count * sizeof *explanation->instances);
    struct instance_verdict *view = &explanation->instances[count - 1];
    *view = (struct instance_verdict){.verdict = VERDICT_NOT_OFFERED};
    TEXT_COPY(view->qmgr, fact->qmgr);
    TEXT_COPY(view->cluster, fact->cluster);
    return view;
}

static bool takes_part(const struct rotation *rotation, const char *qmid)
{
    for (size_t i = 0; i < rotation->count; i++) {
        if (text_equal(rotation->candidates[i].member->qmid, qmid))
            return true;
    }
    return false;
}

static void add_unreachable(const struct cluster *cluster, const struct rotation *rotation,
                            struct explanation *explanation)
{
    struct key instances = facts_named(FACT_QUEUE, explanation->destination.queue);
    MAP_EACH_WITHIN (fact, &cluster->repository.by_name, &instances, struct fact) {
        if (!fact->withdrawn && !takes_part(rotation, fact->qmid))
            TEXT_COPY(add_view(explanation, fact)->why,
                      "Its queue manager has no cluster-receiver in that cluster.");
    }
}

static void describe_next(struct cluster *cluster, const struct candidate *next,
                          struct explanation *explanation)
{
    const struct destination *to = &explanation->destination;
    struct remedy *remedy = &explanation->remedy;
    TEXT_COPY(explanation->next_qmgr, next->member->qmgr);
    if (next->local)
        return;
    TEXT_COPY(explanation->next_channel, next->channel);
    if (explanation->outcome != MQRC_NONE)
        return;
    if (next->instance && attr_int(next->instance->attributes, ATTR_PUT) == MQQA_PUT_INHIBITED) {
        explanation->outcome = explanation->binding == MQBND_BIND_ON_OPEN
                                   ? MQRC_CLUSTER_PUT_INHIBITED
                                   : MQRC_PUT_INHIBITED;
        remedy_say(remedy, "Every instance of the highest rank has PUT(DISABLED).");
        if (next->instance->type == OBJECT_QLOCAL)
            remedy_run(remedy, next->member->qmgr, "ALTER QLOCAL('%s') PUT(ENABLED)", to->queue);
    } else if (health_of(cluster, to, next) != HEALTH_GOOD) {
        remedy_say(remedy, "%s The put would succeed, and the message would wait here.",
                   health_causes[health_of(cluster, to, next)]);
    }
}

void explain_instances(struct cluster *cluster, struct explanation *explanation)
{
    const struct destination *to = &explanation->destination;
    struct placement_request request = {
        .kind = to->kind == TO_CLUSTER_QUEUE ? NAME_QUEUE : NAME_QMGR,
        .queue = to->queue,
        .qmgr = to->qmgr,
        .local = to->local,
    };
    struct preview preview = workload_preview(cluster, &request);
    const struct rotation *rotation = preview.rotation;
    if (!preview.next || (to->local && !takes_part(rotation, cluster->qm->qmid))) {
        TEXT_COPY(explanation->next_qmgr, cluster->qm->name);
        remedy_say(&explanation->remedy,
                   "%s has no cluster-receiver in the queue's cluster, so puts stay here and no "
                   "other member knows of this instance.",
                   cluster->qm->name);
        return;
    }
    for (size_t i = 0; i < rotation->count; i++) {
        const struct candidate *candidate = &rotation->candidates[i];
        struct instance_verdict *view = add_view(explanation, candidate->member);
        TEXT_COPY(view->channel, candidate->channel);
        view->local = candidate->local;
        view->state = candidate->local ? CHANNEL_INACTIVE : sender_state(cluster, view->channel);
        view->verdict = candidate->verdict;
        view->next = candidate == preview.next;
        if (view->verdict == VERDICT_IN)
            say_why_in(view, rotation, candidate);
        else
            say_why_out(view, &preview, candidate, health_of(cluster, to, candidate));
    }
    if (to->kind == TO_CLUSTER_QUEUE)
        add_unreachable(cluster, rotation, explanation);
    describe_next(cluster, preview.next, explanation);
}
