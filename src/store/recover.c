/* Opens the store: replays the log, repairs its end, and takes stock of its files. */
#include "store/builder.h"
#include "store/internal.h"
#include "store/item_table.h"
#include "store/replay.h"

enum {
    TORN_FILES_KEPT = 10,
};

struct recovery {
    struct store *store;
    struct inventory inventory;
    struct replay replay;
    struct item_table items;
    ARRAY_OF(uint32_t) bad_indexes;
};

static bool apply(void *context, const struct change *change, uint32_t segment)
{
    struct recovery *recovery = context;
    struct store *store = recovery->store;
    if (change->kind == CHANGE_REMOVE) {
        struct store_item *removed = item_table_remove(&recovery->items, change->id);
        if (removed)
            store->owner.forget(store->owner.context, removed);
        return true;
    }
    struct store_item *known = item_table_find(&recovery->items, change->id);
    struct store_item *item =
        store->owner.restore(store->owner.context, known, change->description);
    if (!item)
        return false;
    item->id = change->id;
    item->body = change->body;
    item->flags = change->kind == CHANGE_SAVE_WITH_BODY ? ITEM_HAS_BODY | ITEM_BODY_SAVED : 0;
    item->described_in = segment;
    item->record_bytes = change->record_bytes;
    if (!known)
        item_table_add(&recovery->items, item);
    store->next_id = MAX(store->next_id, change->id + 1);
    return true;
}

static void ignore_index(void *context, uint32_t segment)
{
    struct recovery *recovery = context;
    ARRAY_NEXT(recovery->bad_indexes) = segment;
}

static void gather_index(void *context, const struct frame *frame, struct slice records)
{
    struct store *store = ((struct recovery *)context)->store;
    frame_write_header(&store->index, frame);
    write_slice(&store->index, records);
}

static void list_segments(struct recovery *recovery)
{
    struct store *store = recovery->store;
    const struct inventory *inventory = &recovery->inventory;
    for (uint32_t number = 0; (number = inventory_segment_after(inventory, number));) {
        const struct listed_file *file = inventory_find(inventory, FILE_SEGMENT, number);
        const struct listed_file *index = inventory_find(inventory, FILE_INDEX, number);
        store->head = segment_add(store, number, file ? MAX((uint32_t)file->size, 1) : 0);
        store->head->index_bytes = index ? MAX((uint32_t)index->size, 1) : 0;
    }
    store->last = recovery->replay.last;
    store->head->size -= store->head->size % BLOCK_BYTES;
    store->head_offset = replay_end(&recovery->replay);
    store->next_id = MAX(store->next_id, store->last.next_id);
    store->segment_bytes =
        MIN(MAX(store->last.segment_bytes, SEGMENT_BYTES_AT_FIRST) / BLOCK_BYTES * BLOCK_BYTES,
            store->segment_bytes_limit);
}

static bool adopt_items(struct recovery *recovery)
{
    struct store *store = recovery->store;
    for (struct store_item *item; (item = item_table_take(&recovery->items));) {
        if (!inventory_holds(&recovery->inventory, &item->body, recovery->replay.error)) {
            store->owner.forget(store->owner.context, item);
            return replay_meet_damage(&recovery->replay);
        }
        item_count_record(store, item, item->described_in, item->record_bytes);
        if (item->body.segment)
            item_count_body(store, item);
        item_go_home(store, item);
    }
    return true;
}

static bool is_litter(const struct recovery *recovery, enum file_kind kind, size_t position)
{
    const struct listed_file *file = &recovery->inventory.files[kind].at[position];
    return kind == FILE_DRAFT || (kind == FILE_SPARE && file->size < BLOCK_BYTES) ||
           (kind == FILE_NEWEST && file->number < recovery->store->last.segment) ||
           (kind == FILE_TORN &&
            position + TORN_FILES_KEPT < recovery->inventory.files[kind].count);
}

static void tidy(struct recovery *recovery)
{
    struct store *store = recovery->store;
    const struct inventory *inventory = &recovery->inventory;
    if (!inventory_find(inventory, FILE_NEWEST, store->last.segment))
        mark_newest(store, store->last.segment);
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < inventory->files[kind].count; i++) {
            const struct listed_file *file = &inventory->files[kind].at[i];
            uint32_t size = (uint32_t)(file->size - file->size % BLOCK_BYTES);
            if (is_litter(recovery, kind, i))
                remove_later(store, file_name(kind, file->number));
            else if (kind == FILE_SPARE)
                space_add(store, (struct spare){file->number, size, true});
        }
    }
    store->last_spare = inventory_highest(inventory, FILE_SPARE);
    for (size_t i = 0; i < recovery->bad_indexes.count; i++) {
        struct file_name name = file_name(FILE_INDEX, recovery->bad_indexes.at[i]);
        store_report(store, "CVY1008W",
                     "Log file %s is damaged. Its segment was read instead, and nothing is lost. "
                     "Check the disk.",
                     name.text);
        segment_find(store, recovery->bad_indexes.at[i])->index_bytes = 0;
        remove_later(store, name);
    }
}

static bool recover(struct recovery *recovery)
{
    struct store *store = recovery->store;
    if (!replay_find_end(&recovery->replay) || !replay_changes(&recovery->replay))
        return false;
    list_segments(recovery);
    if (!adopt_items(recovery) ||
        !tail_repair(store, recovery->replay.torn_end, recovery->replay.error))
        return false;
    tidy(recovery);
    index_drop_if_useless(store, store->last.segment);
    store->counters.bytes_replayed = recovery->replay.bytes_read;
    return true;
}

static bool create_if_absent(const struct store_config *config, struct inventory *inventory,
                             struct error *error)
{
    if (!config->create || inventory_segment_after(inventory, 0) ||
        inventory_highest(inventory, FILE_NEWEST))
        return true;
    struct builder builder =
        builder_start(config->disk, config->run_id, config->segment_bytes, false);
    bool built = builder_finish(&builder, 1, error);
    builder_free(&builder);
    inventory_free(inventory);
    return built && inventory_take(inventory, config->disk, error);
}

static void forget_all(struct store *store, struct list *items)
{
    LIST_EACH (item, items, struct store_item, node) {
        list_remove(&item->node);
        store->owner.forget(store->owner.context, item);
    }
}

static void give_up(struct recovery *recovery, struct error *error)
{
    struct store *store = recovery->store;
    for (struct store_item *item; (item = item_table_take(&recovery->items));)
        store->owner.forget(store->owner.context, item);
    forget_all(store, &store->bodiless);
    for (size_t i = 0; i < store->segments.count; i++)
        forget_all(store, &store->segments.at[i]->items);
    store_free(recovery->store);
    recovery->store = NULL;
    struct error cause = *error;
    if (recovery->replay.damaged)
        fail(error,
             "%s. Nothing was changed. Restore a backup, or see what is whole with covey "
             "verify",
             cause.text);
}

struct store *store_open(const struct store_config *config, struct error *error)
{
    struct recovery recovery = {.store = NEW(struct store)};
    *recovery.store = (struct store){
        .disk = config->disk,
        .owner = config->owner,
        .next_id = 1,
        .open_batch = 1,
        .indexing = true,
        .segment_bytes_limit = segment_bytes_limit(config->segment_bytes),
        .review_wanted = true,
    };
    recovery.replay = (struct replay){
        .disk = config->disk,
        .inventory = &recovery.inventory,
        .error = error,
        .context = &recovery,
        .apply = apply,
        .index_ignored = ignore_index,
        .newest_frame = gather_index,
    };
    if (!inventory_take(&recovery.inventory, config->disk, error) ||
        !create_if_absent(config, &recovery.inventory, error) || !recover(&recovery))
        give_up(&recovery, error);
    inventory_free(&recovery.inventory);
    ARRAY_FREE(recovery.bad_indexes);
    return recovery.store;
}
