#include "server/file_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "server/file_steps.h"
#include "server/loop.h"

enum {
    QUICK_COMMIT_US = 1000,
    COMMITS_AVERAGED = 8,
};

struct worker {
    struct file_disk *owner;
    struct file_cursor cursor;
    pthread_t thread;
    bool started;
    /* Under the lock: */
    pthread_cond_t wake;
    struct list jobs;
    bool names_changed; /* so the file that it holds open may be gone */
};

struct file_disk {
    struct disk disk;
    int directory;
    int event;
    int policy;
    struct file_cursor cursor; /* the loop's */
    bool may_keep;
    struct disk_job *kept;
    size_t commits_running; /* submitted, and not completed */
    struct commit_times commits;
    struct worker workers[DISK_LANE_COUNT];
    pthread_mutex_t lock;
    /* Under the lock: */
    struct list finished;
    bool closing;
};

static struct file_disk *file_disk_of(const struct disk *disk)
{
    return CONTAINER_OF(disk, struct file_disk, disk);
}

static bool takes_a_name_away(const struct disk_job *job)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].new_name || job->steps[i].action == DISK_REMOVE)
            return true;
    return false;
}

static void finish(struct file_disk *files, struct disk_job *job)
{
    bool names_changed = takes_a_name_away(job);
    pthread_mutex_lock(&files->lock);
    for (size_t i = 0; names_changed && i < DISK_LANE_COUNT; i++) {
        files->workers[i].names_changed = true;
        pthread_cond_signal(&files->workers[i].wake);
    }
    bool first = list_empty(&files->finished);
    list_append(&files->finished, &job->node);
    pthread_mutex_unlock(&files->lock);
    if (first)
        eventfd_write(files->event, 1);
}

/* Gives NULL when the disk closes. */
static struct disk_job *wait_for_job(struct worker *worker)
{
    struct file_disk *files = worker->owner;
    struct disk_job *job = NULL;
    pthread_mutex_lock(&files->lock);
    while (!files->closing && !job) {
        if (worker->names_changed) {
            worker->names_changed = false;
            pthread_mutex_unlock(&files->lock);
            file_cursor_release(&worker->cursor);
            pthread_mutex_lock(&files->lock);
        } else if ((job = LIST_FIRST_ITEM(&worker->jobs, struct disk_job, node))) {
            list_remove(&job->node);
        } else {
            pthread_cond_wait(&worker->wake, &files->lock);
        }
    }
    pthread_mutex_unlock(&files->lock);
    return job;
}

static void run_job(struct file_cursor *cursor, struct disk_job *job)
{
    uint64_t start_us = clock_us();
    job->error = file_steps_run(cursor, job->steps, job->step_count);
    job->took_us = clock_us() - start_us;
}

static void *work(void *context)
{
    struct worker *worker = context;
    /* It may have inherited the loop's policy of the moment: see courtesy.h. */
    if (worker->owner->policy == SCHED_OTHER)
        sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    for (struct disk_job *job; (job = wait_for_job(worker));) {
        run_job(&worker->cursor, job);
        finish(worker->owner, job);
    }
    return NULL;
}

/* Signals are the loop's business, so a worker starts with all of them blocked. */
static int start(struct worker *worker)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&worker->thread, NULL, work, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    worker->started = !error;
    return error;
}

static void hand_over(struct file_disk *files, struct disk_job *job)
{
    struct worker *worker = &files->workers[job->lane];
    if (!worker->started && (job->error = start(worker))) {
        finish(files, job);
        return;
    }
    pthread_mutex_lock(&files->lock);
    list_append(&worker->jobs, &job->node);
    pthread_mutex_unlock(&files->lock);
    pthread_cond_signal(&worker->wake);
}

static bool is_short_commit(const struct disk_job *job)
{
    size_t bytes = 0;
    for (size_t i = 0; i < job->step_count; i++)
        bytes += job->steps[i].length;
    return job->lane == DISK_LANE_COMMIT && bytes <= SHORT_WRITE_BYTES && !takes_a_name_away(job);
}

static void submit(struct disk *disk, struct disk_job *job)
{
    struct file_disk *files = file_disk_of(disk);
    if (job->lane == DISK_LANE_COMMIT && files->kept) {
        hand_over(files, files->kept);
        files->kept = NULL;
    }
    if (files->may_keep && files->commits_running == 0 &&
        files->commits.usual_us < QUICK_COMMIT_US && is_short_commit(job))
        files->kept = job;
    else
        hand_over(files, job);
    files->commits_running += job->lane == DISK_LANE_COMMIT;
}

void file_disk_allow_keeping(struct disk *disk, bool allowed)
{
    file_disk_of(disk)->may_keep = allowed;
}

bool file_disk_has_kept(const struct disk *disk)
{
    return file_disk_of(disk)->kept != NULL;
}

struct commit_times file_disk_commit_times(const struct disk *disk)
{
    return file_disk_of(disk)->commits;
}

static int run(struct disk *disk, const struct disk_step *steps, size_t step_count)
{
    struct file_disk *files = file_disk_of(disk);
    int error = file_steps_run(&files->cursor, steps, step_count);
    file_cursor_release(&files->cursor);
    return error;
}

static int list(struct disk *disk, disk_visitor *visit, void *context)
{
    return file_list(file_disk_of(disk)->directory, visit, context);
}

static uint64_t free_bytes(struct disk *disk)
{
    struct statvfs status;
    if (fstatvfs(file_disk_of(disk)->directory, &status) < 0 || status.f_blocks == 0)
        return INT64_MAX; /* no known limit, so allocating will tell */
    return (uint64_t)status.f_bavail * status.f_frsize;
}

struct disk *file_disk_open(int directory, struct error *error)
{
    int own = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int event = own < 0 ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (event < 0) {
        fail(error, "cannot open the log's directory: %s", strerror(errno));
        if (own >= 0)
            close(own);
        return NULL;
    }
    struct file_disk *files = NEW(struct file_disk);
    files->disk = (struct disk){submit, run, list, free_bytes};
    files->directory = own;
    files->event = event;
    files->policy = sched_getscheduler(0);
    files->commits.usual_us = 2 * QUICK_COMMIT_US; /* until it has shown otherwise */
    files->cursor = file_cursor_open(own);
    pthread_mutex_init(&files->lock, NULL);
    for (size_t i = 0; i < DISK_LANE_COUNT; i++) {
        files->workers[i].owner = files;
        files->workers[i].cursor = file_cursor_open(own);
        pthread_cond_init(&files->workers[i].wake, NULL);
    }
    return &files->disk;
}

int file_disk_event_fd(const struct disk *disk)
{
    return file_disk_of(disk)->event;
}

static void complete(struct file_disk *files, struct disk_job *job)
{
    if (takes_a_name_away(job))
        file_cursor_release(&files->cursor);
    if (is_short_commit(job))
        files->commits.usual_us =
            (files->commits.usual_us * (COMMITS_AVERAGED - 1) + job->took_us) / COMMITS_AVERAGED;
    if (job->lane == DISK_LANE_COMMIT) {
        files->commits_running--;
        files->commits.last_end_us = clock_us();
    }
    job->done(job);
}

void file_disk_run_kept(struct disk *disk)
{
    struct file_disk *files = file_disk_of(disk);
    struct disk_job *job = files->kept;
    files->kept = NULL;
    run_job(&files->cursor, job);
    complete(files, job);
}

void file_disk_complete(struct disk *disk)
{
    struct file_disk *files = file_disk_of(disk);
    struct list finished = {0};
    eventfd_t ignored;
    eventfd_read(files->event, &ignored);
    pthread_mutex_lock(&files->lock);
    list_move_all(&finished, &files->finished);
    pthread_mutex_unlock(&files->lock);
    LIST_EACH (job, &finished, struct disk_job, node) {
        list_remove(&job->node);
        complete(files, job);
    }
}

void file_disk_close(struct disk *disk)
{
    if (!disk)
        return;
    struct file_disk *files = file_disk_of(disk);
    pthread_mutex_lock(&files->lock);
    files->closing = true;
    pthread_mutex_unlock(&files->lock);
    for (size_t i = 0; i < DISK_LANE_COUNT; i++) {
        pthread_cond_signal(&files->workers[i].wake);
        if (files->workers[i].started)
            pthread_join(files->workers[i].thread, NULL);
    }
    for (size_t i = 0; i < DISK_LANE_COUNT; i++) {
        pthread_cond_destroy(&files->workers[i].wake);
        file_cursor_close(&files->workers[i].cursor);
    }
    pthread_mutex_destroy(&files->lock);
    file_cursor_close(&files->cursor);
    close(files->event);
    close(files->directory);
    free(files);
}
