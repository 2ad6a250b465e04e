/* The system calls behind the steps of store/disk.h. They block. */
#pragma once

#include "store/disk.h"

enum {
    /* A write of up to so much costs mostly waiting. A longer one is worth keeping in the cache. */
    SHORT_WRITE_BYTES = 256 * 1024
};

/* One thread's way into the directory. It always holds one descriptor, on the file that it last
 * used or else as a placeholder, so that it can go on when the process has run out of them. */
struct file_cursor {
    int directory;
    int file;
    bool writable;
    char name[DISK_NAME_SIZE]; /* empty for the placeholder */
    bool direct;               /* `file` bypasses the page cache */
    bool never_direct;         /* the file system has refused that */
    char *aligned;             /* for direct writes, once there has been one */
};

struct file_cursor file_cursor_open(int directory);
/* Lets go of the file, so that its space can be freed and its name mean another. */
void file_cursor_release(struct file_cursor *cursor);
void file_cursor_close(struct file_cursor *cursor);

int file_steps_run(struct file_cursor *cursor, const struct disk_step *steps, size_t step_count);
int file_read_exactly(int file, void *bytes, size_t length, uint64_t offset);
int file_list(int directory, disk_visitor *visit, void *context);
