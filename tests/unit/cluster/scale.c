#include "unit/unit.h"

#include "fakes/crowd.h"

static struct crowd_cost cost_among(size_t members)
{
    struct crowd crowd = crowd_define(members, 3);
    crowd_form(&crowd);
    crowd_use(&crowd);
    world_advance(crowd.world, 60 * INT64_C(1000));
    struct crowd_cost cost = crowd_cost(&crowd);
    crowd_free(&crowd);
    return cost;
}

TEST(a_partial_repositorys_work_does_not_grow_with_the_cluster)
{
    struct crowd_cost small = cost_among(6);
    struct crowd_cost large = cost_among(48);
    assert_int_equal(large.facts, small.facts);
    /* Which full repository speaks first varies, and with it a few repeated facts. */
    assert_in_range(large.bytes, 1, small.bytes + small.bytes / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_partial_repositorys_work_does_not_grow_with_the_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
