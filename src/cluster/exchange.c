#include "cluster/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "cluster/advice.h"
#include "cluster/audience.h"
#include "cluster/interest.h"
#include "cluster/publication.h"
#include "cluster/reallocation.h"
#include "cluster/rescue.h"
#include "cluster/sender.h"
#include "qmgr/log.h"

enum {
    CLUSTERS_MAX = 512,
    FACTS_MAX = 1000 * 1000,
    SUBSCRIPTIONS_MAX = 200 * 1000,
};

static void send_subscription(struct exchange *exchange, enum frame_type type, const char *cluster,
                              enum name_kind kind, const char *name)
{
    struct frame frame = {.type = type, .subscription.kind = kind};
    TEXT_COPY(frame.subscription.cluster, cluster);
    TEXT_COPY(frame.subscription.name, name);
    session_send(exchange->session, &frame);
}

static void send_everything(struct exchange *exchange, const struct footing *footing)
{
    const struct cluster *cluster = exchange->session->cluster;
    audience_brief(exchange, footing);
    if (!subscribes(exchange, footing))
        return;
    MAP_EACH (interest, &cluster->interests, struct interest)
        send_subscription(exchange, FRAME_SUBSCRIBE, footing->cluster, interest->kind,
                          interest->name);
}

static void act_on_footings(struct exchange *exchange)
{
    list_remove(&exchange->repository_node);
    MAP_EACH (footing, &exchange->footings, struct footing) {
        if (footing->full_there && !list_linked(&exchange->repository_node))
            list_append(&exchange->session->cluster->repository_exchanges,
                        &exchange->repository_node);
        if (footing->changed && footing->here && footing->there) {
            send_everything(exchange, footing);
            advise_on_partner(exchange->session, footing->cluster, footing->full_here,
                              footing->full_there);
        }
        footing->changed = false;
        if (!footing->here && !footing->there)
            free(map_remove(&exchange->footings, footing->cluster));
    }
}

static void set_role(struct exchange *exchange, const char *cluster, bool here, bool in, bool full)
{
    struct footing *footing = map_get(&exchange->footings, cluster);
    if (!footing) {
        footing = NEW(struct footing);
        TEXT_COPY(footing->cluster, cluster);
        map_add(&exchange->footings, cluster, footing);
    }
    bool *was_in = here ? &footing->here : &footing->there;
    bool *was_full = here ? &footing->full_here : &footing->full_there;
    footing->changed |= *was_in != in || *was_full != full;
    *was_in = in;
    *was_full = full;
}

static void set_roles(struct exchange *exchange, bool here, const struct map *in,
                      const struct map *full)
{
    MAP_EACH (footing, &exchange->footings, struct footing) {
        if (!set_has(in, footing->cluster))
            set_role(exchange, footing->cluster, here, false, false);
    }
    MAP_EACH (name, in, const char)
        set_role(exchange, name, here, true, set_has(full, name));
}

static void channel_clusters(const struct session *session, struct map *names)
{
    const struct cluster *cluster = session->cluster;
    const struct object *channel = object_find(cluster->qm, CLASS_CHANNEL, session->channel);
    if (channel)
        clusters_of(cluster->qm, channel->attributes, names);
    if (!session->dialed)
        return;
    struct key prefix = key_join(session->channel, NULL);
    MAP_EACH_WITHIN (member, &cluster->repository.by_channel, &prefix, struct fact) {
        if (!member->withdrawn && set_has(&cluster->memberships, member->cluster))
            set_add(names, member->cluster);
    }
}

/* ROLES is a byte that asks for everything again, then each cluster's name and a byte that says
 * whether this end is a full repository there. */
static void state_roles(struct exchange *exchange, bool always, bool start_over)
{
    const struct map *full_in = &exchange->session->cluster->full_in;
    struct map names = {0};
    channel_clusters(exchange->session, &names);
    if (names.count > CLUSTERS_MAX)
        qmgr_log_limited(exchange->session->cluster->qm, "CVY4026E",
                         "Channel %s is in %zu clusters, and carries only the last %d by name. "
                         "Give the others a channel of their own.",
                         exchange->session->channel, names.count, CLUSTERS_MAX);
    while (names.count > CLUSTERS_MAX)
        free(map_take_first(&names));
    set_roles(exchange, true, &names, full_in);

    bool changed = always;
    MAP_EACH (footing, &exchange->footings, struct footing)
        changed |= footing->changed |= start_over;
    if (changed) {
        struct writer out = {0};
        write_u8(&out, start_over);
        MAP_EACH (name, &names, const char) {
            write_text(&out, name);
            write_u8(&out, set_has(full_in, name));
        }
        session_send(exchange->session,
                     &(struct frame){.type = FRAME_ROLES, .bytes = writer_slice(&out)});
        writer_free(&out);
        act_on_footings(exchange);
    }
    set_clear(&names);
}

static bool receive_roles(struct exchange *exchange, struct slice bytes)
{
    struct reader in = reader_of(bytes);
    struct map names = {0};
    struct map full = {0};
    bool start_over = read_u8(&in) != 0;
    while (!in.failed && in.rest.length > 0) {
        mq_name name;
        read_text(&in, name, sizeof name);
        in.failed |= !mq_name_valid(name, MQ_NAME_LENGTH) || names.count >= CLUSTERS_MAX;
        set_add(&names, name);
        if (read_u8(&in))
            set_add(&full, name);
    }
    if (!in.failed) {
        set_roles(exchange, false, &names, &full);
        bool any_shared = false;
        MAP_EACH (footing, &exchange->footings, struct footing) {
            footing->changed |= start_over;
            any_shared |= footing->here && footing->there;
        }
        if (start_over)
            audience_start_over(exchange);
        act_on_footings(exchange);
        if (!any_shared)
            advise_nothing_shared(exchange->session);
        if (!exchange->heard_roles && exchange->session->dialed)
            session_send_bare(exchange->session, FRAME_PING);
        exchange->heard_roles = true;
    }
    set_clear(&names);
    set_clear(&full);
    return !in.failed;
}

/* Only a full repository speaks for others. A partial one keeps only what it will hear of again. */
static bool may_learn(const struct exchange *exchange, const struct fact *fact, bool held)
{
    const struct session *session = exchange->session;
    const struct footing *footing = shared_footing(exchange, fact->cluster);
    if (!footing)
        return false;
    if (!held && session->cluster->repository.by_owner.count >= FACTS_MAX) {
        qmgr_log_limited(session->cluster->qm, "CVY4027E",
                         "The repository is full, with %d records, so %s of %s in cluster %s is "
                         "ignored. Advertise fewer queues, or split the cluster.",
                         FACTS_MAX, fact->name, fact->qmgr, fact->cluster);
        return false;
    }
    if (footing->full_there)
        return true;
    return text_equal(fact->qmid, session->partner.qmid) &&
           (footing->full_here || session->dialed || held);
}

static bool receive_fact(struct exchange *exchange, struct slice bytes)
{
    struct cluster *cluster = exchange->session->cluster;
    struct reader in = reader_of(bytes);
    struct fact *fact = fact_read(&in, cluster->qm->scheduler->wall_ms);
    if (!fact)
        return false;
    if (repository_owns(&cluster->repository, fact)) {
        publication_correct(cluster, fact);
        return true;
    }
    const struct fact *held = repository_find(&cluster->repository, fact);
    /* Two full repositories would otherwise hand a dead member back and forth for ever. An age may
     * also come from a clock that has jumped, so it counts against nothing else. */
    bool expired = !held && set_has(&cluster->full_in, fact->cluster) &&
                   fact->learned_ms - fact->issued_ms >= FACT_LIFETIME_MS;
    if (!expired && may_learn(exchange, fact, held) && (!held || fact_supersedes(fact, held)))
        exchange_adopt(cluster, fact, exchange->session);
    else
        fact_free(fact);
    return true;
}

static bool receive_subscription(struct exchange *exchange, const struct subscription *wish)
{
    const struct footing *footing = shared_footing(exchange, wish->cluster);
    if (!footing || !serves(exchange, footing))
        return true;
    audience_subscribe(exchange, wish);
    send_subscription(exchange, FRAME_SUBSCRIBED, wish->cluster, wish->kind, wish->name);
    return exchange->subscriptions.count <= SUBSCRIPTIONS_MAX;
}

bool exchange_receive(struct session *session, const struct frame *frame)
{
    struct exchange *exchange = session->exchange;
    if (!exchange)
        return false;
    switch (frame->type) {
    case FRAME_ROLES:
        return receive_roles(exchange, frame->bytes);
    case FRAME_FACT:
        return receive_fact(exchange, frame->bytes);
    case FRAME_SUBSCRIBE:
        return receive_subscription(exchange, &frame->subscription);
    case FRAME_UNSUBSCRIBE:
        audience_unsubscribe(exchange, &frame->subscription);
        return true;
    case FRAME_UNREACHABLE:
        advise_on_being_unreachable(session, &frame->unreachable);
        return true;
    case FRAME_SUBSCRIBED:
        if (shared_footing(exchange, frame->subscription.cluster))
            interest_answered(session->cluster, &frame->subscription);
        return true;
    default:
        return false;
    }
}

void exchange_adopt(struct cluster *cluster, struct fact *fact, const struct session *source)
{
    const struct fact *old = repository_find(&cluster->repository, fact);
    bool newcomer = !old || old->withdrawn;
    repository_put(&cluster->repository, fact);
    audience_announce(cluster, fact, source);
    rescue_wake(cluster, fact->kind == FACT_QUEUE ? fact->name : NULL);
    if (!repository_owns(&cluster->repository, fact))
        reallocate_all_soon(cluster);
    if (fact->kind == FACT_MEMBER && !repository_owns(&cluster->repository, fact)) {
        if (newcomer)
            advise_on_newcomer(cluster, fact);
        sender_member_changed(cluster, fact, newcomer);
        const struct sender *sender = map_get(&cluster->senders, fact->name);
        if (sender && sender->session.exchange)
            state_roles(sender->session.exchange, false, false);
    }
}

void exchange_roles_changed(struct cluster *cluster)
{
    LIST_EACH (exchange, &cluster->exchanges, struct exchange, node)
        state_roles(exchange, false, false);
}

void exchange_start_over(struct cluster *cluster)
{
    LIST_EACH (exchange, &cluster->exchanges, struct exchange, node)
        state_roles(exchange, true, true);
}

void exchange_subscribe(struct cluster *cluster, enum name_kind kind, const char *name, bool wanted)
{
    LIST_EACH (exchange, &cluster->repository_exchanges, struct exchange, repository_node) {
        MAP_EACH (footing, &exchange->footings, struct footing) {
            if (subscribes(exchange, footing))
                send_subscription(exchange, wanted ? FRAME_SUBSCRIBE : FRAME_UNSUBSCRIBE,
                                  footing->cluster, kind, name);
        }
    }
}

bool exchange_has_repository(const struct cluster *cluster)
{
    LIST_EACH (exchange, &cluster->repository_exchanges, struct exchange, repository_node) {
        MAP_EACH (footing, &exchange->footings, struct footing) {
            if (subscribes(exchange, footing))
                return true;
        }
    }
    return false;
}

void exchange_report_unreachable(struct cluster *cluster, const struct unreachable *report)
{
    const struct fact *member = repository_channel_owner(&cluster->repository, report->channel);
    if (!member || !set_has(&cluster->full_in, member->cluster))
        return;
    LIST_EACH (exchange, &cluster->exchanges, struct exchange, node) {
        if (exchange->told_unreachable || exchange->session->dialed ||
            !text_equal(exchange->session->partner.qmid, member->qmid))
            continue;
        exchange->told_unreachable = true;
        session_send(exchange->session,
                     &(struct frame){.type = FRAME_UNREACHABLE, .unreachable = *report});
    }
}

void exchange_begin(struct session *session)
{
    struct exchange *exchange = NEW(struct exchange);
    exchange->session = session;
    session->exchange = exchange;
    text_format(exchange->number, sizeof exchange->number, "%" PRIu64,
                ++session->cluster->exchanges_begun);
    list_append(&session->cluster->exchanges, &exchange->node);
    state_roles(exchange, true, false);
}

void exchange_end(struct session *session)
{
    struct exchange *exchange = session->exchange;
    if (!exchange)
        return;
    while (exchange->footings.count > 0)
        free(map_take_first(&exchange->footings));
    audience_leave(exchange);
    list_remove(&exchange->repository_node);
    list_remove(&exchange->node);
    free(exchange);
    session->exchange = NULL;
}

void exchange_pong(struct session *session)
{
    if (session->exchange && session->exchange->heard_roles)
        session->exchange->in_step = true;
}

bool exchange_in_step(const struct session *session)
{
    return session->exchange && session->exchange->in_step;
}
