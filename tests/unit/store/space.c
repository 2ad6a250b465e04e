/* Bounds on disk use, copying and replay, all counted in bytes; and life on a full disk. */
#include "fakes/store_rig.h"
#include "unit/unit.h"

enum {
    SEGMENT = 128 * 1024,
    KIB = 1024,
};

static const struct store_counters *counters(const struct rig *rig)
{
    return store_counters(rig->store);
}

static void fill(struct rig *rig, size_t count, size_t length)
{
    for (size_t i = 1; i <= count; i++) {
        assert_non_null(rig_put(rig, length));
        if (i % 32 == 0 || i == count)
            assert_true(rig_commit(rig));
    }
}

/* Sends bodies through in batches, leaving every `keep_one_in`th. Returns the most disk used. */
static uint64_t pass_traffic(struct rig *rig, size_t batches, size_t keep_one_in)
{
    uint64_t most = 0;
    struct thing *passing[16];
    for (size_t sent = 0; batches > 0; batches--) {
        for (size_t i = 0; i < ARRAY_LENGTH(passing); i++)
            passing[i] = rig_put(rig, 2 * KIB);
        assert_true(rig_commit(rig));
        for (size_t i = 0; i < ARRAY_LENGTH(passing); i++)
            if (++sent % keep_one_in != 0)
                rig_remove(rig, passing[i]);
        if (batches % 2 == 0)
            rig_settle(rig);
        most = MAX(most, sim_disk_used_bytes(rig->disk));
    }
    assert_true(rig_commit(rig));
    return most;
}

static uint64_t bytes_to_restart(struct rig *rig)
{
    uint64_t fingerprint = rig->fingerprint;
    rig_settle(rig);
    rig_power_cut(rig);
    uint64_t before = sim_disk_counters(rig->disk)->bytes_read;
    assert_true(rig_open(rig));
    assert_int_equal(rig->fingerprint, fingerprint);
    return sim_disk_counters(rig->disk)->bytes_read - before;
}

TEST(one_old_message_does_not_pin_the_log)
{
    struct rig *rig = rig_new(1, SEGMENT);
    fill(rig, 1, KIB);
    assert_in_range(pass_traffic(rig, 1000, SIZE_MAX), 1, 12 * SEGMENT);
    assert_in_range(counters(rig)->bodies_copied, 0, 1);
    assert_in_range(bytes_to_restart(rig), 1, 5 * SEGMENT);
    assert_int_equal(rig_count_damaged(rig), 0);
    rig_free(rig);
}

TEST(scattered_survivors_are_packed_together)
{
    struct rig *rig = rig_new(1, SEGMENT);
    uint64_t most = pass_traffic(rig, 2000, 50);
    uint64_t live = rig->thing_count * 2 * KIB;
    assert_in_range(most, live, 3 * live + 12 * SEGMENT);
    assert_in_range(counters(rig)->bodies_copied, 1, 4 * rig->thing_count);
    assert_int_equal(rig_count_damaged(rig), 0);
    rig_free(rig);
}

TEST(a_deep_backlog_is_left_where_it_is)
{
    struct rig *rig = rig_new(1, SEGMENT);
    fill(rig, 8000, KIB);
    uint64_t written = counters(rig)->bytes_written;
    uint64_t traffic = 2000 * 16 * 2 * KIB;
    assert_in_range(pass_traffic(rig, 2000, SIZE_MAX), 1, 8000 * KIB * 3 / 2 + 12 * SEGMENT);
    assert_int_equal(counters(rig)->bodies_copied, 0);
    assert_true(counters(rig)->descriptions_copied > 0);
    assert_in_range(counters(rig)->bytes_written - written, traffic, traffic * 135 / 100);
    assert_in_range(bytes_to_restart(rig), 1, 8000 * 100 + 5 * SEGMENT);
    rig_free(rig);
}

TEST(a_queue_that_is_read_in_order_is_never_copied)
{
    struct rig *rig = rig_new(1, SEGMENT);
    fill(rig, 4000, KIB);
    for (int round = 0; round < 400; round++) {
        for (int i = 0; i < 32; i++)
            rig_remove(rig, rig_oldest(rig));
        fill(rig, 32, KIB);
    }
    assert_int_equal(counters(rig)->bodies_copied, 0);
    assert_in_range(counters(rig)->descriptions_copied, 0, 400 * 32 / 4);
    rig_free(rig);
}

TEST(a_restart_reads_no_more_for_larger_bodies)
{
    for (size_t length = KIB; length <= 10 * KIB; length *= 10) {
        struct rig *rig = rig_new(1, 4 * SEGMENT);
        fill(rig, 5000, length);
        assert_in_range(bytes_to_restart(rig), 1, 5000 * 100 + 4 * 4 * SEGMENT);
        rig_free(rig);
    }
}

static void fill_the_disk(struct rig *rig, size_t length, size_t batch)
{
    for (size_t i = 1; rig_put(rig, length); i++)
        if (i % batch == 0)
            assert_true(rig_commit(rig));
    assert_true(rig_commit(rig));
    assert_true(rig_reported(rig, "CVY1003W"));
}

/* One commit for each is the dearest way. Whatever the log frees, someone else takes. */
static void consume_on_a_full_disk(struct rig *rig, struct random *random, uint64_t spread)
{
    while (rig->thing_count > 0) {
        struct thing *thing = rig_oldest(rig);
        for (uint64_t i = random_below(random, MIN(spread, rig->thing_count)); i > 0; i--)
            thing = LIST_NEXT_ITEM(&rig->things, thing, struct thing, node);
        if (rig->thing_count % 4 == 0) {
            rig_save(rig, thing);
            assert_true(rig_commit(rig));
        }
        rig_remove(rig, thing);
        assert_true(rig_commit(rig));
    }
}

TEST(a_full_disk_lets_every_message_be_got)
{
    static const size_t lengths[] = {10, 300, 5000, 200000};
    for (uint64_t seed = 0; seed < 32; seed++) {
        struct random random = {seed};
        struct rig *rig = rig_new(seed, seed & 4 ? SEGMENT / 2 : SEGMENT / 4);
        sim_disk_set_capacity(rig->disk, 1024 * KIB);
        fill_the_disk(rig, lengths[seed % 4], seed & 16 ? 1 : 50);
        assert_true(rig->thing_count > 0);
        sim_disk_set_capacity(rig->disk, 0);
        rig_crash(rig);
        assert_true(rig_open(rig));
        consume_on_a_full_disk(rig, &random, seed & 8 ? UINT64_MAX : 1);

        rig_free(rig);
    }
}

TEST(a_full_disk_lets_messages_be_got_while_compaction_lags)
{
    struct rig *rig = rig_new(17, SEGMENT / 4);
    sim_disk_set_capacity(rig->disk, 5120 * KIB);
    fill_the_disk(rig, 300, 1);
    sim_disk_set_capacity(rig->disk, 0);
    rig_crash(rig);
    assert_true(rig_open(rig));
    for (int i = 0; i < 400; i++) {
        rig_remove(rig, rig_oldest(rig));
        assert_true(rig_commit(rig));
    }
    rig_free(rig);
}

TEST(puts_resume_when_messages_are_got)
{
    struct rig *rig = rig_new(1, SEGMENT);
    sim_disk_set_capacity(rig->disk, 4096 * KIB);
    for (int round = 0; round < 4; round++) {
        fill_the_disk(rig, 2 * KIB, 20);
        assert_in_range(rig->thing_count, 1200, 2048);
        for (size_t left = rig->thing_count / 2; left > 0; left--)
            rig_remove(rig, rig_oldest(rig));
        assert_true(rig_commit(rig));
        rig_settle(rig);
        fill(rig, 300, 2 * KIB);
    }
    rig_free(rig);
}

TEST(puts_resume_when_someone_else_frees_space)
{
    struct rig *rig = rig_new(1, SEGMENT);
    sim_disk_set_capacity(rig->disk, 2048 * KIB);
    assert_null(rig_put(rig, 4096 * KIB));
    assert_non_null(rig_put(rig, KIB));
    fill_the_disk(rig, KIB, 20);
    rig_settle(rig);
    sim_disk_set_capacity(rig->disk, SIM_DISK_UNLIMITED);
    assert_non_null(rig_put(rig, 4096 * KIB));
    assert_true(rig_commit(rig));
    assert_true(rig_reported(rig, "CVY1004I"));
    rig_free(rig);
}

TEST(reclaiming_comes_to_rest_on_a_full_disk)
{
    for (uint64_t seed = 1; seed <= 30; seed++) {
        struct random random = {seed};
        struct rig *rig = rig_new(seed, 32 * KIB);
        for (uint64_t count = 60 + random_below(&random, 60); count > 0; count--) {
            struct thing *definition = rig_add(rig);
            definition->saved.padding = 200;
            rig_save(rig, definition);
        }
        assert_true(rig_commit(rig));
        for (int step = 0; step < 80; step++) {
            if (step == 20)
                sim_disk_set_capacity(rig->disk, sim_disk_used_bytes(rig->disk) -
                                                     random_below(&random, 64) * KIB);
            struct thing *thing = rig_put(rig, random_below(&random, 3000));
            if (!thing)
                rig_save(rig, rig_oldest(rig));
            uint64_t batches = counters(rig)->batches;
            assert_true(rig_commit(rig));
            do {
                rig_pump(rig);
                assert_in_range(counters(rig)->batches - batches, 0, 500);
            } while (sim_disk_step(rig->disk));
        }
        rig_free(rig);
    }
}

TEST(saves_past_the_reserve_wait_for_room)
{
    struct rig *rig = rig_new(1, SEGMENT);
    rig_settle(rig);
    sim_disk_set_capacity(rig->disk, 0);
    for (int i = 0; i < 100 && !store_stalled(rig->store); i++) {
        struct thing *thing = rig_add(rig);
        thing->saved.padding = 50 * KIB;
        rig_save(rig, thing);
        rig_commit(rig);
    }
    assert_true(store_stalled(rig->store) && rig_reported(rig, "CVY1005E") && !rig->failed);
    sim_disk_set_capacity(rig->disk, SIM_DISK_UNLIMITED);
    assert_true(rig_commit(rig));
    bytes_to_restart(rig);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_old_message_does_not_pin_the_log),
        cmocka_unit_test(scattered_survivors_are_packed_together),
        cmocka_unit_test(a_deep_backlog_is_left_where_it_is),
        cmocka_unit_test(a_queue_that_is_read_in_order_is_never_copied),
        cmocka_unit_test(a_restart_reads_no_more_for_larger_bodies),
        cmocka_unit_test(a_full_disk_lets_every_message_be_got),
        cmocka_unit_test(a_full_disk_lets_messages_be_got_while_compaction_lags),
        cmocka_unit_test(puts_resume_when_messages_are_got),
        cmocka_unit_test(puts_resume_when_someone_else_frees_space),
        cmocka_unit_test(reclaiming_comes_to_rest_on_a_full_disk),
        cmocka_unit_test(saves_past_the_reserve_wait_for_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
