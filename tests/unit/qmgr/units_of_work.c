/* Syncpoint, and what crashes, lost connections and bad disks leave of it. */
#include "store/inventory.h"
#include "unit/qmgr/programs.h"

TEST(a_unit_happens_whole_or_not_at_all)
{
    struct program *p = using("Q");
    struct program *other = using("Q");
    ok(put(p, 0, "a"));
    ok(put(p, 0, "b"));
    for (int round = 0; round < 2; round++) {
        expect_get(p, MQGMO_SYNCPOINT, "a");
        assert_int_equal(got(p)->backout_count, round);
        expect_depth("Q", 1);
        ok(put(p, MQPMO_SYNCPOINT, "c"));
        expect_depth("Q", 2);
        expect_get(other, MQGMO_BROWSE_FIRST, "b");
        expect_all(other, MQGMO_BROWSE_NEXT, "");
        ok(call(p, round == 0 ? mqi_backout : mqi_commit, 0));
    }
    cut_power();
    expect_all(using("Q"), 0, "b c");
}

TEST(syncpoint_if_persistent_decides_for_each_message)
{
    struct program *p = using("Q");
    ok(put(p, 0, "kept"));
    ok(put_with(p, 0, "gone", persistence = MQPER_NOT_PERSISTENT));
    expect_all(p, MQGMO_SYNCPOINT_IF_PERSISTENT, "kept gone");
    back_out(p);
    expect_all(p, 0, "kept");
}

TEST(a_crash_counts_as_a_backout_and_leaves_only_what_is_persistent)
{
    struct program *p = using("Q");
    ok(put(p, 0, "poison"));
    ok(put_with(p, 0, "volatile", persistence = MQPER_NOT_PERSISTENT));
    ok(get(p, MQGMO_SYNCPOINT));
    back_out(p);
    ok(get(p, MQGMO_SYNCPOINT));
    ok(put(p, MQPMO_SYNCPOINT, "uncommitted"));
    world_advance(world, 1000);
    cut_power();
    p = using("Q");
    expect_get(p, 0, "poison");
    assert_int_equal(got(p)->backout_count, 2);
    cut_power();
    expect_depth("Q", 0);
}

TEST(nothing_persistent_is_acknowledged_or_shown_before_its_flush)
{
    struct program *putter = using("Q");
    struct program *getter = using("Q");
    await(getter, 0);
    prepare_put(putter, 0, "x");
    putter->app.finished = false;
    machine_enter(machine);
    mqi_put(putter->app.connection, &putter->app.call);
    for (int turn = 0; turn < 5; turn++)
        node_turn(machine->node);
    assert_false(putter->app.finished);
    assert_false(getter->app.finished);
    ok(application_wait(&getter->app));
}

/* Runs the prepared call for so many small steps. Returns whether it was done by then. */
static bool run_partly(struct program *program, mqi_verb *verb, int steps)
{
    program->app.finished = false;
    machine_enter(machine);
    verb(program->app.connection, &program->app.call);
    for (int step = 0; step < steps && !program->app.finished; step++) {
        if (step % 2 == 0)
            node_turn(machine->node);
        else
            sim_disk_step(machine->disk);
    }
    return program->app.finished;
}

static void put_segments(struct program *p)
{
    static const char *const segments[] = {"a", "b", "c"};
    for (int i = 0; i < 3; i++) {
        struct mqmd *md = prepare_put(p, MQPMO_LOGICAL_ORDER, segments[i]);
        md->flags = i == 2 ? MQMF_LAST_SEGMENT : MQMF_SEGMENT;
        md->report = i == 0 ? MQRO_COD : 0;
        TEXT_COPY(md->reply_to_queue, "REPORTS");
        ok(perform(p, mqi_put));
    }
}

TEST(a_get_that_is_abandoned_at_any_stage_takes_and_reports_nothing)
{
    mqsc("DEFINE QLOCAL(REPORTS)");
    put_segments(using("Q"));
    for (int steps = 0;; steps++) {
        struct program *p = using("Q");
        prepare(p, MQGMO_COMPLETE_MSG);
        if (run_partly(p, mqi_get, steps)) {
            assert_true(steps > 1);
            expect_text(p, "abc");
            break;
        }
        end(p);
        world_advance(world, 1000);
        if (steps % 2)
            cut_power();
        expect_depth("Q", 3);
        expect_depth("REPORTS", 0);
    }
    cut_power();
    expect_depth("Q", 0);
    expect_depth("REPORTS", 1);
}

TEST(a_power_cut_at_any_stage_of_a_get_takes_all_its_segments_and_reports_or_none)
{
    mqsc("DEFINE QLOCAL(REPORTS)");
    int outcomes[2] = {0};
    bool done = false;
    for (int steps = 0; !done; steps++) {
        struct program *p = using("Q");
        put_segments(p);
        prepare(p, MQGMO_COMPLETE_MSG);
        done = run_partly(p, mqi_get, steps);
        cut_power();
        bool taken = machine_depth(machine, "Q") == 0;
        assert_true(taken || !done);
        expect_depth("Q", taken ? 0 : 3);
        expect_depth("REPORTS", taken);
        outcomes[taken]++;
        mqsc("CLEAR QLOCAL(Q)");
        mqsc("CLEAR QLOCAL(REPORTS)");
    }
    assert_true(outcomes[0] > 0 && outcomes[1] > 0);
}

TEST(a_put_or_a_commit_that_is_abandoned_at_any_stage_stands)
{
    bool done = false;
    for (int steps = 0; !done; steps++) {
        struct program *p = using("Q");
        prepare_put(p, 0, "a");
        done = run_partly(p, mqi_put, steps);
        end(p);
        world_settle(world);
        p = using("Q");
        expect_get(p, MQGMO_SYNCPOINT, "a");
        ok(put(p, MQPMO_SYNCPOINT, "b"));
        prepare(p, 0);
        done &= run_partly(p, mqi_commit, steps);
        end(p);
        world_settle(world);
        expect_all(using("Q"), 0, "b");
    }
}

TEST(a_put1_that_waits_for_the_repositories_can_be_abandoned)
{
    mqsc("DEFINE CHANNEL(TO.QM1) CHLTYPE(CLUSRCVR) CONNAME('%s') CLUSTER(C)", machine->address);
    for (int abandoned = 0; abandoned < 2; abandoned++) {
        struct program *p = connect_to(machine);
        prepare_put(p, 0, "x");
        TEXT_COPY(p->app.call.object.name, "UNKNOWN");
        application_begin(&p->app, mqi_put1);
        assert_false(p->app.finished);
        if (!abandoned)
            expect(application_wait(&p->app), MQRC_CLUSTER_RESOLUTION_ERROR);
        end(p);
        world_advance(world, 20 * INT64_C(1000));
    }
}

static void damage(const char *text)
{
    for (uint64_t number = 1; number < 10; number++) {
        struct file_name name = file_name(FILE_SEGMENT, number);
        struct slice file = sim_disk_contents(machine->disk, name.text);
        const uint8_t *at = file.bytes ? memmem(file.bytes, file.length, text, strlen(text)) : NULL;
        if (at && sim_disk_flip(machine->disk, name.text, (uint64_t)(at - file.bytes)))
            return;
    }
    fail_msg("%s is not in the log", text);
}

TEST(a_damaged_body_is_set_aside_and_the_rest_are_delivered)
{
    struct program *p = using("Q");
    ok(put(p, 0, "before"));
    ok(put_with(p, MQPMO_LOGICAL_ORDER, "half", flags = MQMF_SEGMENT));
    ok(put_with(p, MQPMO_LOGICAL_ORDER, "victim", flags = MQMF_LAST_SEGMENT));
    ok(put(p, 0, "after"));
    cut_power();
    damage("victim");
    p = using("Q");
    expect_all(p, MQGMO_COMPLETE_MSG, "before after");
    expect_all(p, 0, "half");
    assert_true(machine_logged(machine, "CVY2010E"));
    assert_int_equal(queue_named("Q")->status.damaged, 1);
}

static uint32_t fill_disk(struct program *p)
{
    static char filler[4000];
    uint32_t count = 0;
    memset(filler, 'x', sizeof filler - 1);
    sim_disk_set_capacity(machine->disk, sim_disk_used_bytes(machine->disk) + 300000);
    for (size_t length = sizeof filler - 1; length > 0; length /= 8) {
        while (put(p, 0, filler + sizeof filler - 1 - length) == MQRC_NONE)
            count++;
        expect(p->app.call.reason, MQRC_Q_SPACE_NOT_AVAILABLE);
    }
    return count;
}

TEST(a_full_disk_refuses_puts_and_allows_gets)
{
    struct program *p = using("Q");
    uint32_t count = fill_disk(p);
    assert_true(machine_logged(machine, "CVY2011E"));
    expect_depth("Q", count);
    while (count-- > 0)
        ok(get(p, 0));
    world_advance(world, 5000);
    ok(put(p, 0, "room again"));
}

TEST(a_full_disk_allows_gets_that_make_short_reports)
{
    mqsc("DEFINE QLOCAL(REPORTS)");
    mqsc("DEFINE QLOCAL(FILLER)");
    struct program *p = using("Q");
    for (int i = 0; i < 40; i++) {
        struct mqmd *md = prepare_put(p, 0, "x");
        md->report = MQRO_COD;
        TEXT_COPY(md->reply_to_queue, "REPORTS");
        ok(perform(p, mqi_put));
    }
    fill_disk(using("FILLER"));
    for (int i = 0; i < 40; i++)
        ok(get(p, 0));
    expect_depth("REPORTS", 40);
}

TEST(a_full_disk_holds_back_what_would_lose_a_report)
{
    const int32_t with_full_data = 7; /* the two bits above a report's own */
    static char data[3000];
    memset(data, 'x', sizeof data - 1);
    mqsc("DEFINE QLOCAL(REPORTS)");
    mqsc("DEFINE QLOCAL(FILLER)");
    struct program *p = using("Q");
    for (int i = 0; i < 2; i++) {
        struct mqmd *md = prepare_put(p, 0, data);
        md->report = i == 0 ? with_full_data * MQRO_EXPIRATION : with_full_data * MQRO_COD;
        md->expiry = i == 0 ? 600 : MQEI_UNLIMITED;
        TEXT_COPY(md->reply_to_queue, "REPORTS");
        ok(perform(p, mqi_put));
    }
    fill_disk(using("FILLER"));
    world_advance(world, 70 * INT64_C(1000));
    fill_disk(using("FILLER"));
    expect(get(p, 0), MQRC_Q_SPACE_NOT_AVAILABLE);
    expect_depth("Q", 2);
    sim_disk_set_capacity(machine->disk, SIM_DISK_UNLIMITED);
    world_advance(world, 20 * INT64_C(1000));
    expect_depth("Q", 1);
    ok(get(p, 0));
    expect_depth("REPORTS", 2);
}

TEST(bodies_stay_within_the_cache_and_come_back_whole)
{
    world->cache_bytes = 20000;
    cut_power();
    struct program *p = using("Q");
    char text[1000];
    for (int i = 0; i < 300; i++) {
        text_format(text, sizeof text, "%0900d", i);
        ok(put_with(p, 0, text, persistence = i % 2));
        assert_in_range(machine_enter(machine)->cache.bytes, 0, 20000);
    }
    for (int i = 0; i < 300; i++) {
        text_format(text, sizeof text, "%0900d", i);
        expect_get(p, 0, text);
    }
    assert_int_equal(machine_enter(machine)->cache.bytes, 0);
    assert_int_equal(machine_enter(machine)->cache.loading_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QM1(a_unit_happens_whole_or_not_at_all),
        ON_QM1(syncpoint_if_persistent_decides_for_each_message),
        ON_QM1(a_crash_counts_as_a_backout_and_leaves_only_what_is_persistent),
        ON_QM1(nothing_persistent_is_acknowledged_or_shown_before_its_flush),
        ON_QM1(a_get_that_is_abandoned_at_any_stage_takes_and_reports_nothing),
        ON_QM1(a_power_cut_at_any_stage_of_a_get_takes_all_its_segments_and_reports_or_none),
        ON_QM1(a_put_or_a_commit_that_is_abandoned_at_any_stage_stands),
        ON_QM1(a_put1_that_waits_for_the_repositories_can_be_abandoned),
        ON_QM1(a_damaged_body_is_set_aside_and_the_rest_are_delivered),
        ON_QM1(a_full_disk_refuses_puts_and_allows_gets),
        ON_QM1(a_full_disk_allows_gets_that_make_short_reports),
        ON_QM1(a_full_disk_holds_back_what_would_lose_a_report),
        ON_QM1(bodies_stay_within_the_cache_and_come_back_whole),
    };
    return run_warm_and_cold(tests);
}
