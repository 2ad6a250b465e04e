/* The store's contract, case by case. */
#include "fakes/store_rig.h"
#include "store/format.h"
#include "store/verify.h"
#include "unit/unit.h"

enum {
    TINY = 32 * 1024
};

static void restart(struct rig *rig)
{
    rig_power_cut(rig);
    assert_true(rig_open(rig));
}

TEST(the_checksum_is_crc32c)
{
    assert_int_equal(checksum(0, slice_of_text("123456789")), 0xe3069283);
    assert_int_equal(checksum(checksum(0, slice_of_text("1234")), slice_of_text("56789")),
                     0xe3069283);
}

TEST(there_is_no_log_until_one_is_created)
{
    struct rig *rig = rig_on(sim_disk_new(1), 0);
    assert_false(rig_open(rig));
    assert_non_null(strstr(rig->error.text, "no log"));
    rig_free(rig);

    rig = rig_new(1, 0);
    rig_settle(rig);
    assert_in_range(sim_disk_used_bytes(rig->disk), 1, 1536 * 1024);
    assert_false(store_was_restored(rig->store));
    rig_free(rig);
}

TEST(many_changes_share_one_flush)
{
    struct rig *rig = rig_new(1, 0);
    rig_settle(rig);
    uint64_t flushes = sim_disk_counters(rig->disk)->flushes;
    for (int i = 0; i < 50; i++)
        rig_put(rig, 1000);
    assert_true(store_dirty(rig->store));
    assert_true(rig_commit(rig));
    assert_false(store_dirty(rig->store));
    assert_int_equal(sim_disk_counters(rig->disk)->flushes, flushes + 1);
    restart(rig);
    assert_int_equal(rig->thing_count, 50);
    rig_free(rig);
}

TEST(an_item_that_comes_and_goes_within_a_batch_costs_nothing)
{
    struct rig *rig = rig_new(1, 0);
    rig_settle(rig);
    uint64_t steps = sim_disk_counters(rig->disk)->steps;
    rig_remove(rig, rig_put(rig, 5000));
    assert_false(store_dirty(rig->store));
    assert_true(rig_commit(rig));
    rig_settle(rig);
    assert_int_equal(sim_disk_counters(rig->disk)->steps, steps);
    rig_free(rig);
}

TEST(a_body_survives_only_once_it_is_saved)
{
    struct rig *rig = rig_new(1, TINY);
    struct thing *saved_before = rig_add(rig);
    rig_save(rig, saved_before);
    assert_true(rig_commit(rig));
    assert_true(rig_put_body(rig, saved_before, 100));
    assert_true(rig_put_body(rig, rig_add(rig), 100));
    for (int i = 0; i < 200; i++) {
        struct thing *passing = rig_put(rig, 3000);
        assert_true(rig_commit(rig));
        rig_remove(rig, passing);
    }
    assert_true(rig_commit(rig));
    assert_int_equal(rig_count_damaged(rig), 0);
    restart(rig);
    assert_int_equal(rig->thing_count, 1);
    assert_false(store_has_body(&rig_oldest(rig)->item));
    rig_free(rig);
}

TEST(ids_are_not_used_again_after_a_restart)
{
    struct rig *rig = rig_new(1, TINY);
    struct thing *thing = rig_put(rig, 0);
    uint64_t id = thing->item.id;
    assert_true(rig_commit(rig));
    assert_true(rig_read(rig, thing));
    rig_remove(rig, thing);
    assert_true(rig_commit(rig));
    restart(rig);
    assert_true(store_new_id(rig->store) > id);
    rig_free(rig);
}

TEST(the_largest_body_and_description_fit_tiny_segments)
{
    struct rig *rig = rig_new(1, TINY);
    rig_put(rig, 100 * 1024 * 1024 + 1024)->saved.padding = STORE_DESCRIPTION_MAX - 16;
    assert_true(store_congested(rig->store));
    assert_true(rig_commit(rig));
    assert_false(store_congested(rig->store));
    restart(rig);
    assert_int_equal(rig_oldest(rig)->saved.padding, STORE_DESCRIPTION_MAX - 16);
    assert_int_equal(rig_count_damaged(rig), 0);
    rig_remove(rig, rig_oldest(rig));
    assert_true(rig_commit(rig));
    for (int i = 0; i < 10000 && sim_disk_used_bytes(rig->disk) > 10 * TINY; i++) {
        struct thing *passing = rig_put(rig, 10000);
        assert_true(rig_commit(rig));
        rig_remove(rig, passing);
    }
    assert_in_range(sim_disk_used_bytes(rig->disk), 1, 10 * TINY);
    rig_free(rig);
}

TEST(a_million_removals_make_one_batch)
{
    struct rig *rig = rig_new(1, 1024 * 1024);
    for (int i = 0; i < 1000000; i++)
        rig_save(rig, rig_add(rig));
    assert_true(rig_commit(rig));
    rig_settle(rig);
    uint64_t batches = store_counters(rig->store)->batches;
    while (rig_oldest(rig))
        rig_remove(rig, rig_oldest(rig));
    assert_true(rig_commit(rig));
    assert_int_equal(store_counters(rig->store)->batches, batches + 1);
    restart(rig);
    assert_int_equal(rig->thing_count, 0);
    rig_free(rig);
}

/* Fixed work with batches of several frames, reclaiming and compaction. It stops when the disk
 * does, and leaves the fingerprints of the last acknowledged state and of the one after. */
static void work_until_halted(struct rig *rig, uint64_t allowed[2])
{
    allowed[0] = 0;
    for (int round = 0; round < 36; round++) {
        for (int i = 0; i < 3; i++) {
            struct thing *thing = rig_put(rig, i == 0 ? 200 : 6000);
            if (thing && round % 12 == 5)
                thing->saved.padding = 15000;
        }
        LIST_EACH (thing, &rig->things, struct thing, node)
            if (thing->item.id + 4 < rig->last_version / 2 && thing->item.id % 3 != 1)
                rig_remove(rig, thing);
        allowed[1] = rig->fingerprint;
        if (!rig_commit(rig))
            return;
        allowed[0] = rig->fingerprint;
    }
}

/* Segments that die behind a backlog leave only their indexes. */
static void pass_a_backlog_until_halted(struct rig *rig, uint64_t allowed[2])
{
    allowed[0] = 0;
    for (int i = 0; i < 300; i++)
        rig_save(rig, rig_add(rig));
    struct thing *passing = NULL;
    for (int round = 0; round < 14; round++) {
        if (passing)
            rig_remove(rig, passing);
        passing = rig_put(rig, 14000);
        allowed[1] = rig->fingerprint;
        if (!rig_commit(rig))
            return;
        allowed[0] = rig->fingerprint;
        rig_settle(rig);
    }
}

/* Returns the counters of the run that got to the end. */
static struct store_counters cut_at_every_step(uint64_t seed,
                                               void (*work)(struct rig *, uint64_t allowed[2]))
{
    struct store_counters counters;
    for (uint64_t step = 0, finished = false; !finished; step++) {
        struct rig *rig = rig_new(seed << 16 | step, TINY);
        uint64_t allowed[2];
        sim_disk_halt_after(rig->disk, step);
        work(rig, allowed);
        finished = !sim_disk_halted(rig->disk);
        counters = *store_counters(rig->store);
        rig_power_cut(rig);
        struct findings findings = {0};
        assert_true(log_verify(sim_disk_interface(rig->disk), &findings, &rig->error));
        assert_true(findings_clean(&findings));
        sim_disk_halt_after(rig->disk, step % 23);
        rig_open(rig);
        restart(rig);
        assert_true(rig->fingerprint == allowed[0] || rig->fingerprint == allowed[1]);
        assert_int_equal(rig_count_damaged(rig), 0);
        rig_free(rig);
    }
    return counters;
}

TEST(the_power_may_go_at_every_step_and_again_in_recovery)
{
    assert_true(cut_at_every_step(0, work_until_halted).bodies_copied > 0);
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct store_counters counters = cut_at_every_step(seed, pass_a_backlog_until_halted);
        assert_true(counters.indexes_written > 2 && counters.segments_reclaimed > 2);
    }
}

TEST(what_recovery_finds_after_a_failed_flush_is_durable)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct rig *rig = rig_new(seed, TINY);
        rig_settle(rig);
        rig_put(rig, 9000);
        sim_disk_fail_after(rig->disk, SIM_FAULT_FLUSH, 0);
        assert_false(rig_commit(rig));
        assert_true(rig->failed && rig_reported(rig, "segment-0000000001 cannot be written"));
        rig_crash(rig);
        assert_true(rig_open(rig));
        assert_int_equal(rig->thing_count, 1);
        restart(rig);
        assert_int_equal(rig->thing_count, 1);
        assert_int_equal(rig_count_damaged(rig), 0);
        rig_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_crc32c),
        cmocka_unit_test(there_is_no_log_until_one_is_created),
        cmocka_unit_test(many_changes_share_one_flush),
        cmocka_unit_test(an_item_that_comes_and_goes_within_a_batch_costs_nothing),
        cmocka_unit_test(a_body_survives_only_once_it_is_saved),
        cmocka_unit_test(ids_are_not_used_again_after_a_restart),
        cmocka_unit_test(the_largest_body_and_description_fit_tiny_segments),
        cmocka_unit_test(a_million_removals_make_one_batch),
        cmocka_unit_test(the_power_may_go_at_every_step_and_again_in_recovery),
        cmocka_unit_test(what_recovery_finds_after_a_failed_flush_is_durable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
