/* Messages that are not fixed go to another instance when theirs cannot take them. */
#include "fixture.h"

TEST(only_loose_messages_leave_a_failed_channel)
{
    run(b, "SUSPEND QMGR CLUSTER(C)");
    take_down(a);
    send(s, "Q", NOT_FIXED, 2);
    send(s, "Q", ON_OPEN, 2);
    put_group(open_on(s, "Q", ON_GROUP), 2);
    send_at(s, "Q", "A", NOT_FIXED, 1);
    send(s, "Q", ON_GROUP, 1);
    restart(s);
    run(b, "RESUME QMGR CLUSTER(C)");
    pass(SECONDS(2));
    expect_messages(b, "Q", "1 2 8");
    restart(a);
    pass(SECONDS(2));
    expect_messages(a, "Q", "3 4 5 6 7");
}

TEST(messages_leave_a_stopped_channel_for_a_new_instance)
{
    run(a, "DEFINE QLOCAL(X) CLUSTER(C)");
    struct member_user *user = open_on(s, "X", NOT_FIXED);
    run(s, "STOP CHANNEL(TO.A)");
    put(user, 3);
    run(b, "DEFINE QLOCAL(X) CLUSTER(C)");
    pass(SECONDS(2));
    expect_messages(b, "X", "1 2 3");
}

TEST(messages_committed_after_a_channel_stopped_leave_it)
{
    struct member_user *user = open_on(s, "Q", NOT_FIXED);
    for (int i = 0; i < 4; i++) {
        prepare_put(user, MQPMO_SYNCPOINT);
        assert_int_equal(finish_put(user), MQRC_NONE);
    }
    run(s, "STOP CHANNEL(TO.A)");
    application_prepare(&user->app, 0, 0);
    assert_int_equal(application_call(&user->app, mqi_commit), MQRC_NONE);
    pass(SECONDS(2));
    expect_depth(b, "Q", 4);
}

TEST(the_local_instance_takes_what_cannot_leave)
{
    run(a, "ALTER QMGR CLWLUSEQ(ANY)");
    machine_freeze(b, true);
    send(a, "Q", NOT_FIXED, 6);
    expect_depth(a, "Q", 3);
    pass(SECONDS(6));
    expect_each_once("Q", a);
}

TEST(a_deep_backlog_is_reallocated_whole_and_in_order)
{
    run(b, "SUSPEND QMGR CLUSTER(C)");
    take_down(a);
    send(s, "Q", NOT_FIXED, 2500);
    run(b, "RESUME QMGR CLUSTER(C)");
    pass(SECONDS(2));
    int next = 1;
    for (char *rest = (char *)take_all(b, "Q"); *rest; next++)
        assert_int_equal(strtol(rest, &rest, 10), next);
    assert_int_equal(next, 2501);
}

TEST(an_instance_gets_its_share_again_once_it_has_room)
{
    run(a, "ALTER QLOCAL(Q) MAXDEPTH(0)");
    struct member_user *user = open_on(s, "Q", NOT_FIXED);
    put(user, 10);
    expect_depth(b, "Q", 10);
    run(a, "ALTER QLOCAL(Q) MAXDEPTH(100)");
    pass(SECONDS(2));
    put(user, 10);
    expect_depth(a, "Q", 5);
}

TEST(a_bound_message_that_waits_does_not_hold_up_loose_ones)
{
    run(a, "ALTER QLOCAL(Q) MAXDEPTH(0)");
    send_to_a("Q", 1);
    send(s, "Q", NOT_FIXED, 6);
    pass(SECONDS(2));
    expect_depth(b, "Q", 6);
}

TEST(when_every_instance_is_full_messages_take_the_first_room)
{
    alter_both("MAXDEPTH(0)");
    send(s, "Q", NOT_FIXED, 10);
    pass(SECONDS(30));
    expect_depth(s, XMITQ, 10);
    run(a, "ALTER QLOCAL(Q) MAXDEPTH(100)");
    pass(SECONDS(12));
    expect_each_once("Q", a);
}

TEST(a_backlog_is_not_passed_back_and_forth_between_full_instances)
{
    alter_both("MAXDEPTH(5)");
    send(s, "Q", NOT_FIXED, 3000);
    for (int second = 0; second < 30; second++) {
        take_all(second % 2 ? a : b, "Q");
        pass(SECONDS(1));
    }
    assert_in_range(machine_depth(s, XMITQ), 2800, 2900);
    assert_in_range(node_cluster(s->node)->counters.reallocated, 0, 3000);
}

TEST(a_backlog_for_a_full_instance_goes_to_a_slow_one_and_not_to_dead_letters)
{
    give_dead_letter_queue(a);
    run(a, "ALTER QLOCAL(Q) MAXDEPTH(0)");
    run(b, "ALTER CHANNEL(TO.B) CHLTYPE(CLUSRCVR) BATCHSZ(1)");
    /* One quick answer keeps the channel's window narrow, so B stays slow. */
    send_at(s, "Q", "B", MQOO_OUTPUT, 1);
    run(b, "SUSPEND QMGR CLUSTER(C)");
    send(s, "Q", NOT_FIXED, 1500);
    world->network_delay_ms = 300;
    run(b, "RESUME QMGR CLUSTER(C)");
    pass(SECONDS(20));
    assert_in_range(machine_depth(b, "Q"), 2, 900);
    pass(SECONDS(200));
    expect_each_once("Q", b);
}

TEST(a_full_instance_is_logged_once_a_minute)
{
    run(a, "ALTER QLOCAL(Q) MAXDEPTH(0)");
    send(s, "Q", NOT_FIXED, 2);
    expect_logged(s, "CVY4010W");
    s->log.length = 0;
    for (int second = 0; second < 50; second++) {
        send(s, "Q", NOT_FIXED, 2);
        pass(SECONDS(1));
    }
    expect_not_logged(s, "CVY4010W");
}

TEST(when_every_instance_is_full_messages_become_dead_letters)
{
    give_dead_letter_queue(a);
    give_dead_letter_queue(b);
    alter_both("MAXDEPTH(0)");
    send(s, "Q", NOT_FIXED, 1);
    pass(SECONDS(9));
    expect_depth(s, XMITQ, 1);
    pass(SECONDS(60));
    expect_each_once("DEAD", a, b);
}

TEST(a_message_for_a_deleted_instance_goes_to_another)
{
    run(b, "SUSPEND QMGR CLUSTER(C)");
    struct member_user *user = open_on(s, "Q", NOT_FIXED);
    machine_freeze(a, true);
    put(user, 3);
    machine_freeze(s, true);
    machine_freeze(a, false);
    run(a, "DELETE QLOCAL(Q)");
    machine_freeze(s, false);
    pass(SECONDS(2));
    expect_messages(b, "Q", "1 2 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CLUSTER(only_loose_messages_leave_a_failed_channel),
        IN_A_CLUSTER(messages_leave_a_stopped_channel_for_a_new_instance),
        IN_A_CLUSTER(messages_committed_after_a_channel_stopped_leave_it),
        IN_A_CLUSTER(the_local_instance_takes_what_cannot_leave),
        IN_A_CLUSTER(a_deep_backlog_is_reallocated_whole_and_in_order),
        IN_A_CLUSTER(an_instance_gets_its_share_again_once_it_has_room),
        IN_A_CLUSTER(a_bound_message_that_waits_does_not_hold_up_loose_ones),
        IN_A_CLUSTER(when_every_instance_is_full_messages_take_the_first_room),
        IN_A_CLUSTER(a_backlog_is_not_passed_back_and_forth_between_full_instances),
        IN_A_CLUSTER(a_backlog_for_a_full_instance_goes_to_a_slow_one_and_not_to_dead_letters),
        IN_A_CLUSTER(a_full_instance_is_logged_once_a_minute),
        IN_A_CLUSTER(when_every_instance_is_full_messages_become_dead_letters),
        IN_A_CLUSTER(a_message_for_a_deleted_instance_goes_to_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
