/* Damage is never passed over in silence; and what verify, salvage and backups make of it. */
#include "fakes/store_rig.h"
#include "store/archive.h"
#include "store/inventory.h"
#include "store/verify.h"
#include "unit/unit.h"

enum {
    TINY = 32 * 1024,
    BODY = 700,
};

static struct disk *disk_of(const struct rig *rig)
{
    return sim_disk_interface(rig->disk);
}

static struct rig *rig_with(size_t batches, size_t things_in_each)
{
    struct rig *rig = rig_new(1, TINY);
    for (size_t i = 0; i < batches; i++) {
        for (size_t j = 0; j < things_in_each; j++)
            rig_put(rig, BODY);
        assert_true(rig_commit(rig));
        rig_settle(rig);
    }
    return rig;
}

static struct rig *copy_of(const struct rig *rig, uint64_t seed)
{
    return rig_on(sim_disk_clone(rig->disk, seed), TINY);
}

static void flip(struct rig *rig, enum file_kind kind, uint64_t number, uint64_t offset)
{
    assert_true(sim_disk_flip(rig->disk, file_name(kind, number).text, offset));
}

static void remove_file(struct rig *rig, enum file_kind kind, uint64_t number)
{
    struct file_name name = file_name(kind, number);
    assert_int_equal(
        disk_run_step(disk_of(rig), (struct disk_step){DISK_REMOVE, .name = name.text}), 0);
}

static void assert_refused(struct rig *rig, const char *text)
{
    uint64_t written = sim_disk_counters(rig->disk)->bytes_written;
    assert_false(rig_open(rig));
    if (!strstr(rig->error.text, text))
        fail_msg("%s", rig->error.text);
    assert_int_equal(sim_disk_counters(rig->disk)->bytes_written, written);
}

static struct findings verified(struct rig *rig)
{
    struct findings findings = {0};
    assert_true(log_verify(disk_of(rig), &findings, &rig->error));
    return findings;
}

static struct rig *salvaged(struct rig *rig)
{
    struct rig *new = rig_on(sim_disk_new(2), TINY);
    assert_true(log_salvage(disk_of(rig), disk_of(new), 7, &(struct findings){0}, &rig->error));
    struct findings findings = verified(new);
    assert_true(findings_clean(&findings));
    rig_power_cut(new);
    assert_true(rig_open(new));
    assert_true(store_was_restored(new->store));
    assert_int_equal(rig_count_damaged(new), 0);
    return new;
}

TEST(a_torn_tail_is_dropped_saved_and_reported_once)
{
    static const uint64_t places[] = {20, FRAME_HEADER_BYTES + 5, FRAME_HEADER_BYTES + BODY + 3};
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
        struct rig *rig = rig_with(3, 1);
        rig_crash(rig);
        flip(rig, FILE_SEGMENT, 1, 3 * BLOCK_BYTES + places[i]);
        assert_true(verified(rig).torn);
        assert_true(rig_open(rig));
        assert_int_equal(rig->thing_count, 2);
        assert_true(rig_reported(rig, "segment-0000000001, 4096 bytes at offset 12288"));
        assert_int_equal(sim_disk_contents(rig->disk, "torn-0000000004").length, BLOCK_BYTES);
        rig_power_cut(rig);
        assert_true(rig_open(rig));
        assert_int_equal(store_counters(rig->store)->torn_tails, 0);
        rig_free(rig);
    }
}

TEST(after_a_clean_stop_the_last_batch_cannot_pass_for_torn)
{
    struct rig *rig = rig_with(3, 1);
    rig_close(rig);
    assert_true(verified(rig).closed_cleanly);
    flip(rig, FILE_SEGMENT, 1, 3 * BLOCK_BYTES + FRAME_HEADER_BYTES + BODY + 3);
    assert_refused(rig, "segment-0000000001 is damaged at offset 12288");
    rig_free(rig);
}

TEST(a_newer_format_is_refused)
{
    struct rig *rig = rig_with(0, 0);
    rig_close(rig);
    struct disk_step step = {DISK_WRITE, "segment-0000000001", .offset = 8, .length = 1,
                             .bytes = &(uint8_t){LOG_VERSION + 1}};
    assert_int_equal(disk_run_step(disk_of(rig), step), 0);
    assert_refused(rig, "format 2, which is newer");
    assert_false(log_verify(disk_of(rig), &(struct findings){0}, &rig->error));
    rig_free(rig);
}

TEST(any_missing_segment_stops_the_start)
{
    struct rig *rig = rig_with(30, 10);
    rig_close(rig);
    struct inventory inventory;
    assert_true(inventory_take(&inventory, disk_of(rig), &rig->error));
    assert_true(inventory.files[FILE_SEGMENT].count > 5 && inventory.files[FILE_INDEX].count > 0);
    for (size_t i = 0; i < inventory.files[FILE_SEGMENT].count; i++) {
        uint64_t number = inventory.files[FILE_SEGMENT].at[i].number;
        struct rig *copy = copy_of(rig, i);
        remove_file(copy, FILE_SEGMENT, number);
        assert_refused(copy, file_name(FILE_SEGMENT, number).text);
        assert_refused(copy, "is missing");
        struct rig *new = salvaged(copy);
        assert_in_range(new->thing_count, 250, 300);
        rig_free(new);
        rig_free(copy);
    }
    inventory_free(&inventory);
    rig_free(rig);
}

TEST(a_damaged_index_gives_way_to_its_segment)
{
    struct rig *rig = rig_with(30, 10);
    rig_close(rig);
    flip(rig, FILE_INDEX, 4, 200);
    assert_int_equal(verified(rig).counts[FINDING_OTHER_DAMAGE], 1);
    assert_true(rig_open(rig));
    assert_int_equal(rig->thing_count, 300);
    assert_true(rig_reported(rig, "CVY1008W Log file index-0000000004"));
    rig_free(rig);
}

static void check_after_a_flip(struct rig *copy, uint64_t fingerprint, size_t count)
{
    struct findings findings = verified(copy);
    assert_true(!findings_clean(&findings) || findings.torn);
    struct rig *new = salvaged(copy);
    assert_in_range(new->thing_count, count - 1, count + 1);
    rig_free(new);
    assert_int_equal(rig_open(copy), findings.counts[FINDING_LOST_RECORDS] == 0);
    if (!copy->store)
        return;
    assert_int_equal(copy->fingerprint, fingerprint);
    assert_int_equal(rig_count_damaged(copy), findings.counts[FINDING_DAMAGED_BODY]);
}

/* Whichever byte of a frame changes: verify sees it, the start fails or is right, no wrong body
 * is delivered, and a salvage is out by one item at most. */
TEST(no_flipped_byte_goes_unseen)
{
    struct rig *rig = rig_with(4, 5);
    for (int i = 0; i < 8; i++) {
        rig_remove(rig, rig_oldest(rig));
        rig_put(rig, BODY);
        rig_put(rig, 5 * BODY);
        assert_true(rig_commit(rig));
    }
    uint64_t fingerprint = rig->fingerprint;
    size_t count = rig->thing_count;
    rig_close(rig);
    size_t flips = 0;
    for (uint32_t number = 1; number < 10; number++) {
        struct slice file = sim_disk_contents(rig->disk, file_name(FILE_SEGMENT, number).text);
        struct frame frame;
        for (size_t start = 0;
             start < file.length &&
             frame_read_header(slice_of(file.bytes + start, FRAME_HEADER_BYTES), &frame) &&
             frame.segment == number && !(frame.flags & FRAME_CLOSED);
             start += frame_size(&frame)) {
            size_t records = FRAME_HEADER_BYTES + frame.body_bytes;
            for (size_t at = start % 5; at < frame_size(&frame); flips++) {
                struct rig *copy = copy_of(rig, flips);
                flip(copy, FILE_SEGMENT, number, start + at);
                check_after_a_flip(copy, fingerprint, count);
                rig_free(copy);
                bool dense = at < FRAME_HEADER_BYTES ||
                             (at + 400 >= records && at < records + frame.record_bytes);
                at += dense ? 7 : 397;
            }
        }
    }
    assert_true(flips > 500);
    rig_free(rig);
}

static bool append(void *context, struct slice bytes, struct error *error)
{
    (void)error;
    write_slice(context, bytes);
    return true;
}

static bool take(void *context, void *bytes, size_t length, size_t *count, struct error *error)
{
    (void)error;
    struct reader *in = context;
    *count = MIN(length, in->rest.length);
    read_bytes(in, bytes, *count);
    return true;
}

static struct writer backup_of(struct rig *rig)
{
    struct writer bytes = {0};
    struct archive archive = {.context = &bytes, .write = append};
    assert_true(archive_back_up(&archive, disk_of(rig), "QM1", &(struct findings){0}, &rig->error));
    archive_free(&archive);
    return bytes;
}

/* NULL if the backup is refused. */
static struct rig *restored(struct slice bytes)
{
    struct rig *rig = rig_on(sim_disk_new(3), TINY);
    struct reader in = reader_of(bytes);
    struct archive archive = {.context = &in, .read = take};
    char label[ARCHIVE_LABEL_SIZE];
    bool ok = archive_read_label(&archive, label, &rig->error) &&
              archive_restore(&archive, disk_of(rig), 9, TINY, &(struct findings){0}, &rig->error);
    archive_free(&archive);
    if (!ok) {
        rig_free(rig);
        return NULL;
    }
    assert_string_equal(label, "QM1");
    rig_power_cut(rig);
    assert_true(rig_open(rig));
    return rig;
}

TEST(a_damaged_body_stays_damaged_wherever_it_is_copied)
{
    struct rig *rig = rig_with(1, 2);
    flip(rig, FILE_SEGMENT, 1, BLOCK_BYTES + FRAME_HEADER_BYTES + 1);
    assert_false(rig_read(rig, rig_oldest(rig)));
    assert_true(rig_reported(rig, "segment-0000000001 at offset 4172 is damaged"));
    for (int i = 0; i < 1000 && rig_oldest(rig)->item.body.segment == 1; i++) {
        rig_put(rig, 2 * BODY);
        assert_true(rig_commit(rig));
    }
    assert_true(rig_oldest(rig)->item.body.segment > 1);
    assert_int_equal(rig_count_damaged(rig), 1);
    assert_true(rig_commit(rig));

    struct writer backup = backup_of(rig);
    struct rig *new = restored(writer_slice(&backup));
    assert_int_equal(new->fingerprint, rig->fingerprint);
    assert_int_equal(rig_count_damaged(new), 1);
    writer_free(&backup);
    rig_free(new);
    rig_free(rig);
}

TEST(the_restored_mark_lasts_until_the_owner_changes_something)
{
    struct rig *rig = rig_with(30, 10);
    struct writer backup = backup_of(rig);
    struct rig *new = restored(writer_slice(&backup));
    assert_int_equal(new->fingerprint, rig->fingerprint);
    assert_true(store_new_id(new->store) >= store_new_id(rig->store));
    assert_true(rig_put_body(new, rig_add(new), BODY));
    assert_true(rig_commit(new));
    rig_close(new);
    assert_true(rig_open(new));
    rig_save(new, rig_oldest(new));
    assert_true(store_was_restored(new->store));
    assert_true(rig_commit(new));
    assert_false(store_was_restored(new->store));
    rig_power_cut(new);
    assert_true(rig_open(new));
    assert_false(store_was_restored(new->store));
    writer_free(&backup);
    rig_free(new);
    rig_free(rig);
}

TEST(a_backup_that_is_changed_cut_or_extended_is_refused)
{
    struct rig *rig = rig_with(1, 2);
    struct writer backup = backup_of(rig);
    for (size_t at = 0; at < backup.length; at++) {
        assert_null(restored(slice_of(backup.bytes, at)));
        backup.bytes[at] ^= 0x10;
        assert_null(restored(writer_slice(&backup)));
        backup.bytes[at] ^= 0x10;
    }
    write_u8(&backup, 0);
    assert_null(restored(writer_slice(&backup)));
    writer_free(&backup);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_torn_tail_is_dropped_saved_and_reported_once),
        cmocka_unit_test(after_a_clean_stop_the_last_batch_cannot_pass_for_torn),
        cmocka_unit_test(a_newer_format_is_refused),
        cmocka_unit_test(any_missing_segment_stops_the_start),
        cmocka_unit_test(a_damaged_index_gives_way_to_its_segment),
        cmocka_unit_test(no_flipped_byte_goes_unseen),
        cmocka_unit_test(a_damaged_body_stays_damaged_wherever_it_is_copied),
        cmocka_unit_test(the_restored_mark_lasts_until_the_owner_changes_something),
        cmocka_unit_test(a_backup_that_is_changed_cut_or_extended_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
