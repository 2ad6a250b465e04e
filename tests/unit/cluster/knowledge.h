/* Checks of what a member knows. */
#pragma once

#include "fixture.h"

#define expect_member(machine, name)                                                               \
    expect_shown(machine, "DISPLAY CLUSQMGR(*)", "CLUSQMGR(" name ")")
#define expect_no_member(machine, name)                                                            \
    expect_not_shown(machine, "DISPLAY CLUSQMGR(*)", "CLUSQMGR(" name ")")
#define expect_host(machine, name)                                                                 \
    expect_shown(machine, "DISPLAY QCLUSTER(Q) CLUSQMGR", "CLUSQMGR(" name ")")
#define expect_no_host(machine, name)                                                              \
    expect_not_shown(machine, "DISPLAY QCLUSTER(Q) CLUSQMGR", "CLUSQMGR(" name ")")

static inline void expect_agreement(void)
{
    const struct repository *first = &node_cluster(f1->node)->repository;
    const struct repository *second = &node_cluster(f2->node)->repository;
    assert_int_equal(first->by_owner.count, second->by_owner.count);
    MAP_EACH (fact, &first->by_owner, struct fact) {
        const struct fact *other = repository_find(second, fact);
        assert_true(other && other->sequence == fact->sequence && fact_same_content(fact, other));
    }
}
