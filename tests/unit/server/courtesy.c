/* The thread's real scheduling policy, under made-up turns. */
#include "server/courtesy.h"

#include <sched.h>

#include "unit/unit.h"

static struct courtesy courtesy;
static int64_t now_ms;

static int start_afresh(void **state)
{
    (void)state;
    courtesy = (struct courtesy){0};
    now_ms = 1000;
    return sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
}

/* Returns how many of the milliseconds it spent waiting for cores. */
static int run(int ms, int turns_per_ms, int turns_per_ms_when_waiting, size_t links)
{
    int waiting_ms = 0;
    for (; ms > 0; ms--, now_ms++) {
        bool waits = sched_getscheduler(0) == SCHED_BATCH;
        waiting_ms += waits;
        for (int turn = waits ? turns_per_ms_when_waiting : turns_per_ms; turn > 0; turn--)
            courtesy_note_turn(&courtesy, now_ms, links);
    }
    return waiting_ms;
}

TEST(only_many_busy_clients_begin_it_and_quiet_ends_it)
{
    assert_int_equal(run(1000, 30, 30, 1), 0);
    assert_int_equal(run(1000, 3, 3, 4), 0);
    assert_in_range(run(1000, 10, 4, 4), 950, 1000);
    assert_in_range(run(1000, 1, 1, 4), 0, 40);
}

TEST(it_is_seldom_tried_where_it_starves_the_loop)
{
    assert_in_range(run(100 * 1000, 10, 1, 4), 1, 500);
}

TEST(a_policy_that_the_operator_chose_stays)
{
    assert_int_equal(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}), 0);
    assert_int_equal(run(1000, 10, 10, 4) + run(1000, 1, 1, 1), 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_many_busy_clients_begin_it_and_quiet_ends_it, start_afresh),
        cmocka_unit_test_setup(it_is_seldom_tried_where_it_starves_the_loop, start_afresh),
        cmocka_unit_test_setup(a_policy_that_the_operator_chose_stays, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
