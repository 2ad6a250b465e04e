#include "cli/bench_floors.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "server/folder.h"
#include "server/home.h"

enum {
    TRIAL_NS = 100 * NS_PER_MS,
    TRIAL_ROUNDS_MIN = 5,
    LOG_BYTES = 32 * 1024 * 1024,
    PAGE_BYTES = 4096,
    REMOVAL_BYTES = 16, /* in a log, for each message that is got */
};

static bool trial_goes_on(int64_t start_ns, uint64_t rounds)
{
    return bench_signal_count() == 0 &&
           (rounds < TRIAL_ROUNDS_MIN || bench_clock_ns() - start_ns < TRIAL_NS);
}

/* One end of a connection, which works as a client's does. */
struct socket_end {
    struct stream stream;
    uint8_t *bytes;
    size_t size;
};

static bool receive_exactly(struct socket_end *end, size_t length)
{
    size_t count = 1;
    while (length > 0 && (count = stream_receive(&end->stream, end->bytes, length)) > 0)
        length -= count;
    return count > 0;
}

static void *acknowledge(void *context)
{
    struct socket_end *end = context;
    while (receive_exactly(end, end->size) && stream_send(&end->stream, slice_of(end->bytes, 1)))
        continue;
    return NULL;
}

static bool connect_by_loopback(struct stream *near, struct stream *far)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *name = (struct sockaddr *)&address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, name, sizeof address) == 0 && listen(listener, 1) == 0 &&
        getsockname(listener, name, &(socklen_t){sizeof address}) == 0 &&
        stream_dial(near, "127.0.0.1", ntohs(address.sin_port), &(struct error){0}))
        far->socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    close_descriptor(&listener);
    return setsockopt(far->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0;
}

static bool connect_ends(struct stream *near, struct stream *far, bool tcp)
{
    if (tcp)
        return connect_by_loopback(near, far);
    int pair[2] = {-1, -1};
    int result = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair);
    near->socket = pair[0];
    far->socket = pair[1];
    return result == 0;
}

/* A message goes to another thread, and one byte comes back. */
static uint64_t time_round_trip(size_t size, bool tcp)
{
    struct socket_end near = {{.socket = -1}, memory_zeroed(size, 1), size};
    struct socket_end far = {{.socket = -1}, memory_zeroed(size, 1), size};
    struct histogram *times = NEW(struct histogram);
    pthread_t thread;
    if (connect_ends(&near.stream, &far.stream, tcp) &&
        pthread_create(&thread, NULL, acknowledge, &far) == 0) {
        for (int64_t start_ns = bench_clock_ns(); trial_goes_on(start_ns, times->count);) {
            int64_t sent_ns = bench_clock_ns();
            if (!stream_send(&near.stream, slice_of(near.bytes, size)) ||
                !receive_exactly(&near, 1))
                break;
            histogram_add(times, (uint64_t)(bench_clock_ns() - sent_ns));
        }
        stream_close(&near.stream);
        pthread_join(thread, NULL);
    }
    uint64_t median = histogram_rank(times, 500);
    stream_close(&near.stream);
    stream_close(&far.stream);
    free(near.bytes);
    free(far.bytes);
    free(times);
    return median;
}

/* A file whose blocks have all been written, so that a flush has only the data to make durable. */
struct raw_log {
    int file;
    uint8_t *bytes; /* aligned to a page */
    size_t length;  /* of both */
    size_t alignment;
    size_t offset;
};

static bool append_and_flush(struct raw_log *log, size_t length)
{
    length = roundup(length, log->alignment);
    if (log->offset + length > log->length)
        log->offset = 0;
    ssize_t written = pwrite(log->file, log->bytes, length, (off_t)log->offset);
    log->offset += length;
    return written == (ssize_t)length && fdatasync(log->file) == 0;
}

/* Each round flushes a write of `first` bytes, and then one of `second` unless that is 0. */
static bool time_rounds(struct raw_log *log, size_t first, size_t second, struct histogram *times)
{
    memset(times, 0, sizeof *times);
    for (int64_t start_ns = bench_clock_ns(); trial_goes_on(start_ns, times->count);) {
        int64_t began_ns = bench_clock_ns();
        if (!append_and_flush(log, first) || (second > 0 && !append_and_flush(log, second)))
            return false;
        histogram_add(times, (uint64_t)(bench_clock_ns() - began_ns));
    }
    return times->count > 0;
}

static void keep_best_rate(double *best, const struct histogram *times, size_t batch)
{
    *best = MAX(*best, (double)(times->count * batch) * NS_PER_S / (double)times->sum);
}

static void try_way(struct raw_log *log, const struct bench_settings *settings,
                    struct bench_floors *floors)
{
    size_t size = (size_t)settings->size;
    size_t batch = (size_t)settings->batch;
    struct histogram *times = NEW(struct histogram);
    if (time_rounds(log, size, 0, times))
        floors->flush_ns =
            MIN(floors->flush_ns ? floors->flush_ns : UINT64_MAX, histogram_rank(times, 500));
    if (batch > 1 && batch * size <= log->length) {
        if (time_rounds(log, batch * size, 0, times))
            keep_best_rate(&floors->log_rate_in, times, batch);
        if (time_rounds(log, batch * size, batch * REMOVAL_BYTES, times))
            keep_best_rate(&floors->log_rate_in_and_out, times, batch);
    }
    free(times);
}

/* It leaves the queue manager most of the room that there is. */
static bool open_log(struct raw_log *log, int directory)
{
    struct statvfs space;
    if (fstatvfs(directory, &space) == 0 && space.f_bavail * space.f_frsize < 4 * log->length) {
        errno = ENOSPC;
        return false;
    }
    log->file = openat(directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    log->bytes = aligned_alloc(PAGE_BYTES, log->length);
    if (log->file < 0 || !log->bytes)
        return false;
    /* Page by page, or the cache could hold it in larger pieces, each written back as a whole. */
    memset(log->bytes, 0, PAGE_BYTES);
    for (size_t done = 0; done < log->length; done += PAGE_BYTES) {
        if (write(log->file, log->bytes, PAGE_BYTES) != PAGE_BYTES)
            return false;
    }
    struct random random = {0};
    for (size_t done = 0; done < log->length; done += sizeof(uint64_t))
        memcpy(log->bytes + done, &(uint64_t){random_next(&random)}, sizeof(uint64_t));
    return fsync(log->file) == 0;
}

/* Each floor is the best of three ways to write. A disk refuses those that it lacks. */
static void time_disk(const struct bench_settings *settings, int directory,
                      struct bench_floors *floors)
{
    struct raw_log log = {.file = -1,
                          .length = roundup(MAX(LOG_BYTES, (size_t)settings->size), PAGE_BYTES)};
    const size_t alignments[] = {1, PAGE_BYTES, 512};
    bool open = open_log(&log, directory);
    if (!open)
        fail(&floors->warning, "Cannot time a flush: %s.", strerror(errno));
    for (size_t i = 0; open && i < ARRAY_LENGTH(alignments); i++) {
        log.alignment = alignments[i];
        log.offset = 0;
        if (log.alignment > 1) {
            posix_fadvise(log.file, 0, 0, POSIX_FADV_DONTNEED);
            open = fcntl(log.file, F_SETFL, O_DIRECT) == 0;
        }
        if (open)
            try_way(&log, settings, floors);
    }
    close_descriptor(&log.file);
    free(log.bytes);
}

static bool is_this_machine(const char *host)
{
    return text_equal(host, "localhost") || text_equal(host, "127.0.0.1") ||
           text_equal(host, "::1");
}

void bench_measure_floors(const struct bench *bench, struct bench_floors *floors)
{
    const struct bench_settings *settings = bench->settings;
    bool tcp = settings->server.addresses != NULL;
    if (settings->persistent && (!tcp || is_this_machine(bench->address.host))) {
        struct qm_directory directory;
        if (qm_directory_open(&directory, settings->qmgr, &(struct error){0}))
            time_disk(settings, directory.fd, floors);
        qm_directory_close(&directory);
    }
    floors->round_trip_ns = time_round_trip((size_t)settings->size, tcp);
}
