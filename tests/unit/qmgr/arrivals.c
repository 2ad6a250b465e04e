/* What a message from another queue manager causes: reports, dead letters and gateways' choices. */
#include "fakes/members.h"
#include "mq/headers.h"
#include "qmgr/arrival.h"
#include "qmgr/waiting_reports.h"
#include "unit/qmgr/programs.h"

#define DLQ "SYSTEM.DEAD.LETTER.QUEUE"
#define ANY_REPORT (MQRO_COA | MQRO_COD | MQRO_EXPIRATION | MQRO_EXCEPTION * 7)

enum {
    LONG_ENOUGH_MS = 30 * 1000
};

static const struct identity peer = {.channel = "FROM.AFAR"};
static struct machine *repository, *a, *b;

/* QM1 has REPLY. A and B have the cluster queue WORK, and know nothing of QM1. */
static void form_cluster(const char *attributes)
{
    repository = member_listening(world, "F1");
    members_found(repository, member_listening(world, "F2"), "C");
    member_listen(machine);
    member_define_receiver(machine, "CLUSTER(C)");
    member_define_sender(machine, repository, "CLUSTER(C)");
    mqsc("DEFINE QLOCAL(REPLY)");
    a = member_new(repository, "A", "C");
    b = member_new(repository, "B", "C");
    machine_run(a, "DEFINE QLOCAL(WORK) CLUSTER(C) %s", attributes);
    machine_run(b, "DEFINE QLOCAL(WORK) CLUSTER(C) %s", attributes);
    world_advance(world, 1000);
}

static void send_to_a(const char *queue, int32_t report, int32_t expiry)
{
    struct program *p = connect_to(machine);
    ok(open_at(p, queue, "A", MQOO_OUTPUT));
    struct mqmd *md = prepare_put(p, 0, "body");
    md->report = report;
    md->expiry = expiry;
    TEXT_COPY(md->reply_to_queue, "REPLY");
    ok(perform(p, mqi_put));
    end(p);
}

static void expect_only_report(int32_t feedback, const char *from, const char *text)
{
    world_advance(world, LONG_ENOUGH_MS);
    expect_depth("REPLY", 1);
    struct program *p = using("REPLY");
    expect_get(p, 0, text);
    assert_int_equal(got(p)->feedback, feedback);
    assert_string_equal(got(p)->reply_to_qmgr, from);
}

static struct arrival arrival_for(const struct identity *from, const char *queue)
{
    struct arrival arrival = {
        .peer = from,
        .queue = queue,
        .qmgr = "QM1",
        .message = {.md = mqmd_default, .may_report = true, .putter_is_administrator = true},
        .expires_ms = NEVER,
    };
    arrival.message.md.priority = 0;
    arrival.message.md.persistence = MQPER_PERSISTENT;
    return arrival;
}

static void receive(struct arrival arrival)
{
    struct qmgr *qm = machine_enter(machine);
    struct unit unit = {0};
    ok(arrival_deliver(qm, &unit, &arrival));
    unit_commit(qm, &unit);
    world_settle(world);
}

TEST(reports_find_their_way_to_a_member_that_must_be_looked_up)
{
    form_cluster("");
    machine_run(a, "ALTER QMGR DEADQ(" DLQ ")");
    send_to_a("WORK", ANY_REPORT, MQEI_UNLIMITED);
    expect_only_report(MQFB_COA, "A", "");
    ok(get(using_on(a, "WORK", MQOO_INPUT_SHARED), 0));
    expect_only_report(MQFB_COD, "A", "");
    send_to_a("WORK", MQRO_EXPIRATION, 50);
    expect_only_report(MQFB_EXPIRATION, "A", "");
}

TEST(a_report_waits_while_no_repository_answers)
{
    form_cluster("");
    machine_run(a, "ALTER QMGR DEADQ(" DLQ ")");
    struct program *p = using_on(a, "WORK", ALL_ACCESS);
    a->side = 1;
    struct mqmd *md = prepare_put(p, 0, "body");
    md->report = MQRO_COA;
    TEXT_COPY(md->reply_to_queue, "REPLY");
    TEXT_COPY(md->reply_to_qmgr, "QM1");
    ok(perform(p, mqi_put));
    world_advance(world, LONG_ENOUGH_MS);
    assert_int_equal(machine_depth(a, WAITING_REPORTS_QUEUE), 1);
    a->side = 0;
    world_advance(world, 10 * (int64_t)LONG_ENOUGH_MS);
    expect_only_report(MQFB_COA, "A", "");
}

TEST(a_channel_reports_what_has_expired_while_it_was_stopped)
{
    form_cluster("");
    send_to_a("WORK", 0, MQEI_UNLIMITED);
    mqsc("STOP CHANNEL(TO.A)");
    send_to_a("WORK", ANY_REPORT, 1);
    world_advance(world, 200);
    mqsc("START CHANNEL(TO.A)");
    expect_depth(CLUSTER_TRANSMIT_QUEUE, 0);
    expect_only_report(MQFB_EXPIRATION, "QM1", "");
}

TEST(an_expiry_that_cannot_be_reported_here_does_not_stop_a_channel)
{
    form_cluster("");
    send_to_a("WORK", 0, MQEI_UNLIMITED);
    struct program *getter = using_on(a, "WORK", MQOO_INPUT_SHARED);
    ok(get(getter, 0));
    await(getter, 0);
    mqsc("STOP CHANNEL(TO.A)");
    mqsc("ALTER QLOCAL(REPLY) MAXDEPTH(0)");
    mqsc("DEFINE QLOCAL(" WAITING_REPORTS_QUEUE ") MAXDEPTH(0)");
    send_to_a("WORK", MQRO_EXPIRATION, 1);
    world_advance(world, LONG_ENOUGH_MS);
    expect_depth(CLUSTER_TRANSMIT_QUEUE, 1);
    mqsc("START CHANNEL(TO.A)");
    expect_depth(CLUSTER_TRANSMIT_QUEUE, 0);
    mqsc("ALTER QLOCAL(REPLY) MAXDEPTH(1)");
    expect_only_report(MQFB_EXPIRATION, "A", "");
    assert_false(getter->app.finished);
}

TEST(an_exception_is_reported_once_the_message_is_disposed_of)
{
    form_cluster("");
    machine_run(a, "ALTER CHANNEL(TO.A) CHLTYPE(CLUSRCVR) MRRTY(0)");
    send_to_a("MISSING", ANY_REPORT | MQRO_DISCARD_MSG, MQEI_UNLIMITED);
    expect_only_report(MQRC_UNKNOWN_OBJECT_NAME, "A", "body");

    send_to_a("MISSING", ANY_REPORT, MQEI_UNLIMITED);
    world_advance(world, LONG_ENOUGH_MS);
    expect_depth("REPLY", 0);
    expect_depth(CLUSTER_TRANSMIT_QUEUE, 1);
    machine_run(a, "ALTER QMGR DEADQ(" DLQ ")");
    expect_only_report(MQRC_UNKNOWN_OBJECT_NAME, "A", "body");
    assert_int_equal(machine_depth(a, DLQ), 1);
}

TEST(a_user_cannot_have_another_member_write_back_where_they_may_not)
{
    form_cluster("");
    machine_run(a, "ALTER QMGR DEADQ(" DLQ ")");
    machine_run(b, "DELETE QLOCAL(WORK)");
    mqsc("SET AUTHREC PROFILE(WORK) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)");
    struct program *ann = connect_as(machine, "ann");
    ok(open_at(ann, "WORK", "", MQOO_OUTPUT));
    struct mqmd *md = prepare_put(ann, 0, "body");
    md->report = MQRO_COA * 7;
    TEXT_COPY(md->reply_to_queue, "REPLY");
    ok(perform(ann, mqi_put));
    world_advance(world, LONG_ENOUGH_MS);
    assert_int_equal(machine_depth(a, "WORK"), 1);
    assert_int_equal(machine_depth(a, DLQ), 1);
    expect_depth("REPLY", 0);
}

TEST(a_peer_has_reports_only_where_its_channel_may_put_and_none_for_a_rescue)
{
    static const struct identity partner = {.user = "partner", .channel = "FROM.PARTNER"};
    mqsc("DEFINE QLOCAL(REPLY)");
    mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('partner') AUTHADD(PUT)");
    struct arrival arrival = arrival_for(&partner, "Q");
    arrival.message.md.report = MQRO_COA | MQRO_COD;
    TEXT_COPY(arrival.message.md.reply_to_queue, "REPLY");
    receive(arrival);
    ok(get(using("Q"), 0));
    expect_depth(WAITING_REPORTS_QUEUE, 2);
    arrival.peer = &peer;
    arrival.rescued = true;
    receive(arrival);
    expect_depth("REPLY", 0);
    ok(get(using("Q"), 0));
    expect_only_report(MQFB_COD, "QM1", "");
}

TEST(a_dead_letter_keeps_no_putter_that_a_peer_claims)
{
    mqsc("ALTER QMGR DEADQ(" DLQ ")");
    struct qmgr *qm = machine_enter(machine);
    struct arrival arrival = arrival_for(&peer, "Q");
    struct unit unit = {0};
    assert_false(arrival_dead_letter(qm, &unit, &arrival, MQRC_MSG_TOO_BIG_FOR_CHANNEL, false));
    assert_true(arrival_dead_letter(qm, &unit, &arrival, MQRC_MSG_TOO_BIG_FOR_CHANNEL, true));
    unit_commit(qm, &unit);
    struct program *p = using(DLQ);
    ok(get(p, 0));
    assert_string_equal(got(p)->format, MQFMT_DEAD_LETTER_HEADER);
    assert_false(p->app.call.message.putter_is_administrator);
}

/* 20 groups of 3 come through QM1, interleaved. */
static void pass_groups_through_gateway(int32_t flags)
{
    end(using_on(machine, "WORK", MQOO_OUTPUT));
    struct arrival arrival = arrival_for(&peer, "WORK");
    arrival.qmgr = "";
    struct mqmd *md = &arrival.message.md;
    for (int i = 0; i < 60; i++) {
        md->group_id.bytes[0] = (uint8_t)(1 + i % 20);
        md->sequence_number = 1 + i / 20;
        md->flags = flags && i >= 40 ? MQMF_LAST_MSG_IN_GROUP : flags;
        receive(arrival);
    }
    world_advance(world, 1000);
}

static int count_in_whole_groups(struct machine *host)
{
    struct program *p = using_on(host, "WORK", MQOO_BROWSE);
    int count = 0;
    while (get(p, MQGMO_BROWSE_NEXT | MQGMO_ALL_MSGS_AVAILABLE) == MQRC_NONE)
        count++;
    return count;
}

TEST(a_gateway_spreads_groups_and_keeps_each_whole)
{
    form_cluster("DEFBIND(NOTFIXED)");
    pass_groups_through_gateway(0);
    assert_int_equal(machine_depth(a, "WORK"), 30);
    pass_groups_through_gateway(MQMF_MSG_IN_GROUP);
    assert_in_range(machine_depth(a, "WORK"), 33, 87);
    assert_int_equal(count_in_whole_groups(a) + count_in_whole_groups(b), 120);
}

TEST(a_gateway_sends_all_of_a_channel_one_way_for_a_queue_that_binds_on_open)
{
    form_cluster("DEFBIND(OPEN)");
    pass_groups_through_gateway(0);
    pass_groups_through_gateway(MQMF_MSG_IN_GROUP);
    assert_int_equal(MAX(machine_depth(a, "WORK"), machine_depth(b, "WORK")), 120);
}

TEST(binding_on_group_keeps_a_group_whole_across_a_backout)
{
    const int32_t options = MQPMO_LOGICAL_ORDER | MQPMO_SYNCPOINT;
    form_cluster("DEFBIND(GROUP)");
    struct program *p = using_on(machine, "WORK", MQOO_OUTPUT);
    ok(put_with(p, options, "1", flags = MQMF_MSG_IN_GROUP));
    commit(p);
    ok(put_with(p, options, "undone", flags = MQMF_LAST_MSG_IN_GROUP));
    ok(put_with(p, options, "of a group that goes elsewhere", flags = MQMF_MSG_IN_GROUP));
    back_out(p);
    ok(put_with(p, options, "2", flags = MQMF_LAST_MSG_IN_GROUP));
    for (int message = 0; message < 2; message++) {
        ok(put_with(p, options, "a", flags = MQMF_SEGMENT));
        ok(put_with(p, options, "b", flags = MQMF_LAST_SEGMENT));
    }
    commit(p);
    world_advance(world, 1000);
    assert_in_range(machine_depth(a, "WORK"), 2, 4);
    assert_int_equal(count_in_whole_groups(a) + count_in_whole_groups(b), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QM1(reports_find_their_way_to_a_member_that_must_be_looked_up),
        ON_QM1(a_report_waits_while_no_repository_answers),
        ON_QM1(a_channel_reports_what_has_expired_while_it_was_stopped),
        ON_QM1(an_expiry_that_cannot_be_reported_here_does_not_stop_a_channel),
        ON_QM1(an_exception_is_reported_once_the_message_is_disposed_of),
        ON_QM1(a_user_cannot_have_another_member_write_back_where_they_may_not),
        ON_QM1(a_peer_has_reports_only_where_its_channel_may_put_and_none_for_a_rescue),
        ON_QM1(a_dead_letter_keeps_no_putter_that_a_peer_claims),
        ON_QM1(a_gateway_spreads_groups_and_keeps_each_whole),
        ON_QM1(a_gateway_sends_all_of_a_channel_one_way_for_a_queue_that_binds_on_open),
        ON_QM1(binding_on_group_keeps_a_group_whole_across_a_backout),
    };
    return run_warm_and_cold(tests);
}
