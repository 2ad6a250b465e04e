/* A private file that takes its name only once it is whole and durable. One at a time. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/slice.h"

/* What to do about a file that has the name already. */
enum existing {
    NEVER_REPLACE,
    OFFER_TO_REPLACE,
    REPLACE,
};

/* Errors are clauses, such as "that file exists". NULL on failure. */
FILE *new_file_open(const char *path, enum existing existing, struct error *error);
bool new_file_write(FILE *file, struct slice bytes, struct error *error);
/* Flushes it, names it, and flushes its directory. It stays open. */
bool new_file_publish(FILE *file, const char *path, enum existing existing, struct error *error);
/* Removes it unless it was published. Accepts NULL. */
void new_file_close(FILE *file);
