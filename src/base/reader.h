/* A checked cursor. Reading past the end yields zeros and sets `failed`, so a decoder reads all
 * its fields and checks once. Integers are little-endian unless `big_endian` is set. */
#pragma once

#include "base/slice.h"

struct reader {
    struct slice rest;
    bool big_endian;
    bool failed;
};

static inline struct reader reader_of(struct slice bytes)
{
    return (struct reader){.rest = bytes};
}

static inline bool reader_finished(const struct reader *in)
{
    return !in->failed && in->rest.length == 0;
}

uint8_t read_u8(struct reader *in);
uint16_t read_u16(struct reader *in);
uint32_t read_u32(struct reader *in);
int32_t read_i32(struct reader *in);
uint64_t read_u64(struct reader *in);
/* LEB128. */
uint64_t read_varint(struct reader *in);
struct slice read_slice(struct reader *in, size_t length);
void read_bytes(struct reader *in, void *out, size_t length);
/* A varint length, then that many bytes. */
struct slice read_counted(struct reader *in);
/* Counted text. Fails if it holds a NUL or does not fit in `size` with its terminator. */
void read_text(struct reader *in, char *out, size_t size);
/* A field of `width` bytes, cut at a NUL and without trailing blanks. `out` holds width + 1. */
void read_padded(struct reader *in, char *out, size_t width);
