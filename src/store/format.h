/* The bytes and names of the log's files, as docs/log-format.md describes them. */
#pragma once

#include "base/reader.h"
#include "store/disk.h"
#include "store/store.h"

enum {
    LOG_VERSION = 1,
    BLOCK_BYTES = 4096,
    FRAME_HEADER_BYTES = 76,
    FRAME_TRAILER_BYTES = 16,
    FRAME_OVERHEAD_BYTES = FRAME_HEADER_BYTES + FRAME_TRAILER_BYTES,
    SEGMENT_BYTES_MIN = 8 * BLOCK_BYTES,
    SEGMENT_BYTES_AT_FIRST = 256 * 1024,
    SEGMENT_BYTES_DEFAULT = 8 * 1024 * 1024,
    SEGMENT_BYTES_MAX = INT32_MAX - BLOCK_BYTES + 1,
};

/* CRC-32C. Start from 0, and pass the result on to cover more bytes. */
uint32_t checksum(uint32_t so_far, struct slice bytes);

static inline uint64_t whole_blocks(uint64_t bytes)
{
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

enum file_kind {
    FILE_SEGMENT,
    FILE_INDEX,
    FILE_DRAFT, /* of an index */
    FILE_SPARE,
    FILE_NEWEST,
    FILE_TORN,
    FILE_KIND_COUNT,
};

struct file_name {
    char text[DISK_NAME_SIZE];
};

struct file_name file_name(enum file_kind kind, uint64_t number);
bool file_name_parse(const char *text, enum file_kind *kind, uint64_t *number);

enum frame_flag {
    FRAME_FIRST = 1, /* of its batch */
    FRAME_LAST = 2,
    FRAME_CLOSED = 4,
    FRAME_RESTORED = 8,
};

/* What one write and one flush add to a segment: a header, bodies, records, zeros, a trailer. */
struct frame {
    uint32_t version;
    uint32_t flags;
    uint64_t epoch;
    uint64_t sequence;
    uint64_t next_id;
    uint32_t segment;
    uint32_t offset;
    uint32_t window; /* the segment where recovery starts */
    uint32_t segment_bytes;
    uint32_t body_bytes;
    uint32_t record_bytes;
    uint32_t body_checksum;
    uint32_t record_checksum;
};

static inline uint64_t frame_size(const struct frame *frame)
{
    return whole_blocks((uint64_t)FRAME_OVERHEAD_BYTES + frame->body_bytes + frame->record_bytes);
}

/* These two count from the start of the segment. */
static inline uint64_t frame_padding_offset(const struct frame *frame)
{
    return (uint64_t)frame->offset + FRAME_HEADER_BYTES + frame->body_bytes + frame->record_bytes;
}

static inline uint64_t frame_trailer_offset(const struct frame *frame)
{
    return frame->offset + frame_size(frame) - FRAME_TRAILER_BYTES;
}

void frame_write_header(struct writer *out, const struct frame *frame);
/* On failure `version` is still set if the bytes start like a header of a newer format. */
bool frame_read_header(struct slice bytes, struct frame *frame);
void frame_write_trailer(struct writer *out, const struct frame *frame);
/* The frame's sequence number, or 0 if these bytes are no trailer. */
uint64_t frame_read_trailer(struct slice bytes, uint64_t epoch);

enum change_kind {
    CHANGE_SAVE = 1,
    CHANGE_SAVE_WITH_BODY = 2,
    CHANGE_REMOVE = 3,
};

/* One record. */
struct change {
    enum change_kind kind;
    uint64_t id;
    struct body_place body;
    struct slice description;
    uint32_t record_bytes; /* set by change_read */
};

/* A record has a checksum of its own, by which a salvage finds it in a damaged frame. The seed
 * keeps stale records and look-alikes in message bodies from passing. */
static inline uint32_t change_seed(uint64_t epoch, uint32_t segment)
{
    return (uint32_t)(epoch >> 32) + segment;
}

void change_write(struct writer *out, const struct change *change, uint32_t seed);
/* It leaves the record's checksum unchecked: the frame's covers it. */
bool change_read(struct reader *in, struct change *change);
bool change_is_whole(struct slice record, uint32_t seed);
