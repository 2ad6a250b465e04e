/* The real disk: a directory, and a thread for each lane, started when it is first needed. */
#pragma once

#include "base/error.h"
#include "store/disk.h"

/* `directory` holds the log and nothing else. The caller keeps its descriptor and may close it. */
struct disk *file_disk_open(int directory, struct error *error);
/* Readable while completions wait. */
int file_disk_event_fd(const struct disk *disk);
/* Runs the completions that wait, without blocking. Pump the store afterwards. */
void file_disk_complete(struct disk *disk);

/* Waking a thread, and being woken by it, costs nearly as much as a quick flush. So while
 * `allowed`, a short commit to a disk that has been quick is kept for the loop's own thread. */
void file_disk_allow_keeping(struct disk *disk, bool allowed);
bool file_disk_has_kept(const struct disk *disk);
/* Runs the job that was kept, which blocks, and completes it. Pump the store afterwards. */
void file_disk_run_kept(struct disk *disk);

struct commit_times {
    uint64_t usual_us;    /* for a short one */
    uint64_t last_end_us; /* by clock_us */
};

struct commit_times file_disk_commit_times(const struct disk *disk);

/* Waits for the jobs that are running, and abandons the rest with no callback. Call it before
 * store_free. Accepts NULL. */
void file_disk_close(struct disk *disk);
