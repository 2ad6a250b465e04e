/* Producers give way to consumers that are a little behind, and to no others. Time is simulated. */
#include "fakes/steady.h"
#include "fixture.h"

enum {
    RUN_MS = 3000
};

static struct steady producer, consumer, other;

static void start_programs(struct machine *from, int32_t put_options, int64_t put_ms,
                           int64_t get_ms)
{
    run(a, "ALTER QLOCAL(Q) MAXDEPTH(99999)");
    run(b, "ALTER QLOCAL(Q) PUT(DISABLED)");
    run(a, "CLEAR QLOCAL(Q)");
    steady_start(&consumer, a, "Q", MQOO_INPUT_SHARED, get_ms);
    steady_start(&producer, from, "Q", put_options, put_ms);
}

/* Returns the producer's rate, in per cent of what it is with nothing in its way. */
static int finish_programs(void)
{
    pass(RUN_MS);
    steady_end(&producer);
    steady_end(&consumer);
    pass(100);
    return (int)(100 * producer.think_ms * producer.count / RUN_MS);
}

TEST(consumers_that_have_over_half_the_speed_keep_up)
{
    for (int64_t put_ms = 2; put_ms <= 4; put_ms++) {
        for (int64_t get_ms = 1; get_ms < 2 * put_ms; get_ms++) {
            start_programs(a, MQOO_OUTPUT, put_ms, get_ms);
            assert_in_range(finish_programs(), MIN(100, 100 * put_ms / get_ms) - 3, 100);
            assert_in_range(machine_depth(a, "Q"), 0, 3);
        }
    }
}

TEST(a_producer_always_keeps_half_its_speed_and_all_of_it_beside_slow_consumers)
{
    for (int64_t get_ms = 2; get_ms <= 30; get_ms += 1 + get_ms / 4) {
        start_programs(a, MQOO_OUTPUT, 1, get_ms);
        assert_in_range(finish_programs(), get_ms > 4 ? 97 : 49, 100);
    }
}

TEST(no_backlog_grows_while_consumers_are_slow_for_a_moment)
{
    start_programs(a, MQOO_OUTPUT, 1, 1);
    pass(1000);
    consumer.think_ms = 3;
    pass(300);
    assert_in_range(machine_depth(a, "Q"), 0, 3);
    consumer.think_ms = 10;
    int before = producer.count;
    finish_programs();
    assert_in_range(producer.count - before, RUN_MS * 9 / 10, RUN_MS + 1);
}

TEST(a_burst_after_a_pause_is_not_held_to_the_consumers_pace)
{
    start_programs(a, MQOO_OUTPUT, 1, 1);
    pass(1000);
    producer.think_ms = 100;
    pass(50);
    int before = producer.count;
    producer.think_ms = 1;
    consumer.think_ms = 4;
    pass(150);
    assert_in_range(producer.count - before, 48, 101);
    finish_programs();
}

TEST(a_producer_that_also_consumes_is_not_held)
{
    start_programs(a, MQOO_OUTPUT | MQOO_INPUT_SHARED, 2, 3);
    assert_in_range(finish_programs(), 99, 100);
}

TEST(messages_that_no_consumer_wants_hold_nobody)
{
    start_programs(a, MQOO_OUTPUT, 2, 1);
    producer.correlation_id.bytes[0] = consumer.correlation_id.bytes[0] = 1;
    steady_start(&other, a, "Q", MQOO_OUTPUT, 4);
    assert_in_range(finish_programs(), 97, 100);
    steady_end(&other);
    assert_in_range(machine_depth(a, "Q"), RUN_MS / 5, RUN_MS);
}

TEST(a_backlog_from_before_the_consumers_came_holds_nobody)
{
    send_to_a("Q", 500);
    steady_start(&consumer, a, "Q", MQOO_INPUT_SHARED, 2);
    steady_start(&producer, a, "Q", MQOO_OUTPUT, 2);
    assert_in_range(finish_programs(), 99, 100);
}

TEST(a_producer_gives_way_to_consumers_on_another_member)
{
    start_programs(s, NOT_FIXED, 2, 3);
    assert_in_range(finish_programs(), 64, 70);
    assert_in_range(machine_depth(a, "Q"), 0, 10);
}

TEST(a_put_that_is_abandoned_while_it_is_held_stands)
{
    for (int64_t ms = 20; ms < 30; ms++) {
        start_programs(a, MQOO_OUTPUT, 2, 3);
        pass(ms);
        int put_count = producer.count + !timer_pending(&producer.thinking);
        steady_end(&producer);
        pass(100);
        steady_end(&consumer);
        assert_int_equal(consumer.count, put_count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CLUSTER(consumers_that_have_over_half_the_speed_keep_up),
        IN_A_CLUSTER(a_producer_always_keeps_half_its_speed_and_all_of_it_beside_slow_consumers),
        IN_A_CLUSTER(no_backlog_grows_while_consumers_are_slow_for_a_moment),
        IN_A_CLUSTER(a_burst_after_a_pause_is_not_held_to_the_consumers_pace),
        IN_A_CLUSTER(a_producer_that_also_consumes_is_not_held),
        IN_A_CLUSTER(messages_that_no_consumer_wants_hold_nobody),
        IN_A_CLUSTER(a_backlog_from_before_the_consumers_came_holds_nobody),
        IN_A_CLUSTER(a_producer_gives_way_to_consumers_on_another_member),
        IN_A_CLUSTER(a_put_that_is_abandoned_while_it_is_held_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
