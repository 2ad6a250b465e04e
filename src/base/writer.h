/* A growing buffer, ready to use when zeroed. It writes what reader.h reads. */
#pragma once

#include "base/slice.h"

struct writer {
    uint8_t *bytes;
    size_t length;
    size_t capacity;
    bool big_endian;
};

static inline struct slice writer_slice(const struct writer *out)
{
    return slice_of(out->bytes ? out->bytes : (const uint8_t *)"", out->length);
}

/* Releases the memory and leaves the writer empty and usable. */
void writer_free(struct writer *out);
/* For writer_reserve. */
void writer_grow(struct writer *out, size_t length);

/* Makes room for `length` more bytes without counting them, and returns where they go. */
static inline uint8_t *writer_reserve(struct writer *out, size_t length)
{
    if (!out->bytes || length > out->capacity - out->length)
        writer_grow(out, length);
    return out->bytes + out->length;
}

void writer_drop_front(struct writer *out, size_t length);
/* The contents with a terminator, valid until the next write. */
const char *writer_text(struct writer *out);
void writer_patch_u32(struct writer *out, size_t offset, uint32_t value);

void write_u8(struct writer *out, uint8_t value);
void write_u16(struct writer *out, uint16_t value);
void write_u32(struct writer *out, uint32_t value);
void write_i32(struct writer *out, int32_t value);
void write_u64(struct writer *out, uint64_t value);
void write_varint(struct writer *out, uint64_t value);
void write_slice(struct writer *out, struct slice bytes);
void write_bytes(struct writer *out, const void *bytes, size_t length);
void write_repeated(struct writer *out, uint8_t byte, size_t count);
void write_counted(struct writer *out, struct slice bytes);
void write_text(struct writer *out, const char *text);
/* Exactly `width` bytes: the text, cut or padded with blanks. */
void write_padded(struct writer *out, const char *text, size_t width);
void write_format(struct writer *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
