/* Who shares a flush. Time is simulated. */
#include "fakes/steady.h"
#include "unit/qmgr/programs.h"

static struct steady first, second;

static uint64_t flushes(void)
{
    return store_counters(machine_enter(machine)->store)->batches;
}

/* Two producers that start out of step. Returns how many flushes they needed. */
static uint64_t run_both(int64_t linger_ms, int64_t first_ms, int64_t second_ms)
{
    world->linger_ms = linger_ms;
    steady_start(&first, machine, "Q", MQOO_OUTPUT, first_ms);
    world_advance(world, 2);
    steady_start(&second, machine, "Q", MQOO_OUTPUT, second_ms);
    uint64_t before = flushes();
    world_advance(world, 3000);
    steady_end(&first);
    steady_end(&second);
    return flushes() - before;
}

TEST(clients_that_come_back_quickly_share_each_flush)
{
    assert_in_range(run_both(0, 3, 3), 1990, 2050);
    assert_in_range(run_both(5, 3, 3), 990, 1050);
    assert_in_range(first.count, 995, 1001);
    assert_in_range(second.count, 995, 1001);
}

TEST(a_client_that_comes_back_late_is_soon_not_waited_for)
{
    run_both(5, 1, 10);
    assert_in_range(first.count, 2940, 3002);
}

/* As a requester does: back at once after its get, but after its put only once the reply is in. */
TEST(a_client_that_is_late_every_other_time_is_soon_not_waited_for)
{
    world->linger_ms = 5;
    struct program *requester = using("Q");
    struct program *responder = using("Q");
    int64_t began_ms = world_elapsed_ms(world);
    for (int count = 0; count < 300; count++) {
        ok(put(requester, 0, "first"));
        ok(put(requester, 0, "second"));
        ok(put(responder, 0, "reply"));
    }
    assert_in_range(world_elapsed_ms(world) - began_ms, 5, 200);
}

TEST(a_client_that_has_gone_quiet_is_waited_for_once_at_most)
{
    world->linger_ms = 5;
    struct program *busy = using("Q");
    ok(put(using("Q"), 0, "only"));
    int64_t began_ms = world_elapsed_ms(world);
    for (int count = 0; count < 100; count++)
        ok(put(busy, 0, "x"));
    assert_int_equal(world_elapsed_ms(world) - began_ms, 5);
}

TEST(the_loop_may_flush_only_while_all_messages_wait_for_the_log)
{
    struct program *p = using("Q");
    world_advance(world, 1000);
    ok(put(p, 0, "logged"));
    assert_true(qmgr_only_waits_for_log(machine_enter(machine)));
    ok(put_with(p, 0, "quick", persistence = MQPER_NOT_PERSISTENT));
    assert_false(qmgr_only_waits_for_log(machine_enter(machine)));
    world_advance(world, 1000);
    expect_get(p, 0, "logged");
    assert_true(qmgr_only_waits_for_log(machine_enter(machine)));
    expect_get(p, 0, "quick");
    assert_false(qmgr_only_waits_for_log(machine_enter(machine)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QM1(clients_that_come_back_quickly_share_each_flush),
        ON_QM1(a_client_that_comes_back_late_is_soon_not_waited_for),
        ON_QM1(a_client_that_is_late_every_other_time_is_soon_not_waited_for),
        ON_QM1(a_client_that_has_gone_quiet_is_waited_for_once_at_most),
        ON_QM1(the_loop_may_flush_only_while_all_messages_wait_for_the_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
