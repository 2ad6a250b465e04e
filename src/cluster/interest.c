#include "cluster/interest.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/exchange.h"

enum {
    /* Clients can ask for any number of names that do not exist. */
    UNMET_MAX = 5000
};

static struct key interest_key(enum name_kind kind, const char *name)
{
    return key_join(kind == NAME_QUEUE ? "Q" : "M", name, NULL);
}

static bool lacks_answer(const struct cluster *cluster, const struct interest *interest)
{
    MAP_EACH (name, &cluster->memberships, const char) {
        if (!set_has(&cluster->full_in, name) &&
            !(interest && set_has(&interest->answered_in, name)))
            return true;
    }
    return false;
}

static bool is_met(const struct cluster *cluster, const struct interest *interest)
{
    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++) {
        if ((kind == FACT_QUEUE) != (interest->kind == NAME_QUEUE))
            continue;
        struct key prefix = facts_named(kind, interest->name);
        MAP_EACH_WITHIN (fact, &cluster->repository.by_name, &prefix, struct fact) {
            if (!fact->withdrawn && !repository_owns(&cluster->repository, fact))
                return true;
        }
    }
    return false;
}

/* One cluster's "none" does not end the wait while another has yet to answer. */
static bool is_known(const struct cluster *cluster, const struct interest *interest)
{
    return !lacks_answer(cluster, interest) || (interest->cached && is_met(cluster, interest));
}

static struct interest *interest_new(struct cluster *cluster, enum name_kind kind, const char *name)
{
    struct interest *interest = NEW(struct interest);
    interest->kind = kind;
    TEXT_COPY(interest->name, name);
    map_add(&cluster->interests, interest_key(kind, name).text, interest);
    return interest;
}

static void interest_free(struct interest *interest)
{
    LIST_EACH (lookup, &interest->lookups, struct lookup, node)
        list_remove(&lookup->node);
    list_remove(&interest->unmet_node);
    set_clear(&interest->answered_in);
    free(interest);
}

static void forget_oldest_unmet(struct cluster *cluster)
{
    struct interest *oldest =
        LIST_FIRST_ITEM(&cluster->unmet_interests, struct interest, unmet_node);
    list_remove(&oldest->unmet_node);
    cluster->unmet_count--;
    if (is_met(cluster, oldest) || object_find(cluster->qm, CLASS_QUEUE, oldest->name))
        return;
    exchange_subscribe(cluster, oldest->kind, oldest->name, false);
    interest_free(map_remove(&cluster->interests, interest_key(oldest->kind, oldest->name).text));
}

enum knowledge interest_look_up(struct router *router, enum name_kind kind, const char *name,
                                struct lookup *waiter)
{
    struct cluster *cluster = cluster_of(router);
    if (!lacks_answer(cluster, NULL))
        return KNOWN;
    struct interest *interest = map_get(&cluster->interests, interest_key(kind, name).text);
    if (!interest) {
        if (cluster->unmet_count == UNMET_MAX)
            forget_oldest_unmet(cluster);
        interest = interest_new(cluster, kind, name);
        list_append(&cluster->unmet_interests, &interest->unmet_node);
        cluster->unmet_count++;
        exchange_subscribe(cluster, kind, name, true);
    }
    if (is_known(cluster, interest))
        return KNOWN;
    if (waiter) {
        list_remove(&waiter->node);
        list_append(&interest->lookups, &waiter->node);
    }
    return exchange_has_repository(cluster) ? ASKING : ASKING_NOBODY;
}

static void take_answered(const struct cluster *cluster, struct interest *interest, struct list *to)
{
    if (!list_empty(&interest->lookups) && is_known(cluster, interest))
        list_move_all(to, &interest->lookups);
}

static void wake(struct list *lookups)
{
    for (struct lookup *lookup; (lookup = LIST_FIRST_ITEM(lookups, struct lookup, node));) {
        list_remove(&lookup->node);
        lookup->answered(lookup);
    }
}

void interest_answered(struct cluster *cluster, const struct subscription *answer)
{
    struct interest *interest =
        map_get(&cluster->interests, interest_key(answer->kind, answer->name).text);
    if (!interest)
        return;
    set_add(&interest->answered_in, answer->cluster);
    struct list answered = {0};
    take_answered(cluster, interest, &answered);
    wake(&answered);
}

static void want_what_is_held(struct cluster *cluster)
{
    MAP_EACH (fact, &cluster->repository.by_owner, struct fact) {
        enum name_kind kind = fact->kind == FACT_QUEUE ? NAME_QUEUE : NAME_QMGR;
        const char *name = fact->kind == FACT_MEMBER ? fact->qmgr : fact->name;
        if (fact->withdrawn || repository_owns(&cluster->repository, fact) ||
            set_has(&cluster->full_in, fact->cluster) ||
            map_get(&cluster->interests, interest_key(kind, name).text))
            continue;
        interest_new(cluster, kind, name)->cached = true;
        exchange_subscribe(cluster, kind, name, true);
    }
}

void interests_recheck(struct cluster *cluster)
{
    want_what_is_held(cluster);
    struct list answered = {0};
    MAP_EACH (interest, &cluster->interests, struct interest)
        take_answered(cluster, interest, &answered);
    wake(&answered);
}

void interests_unanswer(struct cluster *cluster, const char *name)
{
    MAP_EACH (interest, &cluster->interests, struct interest) {
        if (text_equal(name, "*"))
            set_clear(&interest->answered_in);
        set_remove(&interest->answered_in, name);
    }
}

void interests_free(struct cluster *cluster)
{
    while (cluster->interests.count > 0)
        interest_free(map_take_first(&cluster->interests));
    cluster->unmet_count = 0;
}
