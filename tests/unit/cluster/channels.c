/* Sending channels, by way of a plain one: commands, retries, doubt and silence. */
#include "fixture.h"

#define IN_A_PAIR(test) cmocka_unit_test_setup_teardown(test, start_pair, end_world)

static struct member_user *start_sending(void)
{
    run(s, "START CHANNEL(S.A)");
    return open_on(s, "Q", MQOO_OUTPUT);
}

TEST(a_plain_sender_runs_from_start_until_stop)
{
    send(s, "Q", MQOO_OUTPUT, 2);
    pass(SECONDS(5));
    expect_depth(s, "A", 2);
    put(start_sending(), 1);
    expect_shown(a, "DISPLAY CHSTATUS(S.A) ALL", "LSTSEQNO(3)");
    expect_refusal(s, "START CHANNEL(S.A) IGNSTATE(NO)", "AMQ9514E");
    restart(s);
    send(s, "Q", MQOO_OUTPUT, 1);
    expect_messages(a, "Q", "1 2 3 4");

    run(s, "STOP CHANNEL(S.A)");
    send(s, "Q", MQOO_OUTPUT, 1);
    restart(s);
    pass(SECONDS(60));
    expect_shown(s, "DISPLAY CHSTATUS(S.A)", "STATUS(STOPPED)");
    expect_depth(a, "Q", 0);
    run(s, "START CHANNEL(S.A)");
    expect_messages(a, "Q", "5");
}

TEST(a_triggered_transmission_queue_starts_its_channel)
{
    run(s, "ALTER QLOCAL(A) TRIGGER");
    expect_state(s, "S.A", CHANNEL_INACTIVE);
    send(s, "Q", MQOO_OUTPUT, 1);
    expect_messages(a, "Q", "1");
}

TEST(a_stopped_receiver_keeps_its_sender_retrying)
{
    struct member_user *user = start_sending();
    run(a, "STOP CHANNEL(S.A)");
    put(user, 2);
    pass(SECONDS(30));
    expect_state(s, "S.A", CHANNEL_RETRYING);
    expect_logged(s, "stopped on A");
    run(a, "START CHANNEL(S.A)");
    pass(SECONDS(2));
    expect_messages(a, "Q", "1 2");
}

TEST(retries_are_counted_by_their_timers_and_end_in_stopped)
{
    run(s, "ALTER CHANNEL(S.A) CHLTYPE(SDR) SHORTRTY(2) SHORTTMR(10) LONGRTY(2) LONGTMR(100)");
    machine_crash(a);
    put(start_sending(), 1);
    pass(SECONDS(19));
    assert_int_equal(sender_status(s, "S.A").short_retries_left, 0);
    assert_int_equal(sender_status(s, "S.A").long_retries_left, 2);
    pass(SECONDS(200));
    expect_state(s, "S.A", CHANNEL_RETRYING);
    pass(SECONDS(2));
    expect_state(s, "S.A", CHANNEL_STOPPED);
    expect_logged(s, "retries are used up. Run START CHANNEL('S.A')");

    restart(a);
    restart(s);
    pass(SECONDS(30));
    expect_depth(a, "Q", 0);
    run(s, "START CHANNEL(S.A)");
    expect_messages(a, "Q", "1");
    assert_int_equal(sender_status(s, "S.A").short_retries_left, 2);
}

TEST(an_idle_channel_ends_after_discint_and_starts_for_a_message)
{
    run(s, "ALTER CHANNEL(S.A) CHLTYPE(SDR) DISCINT(30)");
    struct member_user *user = start_sending();
    pass(SECONDS(20));
    put(user, 1);
    pass(SECONDS(29));
    expect_state(s, "S.A", CHANNEL_RUNNING);
    pass(SECONDS(2));
    expect_state(s, "S.A", CHANNEL_INACTIVE);
    expect_shown(a, "DISPLAY CHSTATUS(S.A)", "AMQ8420I");
    expect_shown(s, "DISPLAY CHSTATUS(S.A) SAVED LSTSEQNO", "LSTSEQNO(1)");
    put(user, 1);
    expect_messages(a, "Q", "1 2");
    expect_not_logged(a, "CVY4006W");
}

TEST(batches_keep_to_the_lower_batchsz)
{
    run(a, "ALTER CHANNEL(S.A) CHLTYPE(RCVR) BATCHSZ(4)");
    send(s, "Q", MQOO_OUTPUT, 10);
    start_sending();
    assert_int_equal(sender_status(s, "S.A").batches, 3);
}

TEST(a_long_message_crosses_whole)
{
    world->split_deliveries = true;
    put_long(start_sending(), 3000000);
    struct member_user *reader = open_on(a, "Q", MQOO_INPUT_SHARED);
    assert_int_equal(application_get(&reader->app, reader->handle, 0), MQRC_NONE);
    assert_int_equal(reader->app.call.message.data.length, 3000000);
}

TEST(expiry_goes_on_counting_across_clocks_that_differ)
{
    a->clock_offset_ms = -DAYS(1);
    struct member_user *user = open_on(s, "Q", MQOO_OUTPUT);
    for (int32_t tenths = 50; tenths <= 250; tenths += 100) {
        prepare_put(user, 0)->message.md.expiry = tenths;
        assert_int_equal(finish_put(user), MQRC_NONE);
    }
    pass(SECONDS(10));
    start_sending();
    pass(SECONDS(10));
    expect_messages(a, "Q", "3");
}

TEST(reset_sets_the_next_number_at_both_ends)
{
    struct member_user *user = start_sending();
    put(user, 3);
    expect_refusal(s, "RESET CHANNEL(S.A)", "AMQ9514E");
    expect_refusal(a, "RESET CHANNEL(S.A)", "sending end");
    run(s, "STOP CHANNEL(S.A)");
    run(s, "RESET CHANNEL(S.A) SEQNUM(500)");
    restart(s);
    put(start_sending(), 1);
    expect_shown(s, "DISPLAY CHSTATUS(S.A) ALL", "LSTSEQNO(500)");
    expect_shown(a, "DISPLAY CHSTATUS(S.A) ALL", "LSTSEQNO(500)");
    expect_messages(a, "Q", "1 2 3 4");
}

static void stop_in_doubt(void)
{
    run(s, "STOP CHANNEL(S.A)");
    pass(SECONDS(10));
    expect_shown(s, "DISPLAY CHSTATUS(S.A) ALL", "INDOUBT(YES)");
    expect_refusal(s, "RESET CHANNEL(S.A)", "in doubt");
}

TEST(doubt_settles_itself_after_a_restart)
{
    put_unanswered(start_sending(), a, "Q");
    machine_power_cut(s);
    assert_true(machine_start(s));
    a->side = 0;
    send(s, "Q", MQOO_OUTPUT, 1);
    pass(SECONDS(3));
    expect_messages(a, "Q", "1 2");
    expect_depth(s, "A", 0);
}

TEST(resolve_commit_discards_what_arrived)
{
    put_unanswered(start_sending(), a, "Q");
    stop_in_doubt();
    run(s, "RESOLVE CHANNEL(S.A) ACTION(COMMIT)");
    expect_depth(s, "A", 0);
    expect_refusal(s, "RESOLVE CHANNEL(S.A) ACTION(COMMIT)", "no messages in doubt");
    a->side = 0;
    put(start_sending(), 1);
    expect_messages(a, "Q", "1 2");
}

TEST(resolve_backout_sends_again_what_did_not)
{
    struct member_user *user = start_sending();
    machine_freeze(a, true);
    put(user, 2);
    machine_power_cut(a);
    stop_in_doubt();
    run(s, "RESOLVE CHANNEL(S.A) ACTION(BACKOUT)");
    assert_true(machine_start(a));
    start_sending();
    expect_messages(a, "Q", "1 2");
}

TEST(a_mistaken_backout_stops_the_channel_before_it_doubles)
{
    put_unanswered(start_sending(), a, "Q");
    stop_in_doubt();
    run(s, "RESOLVE CHANNEL(S.A) ACTION(BACKOUT)");
    a->side = 0;
    start_sending();
    pass(SECONDS(5));
    expect_state(s, "S.A", CHANNEL_STOPPED);
    expect_messages(a, "Q", "1");
}

TEST(messages_in_doubt_outlast_attempts_to_remove_them)
{
    put_unanswered(start_sending(), a, "Q");
    stop_in_doubt();
    outcome_of(s, "CLEAR QLOCAL(A)");
    outcome_of(s, "DELETE CHANNEL(S.A)");
    outcome_of(s, "DELETE QLOCAL(A) PURGE");
    restart(s);
    expect_depth(s, "A", 1);
    run(s, "RESOLVE CHANNEL(S.A) ACTION(COMMIT)");
    expect_depth(s, "A", 0);
}

static void ping_done(struct ping *ping)
{
    (void)ping;
}

static const char *ping_failure(void)
{
    static struct ping ping;
    ping = (struct ping){.done = ping_done, .failure = "unfinished"};
    machine_enter(s);
    assert_int_equal(cluster_ping_sender(node_cluster(s->node), "S.A", &ping), SENDER_DONE);
    pass(SECONDS(5));
    return ping.failure;
}

TEST(ping_says_whether_the_other_end_would_accept)
{
    assert_string_equal(ping_failure(), "");
    expect_state(s, "S.A", CHANNEL_INACTIVE);
    struct member_user *user = start_sending();
    assert_string_equal(ping_failure(), "");
    put(user, 1);
    expect_not_logged(s, "CVY4002W");
    run(a, "STOP CHANNEL(S.A)");
    assert_string_equal(ping_failure(), "the channel is stopped on A");
    machine_freeze(a, true);
    assert_string_equal(ping_failure(), "the other end has not answered for 5 seconds");
}

TEST(overlapping_stops_and_starts_leave_the_channel_running)
{
    world->network_delay_ms = world->disk_delay_ms = 3;
    struct member_user *user = start_sending();
    for (int i = 0; i < 100; i++) {
        put(user, 1);
        outcome_of(i % 4 ? s : a, "STOP CHANNEL(S.A)");
        pass((int64_t)random_below(&world->random, 8));
        outcome_of(i % 4 ? s : a, "START CHANNEL(S.A)");
        pass((int64_t)random_below(&world->random, 8));
    }
    pass(SECONDS(2));
    expect_state(s, "S.A", CHANNEL_RUNNING);
    expect_each_once("Q", a);
}

TEST(silence_is_failure_after_five_seconds)
{
    struct member_user *user = start_sending();
    pass(SECONDS(100));
    machine_freeze(a, true);
    put(user, 1);
    pass(SECONDS(5) - 1);
    expect_state(s, "S.A", CHANNEL_RUNNING);
    pass(1);
    expect_state(s, "S.A", CHANNEL_RETRYING);
    expect_logged(s, "has not answered for 5 seconds");
}

TEST(a_slow_disk_is_not_silence)
{
    struct member_user *user = start_sending();
    world->disk_delay_ms = SECONDS(20);
    put(user, 3);
    pass(SECONDS(600));
    expect_depth(a, "Q", 3);
    expect_not_logged(s, "CVY4002W");
}

TEST(a_channel_is_back_within_two_seconds_of_any_outage)
{
    struct member_user *user = start_sending();
    for (int64_t outage_ms = 5100; outage_ms < SECONDS(50); outage_ms += 1700) {
        a->side = 1;
        put(user, 1);
        pass(outage_ms);
        assert_in_range(sender_status(s, "S.A").short_retries_left, 9, 10);
        a->side = 0;
        pass(SECONDS(2));
        expect_depth(s, "A", 0);
    }
    expect_each_once("Q", a);
}

TEST(a_message_cuts_short_the_wait_of_an_idle_channel)
{
    struct member_user *user = start_sending();
    for (int64_t outage_ms = SECONDS(30); outage_ms < SECONDS(45); outage_ms += 2500) {
        machine_crash(a);
        pass(outage_ms);
        put(user, 1);
        assert_true(machine_start(a));
        pass(SECONDS(2));
        expect_depth(s, "A", 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_PAIR(a_plain_sender_runs_from_start_until_stop),
        IN_A_PAIR(a_triggered_transmission_queue_starts_its_channel),
        IN_A_PAIR(a_stopped_receiver_keeps_its_sender_retrying),
        IN_A_PAIR(retries_are_counted_by_their_timers_and_end_in_stopped),
        IN_A_PAIR(an_idle_channel_ends_after_discint_and_starts_for_a_message),
        IN_A_PAIR(batches_keep_to_the_lower_batchsz),
        IN_A_PAIR(a_long_message_crosses_whole),
        IN_A_PAIR(expiry_goes_on_counting_across_clocks_that_differ),
        IN_A_PAIR(reset_sets_the_next_number_at_both_ends),
        IN_A_PAIR(doubt_settles_itself_after_a_restart),
        IN_A_PAIR(resolve_commit_discards_what_arrived),
        IN_A_PAIR(resolve_backout_sends_again_what_did_not),
        IN_A_PAIR(a_mistaken_backout_stops_the_channel_before_it_doubles),
        IN_A_PAIR(messages_in_doubt_outlast_attempts_to_remove_them),
        IN_A_PAIR(ping_says_whether_the_other_end_would_accept),
        IN_A_PAIR(overlapping_stops_and_starts_leave_the_channel_running),
        IN_A_PAIR(silence_is_failure_after_five_seconds),
        IN_A_PAIR(a_slow_disk_is_not_silence),
        IN_A_PAIR(a_channel_is_back_within_two_seconds_of_any_outage),
        IN_A_PAIR(a_message_cuts_short_the_wait_of_an_idle_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
