/* The real disk, in a temporary directory. */
#include "server/file_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "server/folder.h"
#include "server/frozen_disk.h"
#include "unit/unit.h"

#define SEGMENT "segment-0000000001"

static char path[64];
static int directory;
static struct disk *disk;
static bool done;

static int open_disk(void **state)
{
    (void)state;
    struct error error;
    TEXT_COPY(path, "/tmp/covey-disk-XXXXXX");
    directory = open(mkdtemp(path), O_RDONLY | O_DIRECTORY);
    disk = file_disk_open(directory, &error);
    return disk ? disk_run_step(disk, (struct disk_step){DISK_ALLOCATE, SEGMENT, .length = 4}) : -1;
}

static int close_disk(void **state)
{
    (void)state;
    file_disk_close(disk);
    close(directory);
    return folder_remove(AT_FDCWD, path) ? 0 : -1;
}

static void note_done(struct disk_job *job)
{
    (void)job;
    done = true;
}

static void ignore(struct disk_job *job)
{
    (void)job;
}

static int run_job(enum disk_lane lane, const struct disk_step *steps, size_t step_count)
{
    struct disk_job job = {lane, steps, step_count, .done = note_done};
    done = false;
    disk->submit(disk, &job);
    assert_false(done);
    while (!done) {
        assert_int_equal(poll(&(struct pollfd){file_disk_event_fd(disk), POLLIN, 0}, 1, 60000), 1);
        file_disk_complete(disk);
    }
    return job.error;
}

static void thousands_of_pieces_land_in_their_places(void **state)
{
    (void)state;
    enum {
        PIECES = 3000
    };
    static struct disk_step steps[PIECES];
    static uint8_t source[1000];
    for (size_t i = 0; i < sizeof source; i++)
        source[i] = (uint8_t)(i % 251 + 1);
    const char *name = SEGMENT;
    struct writer expected = {0};
    for (size_t i = 0; i < PIECES; i++) {
        bool zeros = i % 700 == 1;
        steps[i] = (struct disk_step){DISK_WRITE, name, .offset = expected.length,
                                      .length = zeros ? 150000 : i % 40,
                                      .bytes = zeros ? NULL : source + i % 900};
        if (zeros)
            write_repeated(&expected, 0, steps[i].length);
        else
            write_bytes(&expected, steps[i].bytes, steps[i].length);
    }
    assert_int_equal(run_job(DISK_LANE_COMMIT, steps, PIECES), 0);
    struct disk_step read = {DISK_READ, name, .length = expected.length,
                             .bytes = memory_zeroed(expected.length, 1)};
    assert_int_equal(run_job(DISK_LANE_READ, &read, 1), 0);
    assert_memory_equal(read.bytes, expected.bytes, expected.length);
    read.offset = 1;
    assert_int_equal(run_job(DISK_LANE_READ, &read, 1), ENODATA);
    free(read.bytes);
    writer_free(&expected);
}

static void a_file_under_a_backup_can_be_removed_but_not_recycled(void **state)
{
    (void)state;
    struct error error;
    char text[] = "kept";
    struct disk_step bytes = {DISK_WRITE, SEGMENT, .length = 4, .bytes = text};
    struct disk_step recycle = {DISK_RECYCLE, SEGMENT, .new_name = "spare-0000000001"};
    assert_int_equal(run_job(DISK_LANE_COMMIT, &bytes, 1), 0);
    struct disk *frozen = frozen_disk_open(directory, &error);
    assert_int_equal(run_job(DISK_LANE_UPKEEP, &recycle, 1), EBUSY);
    assert_int_equal(
        run_job(DISK_LANE_UPKEEP, &(struct disk_step){DISK_REMOVE, .name = SEGMENT}, 1), 0);
    memset(text, 0, sizeof text);
    bytes.action = DISK_READ;
    assert_int_equal(run_job(DISK_LANE_COMMIT, &bytes, 1), ENOENT);
    assert_int_equal(disk_run_step(frozen, bytes), 0);
    assert_string_equal(text, "kept");
    frozen_disk_close(frozen);
}

static void work_goes_on_when_the_process_has_no_descriptors_left(void **state)
{
    (void)state;
    struct disk_step steps[] = {
        {DISK_ALLOCATE, "spare-0000000001", .length = 4096},
        {DISK_RECYCLE, SEGMENT, .new_name = "spare-0000000002"},
        {DISK_FLUSH, .name = "spare-0000000001"},
        {.action = DISK_FLUSH_NAMES},
    };
    assert_int_equal(run_job(DISK_LANE_UPKEEP, NULL, 0), 0);
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    int lowest_free = dup(directory);
    close(lowest_free);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, before.rlim_max});
    int refused = dup(directory);
    int error = run_job(DISK_LANE_UPKEEP, steps, ARRAY_LENGTH(steps));
    setrlimit(RLIMIT_NOFILE, &before);
    assert_int_equal(refused, -1);
    assert_int_equal(error, 0);
}

/* Whole blocks bypass the page cache, while reads and other writes go through it. */
static void reads_see_every_mixture_of_direct_and_cached_writes(void **state)
{
    (void)state;
    enum {
        BLOCK = 4096,
        SIZE = 32 * BLOCK
    };
    static uint8_t expected[SIZE], found[SIZE];
    struct random random = {1};
    assert_int_equal(
        disk_run_step(disk, (struct disk_step){DISK_ALLOCATE, SEGMENT, .length = SIZE}), 0);
    const char *name = SEGMENT;
    for (int round = 1; round <= 200; round++) {
        size_t unit = random_below(&random, 3) ? BLOCK : 1;
        size_t offset = unit * random_below(&random, SIZE / 2 / unit);
        size_t length = unit * (1 + random_below(&random, SIZE / 2 / unit));
        size_t text_length = random_below(&random, length);
        memset(expected + offset, 0, length);
        memset(expected + offset, round, text_length);
        struct disk_step steps[] = {
            {DISK_WRITE, name, .offset = offset, .length = text_length, .bytes = expected + offset},
            {DISK_WRITE, name, .offset = offset + text_length, .length = length - text_length},
        };
        struct disk_step read = {DISK_READ, name, .offset = 1, .length = SIZE - 1,
                                 .bytes = found + 1};
        assert_int_equal(run_job(DISK_LANE_COMMIT, steps, ARRAY_LENGTH(steps)), 0);
        assert_int_equal(run_job(round % 2 ? DISK_LANE_READ : DISK_LANE_COMMIT, &read, 1), 0);
        assert_memory_equal(found + 1, expected + 1, SIZE - 1);
    }
}

static void only_short_commits_are_kept_for_the_loop_and_they_stay_in_order(void **state)
{
    (void)state;
    char texts[][5] = {"1111", "2222", "    "};
    struct disk_step writes[] = {{DISK_WRITE, SEGMENT, .length = 4, .bytes = texts[0]},
                                 {DISK_WRITE, SEGMENT, .length = 4, .bytes = texts[1]}};
    struct disk_step read = {DISK_READ, SEGMENT, .length = 4, .bytes = texts[2]};
    struct disk_job job = {DISK_LANE_COMMIT, writes, 1, .done = ignore};
    while (file_disk_commit_times(disk).usual_us > 10)
        run_job(DISK_LANE_COMMIT, NULL, 0);
    file_disk_allow_keeping(disk, true);
    /* run_job would wait for ever for one that was kept. */
    assert_int_equal(
        run_job(DISK_LANE_COMMIT, &(struct disk_step){DISK_WRITE, SEGMENT, .length = 1 << 20}, 1),
        0);
    assert_int_equal(run_job(DISK_LANE_READ, &read, 1), 0);

    struct disk_job nothing = {DISK_LANE_COMMIT, .done = note_done};
    done = false;
    disk->submit(disk, &nothing);
    assert_true(file_disk_has_kept(disk) && !done);
    file_disk_run_kept(disk);
    assert_true(!file_disk_has_kept(disk) && done);

    disk->submit(disk, &job);
    assert_int_equal(run_job(DISK_LANE_COMMIT, writes + 1, 1), 0);
    assert_int_equal(disk_run_step(disk, read), 0);
    assert_string_equal(texts[2], "2222");
}

#define DISK_TEST(test) cmocka_unit_test_setup_teardown(test, open_disk, close_disk)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DISK_TEST(thousands_of_pieces_land_in_their_places),
        DISK_TEST(a_file_under_a_backup_can_be_removed_but_not_recycled),
        DISK_TEST(reads_see_every_mixture_of_direct_and_cached_writes),
        DISK_TEST(only_short_commits_are_kept_for_the_loop_and_they_stay_in_order),
        DISK_TEST(work_goes_on_when_the_process_has_no_descriptors_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
