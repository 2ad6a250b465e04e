/* Reads the frames of one segment or index in order. It blocks on the disk. */
#pragma once

#include "store/inventory.h"

struct scan {
    struct disk *disk;
    struct file_name name;
    uint64_t size;
    uint32_t segment;
    bool is_index;
    uint64_t epoch;         /* 0 until the first frame tells */
    uint64_t offset;        /* of the next frame */
    uint64_t next_sequence; /* 0 before the first frame */
    uint32_t newer_version; /* set if the file starts in a newer format */
    int error;              /* set if a read failed */
    uint64_t bytes_read;
    struct writer buffer;
    uint64_t buffer_offset;
};

struct scan scan_open(struct disk *disk, enum file_kind kind, const struct listed_file *file,
                      uint64_t epoch);
void scan_close(struct scan *scan);
/* Any bytes of the file, valid until the next call. Empty if they cannot be read. */
struct slice scan_view(struct scan *scan, uint64_t offset, uint64_t length);

/* False, without moving, if no frame with a whole header and whole records is there. `records` is
 * valid until the next call. */
bool scan_next(struct scan *scan, struct frame *frame, struct slice *records);
/* Moves on to the next header that is whole. False, without moving, if there is none. */
bool scan_skip_damage(struct scan *scan);
bool scan_bodies_are_whole(struct scan *scan, const struct frame *frame);

/* What lies in a segment beyond the place where scan_next stopped. */
struct remains {
    uint64_t end;      /* of the traces of frames; 0 if there are none */
    bool later_frames; /* some are not of the very next frame, so a torn write cannot explain it */
};

struct remains scan_remains(struct scan *scan);
/* Sets the error to why the scan stopped where it did, and returns false. */
bool scan_fail(const struct scan *scan, struct error *error);
