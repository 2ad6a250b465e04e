#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

void text_copy(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    memmove(out, text, length);
    out[length] = '\0';
}

void text_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out, size, format, arguments);
    va_end(arguments);
}

void write_hex(struct writer *out, struct slice bytes)
{
    static const uint8_t digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < bytes.length; i++) {
        write_u8(out, digits[bytes.bytes[i] >> 4]);
        write_u8(out, digits[bytes.bytes[i] & 15]);
    }
}

void write_printable(struct writer *out, struct slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] >= ' ' && text.bytes[i] <= '~') {
            write_u8(out, text.bytes[i]);
        } else {
            write_bytes(out, "\\x", 2);
            write_hex(out, slice_of(text.bytes + i, 1));
        }
    }
}

void text_format_time(char *out, size_t size, const char *format, int64_t wall_ms)
{
    time_t seconds = wall_ms / 1000;
    struct tm parts;
    if (!gmtime_r(&seconds, &parts) || strftime(out, size, format, &parts) == 0)
        out[0] = '\0';
}
