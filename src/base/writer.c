#include "base/writer.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/check.h"
#include "base/memory.h"

void writer_free(struct writer *out)
{
    free(out->bytes);
    *out = (struct writer){.big_endian = out->big_endian};
}

void writer_grow(struct writer *out, size_t length)
{
    out->capacity = MAX(out->length + length, MAX(out->capacity * 2, 256));
    out->bytes = memory_resize(out->bytes, out->capacity);
}

void writer_drop_front(struct writer *out, size_t length)
{
    REQUIRE(length <= out->length);
    out->length -= length;
    if (out->length > 0 && length > 0)
        memmove(out->bytes, out->bytes + length, out->length);
}

const char *writer_text(struct writer *out)
{
    *writer_reserve(out, 1) = '\0';
    return (const char *)out->bytes;
}

static inline void place_integer(uint8_t *place, uint64_t value, size_t width, bool big_endian)
{
    uint64_t ordered = big_endian ? htobe64(value << (64 - 8 * width)) : htole64(value);
    memcpy(place, &ordered, width);
}

static inline void write_integer(struct writer *out, uint64_t value, size_t width)
{
    place_integer(writer_reserve(out, width), value, width, out->big_endian);
    out->length += width;
}

void writer_patch_u32(struct writer *out, size_t offset, uint32_t value)
{
    REQUIRE(offset + 4 <= out->length);
    place_integer(out->bytes + offset, value, 4, out->big_endian);
}

void write_u8(struct writer *out, uint8_t value)
{
    write_integer(out, value, 1);
}

void write_u16(struct writer *out, uint16_t value)
{
    write_integer(out, value, 2);
}

void write_u32(struct writer *out, uint32_t value)
{
    write_integer(out, value, 4);
}

void write_i32(struct writer *out, int32_t value)
{
    write_integer(out, (uint32_t)value, 4);
}

void write_u64(struct writer *out, uint64_t value)
{
    write_integer(out, value, 8);
}

void write_varint(struct writer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        write_u8(out, (uint8_t)(value | 0x80));
    write_u8(out, (uint8_t)value);
}

void write_bytes(struct writer *out, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    memcpy(writer_reserve(out, length), bytes, length);
    out->length += length;
}

void write_slice(struct writer *out, struct slice bytes)
{
    write_bytes(out, bytes.bytes, bytes.length);
}

void write_repeated(struct writer *out, uint8_t byte, size_t count)
{
    memset(writer_reserve(out, count), byte, count);
    out->length += count;
}

void write_counted(struct writer *out, struct slice bytes)
{
    write_varint(out, bytes.length);
    write_slice(out, bytes);
}

void write_text(struct writer *out, const char *text)
{
    write_counted(out, slice_of_text(text));
}

void write_padded(struct writer *out, const char *text, size_t width)
{
    size_t length = strnlen(text, width);
    memcpy(memset(writer_reserve(out, width), ' ', width), text, length);
    out->length += width;
}

void write_format(struct writer *out, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0);
    write_bytes(out, text, (size_t)length);
    free(text);
}
