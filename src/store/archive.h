/* A backup: the live items of a log in one stream of bytes, with a label. It names no file. */
#pragma once

#include "base/error.h"
#include "base/writer.h"
#include "store/disk.h"
#include "store/findings.h"

enum {
    ARCHIVE_LABEL_SIZE = 256
};

/* The caller sets `context` and one of the functions, and zeroes the rest. */
struct archive {
    void *context;
    bool (*write)(void *context, struct slice bytes, struct error *error);
    /* Sets how many it read, which is fewer than `length` only at the end. */
    bool (*read)(void *context, void *bytes, size_t length, size_t *count, struct error *error);

    uint32_t checksum;
    uint64_t offset;
    struct writer chunk;
};

/* Writes the state after the log's last whole batch. The log may grow meanwhile, but the disk
 * must keep showing the files that it first listed. A damaged body is a finding, and is carried
 * along as damaged; other damage is a failure. */
bool archive_back_up(struct archive *archive, struct disk *disk, const char *label,
                     struct findings *findings, struct error *error);

/* Reads the start of a backup. The label is any text, and is not to be trusted. */
bool archive_read_label(struct archive *archive, char label[ARCHIVE_LABEL_SIZE],
                        struct error *error);
/* Reads the rest into a new log, marked as restored, on an empty disk. After a failure the disk
 * holds only a part, and must be thrown away. `run_id` and `segment_bytes` are as in
 * store_config. */
bool archive_restore(struct archive *archive, struct disk *disk, uint64_t run_id,
                     uint32_t segment_bytes, struct findings *findings, struct error *error);
void archive_free(struct archive *archive);
