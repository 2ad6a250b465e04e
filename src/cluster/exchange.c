#include "cluster/exchange.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/advice.h"
#include "cluster/interest.h"
#include "cluster/publication.h"
#include "cluster/reallocation.h"
#include "cluster/rescue.h"
#include "cluster/sender.h"

enum {
    CLUSTERS_MAX = 512,
    FACTS_MAX = 1000 * 1000,
    SUBSCRIPTIONS_MAX = 200 * 1000,
};

/* One cluster that a session's channel is in, at either end. */
struct footing {
    mq_name cluster;
    bool here;
    bool there;
    bool full_here;
    bool full_there;
    bool changed;
};

struct exchange {
    struct session *session;
    struct list_node node;
    struct map footings;
    struct map subscriptions; /* the partner's */
    struct map owners_sent;   /* members whose queues it has heard of: cluster, QMID */
    bool heard_roles;
    bool in_step;
};

static const struct footing *shared_footing(const struct exchange *exchange, const char *cluster)
{
    const struct footing *footing = map_get(&exchange->footings, cluster);
    return footing && footing->here && footing->there ? footing : NULL;
}

/* A partial repository subscribes on the channels that it dials. */
static bool subscribes(const struct exchange *exchange, const struct footing *footing)
{
    return exchange->session->dialed && footing->here && footing->there && footing->full_there &&
           !footing->full_here;
}

static bool serves(const struct exchange *exchange, const struct footing *footing)
{
    return !exchange->session->dialed && footing->full_here && !footing->full_there;
}

static struct key subscription_key(const char *cluster, enum name_kind kind, const char *name)
{
    return key_join(cluster, kind == NAME_QUEUE ? "Q" : "M", name, NULL);
}

static bool subscribed_to(const struct exchange *exchange, const struct fact *fact)
{
    bool member = fact->kind == FACT_MEMBER;
    struct key key =
        subscription_key(fact->cluster, fact->kind == FACT_QUEUE ? NAME_QUEUE : NAME_QMGR,
                         member ? fact->qmgr : fact->name);
    return set_has(&exchange->subscriptions, key.text) ||
           (member &&
            set_has(&exchange->owners_sent, key_join(fact->cluster, fact->qmid, NULL).text));
}

static bool should_hear(const struct exchange *exchange, const struct fact *fact)
{
    const struct session *session = exchange->session;
    const struct footing *footing = shared_footing(exchange, fact->cluster);
    if (!footing)
        return false;
    if (footing->full_here && footing->full_there)
        return true;
    if (repository_owns(&session->cluster->repository, fact) &&
        (fact->kind == FACT_MEMBER || (footing->full_there && session->dialed)))
        return true;
    return serves(exchange, footing) && (fact->full_repository || subscribed_to(exchange, fact));
}

static void send_fact(struct exchange *exchange, const struct fact *fact)
{
    struct writer out = {0};
    fact_write(&out, fact, exchange->session->cluster->qm->scheduler->wall_ms);
    session_send(exchange->session,
                 &(struct frame){.type = FRAME_FACT, .bytes = writer_slice(&out)});
    writer_free(&out);
}

/* A subscriber needs the way to a queue's host before the queue, and must hear when it changes. */
static void tell(struct exchange *exchange, const struct fact *fact)
{
    const struct repository *repository = &exchange->session->cluster->repository;
    if (serves(exchange, shared_footing(exchange, fact->cluster)) &&
        set_add(&exchange->owners_sent, key_join(fact->cluster, fact->qmid, NULL).text)) {
        struct key channels = facts_of_kind(fact->qmid, FACT_MEMBER);
        MAP_EACH_WITHIN (member, &repository->by_owner, &channels, struct fact) {
            if (member != fact && text_equal(member->cluster, fact->cluster))
                send_fact(exchange, member);
        }
    }
    send_fact(exchange, fact);
}

static void tell_within(struct exchange *exchange, const struct map *index, struct key prefix,
                        const char *cluster)
{
    MAP_EACH_WITHIN (fact, index, &prefix, struct fact) {
        if (text_equal(fact->cluster, cluster) && should_hear(exchange, fact))
            tell(exchange, fact);
    }
}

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
    struct session *session = exchange->session;
    struct cluster *cluster = session->cluster;
    const struct repository *repository = &cluster->repository;
    if (footing->full_here && footing->full_there) {
        tell_within(exchange, &repository->by_owner, (struct key){""}, footing->cluster);
        return;
    }
    tell_within(exchange, &repository->by_owner, facts_of_owner(cluster->qm->qmid),
                footing->cluster);
    LIST_EACH (fact, &repository->full_repositories, struct fact, repository_node) {
        if (text_equal(fact->cluster, footing->cluster) && should_hear(exchange, fact))
            tell(exchange, fact);
    }
    /* The partner's own facts go back to it, so that it can correct what is out of date. */
    struct key theirs = facts_of_owner(session->partner.qmid);
    MAP_EACH_WITHIN (fact, &repository->by_owner, &theirs, struct fact) {
        if (text_equal(fact->cluster, footing->cluster))
            send_fact(exchange, fact);
    }
    if (!subscribes(exchange, footing))
        return;
    MAP_EACH (interest, &cluster->interests, struct interest)
        send_subscription(exchange, FRAME_SUBSCRIBE, footing->cluster, interest->kind,
                          interest->name);
}

static void act_on_footings(struct exchange *exchange)
{
    MAP_EACH (footing, &exchange->footings, struct footing) {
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
            set_clear(&exchange->owners_sent);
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
    if (!footing || (!held && session->cluster->repository.by_owner.count >= FACTS_MAX))
        return false;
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
    bool expired = fact->learned_ms - fact->issued_ms >= FACT_LIFETIME_MS;
    if (!expired && may_learn(exchange, fact, held) && (!held || fact_supersedes(fact, held)))
        exchange_adopt(cluster, fact, exchange->session);
    else
        fact_free(fact);
    return true;
}

static bool receive_subscription(struct exchange *exchange, const struct frame *frame)
{
    const struct subscription *wish = &frame->subscription;
    const struct repository *repository = &exchange->session->cluster->repository;
    const struct footing *footing = shared_footing(exchange, wish->cluster);
    struct key key = subscription_key(wish->cluster, wish->kind, wish->name);
    if (frame->type == FRAME_UNSUBSCRIBE)
        set_remove(&exchange->subscriptions, key.text);
    if (frame->type == FRAME_UNSUBSCRIBE || !footing || !serves(exchange, footing))
        return true;
    set_add(&exchange->subscriptions, key.text);
    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++) {
        if ((kind == FACT_QUEUE) == (wish->kind == NAME_QUEUE))
            tell_within(exchange, &repository->by_name, facts_named(kind, wish->name),
                        wish->cluster);
    }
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
    case FRAME_UNSUBSCRIBE:
        return receive_subscription(exchange, frame);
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
    LIST_EACH (exchange, &cluster->exchanges, struct exchange, node) {
        /* An owner hears its own facts only at the start, or two live copies would never rest. */
        if (exchange->session != source && should_hear(exchange, fact) &&
            !text_equal(fact->qmid, exchange->session->partner.qmid))
            tell(exchange, fact);
    }
    rescue_wake(cluster, fact->kind == FACT_QUEUE ? fact->name : NULL);
    if (!repository_owns(&cluster->repository, fact))
        reallocate_all_soon(cluster);
    if (fact->kind == FACT_MEMBER && !repository_owns(&cluster->repository, fact)) {
        if (newcomer)
            advise_on_newcomer(cluster, fact);
        sender_member_changed(cluster, fact, newcomer);
        LIST_EACH (exchange, &cluster->exchanges, struct exchange, node) {
            if (exchange->session->dialed && text_equal(exchange->session->channel, fact->name))
                state_roles(exchange, false, false);
        }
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
    LIST_EACH (exchange, &cluster->exchanges, struct exchange, node) {
        MAP_EACH (footing, &exchange->footings, struct footing) {
            if (subscribes(exchange, footing))
                send_subscription(exchange, wanted ? FRAME_SUBSCRIBE : FRAME_UNSUBSCRIBE,
                                  footing->cluster, kind, name);
        }
    }
}

bool exchange_has_repository(const struct cluster *cluster)
{
    LIST_EACH (exchange, &cluster->exchanges, struct exchange, node) {
        MAP_EACH (footing, &exchange->footings, struct footing) {
            if (subscribes(exchange, footing))
                return true;
        }
    }
    return false;
}

void exchange_begin(struct session *session)
{
    struct exchange *exchange = NEW(struct exchange);
    exchange->session = session;
    session->exchange = exchange;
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
    set_clear(&exchange->subscriptions);
    set_clear(&exchange->owners_sent);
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
