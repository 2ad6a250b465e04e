/* The log's files, as a listing of the directory found them. */
#pragma once

#include "store/array.h"
#include "store/format.h"

struct listed_file {
    uint64_t number;
    uint64_t size;
};

struct inventory {
    ARRAY_OF(struct listed_file) files[FILE_KIND_COUNT]; /* each in order of number */
};

/* The caller frees it, after a failure too. */
bool inventory_take(struct inventory *inventory, struct disk *disk, struct error *error);
void inventory_free(struct inventory *inventory);
/* The first file with that number or a higher one, or NULL. */
const struct listed_file *inventory_from(const struct inventory *inventory, enum file_kind kind,
                                         uint64_t number);
const struct listed_file *inventory_find(const struct inventory *inventory, enum file_kind kind,
                                         uint64_t number);
/* These give 0 if there is none. */
uint64_t inventory_highest(const struct inventory *inventory, enum file_kind kind);
/* The next number that a segment or an index has. */
uint32_t inventory_segment_after(const struct inventory *inventory, uint32_t number);
/* Fails, naming the file, unless the body lies within a segment. */
bool inventory_holds(const struct inventory *inventory, const struct body_place *body,
                     struct error *error);
