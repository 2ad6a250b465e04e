#include "cluster/repository.h"

#include "base/text.h"

static const char *const kind_names[FACT_KIND_COUNT] = {"M", "Q", "A"};

struct key facts_named(enum fact_kind kind, const char *name)
{
    return key_join(kind_names[kind], name, NULL);
}

struct key facts_of_owner(const char *qmid)
{
    return key_join(qmid, NULL);
}

struct key facts_of_kind(const char *qmid, enum fact_kind kind)
{
    return key_join(qmid, kind_names[kind], NULL);
}

struct key facts_of_queue(const char *qmid, enum fact_kind kind, const char *name)
{
    return key_join(qmid, kind_names[kind], name, NULL);
}

struct key fact_key(const struct fact *fact)
{
    return key_join(fact->qmid, kind_names[fact->kind], fact->name, fact->cluster, NULL);
}

static struct key name_key(const struct fact *fact)
{
    bool member = fact->kind == FACT_MEMBER;
    return key_join(kind_names[fact->kind], member ? fact->qmgr : fact->name, fact->qmid,
                    fact->cluster, member ? fact->name : NULL, NULL);
}

static struct key channel_key(const struct fact *fact)
{
    return key_join(fact->name, fact->qmid, fact->cluster, NULL);
}

struct fact *repository_find(const struct repository *repository, const struct fact *like)
{
    return map_get(&repository->by_owner, fact_key(like).text);
}

bool repository_owns(const struct repository *repository, const struct fact *fact)
{
    return text_equal(fact->qmid, repository->qm->qmid);
}

static void enter(struct repository *repository, struct fact *fact)
{
    map_add(&repository->by_owner, fact_key(fact).text, fact);
    map_add(&repository->by_name, name_key(fact).text, fact);
    if (fact->kind == FACT_MEMBER)
        map_add(&repository->by_channel, channel_key(fact).text, fact);
    if (fact->full_repository && !fact->withdrawn)
        list_append(&repository->full_repositories, &fact->repository_node);
    repository->generation++;
}

static void leave(struct repository *repository, struct fact *fact)
{
    map_remove(&repository->by_owner, fact_key(fact).text);
    map_remove(&repository->by_name, name_key(fact).text);
    if (fact->kind == FACT_MEMBER)
        map_remove(&repository->by_channel, channel_key(fact).text);
    list_remove(&fact->repository_node);
    repository->generation++;
    fact_free(fact);
}

void repository_put(struct repository *repository, struct fact *fact)
{
    struct fact *old = repository_find(repository, fact);
    if (old) {
        fact->record = old->record;
        leave(repository, old);
    }
    enter(repository, fact);
    if (repository_owns(repository, fact))
        return;
    struct writer out = {0};
    write_u64(&out, (uint64_t)fact->learned_ms);
    fact_write(&out, fact, fact->learned_ms);
    record_save(repository->qm, &fact->record, RECORD_CLUSTER_FACT, writer_slice(&out));
    writer_free(&out);
}

void repository_drop(struct repository *repository, struct fact *fact)
{
    record_erase(repository->qm, &fact->record);
    leave(repository, fact);
}

static bool adopt_fact(void *context, struct record *record, struct slice bytes)
{
    struct repository *repository = context;
    struct reader in = reader_of(bytes);
    int64_t learned_ms = (int64_t)(read_u64(&in) & INT64_MAX);
    struct fact *fact = fact_read(&in, learned_ms);
    if (!fact)
        return false;
    if (repository_find(repository, fact)) {
        record_erase(repository->qm, &record);
        fact_free(fact);
        return true;
    }
    fact->record = record;
    enter(repository, fact);
    return true;
}

bool repository_open(struct repository *repository, struct qmgr *qm, struct error *error)
{
    repository->qm = qm;
    repository->generation = 1;
    return records_adopt(qm, RECORD_CLUSTER_FACT, adopt_fact, repository, error);
}

void repository_free(struct repository *repository)
{
    MAP_EACH (fact, &repository->by_owner, struct fact)
        leave(repository, fact);
}

const struct fact *repository_channel_owner(const struct repository *repository,
                                            const char *channel)
{
    struct key prefix = key_join(channel, NULL);
    const struct fact *owner = NULL;
    MAP_EACH_WITHIN (fact, &repository->by_channel, &prefix, struct fact) {
        if (!fact->withdrawn && (!owner || fact->born_ms < owner->born_ms))
            owner = fact;
    }
    if (!owner)
        return NULL;
    MAP_EACH_WITHIN (fact, &repository->by_channel, &prefix, struct fact) {
        if (!fact->withdrawn && text_equal(fact->qmgr, owner->qmgr) &&
            (fact->born_ms > owner->born_ms ||
             (fact->born_ms == owner->born_ms && fact->sequence > owner->sequence)))
            owner = fact;
    }
    return owner;
}

/* Two cannot listen at one address, so the younger is the other, created again. */
static bool has_heir_at_address(const struct repository *repository, const struct fact *member)
{
    struct key namesakes = facts_named(FACT_MEMBER, member->qmgr);
    MAP_EACH_WITHIN (other, &repository->by_name, &namesakes, struct fact) {
        if (!other->withdrawn && other->born_ms > member->born_ms &&
            text_equal(attr_text(other->attributes, ATTR_CONNAME),
                       attr_text(member->attributes, ATTR_CONNAME)))
            return true;
    }
    return false;
}

bool repository_is_displaced(const struct repository *repository, const struct fact *member)
{
    const struct fact *owner = repository_channel_owner(repository, member->name);
    return (owner && !text_equal(owner->qmid, member->qmid) &&
            text_equal(owner->qmgr, member->qmgr)) ||
           has_heir_at_address(repository, member);
}

bool repository_is_current(const struct repository *repository, const struct fact *member)
{
    if (member->withdrawn)
        return false;
    if (repository_owns(repository, member))
        return true;
    const struct fact *owner = repository_channel_owner(repository, member->name);
    return owner && text_equal(owner->qmid, member->qmid) &&
           !text_equal(member->qmgr, repository->qm->name) &&
           !has_heir_at_address(repository, member);
}
