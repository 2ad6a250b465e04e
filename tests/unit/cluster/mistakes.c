/* Each common mistake is named in the log of someone who can put it right. */
#include "fixture.h"

TEST(a_sound_cluster_draws_no_advice)
{
    send(s, "Q", NOT_FIXED, 4);
    restart(f1);
    restart(a);
    pass(SECONDS(60));
    LIST_EACH (machine, &world->machines, struct machine, node_in_world)
        expect_not_logged(machine, "CVY402");
}

TEST(a_manual_sender_aimed_at_a_partial_repository)
{
    struct machine *lost = member_new(a, "LOST", "C");
    expect_logged(lost, "CVY4020W: Channel TO.A is a manual cluster-sender, but A is not a full");
    expect_not_shown(f1, "DISPLAY CLUSQMGR(*)", "LOST");
    member_define_sender(lost, f1, "CLUSTER(C)");
    send(lost, "Q", NOT_FIXED, 2);
    expect_each_once("Q", a, b);
}

TEST(full_repositories_with_no_manual_channel_between_them)
{
    run(b, "ALTER QMGR REPOS(C)");
    pass(SECONDS(1));
    expect_logged(b, "Define the cluster-sender TO.F1");
    expect_logged(f1, "Define the cluster-sender TO.B");
    expect_not_logged(b, "Define the cluster-sender TO.F2");
}

TEST(a_conname_that_reaches_someone_else)
{
    struct machine *wrong = member_listening(world, "WRONG");
    run(wrong, "DEFINE CHANNEL(TO.WRONG) CHLTYPE(CLUSRCVR) CONNAME('%s') CLUSTER(C)", a->address);
    run(wrong, "DEFINE QLOCAL(Q) CLUSTER(C)");
    member_define_sender(wrong, f1, "CLUSTER(C)");
    send_at(s, "Q", "WRONG", MQOO_OUTPUT, 1);
    pass(SECONDS(1));
    expect_logged(f1, "the address leads to A, not to WRONG");
    expect_logged(s, "the address leads to A, not to WRONG");
    expect_logged(wrong, "the address leads to A, not to WRONG");
    expect_depth(a, "Q", 0);

    run(wrong, "ALTER CHANNEL(TO.WRONG) CHLTYPE(CLUSRCVR) CONNAME('%s')", wrong->address);
    pass(SECONDS(1));
    expect_messages(wrong, "Q", "1");
}

TEST(a_conname_that_reaches_nobody)
{
    struct machine *wrong = member_listening(world, "WRONG");
    run(wrong, "DEFINE CHANNEL(TO.WRONG) CHLTYPE(CLUSRCVR) CONNAME('%s(1415)') CLUSTER(C)",
        wrong->address);
    member_define_sender(wrong, f1, "CLUSTER(C)");
    pass(SECONDS(10));
    expect_logged(wrong, "CVY4025W: F1 cannot reach this queue manager by channel TO.WRONG");
    wrong->log.length = 0;
    pass(SECONDS(600));
    expect_not_logged(wrong, "CVY4025W");
}

TEST(two_members_with_one_name)
{
    pass(SECONDS(2));
    struct machine *twin = member_listening(world, "A");
    run(twin, "DEFINE CHANNEL(TO.TWIN) CHLTYPE(CLUSRCVR) CLUSTER(C)");
    member_define_sender(twin, f2, "CLUSTER(C)");
    expect_logged(f1, "CVY4023W: Cluster C has two members named A");
    expect_logged(f2, node_qmgr(a->node)->qmid);
    assert_int_equal(outcome_of(f1, "RESET CLUSTER(C) ACTION(FORCEREMOVE) QMNAME(A)"), MQSC_FAILED);
    run(f1, "RESET CLUSTER(C) ACTION(FORCEREMOVE) QMID('%s')", node_qmgr(twin->node)->qmid);
    expect_not_shown(f2, "DISPLAY CLUSQMGR(A)", "TO.TWIN");
}

TEST(two_members_with_one_channel_name)
{
    pass(SECONDS(2));
    struct machine *other = member_listening(world, "OTHER");
    run(other, "DEFINE CHANNEL(TO.A) CHLTYPE(CLUSRCVR) CLUSTER(C)");
    run(other, "DEFINE QLOCAL(Q) CLUSTER(C)");
    member_define_sender(other, f1, "CLUSTER(C)");
    expect_logged(f1, "CVY4024W: A and OTHER both have a cluster-receiver named TO.A");
    send(s, "Q", NOT_FIXED, 6);
    expect_depth(a, "Q", 3);
    expect_depth(b, "Q", 3);
}

TEST(ends_that_name_different_clusters)
{
    expect_logged(member_new(f1, "TYPO", "CC"), "CVY4022W: Channel TO.F1 is in different clusters");
}

TEST(a_manual_sender_that_is_not_named_after_the_receiver)
{
    struct machine *lost = member_listening(world, "LOST");
    member_define_receiver(lost, "CLUSTER(C)");
    run(lost, "DEFINE CHANNEL(LOST.F1) CHLTYPE(CLUSSDR) CONNAME('%s') CLUSTER(C)", f1->address);
    expect_logged(lost, "F1 has no CLUSRCVR of that name");
    expect_shown(lost, "DISPLAY CLUSQMGR(*) DEFTYPE", "SYSTEM.TEMPQMGR.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CLUSTER(a_sound_cluster_draws_no_advice),
        IN_A_CLUSTER(a_manual_sender_aimed_at_a_partial_repository),
        IN_A_CLUSTER(full_repositories_with_no_manual_channel_between_them),
        IN_A_CLUSTER(a_conname_that_reaches_someone_else),
        IN_A_CLUSTER(a_conname_that_reaches_nobody),
        IN_A_CLUSTER(two_members_with_one_name),
        IN_A_CLUSTER(two_members_with_one_channel_name),
        IN_A_CLUSTER(ends_that_name_different_clusters),
        IN_A_CLUSTER(a_manual_sender_that_is_not_named_after_the_receiver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
