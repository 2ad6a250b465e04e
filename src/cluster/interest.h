/* The names that a partial repository has asked about, and is kept up to date on. */
#pragma once

#include "cluster/state.h"

struct interest {
    enum name_kind kind;
    mq_name name;
    bool cached; /* instances of it were held before it was asked about */
    struct map answered_in;
    struct list lookups;
    struct list_node unmet_node;
};

void interests_free(struct cluster *cluster);
enum knowledge interest_look_up(struct router *router, enum name_kind kind, const char *name,
                                struct lookup *waiter);
void interest_answered(struct cluster *cluster, const struct subscription *answer);
/* After REFRESH CLUSTER; the name may be an asterisk. */
void interests_unanswer(struct cluster *cluster, const char *name);
/* At the start, and after a change of memberships or roles. Whatever is held of a cluster where
 * this is a partial repository becomes an interest, or it would go stale. */
void interests_recheck(struct cluster *cluster);
