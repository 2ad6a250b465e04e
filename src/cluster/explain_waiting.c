/* Why messages wait for a channel, and what would move them. */
#include "base/text.h"
#include "cluster/explain_parts.h"
#include "cluster/sender.h"
#include "cluster/workload.h"
#include "qmgr/queue.h"

/* A route is in order of arrival within each priority. */
static struct entry *oldest_on(const struct route *route, const struct sender *sender)
{
    struct entry *oldest = NULL;
    for (int priority = 0; priority <= MQ_PRIORITY_MAX; priority++)
        oldest = older_entry(oldest, route_next(route, before_priority(priority)));
    if (!sender || route->lane->in_flight == 0)
        return oldest;
    LIST_EACH (entry, &sender->ledger.in_doubt, struct entry, held) {
        if (entry->outbound->route == route)
            oldest = older_entry(oldest, entry);
    }
    return oldest;
}

static bool has_alternative(struct cluster *cluster, const struct address *stuck)
{
    struct placement_request request = {
        .kind = stuck->by_alias ? NAME_QMGR : NAME_QUEUE,
        .queue = stuck->queue,
        .qmgr = stuck->qmgr,
        .local =
            stuck->by_alias ? NULL : object_find_type(cluster->qm, OBJECT_QLOCAL, stuck->queue),
    };
    const struct candidate *next = workload_preview(cluster, &request).next;
    if (!next || text_equal(next->channel, stuck->via) ||
        (next->instance && attr_int(next->instance->attributes, ATTR_PUT) == MQQA_PUT_INHIBITED))
        return false;
    struct address other = *stuck;
    TEXT_COPY(other.via, next->channel);
    TEXT_COPY(other.qmgr, stuck->by_alias ? stuck->qmgr : next->member->qmgr);
    return next->local || sender_health(cluster, &other) == HEALTH_GOOD;
}

/* Why they are not sent elsewhere. It offers to do so only where there is no better command. */
static void advise_on_reallocation(struct cluster *cluster, struct waiting_view *view)
{
    struct remedy *remedy = &view->remedy;
    const struct address *address = &view->address;
    if (view->in_doubt > 0 && !view->refusal)
        remedy_say(remedy, "Those in doubt may have arrived, so they stay until %s says.",
                   address->qmgr);
    if (!address->by_cluster_channel || address->rescue)
        return;
    bool elsewhere = has_alternative(cluster, address);
    if (view->count > view->in_doubt + view->fixed && !elsewhere)
        remedy_say(remedy, "Those that are not fixed would move, but the workload choice has no "
                           "other instance that can take them now.");
    if (view->fixed == 0)
        return;
    remedy_say(remedy, "The fixed ones were bound or addressed to %s, so they are not reallocated.",
               address->qmgr);
    if (!elsewhere || address->by_alias || *remedy->command)
        return;
    remedy_say(remedy, "If any instance will do, the command sends them to another.");
    remedy_run(remedy, "", "covey move %s %s %s --destination %s@%s --unwrap", cluster->qm->name,
               view->held_on, address->queue, address->queue, address->qmgr);
}

static void advise_on_refusal(struct waiting_view *view, const char *partner)
{
    struct remedy *remedy = &view->remedy;
    const char *queue = view->address.queue;
    switch (view->refusal) {
    case MQRC_Q_FULL:
        remedy_say(remedy, "The queue is full on %s. Start a consumer there, or raise MAXDEPTH.",
                   partner);
        remedy_run(remedy, partner, "ALTER QLOCAL('%s') MAXDEPTH(999999999)", queue);
        break;
    case MQRC_PUT_INHIBITED:
        remedy_say(remedy, "The queue takes no puts on %s.", partner);
        remedy_run(remedy, partner, "ALTER QLOCAL('%s') PUT(ENABLED)", queue);
        break;
    case MQRC_UNKNOWN_OBJECT_NAME:
        remedy_say(remedy, "%s has no such queue.", partner);
        remedy_run(remedy, partner, "DEFINE QLOCAL('%s')", queue);
        break;
    case MQRC_MSG_TOO_BIG_FOR_Q:
        remedy_say(remedy, "The first is longer than the queue's MAXMSGL on %s.", partner);
        remedy_run(remedy, partner, "ALTER QLOCAL('%s') MAXMSGL(%d)", queue, MQ_MESSAGE_LENGTH_MAX);
        break;
    case MQRC_MSG_TOO_BIG_FOR_Q_MGR:
        remedy_say(remedy, "The first is longer than the MAXMSGL of %s.", partner);
        remedy_run(remedy, partner, "ALTER QMGR MAXMSGL(%d)", MQ_MESSAGE_LENGTH_MAX);
        break;
    case MQRC_MSG_TOO_BIG_FOR_CHANNEL:
        remedy_say(remedy,
                   "The first is longer than the channel's MAXMSGL. Raise it at %s, then "
                   "stop and start the channel.",
                   view->address.by_cluster_channel ? "the receiving end" : "both ends");
        remedy_run(remedy, partner, "ALTER CHANNEL('%s') CHLTYPE(%s) MAXMSGL(%d)", view->channel,
                   view->address.by_cluster_channel ? "CLUSRCVR" : "RCVR", MQ_MESSAGE_LENGTH_MAX);
        break;
    case MQRC_NOT_AUTHORIZED:
    case MQRC_Q_SPACE_NOT_AVAILABLE:
        remedy_say(remedy, "The error log of %s says what would let them in.", partner);
        break;
    default:
        remedy_say(remedy, "%s cannot place them. Ask it why.", partner);
        remedy_run(remedy, partner, "DISPLAY ROUTE('%s') RQMNAME('%s')", queue, view->address.qmgr);
    }
}

static void advise_on_failure(const struct cluster *cluster, struct waiting_view *view,
                              const char *partner)
{
    struct remedy *remedy = &view->remedy;
    const struct fact *member = repository_channel_owner(&cluster->repository, view->channel);
    if (text_starts_with(view->last_error, "the channel is stopped on ") ||
        text_starts_with(view->last_error, "the channel was stopped on ")) {
        remedy_say(remedy, "The receiving end is stopped.");
        remedy_run(remedy, partner, "START CHANNEL('%s')", view->channel);
    } else if (member && strstr(view->last_error, "MODE(FORCE)")) {
        remedy_say(remedy, "%s takes nothing until it resumes.", partner);
        remedy_run(remedy, partner, "RESUME QMGR CLUSTER('%s')", member->cluster);
    } else {
        remedy_say(remedy,
                   "The channel keeps trying, and runs again by itself once %s is up and "
                   "its listener can be reached.",
                   partner);
    }
}

static void advise_on_stop(const struct cluster *cluster, struct waiting_view *view)
{
    remedy_say(
        &view->remedy,
        *view->last_error
            ? "The channel stopped itself. Do what its error says first."
            : "The channel is stopped. Unless an operator did that, the error log says why.");
    remedy_run(&view->remedy, cluster->qm->name, "START CHANNEL('%s')", view->channel);
}

static void advise(struct cluster *cluster, const struct sender *sender, struct waiting_view *view)
{
    struct remedy *remedy = &view->remedy;
    const char *here = cluster->qm->name;
    const struct fact *member = repository_channel_owner(&cluster->repository, view->channel);
    const char *partner = member ? member->qmgr : view->address.qmgr;
    if (!member && sender && *sender->status.remote_qmgr)
        partner = sender->status.remote_qmgr;

    if (!view->address.by_cluster_channel && (!sender || !sender_attributes(sender))) {
        remedy_say(remedy,
                   "No channel serves the transmission queue. Define and start a sender "
                   "with XMITQ('%s').",
                   view->address.via);
    } else if (!sender || !sender_attributes(sender)) {
        remedy_say(remedy, "No member has that channel any more.");
    } else if (sender->ledger.unverified && view->state == CHANNEL_STOPPED) {
        remedy_say(remedy,
                   "They came from a backup, and some may since have gone to another "
                   "instance. List them, move any such away with --id, and then run START "
                   "CHANNEL('%s').",
                   view->channel);
        remedy_run(remedy, "", "covey move %s %s --dry-run", here, view->held_on);
        return;
    } else if (channel_is_stopped(cluster->qm, view->channel)) {
        advise_on_stop(cluster, view);
    } else if (sender->failed) {
        advise_on_failure(cluster, view, partner);
    } else if (view->refusal) {
        advise_on_refusal(view, partner);
    } else if (sender->phase == PHASE_IDLE && !view->address.by_cluster_channel) {
        remedy_say(remedy, "The channel has not been started.");
        remedy_run(remedy, here, "START CHANNEL('%s')", view->channel);
    } else {
        remedy_say(remedy, "They are on their way.");
        return;
    }
    advise_on_reallocation(cluster, view);
    if (!*remedy->command && sender && sender->failed)
        remedy_run(remedy, here, "PING CHANNEL('%s')", view->channel);
}

void backlog_add_route(struct cluster *cluster, struct backlog *backlog, const struct route *route,
                       const struct queue *held_on)
{
    const struct lane *lane = route->lane;
    const struct sender *sender = lane ? lane->outlet->sender : NULL;
    struct entry *oldest = lane ? oldest_on(route, sender) : NULL;
    if (!oldest || (held_on && oldest->queue != held_on))
        return;
    backlog->waiting =
        memory_resize(backlog->waiting, ++backlog->waiting_count * sizeof *backlog->waiting);
    struct waiting_view *view = &backlog->waiting[backlog->waiting_count - 1];
    *view = (struct waiting_view){
        .address = route->address,
        .count = route->available_count + lane->in_flight,
        .in_doubt = lane->in_flight,
        .fixed = route->available_count - route->movable_count,
        .age = age_of(cluster->qm, oldest),
        .refusal = lane->refusal,
    };
    backlog->pending |= view->age.pending;
    TEXT_COPY(view->held_on, oldest->queue->object ? oldest->queue->object->name : "");
    if (sender) {
        view->state = sender->status.state;
        TEXT_COPY(view->channel, sender->status.name);
        TEXT_COPY(view->last_error, sender->status.last_error);
    }
    advise(cluster, sender, view);
}
