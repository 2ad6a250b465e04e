/* Reads bodies, from memory until they are durable and then from the disk. */
#include <inttypes.h>

#include "base/check.h"
#include "base/tree.h"
#include "store/internal.h"

static void deliver(struct store *store, struct task *task)
{
    struct store_read *read = task->read;
    if (!read)
        return;
    struct blob *body = NULL;
    if (!task->job.error && checksum(0, blob_slice(task->blob)) == task->body.checksum) {
        body = blob_share(task->blob);
    } else {
        store->counters.bodies_damaged++;
        store_report(store, "CVY1002E",
                     "The message body in log file %s at offset %" PRIu32 " is damaged: %s. Check "
                     "the disk, and run covey verify when the queue manager is stopped.",
                     file_name(FILE_SEGMENT, task->body.segment).text, task->body.offset,
                     task->job.error ? strerror(task->job.error) : "its checksum is wrong");
    }
    read->request = NULL;
    read->done(read, body);
}

static void body_read(struct store *store, struct task *task)
{
    struct segment *segment = segment_find(store, task->body.segment);
    segment->users--;
    store->review_wanted |= segment->body_count == 0 && segment != store->head;
    deliver(store, task);
}

static int compare_places(const void *key, const void *element)
{
    const struct body_place *place = key;
    const struct held_body *held = element;
    return place->segment != held->segment ? COMPARE(place->segment, held->segment)
                                           : COMPARE(place->offset, held->offset);
}

/* A new reference to the body, if it is in memory. */
static struct blob *body_in_memory(const struct store *store, const struct store_item *item)
{
    const held_bodies *sealed = &store->batch.bodies;
    const struct held_body *held = NULL;
    if (item->body.length == 0)
        return blob_new(0);
    if (item->flags & ITEM_BODY_PENDING)
        held = &store->pending.at[item->body.offset];
    else if (sealed->count > 0)
        held = bsearch(&item->body, sealed->at, sealed->count, sizeof *held, compare_places);
    return held ? blob_share(held->blob) : NULL;
}

void store_read_body(struct store *store, const struct store_item *item, struct store_read *read)
{
    REQUIRE(store_has_body(item));
    struct task *task = task_new(store, DISK_LANE_READ, body_read);
    task->read = read;
    task->body = item->body;
    task->blob = body_in_memory(store, item);
    read->request = task;
    if (task->blob) {
        list_append(&store->ready_reads, &task->node);
        return;
    }
    task->blob = blob_new(item->body.length);
    task->name = file_name(FILE_SEGMENT, item->body.segment);
    task_add_bytes(task, DISK_READ, item->body.offset, blob_slice(task->blob));
    segment_find(store, item->body.segment)->users++;
    task_submit(task);
}

void store_cancel_read(struct store_read *read)
{
    struct task *task = read->request;
    if (task)
        task->read = NULL;
    read->request = NULL;
}

bool reads_deliver(struct store *store)
{
    struct list ready = {0};
    list_move_all(&ready, &store->ready_reads);
    bool called = false;
    LIST_EACH (task, &ready, struct task, node) {
        called |= task->read != NULL;
        deliver(store, task);
        task_free(task);
    }
    return called;
}
