#include "base/reader.h"

#include <endian.h>

struct slice read_slice(struct reader *in, size_t length)
{
    if (in->failed || length > in->rest.length) {
        in->failed = true;
        return slice_of("", 0);
    }
    if (length == 0)
        return slice_of("", 0);
    struct slice taken = slice_of(in->rest.bytes, length);
    in->rest = slice_of(in->rest.bytes + length, in->rest.length - length);
    return taken;
}

static inline uint64_t read_integer(struct reader *in, size_t width)
{
    if (in->failed || width > in->rest.length) {
        in->failed = true;
        return 0;
    }
    uint64_t value = 0;
    memcpy(&value, in->rest.bytes, width);
    in->rest = slice_of(in->rest.bytes + width, in->rest.length - width);
    return in->big_endian ? be64toh(value) >> (64 - 8 * width) : le64toh(value);
}

uint8_t read_u8(struct reader *in)
{
    return (uint8_t)read_integer(in, 1);
}

uint16_t read_u16(struct reader *in)
{
    return (uint16_t)read_integer(in, 2);
}

uint32_t read_u32(struct reader *in)
{
    return (uint32_t)read_integer(in, 4);
}

int32_t read_i32(struct reader *in)
{
    return (int32_t)read_u32(in);
}

uint64_t read_u64(struct reader *in)
{
    return read_integer(in, 8);
}

uint64_t read_varint(struct reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = read_u8(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    in->failed = true;
    return 0;
}

void read_bytes(struct reader *in, void *out, size_t length)
{
    struct slice bytes = read_slice(in, length);
    if (in->failed)
        memset(out, 0, length);
    else
        memcpy(out, bytes.bytes, length);
}

struct slice read_counted(struct reader *in)
{
    return read_slice(in, read_varint(in));
}

void read_text(struct reader *in, char *out, size_t size)
{
    struct slice text = read_counted(in);
    if (text.length >= size || memchr(text.bytes, 0, text.length)) {
        in->failed = true;
        text.length = 0;
    }
    memcpy(out, text.bytes, text.length);
    out[text.length] = '\0';
}

void read_padded(struct reader *in, char *out, size_t width)
{
    struct slice field = read_slice(in, width);
    size_t length = strnlen((const char *)field.bytes, field.length);
    /* Most fields are mostly blanks. */
    while (length >= 8 && memcmp(field.bytes + length - 8, "        ", 8) == 0)
        length -= 8;
    while (length > 0 && field.bytes[length - 1] == ' ')
        length--;
    memcpy(out, field.bytes, length);
    out[length] = '\0';
}
