#include "server/file_steps.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/check.h"
#include "base/text.h"

enum {
    DIRECT_ALIGNMENT = 4096,
    ZEROS_BYTES = 64 * 1024,
    DESCRIPTOR_WAIT_US = 10 * 1000,
    DESCRIPTOR_ATTEMPTS = 3000,
};

static int error_of(int result)
{
    return result < 0 ? errno : 0;
}

struct file_cursor file_cursor_open(int directory)
{
    return (struct file_cursor){.directory = directory,
                                .file = fcntl(directory, F_DUPFD_CLOEXEC, 0)};
}

void file_cursor_release(struct file_cursor *cursor)
{
    if (*cursor->name)
        dup3(cursor->directory, cursor->file, O_CLOEXEC);
    *cursor->name = '\0';
}

static void close_file(struct file_cursor *cursor)
{
    if (cursor->file >= 0)
        close(cursor->file);
    cursor->file = -1;
    *cursor->name = '\0';
}

void file_cursor_close(struct file_cursor *cursor)
{
    close_file(cursor);
    free(cursor->aligned);
    cursor->aligned = NULL;
}

/* Another thread may take the descriptor that this one gave up, and then it waits for the next. */
static int open_patiently(int directory, const char *name, int flags)
{
    for (int attempt = 1;; attempt++) {
        int file = openat(directory, name, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
        if (file >= 0 || (errno != EMFILE && errno != ENFILE) || attempt == DESCRIPTOR_ATTEMPTS)
            return file;
        usleep(DESCRIPTOR_WAIT_US);
    }
}

static int move_to(struct file_cursor *cursor, const char *name, int flags)
{
    bool writable = flags != O_RDONLY;
    if (text_equal(cursor->name, name) && (cursor->writable || !writable))
        return 0;
    close_file(cursor);
    int file = open_patiently(cursor->directory, name, flags);
    if (file < 0) {
        int error = errno;
        cursor->file = file_cursor_open(cursor->directory).file;
        return error;
    }
    cursor->file = file;
    cursor->writable = writable;
    cursor->direct = false;
    TEXT_COPY(cursor->name, name);
    return 0;
}

static int set_direct(struct file_cursor *cursor, bool direct)
{
    if (direct != cursor->direct && fcntl(cursor->file, F_SETFL, direct ? O_DIRECT : 0) < 0)
        return errno;
    cursor->direct = direct;
    return 0;
}

static int move_to_cached(struct file_cursor *cursor, const char *name, int flags)
{
    int error = move_to(cursor, name, flags);
    return error ? error : set_direct(cursor, false);
}

int file_read_exactly(int file, void *bytes, size_t length, uint64_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file, (char *)bytes + done, length - done, (off_t)(offset + done)));
        if (count <= 0)
            return count < 0 ? errno : ENODATA;
        done += (size_t)count;
    }
    return 0;
}

static size_t count_adjacent_writes(const struct disk_step *steps, size_t step_count)
{
    size_t count = 1;
    while (count < step_count && steps[count].action == DISK_WRITE &&
           steps[count].name == steps->name &&
           steps[count].offset == steps[count - 1].offset + steps[count - 1].length)
        count++;
    return count;
}

/* Points at what is left of adjacent writes from `offset` on, as far as IOV_MAX pieces go. */
static int gather(struct iovec *pieces, const struct disk_step *step, const struct disk_step *end,
                  uint64_t offset)
{
    static char zeros[ZEROS_BYTES];
    int count = 0;
    while (step < end && count < IOV_MAX) {
        size_t done = offset - step->offset;
        size_t left = step->length - done;
        pieces[count] = step->bytes ? (struct iovec){(char *)step->bytes + done, left}
                                    : (struct iovec){zeros, MIN(left, sizeof zeros)};
        offset += pieces[count].iov_len;
        step += pieces[count++].iov_len == left;
    }
    return count;
}

static int write_adjacent(int file, const struct disk_step *step, const struct disk_step *end)
{
    for (uint64_t offset = step->offset;;) {
        while (step < end && offset >= step->offset + step->length)
            step++;
        if (step == end)
            return 0;
        struct iovec pieces[IOV_MAX];
        int count = gather(pieces, step, end, offset);
        ssize_t written = TEMP_FAILURE_RETRY(pwritev(file, pieces, count, (off_t)offset));
        if (written <= 0)
            return written < 0 ? errno : EIO;
        offset += (uint64_t)written;
    }
}

static int write_directly(struct file_cursor *cursor, const struct disk_step *step,
                          const struct disk_step *end, size_t length)
{
    if (!cursor->aligned)
        cursor->aligned = aligned_alloc(DIRECT_ALIGNMENT, SHORT_WRITE_BYTES);
    REQUIRE(cursor->aligned);
    for (const struct disk_step *piece = step; piece < end; piece++) {
        char *place = cursor->aligned + (piece->offset - step->offset);
        if (piece->bytes)
            memcpy(place, piece->bytes, piece->length);
        else
            memset(place, 0, piece->length);
    }
    ssize_t written =
        TEMP_FAILURE_RETRY(pwrite(cursor->file, cursor->aligned, length, (off_t)step->offset));
    return written < 0 ? errno : (size_t)written < length ? EAGAIN : 0;
}

/* A few whole blocks reach the disk sooner, and for less work, if they bypass the page cache. */
static int write_steps(struct file_cursor *cursor, const struct disk_step *step,
                       const struct disk_step *end)
{
    size_t length = end[-1].offset + end[-1].length - step->offset;
    int error = move_to(cursor, step->name, O_RDWR);
    if (error)
        return error;
    if (!cursor->never_direct && length <= SHORT_WRITE_BYTES &&
        (step->offset | length) % DIRECT_ALIGNMENT == 0) {
        error = set_direct(cursor, true);
        error = error ? error : write_directly(cursor, step, end, length);
        if (error != EINVAL && error != EAGAIN)
            return error;
        cursor->never_direct = error == EINVAL;
    }
    error = set_direct(cursor, false);
    return error ? error : write_adjacent(cursor->file, step, end);
}

/* A failure gives back whatever part of the space it did get. */
static int allocate(struct file_cursor *cursor, const struct disk_step *step)
{
    struct stat before;
    int error = move_to_cached(cursor, step->name, O_RDWR | O_CREAT);
    if (error || (error = error_of(fstat(cursor->file, &before))) || step->length == 0)
        return error;
    do
        error = posix_fallocate(cursor->file, 0, (off_t)step->length);
    while (error == EINTR);
    if (error && ftruncate(cursor->file, before.st_size) < 0)
        return errno;
    return error;
}

static int rename_file(struct file_cursor *cursor, const struct disk_step *step)
{
    int error =
        error_of(renameat(cursor->directory, step->name, cursor->directory, step->new_name));
    file_cursor_release(cursor);
    return error;
}

/* A backup holds a shared lock on each file that it reads: see frozen_disk.h. */
static int recycle(struct file_cursor *cursor, const struct disk_step *step)
{
    int error = move_to(cursor, step->name, O_RDWR);
    if (error)
        return error;
    return flock(cursor->file, LOCK_EX | LOCK_NB) < 0 ? EBUSY : rename_file(cursor, step);
}

static int run_step(struct file_cursor *cursor, const struct disk_step *step, size_t count)
{
    int error = EINVAL;
    switch (step->action) {
    case DISK_READ:
        error = move_to_cached(cursor, step->name, O_RDONLY);
        return error ? error
                     : file_read_exactly(cursor->file, step->bytes, step->length, step->offset);
    case DISK_WRITE:
        return write_steps(cursor, step, step + count);
    case DISK_FLUSH:
        error = move_to(cursor, step->name, O_RDWR);
        return error ? error : error_of(fdatasync(cursor->file));
    case DISK_ALLOCATE:
        return allocate(cursor, step);
    case DISK_RENAME:
        return rename_file(cursor, step);
    case DISK_RECYCLE:
        return recycle(cursor, step);
    case DISK_REMOVE:
        file_cursor_release(cursor);
        error = error_of(unlinkat(cursor->directory, step->name, 0));
        return error == ENOENT ? 0 : error;
    case DISK_FLUSH_NAMES:
        return error_of(fsync(cursor->directory));
    }
    return error;
}

int file_steps_run(struct file_cursor *cursor, const struct disk_step *steps, size_t step_count)
{
    int error = 0;
    for (size_t i = 0, count; i < step_count && !error; i += count) {
        bool writes = steps[i].action == DISK_WRITE;
        count = writes ? count_adjacent_writes(steps + i, step_count - i) : 1;
        error = run_step(cursor, steps + i, count);
    }
    return error;
}

int file_list(int directory, disk_visitor *visit, void *context)
{
    int own = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = own < 0 ? NULL : fdopendir(own);
    if (!stream)
        return errno;
    for (struct dirent *entry; errno = 0, (entry = readdir(stream));) {
        struct stat status;
        if (strlen(entry->d_name) >= DISK_NAME_SIZE)
            continue;
        if (fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
            if (errno != ENOENT)
                break;
        } else if (S_ISREG(status.st_mode)) {
            visit(context, entry->d_name, (uint64_t)status.st_size);
        }
    }
    int error = errno;
    closedir(stream);
    return error;
}
