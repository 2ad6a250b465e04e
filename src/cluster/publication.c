#include "cluster/publication.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/exchange.h"
#include "cluster/interest.h"
#include "cluster/rescue.h"
#include "cluster/sender.h"
#include "cluster/suspension.h"
#include "cluster/transmission.h"

#define RENEWAL_CHECK_MS (DAY_MS / 24)

static void add_names(const struct qmgr *qm, const char *name, const char *namelist,
                      struct map *set)
{
    if (*name)
        set_add(set, name);
    const struct object *list = object_find(qm, CLASS_NAMELIST, namelist);
    for (const char *rest = list ? attr_text(list->attributes, ATTR_NAMES) : ""; *rest;) {
        mq_name item;
        size_t length = strcspn(rest, ",");
        text_copy(item, MIN(length + 1, sizeof item), rest);
        if (*item)
            set_add(set, item);
        rest += length + (rest[length] == ',');
    }
}

void clusters_of(const struct qmgr *qm, const struct attributes *attributes, struct map *set)
{
    if (attributes_have(attributes, ATTR_CLUSNL))
        add_names(qm, attr_text(attributes, ATTR_CLUSTER), attr_text(attributes, ATTR_CLUSNL), set);
}

/* Takes the fact. */
static void issue(struct cluster *cluster, struct fact *fact)
{
    fact->sequence = ++cluster->last_sequence;
    fact->issued_ms = fact->learned_ms = cluster->qm->scheduler->wall_ms;
    exchange_adopt(cluster, fact, NULL);
}

static struct fact *own_fact(const struct cluster *cluster, enum fact_kind kind,
                             const struct object *object, const char *cluster_name)
{
    struct fact *fact = NEW(struct fact);
    fact->kind = kind;
    TEXT_COPY(fact->qmid, cluster->qm->qmid);
    TEXT_COPY(fact->cluster, cluster_name);
    TEXT_COPY(fact->name, object->name);
    TEXT_COPY(fact->qmgr, cluster->qm->name);
    fact->born_ms = cluster->qm->created_ms;
    fact->altered_ms = object->altered_ms;
    fact->type = object->type;
    return fact;
}

static int listening_port(const struct qmgr *qm)
{
    MAP_EACH (listener, &qm->objects[CLASS_LISTENER], struct object) {
        if (listener->listening && attr_int(listener->attributes, ATTR_PORT) != 0)
            return attr_int(listener->attributes, ATTR_PORT);
    }
    return MQ_DEFAULT_PORT;
}

static struct fact *member_fact(const struct cluster *cluster, const struct object *channel,
                                const char *cluster_name)
{
    struct fact *fact = own_fact(cluster, FACT_MEMBER, channel, cluster_name);
    fact->full_repository = set_has(&cluster->full_in, cluster_name);
    fact->suspended = suspended_in(cluster, cluster_name);
    fact->attributes = attributes_copy(channel->attributes);
    if (!*attr_text(fact->attributes, ATTR_CONNAME)) {
        mq_conn_name conn_name;
        text_format(conn_name, sizeof conn_name, "%s(%d)", cluster->qm->host->name,
                    listening_port(cluster->qm));
        attr_set_text(fact->attributes, ATTR_CONNAME, conn_name);
    }
    return fact;
}

static struct fact *queue_fact(const struct cluster *cluster, const struct object *queue,
                               const char *cluster_name)
{
    bool alias = queue->type == OBJECT_QREMOTE && !*attr_text(queue->attributes, ATTR_RNAME);
    struct fact *fact =
        own_fact(cluster, alias ? FACT_QMGR_ALIAS : FACT_QUEUE, queue, cluster_name);
    fact->attributes = attributes_convert(queue->attributes, OBJECT_QCLUSTER);
    fact->has_consumer = rescue_has_consumer(cluster, queue);
    fact->limits_length = queue->queue != NULL;
    if (fact->limits_length)
        fact->length_max = (uint32_t)MIN(attr_int(queue->attributes, ATTR_MAXMSGL),
                                         qmgr_int(cluster->qm, ATTR_MAXMSGL));
    return fact;
}

/* Issues what the object should now say, and notes those facts in `kept`. */
static void assert_object(struct cluster *cluster, const struct object *object, bool again,
                          struct map *kept)
{
    struct map names = {0};
    clusters_of(cluster->qm, object->attributes, &names);
    MAP_EACH (name, &names, const char) {
        if (!set_has(&cluster->memberships, name))
            continue;
        struct fact *fact = object->type == OBJECT_CLUSRCVR ? member_fact(cluster, object, name)
                                                            : queue_fact(cluster, object, name);
        const struct fact *held = repository_find(&cluster->repository, fact);
        set_add(kept, fact_key(fact).text);
        if (held && !again && fact_same_content(held, fact))
            fact_free(fact);
        else
            issue(cluster, fact);
    }
    set_clear(&names);
}

static void withdraw_others(struct cluster *cluster, struct key prefix, const struct map *kept)
{
    struct map stale = {0};
    MAP_EACH_WITHIN (fact, &cluster->repository.by_owner, &prefix, struct fact) {
        if (!fact->withdrawn && !set_has(kept, fact_key(fact).text))
            map_add(&stale, fact_key(fact).text, fact_copy(fact));
    }
    for (struct fact *fact; (fact = map_take_first(&stale));) {
        fact->withdrawn = true;
        issue(cluster, fact);
    }
}

static void publish_queue(struct cluster *cluster, const char *name)
{
    struct map kept = {0};
    const struct object *queue = object_find(cluster->qm, CLASS_QUEUE, name);
    if (queue)
        assert_object(cluster, queue, false, &kept);
    withdraw_others(cluster, facts_of_queue(cluster->qm->qmid, FACT_QUEUE, name), &kept);
    withdraw_others(cluster, facts_of_queue(cluster->qm->qmid, FACT_QMGR_ALIAS, name), &kept);
    set_clear(&kept);
    rescue_reconsider(cluster, name);
}

static void find_memberships(struct cluster *cluster)
{
    struct qmgr *qm = cluster->qm;
    set_clear(&cluster->memberships);
    set_clear(&cluster->full_in);
    MAP_EACH (channel, &qm->objects[CLASS_CHANNEL], struct object) {
        if (channel->type == OBJECT_CLUSRCVR)
            clusters_of(qm, channel->attributes, &cluster->memberships);
    }
    add_names(qm, qmgr_text(qm, ATTR_REPOS), qmgr_text(qm, ATTR_REPOSNL), &cluster->full_in);
    cluster->repository.generation++;
}

static void drop_expired(struct cluster *cluster)
{
    int64_t now_ms = cluster->qm->scheduler->wall_ms;
    bool dropped_live = false;
    MAP_EACH (fact, &cluster->repository.by_owner, struct fact) {
        if (now_ms - fact->issued_ms < FACT_LIFETIME_MS)
            continue;
        dropped_live |= !fact->withdrawn;
        repository_drop(&cluster->repository, fact);
    }
    /* If the clock jumped, the others still hold them. */
    if (dropped_live)
        exchange_start_over(cluster);
}

static void check_ages(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, renewal);
    struct key own = facts_of_owner(cluster->qm->qmid);
    bool due = false;
    MAP_EACH_WITHIN (fact, &cluster->repository.by_owner, &own, struct fact)
        due |= !fact->withdrawn &&
               llabs(cluster->qm->scheduler->wall_ms - fact->issued_ms) >= FACT_RENEWAL_MS;
    if (due)
        publication_renew(cluster);
    drop_expired(cluster);
    if (cluster->repository.by_owner.count > 0)
        timer_start(cluster->qm->scheduler, timer, RENEWAL_CHECK_MS, check_ages);
}

static void publish_everything(struct cluster *cluster, bool again)
{
    struct qmgr *qm = cluster->qm;
    struct map kept = {0};
    find_memberships(cluster);
    MAP_EACH (channel, &qm->objects[CLASS_CHANNEL], struct object) {
        if (channel->type == OBJECT_CLUSRCVR)
            assert_object(cluster, channel, again || cluster->announce, &kept);
    }
    MAP_EACH (queue, &qm->objects[CLASS_QUEUE], struct object)
        assert_object(cluster, queue, again, &kept);
    withdraw_others(cluster, facts_of_owner(qm->qmid), &kept);
    set_clear(&kept);
    cluster->everything_changed = cluster->announce = false;

    /* Only now: a withdrawal needs the old roles to travel. */
    exchange_roles_changed(cluster);
    interests_recheck(cluster);
    senders_review_soon(cluster);
    rescue_reconsider(cluster, NULL);
    if (cluster->repository.by_owner.count > 0 && !timer_pending(&cluster->renewal))
        timer_start(qm->scheduler, &cluster->renewal, RENEWAL_CHECK_MS, check_ages);
}

void publication_renew(struct cluster *cluster)
{
    publish_everything(cluster, true);
}

static void publish_changes(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, publish);
    if (cluster->everything_changed)
        publish_everything(cluster, false);
    for (char *name; (name = map_take_first(&cluster->changed_queues)); free(name))
        publish_queue(cluster, name);
}

void publication_object_changed(struct router *router, enum object_class class, const char *name)
{
    struct cluster *cluster = cluster_of(router);
    if (class == CLASS_QUEUE) {
        set_add(&cluster->changed_queues, name);
        transmission_queue_changed(cluster, name);
        sender_transmission_queue_changed(cluster, name);
    } else {
        cluster->everything_changed = true;
    }
    /* Members whose channels to here are retrying take a new issue as a sign of life. */
    cluster->announce |= class == CLASS_LISTENER;
    timer_soon(cluster->qm->scheduler, &cluster->publish, publish_changes);
}

void publication_correct(struct cluster *cluster, struct fact *held)
{
    const struct fact *truth = repository_find(&cluster->repository, held);
    bool wrong = truth ? fact_supersedes(held, truth) ||
                             (held->sequence == truth->sequence && !fact_same_content(held, truth))
                       : !held->withdrawn;
    cluster->last_sequence = MAX(cluster->last_sequence, held->sequence);
    if (wrong) {
        struct fact *fact = fact_copy(truth ? truth : held);
        fact->withdrawn |= !truth;
        issue(cluster, fact);
    }
    fact_free(held);
}

bool publication_open(struct cluster *cluster, struct error *error)
{
    cluster->last_sequence = (uint64_t)cluster->qm->epoch << 28;
    if (!suspensions_open(cluster, error))
        return false;
    MAP_EACH (queue, &cluster->qm->objects[CLASS_QUEUE], struct object)
        transmission_queue_changed(cluster, queue->name);
    publish_everything(cluster, false);
    return true;
}

void publication_free(struct cluster *cluster)
{
    timer_stop(&cluster->publish);
    timer_stop(&cluster->renewal);
    set_clear(&cluster->memberships);
    set_clear(&cluster->full_in);
    set_clear(&cluster->changed_queues);
    suspensions_free(cluster);
}
