/* Ways by which a user or a peer might come by rights that nobody granted. */
#include "qmgr/arrival.h"
#include "qmgr/waiting_reports.h"
#include "unit/qmgr/programs.h"

static const struct identity partner = {.user = "partner", .channel = "FROM.PARTNER"};

static void grant(const char *user, const char *queue, const char *rights)
{
    mqsc("SET AUTHREC PROFILE(%s) OBJTYPE(QUEUE) PRINCIPAL('%s') AUTHADD(%s)", queue, user, rights);
}

/* A forged context could be got from that queue, and passed to any that allows passing. */
TEST(making_a_dynamic_queue_gives_no_right_to_set_context)
{
    mqsc("DEFINE QMODEL(APP.MODEL)");
    grant("ann", "APP.MODEL", "GET");
    struct program *ann = connect_as(machine, "ann");
    ok(open_at(ann, "APP.MODEL", "", MQOO_INPUT_SHARED));
    mq_name name;
    TEXT_COPY(name, ann->app.call.object.name);
    ok(open_at(ann, name, "", MQOO_OUTPUT | MQOO_BROWSE | MQOO_PASS_ALL_CONTEXT));
    expect(open_at(ann, name, "", MQOO_OUTPUT | MQOO_SET_IDENTITY_CONTEXT), MQRC_NOT_AUTHORIZED);
    expect(open_at(ann, name, "", MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT), MQRC_NOT_AUTHORIZED);
    grant("ann", name, "SETALL");
    ok(open_at(ann, name, "", MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT));
}

/* A message for Q, which asks for a report to Q on `reply_qmgr` unless that is empty. */
static enum reason arrive(const char *qmgr, const char *reply_qmgr)
{
    struct arrival arrival = {.peer = &partner,
                              .queue = "Q",
                              .qmgr = qmgr,
                              .message = {.md = mqmd_default, .may_report = true},
                              .expires_ms = NEVER};
    struct mqmd *md = &arrival.message.md;
    md->priority = 0;
    md->persistence = MQPER_PERSISTENT;
    md->report = *reply_qmgr ? MQRO_COA : 0;
    TEXT_COPY(md->reply_to_queue, "Q");
    TEXT_COPY(md->reply_to_qmgr, reply_qmgr);
    struct qmgr *qm = machine_enter(machine);
    struct unit unit = {0};
    enum reason reason = arrival_deliver(qm, &unit, &arrival);
    unit_commit(qm, &unit);
    world_settle(world);
    return reason;
}

TEST(a_peers_right_to_a_queue_here_does_not_reach_its_namesake_elsewhere)
{
    mqsc("DEFINE QLOCAL(FAR) USAGE(XMITQ)");
    grant("partner", "Q", "PUT");
    ok(arrive("QM1", "FAR"));
    expect(arrive("FAR", ""), MQRC_NOT_AUTHORIZED);
    expect_depth("FAR", 0);
    expect_depth(WAITING_REPORTS_QUEUE, 1);

    grant("partner", "FAR", "PUT");
    ok(arrive("QM1", "FAR"));
    ok(arrive("FAR", ""));
    expect_depth("FAR", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QM1(making_a_dynamic_queue_gives_no_right_to_set_context),
        ON_QM1(a_peers_right_to_a_queue_here_does_not_reach_its_namesake_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
