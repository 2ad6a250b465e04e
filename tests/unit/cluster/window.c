/* How much a channel sends ahead of its answers. */
#include "fixture.h"

static void answer_after(struct member_user *user, int64_t ms)
{
    machine_freeze(a, true);
    put(user, 1);
    pass(ms);
    machine_freeze(a, false);
    world_settle(world);
}

static struct member_user *start_sending(void)
{
    run(s, "START CHANNEL(S.A)");
    return open_on(s, "Q", MQOO_OUTPUT);
}

/* Puts `count` in one unit while A is frozen, and gives how many had been sent to it. */
static int sent_ahead(struct member_user *user, int count)
{
    machine_freeze(a, true);
    uint64_t before = sender_status(s, "S.A").current_sequence;
    for (int i = 0; i < count; i++) {
        prepare_put(user, MQPMO_SYNCPOINT);
        assert_int_equal(finish_put(user), MQRC_NONE);
    }
    application_prepare(&user->app, 0, 0);
    assert_int_equal(application_call(&user->app, mqi_commit), MQRC_NONE);
    world_settle(world);
    int sent = (int)(sender_status(s, "S.A").current_sequence - before);
    machine_freeze(a, false);
    pass(SECONDS(1));
    return sent;
}

TEST(a_near_partner_has_eight_batches_in_doubt_even_after_a_slow_answer)
{
    struct member_user *user = start_sending();
    answer_after(user, 0);
    answer_after(user, 1000);
    assert_int_equal(sent_ahead(user, 1000), 8 * 50);
    expect_each_once("Q", a);
}

TEST(a_distant_partner_has_more_until_it_proves_near)
{
    struct member_user *user = start_sending();
    answer_after(user, 5);
    assert_int_equal(sent_ahead(user, 2000), (8 + 4 * 5) * 50);
    assert_int_equal(sent_ahead(user, 1000), 8 * 50);
    expect_each_once("Q", a);
}

TEST(the_widest_window_is_bounded_in_batches)
{
    run(s, "ALTER CHANNEL(S.A) CHLTYPE(SDR) BATCHSZ(2)");
    struct member_user *user = start_sending();
    answer_after(user, 1000);
    assert_int_equal(sent_ahead(user, 1000), PEER_WINDOW_BATCHES * 2);
    expect_each_once("Q", a);
}

TEST(the_widest_window_is_bounded_in_messages_and_may_all_be_refused)
{
    struct member_user *user = start_sending();
    answer_after(user, 1000);
    run(a, "ALTER QLOCAL(Q) PUT(DISABLED)");
    assert_int_equal(sent_ahead(user, 4500), PEER_WINDOW_MESSAGES);
    expect_depth(a, "Q", 1);
    expect_state(s, "S.A", CHANNEL_RUNNING);
    run(a, "ALTER QLOCAL(Q) PUT(ENABLED)");
    pass(SECONDS(5));
    expect_each_once("Q", a);
}

#define IN_A_PAIR(test) cmocka_unit_test_setup_teardown(test, start_pair, end_world)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_PAIR(a_near_partner_has_eight_batches_in_doubt_even_after_a_slow_answer),
        IN_A_PAIR(a_distant_partner_has_more_until_it_proves_near),
        IN_A_PAIR(the_widest_window_is_bounded_in_batches),
        IN_A_PAIR(the_widest_window_is_bounded_in_messages_and_may_all_be_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
