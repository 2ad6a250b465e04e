/* The set of sending channels: which exist, what each serves, and the commands that name one. */
#include <stdlib.h>

#include "base/text.h"
#include "cluster/reallocation.h"
#include "cluster/sender.h"
#include "qmgr/log.h"

static const struct object *plain_definition(const struct qmgr *qm, const char *channel)
{
    const struct object *object = object_find(qm, CLASS_CHANNEL, channel);
    return object && (object->type == OBJECT_SDR || object->type == OBJECT_SVR) ? object : NULL;
}

static void serve(struct sender *sender, struct outlet *outlet)
{
    reallocation_cancel(sender);
    if (sender->outlet)
        sender->outlet->sender = NULL;
    sender->outlet = outlet;
    if (outlet)
        outlet->sender = sender;
}

static bool is_free(const struct sender *sender)
{
    return sender->phase == PHASE_IDLE && sender->ledger.in_doubt_count == 0;
}

/* A channel changes what it serves only at rest, and a transmission queue has one at a time. */
static void assign_outlet(struct sender *sender)
{
    struct cluster *cluster = sender->cluster;
    const struct object *plain = plain_definition(cluster->qm, sender->status.name);
    struct outlet *outlet =
        plain ? outlet_for(cluster, false, attr_text(plain->attributes, ATTR_XMITQ))
              : outlet_for(cluster, true, sender->status.name);
    bool busy = sender->outlet && !is_free(sender);
    sender->redirected = busy && sender->outlet != outlet;
    if (busy)
        return;
    sender->status.type = plain ? plain->type : OBJECT_CLUSSDR;
    struct sender *rival = outlet->sender;
    if (rival == sender)
        return;
    if (rival && is_free(rival) &&
        (sender->ledger.started || !plain_definition(cluster->qm, rival->status.name)))
        serve(rival, NULL);
    serve(sender, outlet->sender ? NULL : outlet);
}

static struct sender *sender_for(struct cluster *cluster, const char *channel)
{
    struct sender *sender = map_get(&cluster->senders, channel);
    if (!sender) {
        sender = sender_new(cluster, channel);
        assign_outlet(sender);
    }
    return sender;
}

static bool is_known(const struct cluster *cluster, const char *channel)
{
    const struct fact *partner = repository_channel_owner(&cluster->repository, channel);
    return object_find_type(cluster->qm, OBJECT_CLUSSDR, channel) ||
           plain_definition(cluster->qm, channel) ||
           (partner && !repository_owns(&cluster->repository, partner));
}

struct sender *sender_find(struct cluster *cluster, const char *channel)
{
    struct sender *sender = map_get(&cluster->senders, channel);
    if (sender && (!is_free(sender) || (sender->outlet && sender->outlet->waiting > 0)))
        return sender;
    return is_known(cluster, channel) ? sender_for(cluster, channel) : NULL;
}

static void review_one(struct sender *sender)
{
    assign_outlet(sender);
    const struct attributes *attributes = sender_attributes(sender);
    if (!attributes)
        sender->asked_to_end = true;
    else if (sender->phase == PHASE_IDLE)
        TEXT_COPY(sender->status.conn_name, attr_text(attributes, ATTR_CONNAME));
    sender_review_soon(sender);
    sender_watch(sender);
}

static void review_all(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, review);
    MAP_EACH (channel, &cluster->qm->objects[CLASS_CHANNEL], struct object) {
        if (!text_starts_with(channel->name, "SYSTEM.DEF.") && is_known(cluster, channel->name))
            sender_nudge(sender_for(cluster, channel->name));
    }
    LIST_EACH (member, &cluster->repository.full_repositories, struct fact, repository_node) {
        if (is_known(cluster, member->name))
            sender_for(cluster, member->name);
    }
    MAP_EACH (sender, &cluster->senders, struct sender)
        review_one(sender);
}

void senders_review_soon(struct cluster *cluster)
{
    timer_soon(cluster->qm->scheduler, &cluster->review, review_all);
}

void sender_outlet_changed(struct outlet *outlet)
{
    if (outlet->cluster->freeing)
        return;
    if (!outlet->sender && outlet->by_cluster_channel &&
        mq_name_valid(outlet->via, MQ_CHANNEL_NAME_LENGTH))
        sender_for(outlet->cluster, outlet->via);
    if (outlet->sender)
        sender_review_soon(outlet->sender);
}

void sender_transmission_queue_changed(struct cluster *cluster, const char *name)
{
    struct outlet *outlet = map_get(&cluster->outlets, key_join("X", name, NULL).text);
    if (outlet)
        sender_outlet_changed(outlet);
}

void sender_member_changed(struct cluster *cluster, const struct fact *member, bool newcomer)
{
    /* A full repository calls a new member back, which shows at once if it cannot be reached. */
    bool call_back = newcomer && !member->withdrawn && set_has(&cluster->full_in, member->cluster);
    struct sender *sender = call_back || member->full_repository
                                ? sender_find(cluster, member->name)
                                : map_get(&cluster->senders, member->name);
    if (!sender)
        return;
    sender->asked_to_run |= call_back;
    if (!member->withdrawn)
        sender_nudge(sender);
    review_one(sender);
    reallocate_soon(sender);
}

void senders_nudge(struct cluster *cluster, const char *qmid)
{
    struct key channels = facts_of_kind(qmid, FACT_MEMBER);
    MAP_EACH_WITHIN (member, &cluster->repository.by_owner, &channels, struct fact) {
        struct sender *sender = map_get(&cluster->senders, member->name);
        if (sender)
            sender_nudge(sender);
    }
}

enum health sender_health(struct cluster *cluster, const struct address *address)
{
    if (channel_is_stopped(cluster->qm, address->via))
        return HEALTH_STOPPED;
    const struct sender *sender = map_get(&cluster->senders, address->via);
    if (!sender || !sender->outlet)
        return HEALTH_GOOD;
    if (sender->failed)
        return HEALTH_FAILING;
    const struct route *route = route_find(cluster->qm, address);
    return route && route->lane && route->lane->refusal ? HEALTH_REFUSING : HEALTH_GOOD;
}

enum channel_state sender_state(const struct cluster *cluster, const char *channel)
{
    const struct sender *sender = map_get(&cluster->senders, channel);
    if (sender)
        return sender->status.state;
    return channel_is_stopped(cluster->qm, channel) ? CHANNEL_STOPPED : CHANNEL_INACTIVE;
}

bool cluster_has_sender(struct cluster *cluster, const char *channel)
{
    return sender_find(cluster, channel) != NULL;
}

static bool is_active(const struct sender *sender)
{
    return sender->phase == PHASE_RUNNING || sender->phase == PHASE_FINISHING;
}

enum sender_outcome cluster_start_sender(struct cluster *cluster, const char *channel)
{
    struct sender *sender = sender_find(cluster, channel);
    if (!sender)
        return SENDER_UNKNOWN;
    if (sender->phase == PHASE_RUNNING && !sender->asked_to_end)
        return SENDER_ACTIVE;
    sender->asked_to_run = true;
    if (plain_definition(cluster->qm, channel)) {
        sender->ledger.started = true;
        ledger_save(&sender->ledger);
    }
    sender_restore_retries(sender);
    reallocate_all_soon(cluster);
    sender_nudge(sender);
    review_one(sender);
    return sender->outlet ? SENDER_DONE : SENDER_ACTIVE;
}

enum sender_outcome cluster_reset_sender(struct cluster *cluster, const char *channel,
                                         uint64_t sequence)
{
    struct sender *sender = sender_find(cluster, channel);
    if (!sender)
        return SENDER_UNKNOWN;
    if (is_active(sender))
        return SENDER_ACTIVE;
    if (sender->ledger.in_doubt_count > 0)
        return SENDER_IN_DOUBT;
    sender->ledger.resetting = true;
    sender->ledger.next_after_reset = MAX(sequence, 1);
    ledger_save(&sender->ledger);
    return SENDER_DONE;
}

enum sender_outcome cluster_resolve_sender(struct cluster *cluster, const char *channel,
                                           bool commit)
{
    struct sender *sender = sender_find(cluster, channel);
    if (!sender)
        return SENDER_UNKNOWN;
    if (is_active(sender))
        return SENDER_ACTIVE;
    if (sender->ledger.in_doubt_count == 0)
        return SENDER_NOT_IN_DOUBT;
    qmgr_log(cluster->qm, "CVY4004W",
             "Channel %s: RESOLVE CHANNEL %s %u messages that were in doubt.", channel,
             commit ? "discarded" : "put back", sender->ledger.in_doubt_count);
    ledger_resolve(&sender->ledger, commit);
    sender_review_soon(sender);
    reallocate_soon(sender);
    return SENDER_DONE;
}

static bool adopt_sender(void *context, struct record *record, struct slice bytes)
{
    struct reader in = reader_of(bytes);
    mq_channel_name channel;
    read_text(&in, channel, sizeof channel);
    struct sender *sender = sender_for(context, channel);
    sender->ledger.record = record;
    return ledger_read(&sender->ledger, &in);
}

void sender_claim_outlet(struct sender *sender)
{
    const struct outlet *outlet = sender->outlet;
    TEXT_COPY(sender->ledger.xmitq, outlet->by_cluster_channel ? "" : outlet->via);
    if (outlet->by_cluster_channel)
        return;
    MAP_EACH (other, &sender->cluster->senders, struct sender) {
        if (other != sender && text_equal(other->ledger.xmitq, outlet->via)) {
            other->ledger.xmitq[0] = '\0';
            ledger_save(&other->ledger);
        }
    }
}

/* The channel that numbered a message from a plain transmission queue says so in its record. */
static struct sender *numberer_of(struct cluster *cluster, const struct address *address)
{
    if (address->by_cluster_channel)
        return map_get(&cluster->senders, address->via);
    MAP_EACH (sender, &cluster->senders, struct sender) {
        if (text_equal(sender->ledger.xmitq, address->via))
            return sender;
    }
    return NULL;
}

static int by_sequence(const void *a, const void *b)
{
    return COMPARE((*(struct entry *const *)a)->outbound->sequence,
                   (*(struct entry *const *)b)->outbound->sequence);
}

static void recover_doubts(struct cluster *cluster)
{
    struct entry **entries = NULL;
    size_t count = 0;
    LIST_EACH (entry, &cluster->qm->recovered_in_doubt, struct entry, held) {
        entries = memory_resize(entries, (count + 1) * sizeof(struct entry *));
        entries[count++] = entry;
    }
    if (count > 0)
        qsort(entries, count, sizeof(struct entry *), by_sequence);
    for (size_t i = 0; i < count; i++) {
        const struct address *address = &entries[i]->outbound->route->address;
        struct outlet *outlet = outlet_for(cluster, address->by_cluster_channel, address->via);
        sender_outlet_changed(outlet);
        struct sender *sender = numberer_of(cluster, address);
        sender = sender ? sender : outlet->sender;
        if (!sender)
            continue;
        if (outlet->sender != sender && outlet->sender)
            serve(outlet->sender, NULL);
        serve(sender, outlet);
        if (address->by_cluster_channel != (sender->status.type == OBJECT_CLUSSDR))
            sender->status.type = address->by_cluster_channel ? OBJECT_CLUSSDR : OBJECT_SDR;
        list_remove(&entries[i]->held);
        ledger_recover(&sender->ledger, entries[i]);
    }
    free(entries);
}

static uint32_t movable_count(const struct sender *sender)
{
    uint32_t count = 0;
    LIST_EACH (lane, &sender->outlet->lanes, struct lane, node)
        count += lane->route->movable_count;
    LIST_EACH (entry, &sender->ledger.in_doubt, struct entry, held)
        count += entry->binding == BINDING_NOT_FIXED;
    return count;
}

/* A position shows whether a message has crossed its own channel since the backup. One that was
 * not fixed may have left by another, and then nothing shows it. */
static void distrust_after_restore(struct sender *sender)
{
    uint32_t movable = sender->outlet ? movable_count(sender) : 0;
    sender->ledger.resetting = false;
    sender->ledger.unverified |= movable > 0;
    ledger_save(&sender->ledger);
    if (movable == 0)
        return;
    struct error error;
    fail(&error,
         "the backup held %u messages for it that may since have gone to another instance of their "
         "queue. List them with covey move --dry-run, move any that have with --id, then run START "
         "CHANNEL('%s')",
         movable, sender->status.name);
    review_one(sender);
    sender_halt(sender, error.text);
}

bool senders_open(struct cluster *cluster, struct error *error)
{
    struct qmgr *qm = cluster->qm;
    if (!records_adopt(qm, RECORD_SENDER, adopt_sender, cluster, error))
        return false;
    MAP_EACH (route, &qm->routes, struct route)
        outlet_route_changed(&cluster->router, route);
    for (struct map_pair *stopped = map_after(&qm->stopped_channels, NULL); stopped;
         stopped = map_after(&qm->stopped_channels, stopped->key))
        sender_find(cluster, stopped->key);
    recover_doubts(cluster);
    review_all(&cluster->review);
    MAP_EACH (sender, &cluster->senders, struct sender) {
        if (sender->outlet)
            outlet_ask_the_way(sender->outlet);
        if (qm->restored)
            distrust_after_restore(sender);
    }
    reallocate_all_soon(cluster);
    return true;
}

void senders_free(struct cluster *cluster)
{
    timer_stop(&cluster->review);
    timer_stop(&cluster->reallocation);
    MAP_EACH (sender, &cluster->senders, struct sender)
        sender_free(sender);
}
