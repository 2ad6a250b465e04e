/* The repository as DISPLAY CLUSQMGR and DISPLAY QCLUSTER show it. */
#include "base/text.h"
#include "cluster/publication.h"
#include "cluster/sender.h"

static enum channel_state receiver_state(const struct qmgr *qm, const char *channel)
{
    LIST_EACH (instance, &qm->channel_instances, struct channel_instance, node) {
        if (instance->type == OBJECT_CLUSRCVR && text_equal(instance->name, channel))
            return instance->state;
    }
    return channel_is_stopped(qm, channel) ? CHANNEL_STOPPED : CHANNEL_INACTIVE;
}

static struct member_view view_of_member(const struct cluster *cluster, const struct fact *fact)
{
    struct member_view view = {
        .name = fact->qmgr,
        .qmid = fact->qmid,
        .cluster = fact->cluster,
        .channel = fact->name,
        .attributes = fact->attributes,
        .definition = MEMBER_AUTO_SENDER,
        .state = CHANNEL_INACTIVE,
        .full_repository = fact->full_repository,
        .suspended = fact->suspended,
        .altered_ms = fact->altered_ms,
        .learned_ms = fact->learned_ms,
    };
    if (repository_owns(&cluster->repository, fact)) {
        view.definition = MEMBER_RECEIVER;
        view.state = receiver_state(cluster->qm, fact->name);
    } else if (repository_is_current(&cluster->repository, fact)) {
        view.state = sender_state(cluster, fact->name);
        cluster_name_transmission_queue(cluster, fact->name, view.xmitq);
        if (object_find_type(cluster->qm, OBJECT_CLUSSDR, fact->name))
            view.definition = MEMBER_AUTO_EXPLICIT_SENDER;
    }
    return view;
}

/* Whether the same queue manager, created again, has taken over all that this one had. */
static bool is_displaced(const struct repository *repository, const struct fact *fact)
{
    struct key channels = facts_of_kind(fact->qmid, FACT_MEMBER);
    bool displaced = false;
    MAP_EACH_WITHIN (member, &repository->by_owner, &channels, struct fact) {
        if (member->withdrawn)
            continue;
        if (!repository_is_displaced(repository, member))
            return false;
        displaced = true;
    }
    return displaced && !repository_owns(repository, fact);
}

static void visit_unanswered(const struct cluster *cluster, const struct object *manual,
                             void (*visit)(void *context, const struct member_view *),
                             void *context)
{
    char name[sizeof "SYSTEM.TEMPQMGR." + MQ_CONN_NAME_LENGTH];
    text_format(name, sizeof name, "SYSTEM.TEMPQMGR.%s",
                attr_text(manual->attributes, ATTR_CONNAME));
    struct map clusters = {0};
    clusters_of(cluster->qm, manual->attributes, &clusters);
    MAP_EACH (in, &clusters, const char) {
        struct member_view view = {
            .name = name,
            .qmid = "",
            .cluster = in,
            .channel = manual->name,
            .attributes = manual->attributes,
            .definition = MEMBER_EXPLICIT_SENDER,
            .state = sender_state(cluster, manual->name),
            .full_repository = true,
            .altered_ms = manual->altered_ms,
            .learned_ms = manual->altered_ms,
        };
        cluster_name_transmission_queue(cluster, manual->name, view.xmitq);
        visit(context, &view);
    }
    set_clear(&clusters);
}

void cluster_each_member(struct cluster *cluster,
                         void (*visit)(void *context, const struct member_view *), void *context)
{
    const struct repository *repository = &cluster->repository;
    struct key members = facts_named(FACT_MEMBER, NULL);
    MAP_EACH_WITHIN (fact, &repository->by_name, &members, struct fact) {
        if (fact->withdrawn || is_displaced(repository, fact))
            continue;
        struct member_view view = view_of_member(cluster, fact);
        visit(context, &view);
    }
    MAP_EACH (channel, &cluster->qm->objects[CLASS_CHANNEL], struct object) {
        if (channel->type == OBJECT_CLUSSDR && !repository_channel_owner(repository, channel->name))
            visit_unanswered(cluster, channel, visit, context);
    }
}

void cluster_each_instance(struct cluster *cluster,
                           void (*visit)(void *context, const struct instance_view *),
                           void *context)
{
    MAP_EACH (fact, &cluster->repository.by_name, struct fact) {
        if (fact->kind == FACT_MEMBER || fact->withdrawn ||
            is_displaced(&cluster->repository, fact))
            continue;
        struct instance_view view = {
            .name = fact->name,
            .qmgr = fact->qmgr,
            .qmid = fact->qmid,
            .cluster = fact->cluster,
            .attributes = fact->attributes,
            .type = fact->kind == FACT_QMGR_ALIAS ? OBJECT_QMGR : fact->type,
            .altered_ms = fact->altered_ms,
            .learned_ms = fact->learned_ms,
        };
        visit(context, &view);
    }
}
