#include "cluster/audience.h"

#include <stdlib.h>

#include "base/text.h"

/* A partner's wish is kept twice: in a set of its own, and in the cluster's index of everyone's. */
static struct key index_key(const struct exchange *exchange, const char *wish)
{
    struct key key;
    text_format(key.text, sizeof key.text, "%s%s", wish, exchange->number);
    return key;
}

static bool add_wish(struct exchange *exchange, struct map *set, struct map *index, struct key wish)
{
    if (!set_add(set, wish.text))
        return false;
    map_add(index, index_key(exchange, wish.text).text, exchange);
    return true;
}

static void clear_wishes(const struct exchange *exchange, struct map *set, struct map *index)
{
    for (char *wish; (wish = map_take_first(set)); free(wish))
        map_remove(index, index_key(exchange, wish).text);
}

static struct key subscription_key(const char *cluster, enum name_kind kind, const char *name)
{
    return key_join(cluster, kind == NAME_QUEUE ? "Q" : "M", name, NULL);
}

static struct key subscription_to(const struct fact *fact)
{
    return subscription_key(fact->cluster, fact->kind == FACT_QUEUE ? NAME_QUEUE : NAME_QMGR,
                            fact->kind == FACT_MEMBER ? fact->qmgr : fact->name);
}

/* By name, so that it hears when the member is created again. */
static struct key owner_of(const struct fact *fact)
{
    return key_join(fact->cluster, fact->qmgr, NULL);
}

static bool follows_owner(const struct exchange *exchange, const struct fact *fact)
{
    return fact->kind == FACT_MEMBER && set_has(&exchange->owners_sent, owner_of(fact).text);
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
    return serves(exchange, footing) &&
           (fact->full_repository || follows_owner(exchange, fact) ||
            set_has(&exchange->subscriptions, subscription_to(fact).text));
}

static void send_fact(struct exchange *exchange, const struct fact *fact)
{
    struct writer out = {0};
    const struct cluster *cluster = exchange->session->cluster;
    /* From its owner a fact is new, whatever that machine's clock has done since. */
    bool own = repository_owns(&cluster->repository, fact);
    fact_write(&out, fact, own ? fact->issued_ms : cluster->qm->scheduler->wall_ms);
    session_send(exchange->session,
                 &(struct frame){.type = FRAME_FACT, .bytes = writer_slice(&out)});
    writer_free(&out);
}

/* A subscriber needs the way to a queue's host before the queue, and must hear when it changes. */
static void tell(struct exchange *exchange, const struct fact *fact)
{
    struct cluster *cluster = exchange->session->cluster;
    if (!should_hear(exchange, fact))
        return;
    if (serves(exchange, shared_footing(exchange, fact->cluster)) &&
        add_wish(exchange, &exchange->owners_sent, &cluster->followers, owner_of(fact))) {
        struct key channels = facts_named(FACT_MEMBER, fact->qmgr);
        MAP_EACH_WITHIN (member, &cluster->repository.by_name, &channels, struct fact) {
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
        if (text_equal(fact->cluster, cluster))
            tell(exchange, fact);
    }
}

/* An owner hears its own facts only at the start, or two live copies would never rest. */
static void pass_on(struct exchange *exchange, const struct fact *fact,
                    const struct session *source)
{
    if (exchange->session != source && !text_equal(fact->qmid, exchange->session->partner.qmid))
        tell(exchange, fact);
}

void audience_announce(struct cluster *cluster, const struct fact *fact,
                       const struct session *source)
{
    bool member = fact->kind == FACT_MEMBER;
    if (member && (fact->full_repository || repository_owns(&cluster->repository, fact))) {
        LIST_EACH (exchange, &cluster->exchanges, struct exchange, node)
            pass_on(exchange, fact, source);
        return;
    }
    LIST_EACH (exchange, &cluster->repository_exchanges, struct exchange, repository_node)
        pass_on(exchange, fact, source);
    struct key owner = owner_of(fact);
    if (member) {
        MAP_EACH_WITHIN (exchange, &cluster->followers, &owner, struct exchange) {
            if (!list_linked(&exchange->repository_node))
                pass_on(exchange, fact, source);
        }
    }
    struct key name = subscription_to(fact);
    MAP_EACH_WITHIN (exchange, &cluster->subscribers, &name, struct exchange) {
        if (!list_linked(&exchange->repository_node) && !follows_owner(exchange, fact))
            pass_on(exchange, fact, source);
    }
}

void audience_brief(struct exchange *exchange, const struct footing *footing)
{
    const struct session *session = exchange->session;
    const struct repository *repository = &session->cluster->repository;
    if (footing->full_here && footing->full_there) {
        tell_within(exchange, &repository->by_owner, (struct key){""}, footing->cluster);
        return;
    }
    tell_within(exchange, &repository->by_owner, facts_of_owner(repository->qm->qmid),
                footing->cluster);
    LIST_EACH (fact, &repository->full_repositories, struct fact, repository_node) {
        if (text_equal(fact->cluster, footing->cluster) && !repository_owns(repository, fact))
            tell(exchange, fact);
    }
    /* The partner's own facts go back to it, so that it can correct what is out of date. */
    struct key theirs = facts_of_owner(session->partner.qmid);
    MAP_EACH_WITHIN (fact, &repository->by_owner, &theirs, struct fact) {
        if (text_equal(fact->cluster, footing->cluster))
            send_fact(exchange, fact);
    }
}

void audience_subscribe(struct exchange *exchange, const struct subscription *wish)
{
    struct cluster *cluster = exchange->session->cluster;
    add_wish(exchange, &exchange->subscriptions, &cluster->subscribers,
             subscription_key(wish->cluster, wish->kind, wish->name));
    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++) {
        if ((kind == FACT_QUEUE) == (wish->kind == NAME_QUEUE))
            tell_within(exchange, &cluster->repository.by_name, facts_named(kind, wish->name),
                        wish->cluster);
    }
}

void audience_unsubscribe(struct exchange *exchange, const struct subscription *wish)
{
    struct key key = subscription_key(wish->cluster, wish->kind, wish->name);
    set_remove(&exchange->subscriptions, key.text);
    map_remove(&exchange->session->cluster->subscribers, index_key(exchange, key.text).text);
}

void audience_start_over(struct exchange *exchange)
{
    clear_wishes(exchange, &exchange->owners_sent, &exchange->session->cluster->followers);
}

void audience_leave(struct exchange *exchange)
{
    audience_start_over(exchange);
    clear_wishes(exchange, &exchange->subscriptions, &exchange->session->cluster->subscribers);
}
