#include "store/inventory.h"

#include <inttypes.h>

#include "base/tree.h"

static void note_file(void *context, const char *name, uint64_t size)
{
    struct inventory *inventory = context;
    enum file_kind kind;
    uint64_t number;
    if (file_name_parse(name, &kind, &number))
        ARRAY_NEXT(inventory->files[kind]) =
            (struct listed_file){number, MIN(size, SEGMENT_BYTES_MAX)};
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(((const struct listed_file *)a)->number,
                   ((const struct listed_file *)b)->number);
}

bool inventory_take(struct inventory *inventory, struct disk *disk, struct error *error)
{
    *inventory = (struct inventory){0};
    int cause = disk->list(disk, note_file, inventory);
    if (cause)
        return fail(error, "cannot list the log's files: %s", strerror(cause));
    for (size_t kind = 0; kind < FILE_KIND_COUNT; kind++)
        if (inventory->files[kind].at)
            qsort(inventory->files[kind].at, inventory->files[kind].count,
                  sizeof(struct listed_file), compare_numbers);
    return true;
}

void inventory_free(struct inventory *inventory)
{
    for (size_t kind = 0; kind < FILE_KIND_COUNT; kind++)
        ARRAY_FREE(inventory->files[kind]);
}

const struct listed_file *inventory_from(const struct inventory *inventory, enum file_kind kind,
                                         uint64_t number)
{
    size_t low = 0;
    for (size_t high = inventory->files[kind].count; low < high;) {
        size_t middle = (low + high) / 2;
        if (inventory->files[kind].at[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < inventory->files[kind].count ? &inventory->files[kind].at[low] : NULL;
}

const struct listed_file *inventory_find(const struct inventory *inventory, enum file_kind kind,
                                         uint64_t number)
{
    const struct listed_file *file = inventory_from(inventory, kind, number);
    return file && file->number == number ? file : NULL;
}

uint64_t inventory_highest(const struct inventory *inventory, enum file_kind kind)
{
    size_t count = inventory->files[kind].count;
    return count > 0 ? inventory->files[kind].at[count - 1].number : 0;
}

uint32_t inventory_segment_after(const struct inventory *inventory, uint32_t number)
{
    const struct listed_file *next = inventory_from(inventory, FILE_SEGMENT, number + 1);
    const struct listed_file *index = inventory_from(inventory, FILE_INDEX, number + 1);
    if (!next || (index && index->number < next->number))
        next = index;
    return next ? (uint32_t)next->number : 0;
}

bool inventory_holds(const struct inventory *inventory, const struct body_place *body,
                     struct error *error)
{
    const struct listed_file *file = inventory_find(inventory, FILE_SEGMENT, body->segment);
    if (body->length == 0 || (file && (uint64_t)body->offset + body->length <= file->size))
        return true;
    struct file_name name = file_name(FILE_SEGMENT, body->segment);
    if (!file)
        return fail(error, "log file %s is missing", name.text);
    return fail(error, "log file %s is cut short at offset %" PRIu64, name.text, file->size);
}
