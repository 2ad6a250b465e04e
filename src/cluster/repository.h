/* The facts that this queue manager holds, its own included. Other members' are kept in the log.
 * Its own are not: they are issued again from the definitions at every start. */
#pragma once

#include "cluster/fact.h"
#include "cluster/name_set.h"

struct repository {
    struct qmgr *qm;
    struct map by_owner;   /* QMID, kind, name, cluster */
    struct map by_name;    /* kind, name (a member's own name), QMID, cluster, channel */
    struct map by_channel; /* members alone: channel, QMID, cluster */
    struct list full_repositories;
    uint64_t generation; /* rises with every change; pointers to facts last until then */
};

bool repository_open(struct repository *repository, struct qmgr *qm, struct error *error);
void repository_free(struct repository *repository);

/* The issue that is held of the same fact, or NULL. */
struct fact *repository_find(const struct repository *repository, const struct fact *like);
/* Takes the fact, in place of any other issue of it. */
void repository_put(struct repository *repository, struct fact *fact);
void repository_drop(struct repository *repository, struct fact *fact);
bool repository_owns(const struct repository *repository, const struct fact *fact);

/* Its key in by_owner. */
struct key fact_key(const struct fact *fact);
/* Prefixes, for MAP_EACH_WITHIN. With no name, facts_named selects the whole kind. */
struct key facts_named(enum fact_kind kind, const char *name);                      /* by_name */
struct key facts_of_owner(const char *qmid);                                        /* by_owner */
struct key facts_of_kind(const char *qmid, enum fact_kind kind);                    /* by_owner */
struct key facts_of_queue(const char *qmid, enum fact_kind kind, const char *name); /* by_owner */

/* The member that a channel's name stands for, or NULL. A queue manager that was created again
 * displaces its older self; among different names the first to exist keeps the channel. */
const struct fact *repository_channel_owner(const struct repository *repository,
                                            const char *channel);
/* For a member fact that is not withdrawn: whether a younger queue manager of the same name has its
 * channel or its address. */
bool repository_is_displaced(const struct repository *repository, const struct fact *member);
/* Whether a member fact is neither withdrawn nor displaced. */
bool repository_is_current(const struct repository *repository, const struct fact *member);
