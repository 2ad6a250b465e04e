/* Small jobs on C strings. */
#pragma once

#include "base/writer.h"

/* Copies as much as fits, and always terminates. */
void text_copy(char *out, size_t size, const char *text);
#define TEXT_COPY(array, text) text_copy(array, sizeof(array), text)
/* snprintf for fields where cutting is the intent. */
void text_format(char *out, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Appends text as one harmless line: every byte but printable ASCII becomes \xNN. */
void write_printable(struct writer *out, struct slice text);
/* Appends two upper-case digits for each byte. */
void write_hex(struct writer *out, struct slice bytes);
/* strftime, in UTC. */
void text_format_time(char *out, size_t size, const char *format, int64_t wall_ms);
