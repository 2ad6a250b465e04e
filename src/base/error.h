/* A failure on its way to a person: one line with the cause and, if there is one, the next step. */
#pragma once

#include <stdbool.h>

struct error {
    char text[1024];
};

/* Both return false, so that a caller can write `return fail(error, ...)`. */
bool fail(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "context: " before the text that is there. */
bool fail_within(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
