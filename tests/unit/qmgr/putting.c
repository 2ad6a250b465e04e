/* MQOPEN and MQPUT: names, the descriptor, context and limits. */
#include "mq/headers.h"
#include "unit/qmgr/programs.h"

static void expect_resolved(const struct program *program, const char *queue, const char *qmgr)
{
    assert_string_equal(program->app.call.resolved_queue, queue);
    assert_string_equal(program->app.call.resolved_qmgr, qmgr);
}

static void define_remote_queue(void)
{
    mqsc("DEFINE QLOCAL(FAR) USAGE(XMITQ)");
    mqsc("DEFINE QREMOTE(R) RNAME(THERE) RQMNAME(FAR)");
}

TEST(bad_descriptors_are_refused_and_store_nothing)
{
    struct program *p = using("Q");
    expect(put_with(p, 0, "x", expiry = 0), MQRC_EXPIRY_ERROR);
    expect(put_with(p, 0, "x", type = 0), MQRC_MSG_TYPE_ERROR);
    expect(put_with(p, 0, "x", feedback = -1), MQRC_FEEDBACK_ERROR);
    expect(put_with(p, 0, "x", priority = -2), MQRC_PRIORITY_ERROR);
    expect(put_with(p, 0, "x", persistence = 3), MQRC_PERSISTENCE_ERROR);
    expect(put_with(p, 0, "x", type = MQMT_REQUEST), MQRC_MISSING_REPLY_TO_Q);
    expect(put_with(p, 0, "x", report = MQRO_COD), MQRC_MISSING_REPLY_TO_Q);
    expect(put_with(p, 0, "x", report = 0x10000000), MQRC_REPORT_OPTIONS_ERROR);
    expect(put_with(p, 0, "x", flags = 0x20), MQRC_MSG_FLAGS_ERROR);
    expect(put(p, MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT, "x"), MQRC_OPTIONS_ERROR);
    expect(put(using_on(machine, "Q", MQOO_BROWSE), 0, "x"), MQRC_NOT_OPEN_FOR_OUTPUT);
    expect_depth("Q", 0);
}

TEST(defaults_come_from_the_object_that_was_named)
{
    mqsc("DEFINE QALIAS(A) TARGET(Q) DEFPRTY(4) DEFPSIST(YES)");
    struct program *p = using("A");
    expect_resolved(p, "Q", "QM1");
    ok(put_with(p, MQPMO_NEW_CORREL_ID, "x", persistence = MQPER_PERSISTENCE_AS_Q_DEF));
    struct mqmd sent = *got(p);
    assert_int_equal(sent.priority, MQPRI_PRIORITY_AS_Q_DEF);
    assert_memory_equal(sent.message_id.bytes, "AMQ QM1 ", 8);
    assert_false(mq_id_equal(&sent.message_id, &sent.correlation_id));
    ok(get(p, 0));
    assert_int_equal(got(p)->priority, 4);
    assert_int_equal(got(p)->persistence, MQPER_PERSISTENT);
    assert_int_equal(got(p)->ccsid, MQCCSI_UTF8);
    assert_string_equal(got(p)->reply_to_qmgr, "QM1");
    assert_true(mq_id_equal(&got(p)->correlation_id, &sent.correlation_id));

    mqsc("ALTER QALIAS(A) PUT(DISABLED) GET(DISABLED)");
    expect(put(p, 0, "x"), MQRC_PUT_INHIBITED);
    expect(get(p, 0), MQRC_GET_INHIBITED);
    mqsc("ALTER QALIAS(A) TARGET(ELSEWHERE) FORCE");
    expect(put(p, 0, "x"), MQRC_OBJECT_CHANGED);
}

TEST(names_that_lead_nowhere_fail_the_open)
{
    struct program *p = connect_to(machine);
    define_remote_queue();
    mqsc("DEFINE QALIAS(DANGLING) TARGET(NOWHERE)");
    mqsc("DEFINE QALIAS(CHAINED) TARGET(DANGLING)");
    mqsc("DEFINE QREMOTE(NO.WAY) RNAME(X) RQMNAME(UNHEARD)");
    mqsc("DEFINE QREMOTE(BAD.WAY) RNAME(X) RQMNAME(FAR) XMITQ(Q)");
    mqsc("DEFINE QREMOTE(LOOP1) RQMNAME(LOOP2)");
    mqsc("DEFINE QREMOTE(LOOP2) RQMNAME(LOOP1)");
    expect(open_at(p, "NOWHERE", "", MQOO_OUTPUT), MQRC_UNKNOWN_OBJECT_NAME);
    expect(open_at(p, "DANGLING", "", MQOO_OUTPUT), MQRC_UNKNOWN_ALIAS_BASE_Q);
    expect(open_at(p, "CHAINED", "", MQOO_OUTPUT), MQRC_ALIAS_BASE_Q_TYPE_ERROR);
    expect(open_at(p, "NO.WAY", "", MQOO_OUTPUT), MQRC_UNKNOWN_REMOTE_Q_MGR);
    expect(open_at(p, "BAD.WAY", "", MQOO_OUTPUT), MQRC_XMIT_Q_USAGE_ERROR);
    expect(open_at(p, "Q", "LOOP1", MQOO_OUTPUT), MQRC_UNKNOWN_REMOTE_Q_MGR);
    expect(open_at(p, "R", "", MQOO_INPUT_SHARED), MQRC_OPTION_NOT_VALID_FOR_TYPE);
    expect(open_at(p, "Q", "", 0), MQRC_OPTIONS_ERROR);
    ok(open_at(p, "Q", "", MQOO_INPUT_EXCLUSIVE));
    expect(open_at(p, "Q", "", MQOO_INPUT_SHARED), MQRC_OBJECT_IN_USE);
    ok(open_at(p, "Q", "", MQOO_BROWSE));
}

TEST(a_remote_queue_resolves_to_its_target_or_its_transmission_queue)
{
    define_remote_queue();
    struct program *p = using_on(machine, "R", MQOO_OUTPUT);
    expect_resolved(p, "THERE", "FAR");
    ok(put(p, 0, "x"));
    expect_resolved(p, "THERE", "FAR");
    ok(put(p, MQPMO_RESOLVE_LOCAL_Q, "x"));
    expect_resolved(p, "FAR", "QM1");
    expect_resolved(using_on(machine, "R", MQOO_OUTPUT | MQOO_RESOLVE_LOCAL_Q), "FAR", "QM1");

    p = using("Q");
    TEXT_COPY(prepare_put(p, 0, "x")->reply_to_queue, "R");
    ok(perform(p, mqi_put));
    ok(get(p, 0));
    assert_string_equal(got(p)->reply_to_queue, "THERE");
    assert_string_equal(got(p)->reply_to_qmgr, "FAR");
}

TEST(what_is_got_from_a_transmission_queue_can_be_put_back)
{
    define_remote_queue();
    ok(put_with(using_on(machine, "R", MQOO_OUTPUT), 0, "cargo", flags = MQMF_LAST_MSG_IN_GROUP));
    struct program *getter = using("FAR");
    struct program *p = using("FAR");
    ok(get(getter, 0));
    struct message wrapped = getter->app.call.message;
    assert_string_equal(wrapped.md.format, MQFMT_XMIT_Q_HEADER);
    expect(put(p, 0, "no header"), MQRC_XQH_ERROR);
    for (size_t length = 0; length < wrapped.data.length - strlen("cargo"); length += 7) {
        prepare(p, 0)->message = (struct message){wrapped.md, .data = {wrapped.data.bytes, length}};
        expect(perform(p, mqi_put), MQRC_XQH_ERROR);
    }
    prepare(p, 0)->message = wrapped;
    ok(perform(p, mqi_put));
    const struct address *address = &queue_next(queue_named("FAR"), 0)->outbound->route->address;
    assert_string_equal(address->queue, "THERE");
    assert_string_equal(address->via, "FAR");
    ok(get(p, 0));
    assert_true(slice_equal(p->app.call.message.data, wrapped.data));
    assert_true(mq_id_equal(&got(p)->group_id, &wrapped.md.group_id));

    ok(open_at(p, CLUSTER_TRANSMIT_QUEUE, "", MQOO_OUTPUT));
    prepare(p, 0)->message = wrapped;
    expect(perform(p, mqi_put), MQRC_UNKNOWN_REMOTE_Q_MGR);
}

TEST(a_transmission_header_does_not_set_context_without_the_right)
{
    define_remote_queue();
    mqsc("SET AUTHREC PROFILE(FAR) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)");
    struct message forged = {.md = mqmd_default, .data = slice_of_text("x")};
    TEXT_COPY(forged.md.identity.user, "boss");
    struct blob *storage = message_add_xqh(&forged, "THERE", "FAR");
    struct program *ann = connect_as(machine, "ann");
    ok(open_at(ann, "FAR", "", MQOO_OUTPUT));
    prepare(ann, 0)->message = forged;
    ok(perform(ann, mqi_put));
    blob_release(storage);
    struct program *p = using("FAR");
    ok(get(p, 0));
    assert_string_equal(got(p)->identity.user, "ann");
}

TEST(a_short_descriptor_has_its_group_fields_in_an_extension)
{
    struct program *getter = using("Q");
    struct program *p = using("Q");
    ok(put(p, 0, "plain"));
    ok(put_with(p, 0, "grouped", flags = MQMF_MSG_IN_GROUP));
    struct mq_id group = got(p)->group_id;
    prepare(getter, 0)->short_descriptor = true;
    ok(perform(getter, mqi_get));
    expect_text(getter, "plain");
    prepare(getter, 0)->short_descriptor = true;
    ok(perform(getter, mqi_get));
    assert_string_equal(got(getter)->format, MQFMT_MD_EXTENSION);
    assert_int_equal(getter->app.call.message.data.length, 72 + strlen("grouped"));

    TEXT_COPY(prepare_put(p, 0, "MDE and no more")->format, MQFMT_MD_EXTENSION);
    expect(perform(p, mqi_put), MQRC_MDE_ERROR);
    TEXT_COPY(prepare_put(p, 0, "")->format, MQFMT_MD_EXTENSION);
    p->app.call.message.data = getter->app.call.message.data;
    ok(perform(p, mqi_put));
    expect_get(p, 0, "grouped");
    assert_true(mq_id_equal(&got(p)->group_id, &group));
    assert_int_equal(got(p)->flags, MQMF_MSG_IN_GROUP);
}

TEST(context_is_generated_passed_or_set_as_the_handle_allows)
{
    struct program *p = using("Q");
    int32_t source = p->handle;
    TEXT_COPY(prepare_put(p, 0, "x")->identity.user, "boss");
    ok(perform(p, mqi_put));
    assert_string_equal(got(p)->identity.user, "tester");
    assert_string_equal(got(p)->origin.application_name, "test");
    assert_string_equal(got(p)->origin.date, "20270115");
    expect(put(p, MQPMO_SET_ALL_CONTEXT, "x"), MQRC_NOT_OPEN_FOR_SET_ALL);
    expect(put(p, MQPMO_PASS_IDENTITY_CONTEXT, "x"), MQRC_NOT_OPEN_FOR_PASS_IDENT);
    ok(put(p, MQPMO_NO_CONTEXT, "x"));
    assert_string_equal(got(p)->identity.user, "");

    ok(open_at(p, "Q", "", MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT));
    struct mqmd *md = prepare_put(p, MQPMO_SET_ALL_CONTEXT, "set");
    md->priority = 9;
    TEXT_COPY(md->identity.user, "boss");
    TEXT_COPY(md->origin.application_name, "ledger");
    ok(perform(p, mqi_put));
    expect(put(p, MQPMO_PASS_ALL_CONTEXT, "x"), MQRC_CONTEXT_HANDLE_ERROR);
    prepare(p, MQPMO_PASS_ALL_CONTEXT)->context_handle = source;
    expect(perform(p, mqi_put), MQRC_CONTEXT_NOT_AVAILABLE);
    ok(application_get(&p->app, source, 0));
    prepare(p, MQPMO_PASS_IDENTITY_CONTEXT)->context_handle = source;
    ok(perform(p, mqi_put));
    assert_string_equal(got(p)->identity.user, "boss");
    assert_string_equal(got(p)->origin.application_name, "test");
    prepare(p, MQPMO_PASS_ALL_CONTEXT)->context_handle = source;
    ok(perform(p, mqi_put));
    assert_string_equal(got(p)->origin.application_name, "ledger");
}

TEST(limits_give_their_own_reasons)
{
    struct program *p = using("Q");
    mqsc("ALTER QLOCAL(Q) MAXDEPTH(3) MAXMSGL(4)");
    mqsc("ALTER QMGR MAXUMSGS(2) MAXHANDS(3)");
    expect(put(p, 0, "12345"), MQRC_MSG_TOO_BIG_FOR_Q);
    ok(put(p, 0, "1234"));
    ok(put(p, MQPMO_SYNCPOINT, "b"));
    ok(put(p, MQPMO_SYNCPOINT, "c"));
    expect(put(p, 0, "d"), MQRC_Q_FULL);
    expect(put(p, MQPMO_SYNCPOINT, "d"), MQRC_SYNCPOINT_LIMIT_REACHED);
    expect(get(p, MQGMO_SYNCPOINT), MQRC_SYNCPOINT_LIMIT_REACHED);
    commit(p);
    expect_all(p, 0, "1234 b c");
    ok(open_at(p, "Q", "", MQOO_OUTPUT));
    ok(open_at(p, "Q", "", MQOO_OUTPUT));
    expect(open_at(p, "Q", "", MQOO_OUTPUT), MQRC_HANDLE_NOT_AVAILABLE);
    ok(call(p, mqi_close, 0));
    expect(put(p, 0, "x"), MQRC_HOBJ_ERROR);
    ok(open_at(p, "Q", "", MQOO_OUTPUT));
}

TEST(the_lowest_cap_on_the_way_limits_expiry)
{
    mqsc("DEFINE QALIAS(A) TARGET(Q) CAPEXPRY(300)");
    struct program *p = using("A");
    ok(put(p, 0, "x"));
    ok(put_with(p, 0, "x", expiry = 200));
    mqsc("ALTER QLOCAL(Q) CAPEXPRY(100)");
    ok(put_with(p, 0, "x", expiry = 200));
    for (int32_t tenths = 300; tenths > 0; tenths -= 100) {
        ok(get(p, 0));
        assert_int_equal(got(p)->expiry, tenths);
    }
}

TEST(a_temporary_queue_goes_with_the_handle_that_made_it)
{
    struct program *maker = using("SYSTEM.JMS.TEMPQ.MODEL");
    mq_name name;
    TEXT_COPY(name, maker->app.call.object.name);
    struct program *waiter = using(name);
    struct program *worker = using(name);
    expect(put(maker, 0, "x"), MQRC_PERSISTENT_NOT_ALLOWED);
    ok(put_with(maker, 0, "x", persistence = MQPER_NOT_PERSISTENT));
    ok(get(worker, MQGMO_SYNCPOINT));
    ok(put_with(worker, MQPMO_SYNCPOINT, "y", persistence = MQPER_NOT_PERSISTENT));
    expect(call(worker, mqi_close, MQCO_DELETE), MQRC_OPTION_NOT_VALID_FOR_TYPE);
    await(waiter, 0);
    end(maker);
    expect(application_wait(&waiter->app), MQRC_Q_DELETED);
    expect(put(worker, 0, "x"), MQRC_Q_DELETED);
    ok(call(worker, mqi_close, 0));
    end(waiter);
    commit(worker);
    expect(open_at(worker, name, "", MQOO_OUTPUT), MQRC_UNKNOWN_OBJECT_NAME);
}

TEST(a_permanent_dynamic_queue_lasts_until_it_is_deleted)
{
    struct program *p = using("SYSTEM.DURABLE.MODEL.QUEUE");
    mq_name name;
    TEXT_COPY(name, p->app.call.object.name);
    ok(put(p, 0, "x"));
    cut_power();
    p = using(name);
    expect(call(p, mqi_close, MQCO_DELETE), MQRC_Q_NOT_EMPTY);
    ok(call(p, mqi_close, MQCO_DELETE_PURGE));
    cut_power();
    expect(open_at(connect_to(machine), name, "", MQOO_OUTPUT), MQRC_UNKNOWN_OBJECT_NAME);
}

static enum binding binding_after(const char *qmgr, int32_t options, uint64_t *id)
{
    struct program *p = connect_to(machine);
    ok(open_at(p, "Q", qmgr, ALL_ACCESS | options));
    ok(put(p, 0, "x"));
    ok(get(p, 0));
    *id = p->app.call.message.binding_id;
    return p->app.call.message.binding;
}

TEST(a_local_put_keeps_the_binding_that_it_would_have_in_a_cluster)
{
    uint64_t first = 0;
    uint64_t second = 0;
    expect(binding_after("", 0, &first), BINDING_ON_OPEN);
    expect(binding_after("", 0, &second), BINDING_ON_OPEN);
    assert_true(first && second && first != second);
    expect(binding_after("QM1", 0, &first), BINDING_NAMED);
    expect(binding_after("", MQOO_BIND_ON_GROUP, &first), BINDING_NOT_FIXED);
    mqsc("ALTER QLOCAL(Q) DEFBIND(NOTFIXED)");
    expect(binding_after("", 0, &first), BINDING_NOT_FIXED);
    expect(binding_after("", MQOO_BIND_ON_OPEN, &first), BINDING_ON_OPEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QM1(bad_descriptors_are_refused_and_store_nothing),
        ON_QM1(defaults_come_from_the_object_that_was_named),
        ON_QM1(names_that_lead_nowhere_fail_the_open),
        ON_QM1(a_remote_queue_resolves_to_its_target_or_its_transmission_queue),
        ON_QM1(what_is_got_from_a_transmission_queue_can_be_put_back),
        ON_QM1(a_transmission_header_does_not_set_context_without_the_right),
        ON_QM1(a_short_descriptor_has_its_group_fields_in_an_extension),
        ON_QM1(context_is_generated_passed_or_set_as_the_handle_allows),
        ON_QM1(limits_give_their_own_reasons),
        ON_QM1(the_lowest_cap_on_the_way_limits_expiry),
        ON_QM1(a_temporary_queue_goes_with_the_handle_that_made_it),
        ON_QM1(a_permanent_dynamic_queue_lasts_until_it_is_deleted),
        ON_QM1(a_local_put_keeps_the_binding_that_it_would_have_in_a_cluster),
    };
    return run_warm_and_cold(tests);
}
