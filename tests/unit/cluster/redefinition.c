/* Plain channels that are altered, deleted or replaced while they have messages. */
#include "fixture.h"

static void lead_to(struct machine *partner, const char *channel, const char *xmitq)
{
    machine_run(partner, "DEFINE CHANNEL(%s) CHLTYPE(RCVR) REPLACE", channel);
    machine_run(s, "DEFINE CHANNEL(%s) CHLTYPE(SDR) CONNAME('%s') XMITQ(%s) REPLACE", channel,
                partner->address, xmitq);
}

static int start_three(void **state)
{
    start_world(state);
    s = member_listening(world, "S");
    a = member_listening(world, "A");
    b = member_listening(world, "B");
    machine_run(a, "DEFINE QLOCAL(Q)");
    machine_run(b, "DEFINE QLOCAL(Q)");
    machine_run(s, "DEFINE QLOCAL(A) USAGE(XMITQ)");
    machine_run(s, "DEFINE QLOCAL(B) USAGE(XMITQ)");
    lead_to(a, "FIRST", "A");
    machine_run(s, "START CHANNEL(FIRST)");
    return 0;
}

#define AMONG_THREE(test) cmocka_unit_test_setup_teardown(test, start_three, end_world)

static void send_to_b(int count)
{
    send_at(s, "Q", "B", MQOO_OUTPUT, count);
}

TEST(doubt_stays_with_the_channel_that_has_taken_over_a_transmission_queue)
{
    send_to_a("Q", 3);
    run(s, "STOP CHANNEL(FIRST)");
    lead_to(a, "SECOND", "A");
    run(s, "START CHANNEL(SECOND)");
    machine_freeze(a, true);
    send_to_a("Q", 2);
    machine_power_cut(a);
    restart(s);
    machine_freeze(a, false);
    restart(a);
    pass(SECONDS(10));
    machine_mqsc(s, NULL, "START CHANNEL(FIRST)");
    pass(SECONDS(10));
    expect_depth(s, "A", 0);
    expect_messages(a, "Q", "1 2 3 4 5");
}

TEST(a_retrying_channel_follows_its_new_transmission_queue)
{
    machine_crash(a);
    world_settle(world);
    send_to_a("Q", 1);
    send_to_b(1);
    lead_to(b, "FIRST", "B");
    pass(SECONDS(15));
    expect_messages(b, "Q", "2");
    expect_depth(s, "A", 1);
}

TEST(a_running_channel_follows_its_new_transmission_queue)
{
    send_to_a("Q", 1);
    lead_to(b, "FIRST", "B");
    send_to_b(1);
    pass(SECONDS(15));
    expect_messages(a, "Q", "1");
    expect_messages(b, "Q", "2");
}

TEST(a_channel_settles_its_doubt_before_it_follows_a_new_transmission_queue)
{
    put_unanswered(open_at(s, "Q", "A", MQOO_OUTPUT), a, "Q");
    pass(SECONDS(10));
    send_to_a("Q", 1);
    run(s, "DEFINE QREMOTE(BY.B) RNAME(Q) RQMNAME(A) XMITQ(B)");
    send(s, "BY.B", MQOO_OUTPUT, 1);
    run(s, "ALTER CHANNEL(FIRST) CHLTYPE(SDR) XMITQ(B)");
    restart(s);
    a->side = 0;
    pass(SECONDS(15));
    expect_messages(a, "Q", "1 3");
    expect_depth(s, "A", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        AMONG_THREE(doubt_stays_with_the_channel_that_has_taken_over_a_transmission_queue),
        AMONG_THREE(a_retrying_channel_follows_its_new_transmission_queue),
        AMONG_THREE(a_running_channel_follows_its_new_transmission_queue),
        AMONG_THREE(a_channel_settles_its_doubt_before_it_follows_a_new_transmission_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
