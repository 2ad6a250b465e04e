/* The log is played twice: to learn which record of each item is its last, and to hand those on. */
#include "store/survey.h"

#include <inttypes.h>

#include "store/item_table.h"

struct live_item {
    struct store_item item;
    uint64_t last_change;
};

struct surveyor {
    struct survey *survey;
    struct inventory inventory;
    struct item_table items;
    uint64_t changes;
    struct writer body;
    bool stopped;
    struct error error;
};

static struct live_item *live_item_of(struct store_item *item)
{
    return item ? CONTAINER_OF(item, struct live_item, item) : NULL;
}

static bool note_change(void *context, const struct change *change, uint32_t segment)
{
    (void)segment;
    struct surveyor *surveyor = context;
    surveyor->changes++;
    free(live_item_of(item_table_remove(&surveyor->items, change->id)));
    if (change->kind != CHANGE_REMOVE) {
        struct live_item *live = NEW(struct live_item);
        live->item.id = change->id;
        live->last_change = surveyor->changes;
        item_table_add(&surveyor->items, &live->item);
    }
    return true;
}

/* False if the bytes cannot be had at all. */
static bool read_body(struct surveyor *surveyor, const struct body_place *place, struct slice *body,
                      struct error *error)
{
    if (!inventory_holds(&surveyor->inventory, place, error))
        return false;
    if (place->length == 0)
        return true;
    struct file_name name = file_name(FILE_SEGMENT, place->segment);
    struct disk_step read = {DISK_READ, name.text, .offset = place->offset, .length = place->length,
                             .bytes = writer_reserve(&surveyor->body, place->length)};
    int cause = disk_run_step(surveyor->survey->disk, read);
    if (cause)
        return fail(error, "log file %s cannot be read at offset %" PRIu32 ": %s", name.text,
                    place->offset, strerror(cause));
    *body = slice_of(read.bytes, read.length);
    return true;
}

static bool visit_item(struct surveyor *surveyor, const struct change *change)
{
    struct survey *survey = surveyor->survey;
    struct whole_item item = {change->id, change->description,
                              change->kind == CHANGE_SAVE_WITH_BODY,
                              .body_checksum = change->body.checksum};
    struct error *error = &surveyor->error;
    bool whole = read_body(surveyor, &change->body, &item.body, error);
    if (!whole && !survey->tolerate)
        return false;
    if (whole && checksum(0, item.body) != item.body_checksum)
        whole = fail(error, "log file %s has a damaged body at offset %" PRIu32,
                     file_name(FILE_SEGMENT, change->body.segment).text, change->body.offset);
    return survey->visit(survey->context, &item, whole ? NULL : error->text, error);
}

static bool visit_change(void *context, const struct change *change, uint32_t segment)
{
    (void)segment;
    struct surveyor *surveyor = context;
    struct live_item *live = live_item_of(item_table_find(&surveyor->items, change->id));
    surveyor->changes++;
    if (live && live->last_change == surveyor->changes && !surveyor->stopped) {
        free(live_item_of(item_table_remove(&surveyor->items, change->id)));
        surveyor->stopped = !visit_item(surveyor, change);
    }
    return true;
}

static void pass_on_damage(void *context, const char *damage)
{
    struct survey *survey = ((struct surveyor *)context)->survey;
    survey->tolerate(survey->context, damage);
}

static bool play_twice(struct surveyor *surveyor, struct replay *replay)
{
    if (!replay_find_end(replay) || !replay_changes(replay))
        return false;
    surveyor->survey->last = replay->last;
    surveyor->survey->torn = replay->torn_end != 0;
    surveyor->changes = 0;
    replay->apply = visit_change;
    if (!replay_changes(replay))
        return false;
    if (surveyor->stopped)
        return fail(replay->error, "%s", surveyor->error.text);
    return surveyor->items.count == 0 ||
           fail(replay->error, "the log gave other bytes at a second reading. Check the disk");
}

bool survey_run(struct survey *survey, struct error *error)
{
    struct surveyor surveyor = {.survey = survey};
    struct replay replay = {.disk = survey->disk,
                            .inventory = &surveyor.inventory,
                            .error = error,
                            .context = &surveyor,
                            .apply = note_change,
                            .tolerate = survey->tolerate ? pass_on_damage : NULL};
    bool ok =
        inventory_take(&surveyor.inventory, survey->disk, error) && play_twice(&surveyor, &replay);
    for (struct store_item *item; (item = item_table_take(&surveyor.items));)
        free(live_item_of(item));
    inventory_free(&surveyor.inventory);
    writer_free(&surveyor.body);
    return ok;
}
