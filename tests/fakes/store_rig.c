#include "fakes/store_rig.h"

#include <stdlib.h>

#include "base/check.h"
#include "base/reader.h"

static struct thing *thing_of(const struct store_item *item)
{
    return CONTAINER_OF(item, struct thing, item);
}

static uint64_t fingerprint(const struct thing *thing)
{
    return thing->saved.version ? random_mix(thing->saved.version) : 0;
}

static void describe(void *context, const struct store_item *item, struct writer *out)
{
    (void)context;
    const struct thing *thing = thing_of(item);
    write_varint(out, thing->saved.version);
    write_varint(out, thing->body_seed);
    write_varint(out, thing->saved.body_length);
    write_u8(out, thing->saved.has_body);
    write_repeated(out, 'p', thing->saved.padding);
}

static struct thing *new_thing(struct rig *rig)
{
    struct thing *thing = NEW(struct thing);
    list_append(&rig->things, &thing->node);
    rig->thing_count++;
    return thing;
}

static struct store_item *restore(void *context, struct store_item *known, struct slice description)
{
    struct rig *rig = context;
    struct reader in = reader_of(description);
    struct thing_state state = {.version = read_varint(&in)};
    uint64_t body_seed = read_varint(&in);
    state.body_length = (uint32_t)read_varint(&in);
    state.has_body = read_u8(&in);
    state.padding = (uint32_t)in.rest.length;
    if (in.failed)
        return NULL;
    struct thing *thing = known ? thing_of(known) : new_thing(rig);
    rig->fingerprint -= fingerprint(thing);
    thing->saved = state;
    thing->body_seed = body_seed;
    rig->fingerprint += fingerprint(thing);
    rig->last_version = MAX(rig->last_version, state.version);
    return &thing->item;
}

static void forget(void *context, struct store_item *item)
{
    struct rig *rig = context;
    struct thing *thing = thing_of(item);
    rig->fingerprint -= fingerprint(thing);
    rig->thing_count--;
    list_remove(&thing->node);
    free(thing);
}

static void report(void *context, const char *id, const char *text)
{
    write_format(&((struct rig *)context)->reports, "%s %s\n", id, text);
}

static void failed(void *context, const char *cause)
{
    ((struct rig *)context)->failed = true;
    report(context, "failed", cause);
}

struct rig *rig_on(struct sim_disk *disk, uint32_t segment_bytes)
{
    struct rig *rig = NEW(struct rig);
    rig->disk = disk;
    rig->segment_bytes = segment_bytes;
    return rig;
}

static bool open_store(struct rig *rig, bool create, uint64_t run_id)
{
    struct store_config config = {sim_disk_interface(rig->disk),
                                  {rig, describe, restore, forget, report, failed},
                                  run_id,
                                  rig->segment_bytes,
                                  create};
    rig->failed = false;
    rig->store = store_open(&config, &rig->error);
    REQUIRE(rig->store || rig->thing_count == 0);
    return rig->store != NULL;
}

bool rig_open(struct rig *rig)
{
    return open_store(rig, false, ++rig->runs);
}

struct rig *rig_new(uint64_t seed, uint32_t segment_bytes)
{
    struct rig *rig = rig_on(sim_disk_new(seed), segment_bytes);
    REQUIRE(open_store(rig, true, seed));
    return rig;
}

void rig_crash(struct rig *rig)
{
    sim_disk_crash(rig->disk);
    LIST_EACH (thing, &rig->things, struct thing, node)
        forget(rig, &thing->item);
    store_free(rig->store);
    rig->store = NULL;
}

void rig_power_cut(struct rig *rig)
{
    rig_crash(rig);
    sim_disk_power_cut(rig->disk);
}

void rig_free(struct rig *rig)
{
    rig_crash(rig);
    sim_disk_free(rig->disk);
    writer_free(&rig->reports);
    free(rig);
}

struct thing *rig_add(struct rig *rig)
{
    struct thing *thing = new_thing(rig);
    thing->item.id = store_new_id(rig->store);
    return thing;
}

static struct blob *body_of(uint64_t seed, size_t length)
{
    struct blob *body = blob_new(length);
    struct random random = {random_mix(seed)};
    for (size_t i = 0; i < length; i += sizeof(uint64_t)) {
        uint64_t word = random_next(&random);
        memcpy(body->bytes + i, &word, MIN(sizeof word, length - i));
    }
    return body;
}

bool rig_put_body(struct rig *rig, struct thing *thing, size_t length)
{
    thing->body_seed = ++rig->last_version;
    struct blob *body = body_of(thing->body_seed, length);
    bool taken = store_put_body(rig->store, &thing->item, body);
    blob_release(body);
    return taken;
}

void rig_save(struct rig *rig, struct thing *thing)
{
    rig->fingerprint -= fingerprint(thing);
    thing->saved.version = ++rig->last_version;
    thing->saved.has_body = store_has_body(&thing->item);
    thing->saved.body_length = store_body_length(&thing->item);
    rig->fingerprint += fingerprint(thing);
    store_save(rig->store, &thing->item);
}

void rig_remove(struct rig *rig, struct thing *thing)
{
    store_remove(rig->store, &thing->item);
    forget(rig, &thing->item);
}

struct thing *rig_put(struct rig *rig, size_t length)
{
    struct thing *thing = rig_add(rig);
    if (!rig_put_body(rig, thing, length)) {
        rig_remove(rig, thing);
        return NULL;
    }
    rig_save(rig, thing);
    return thing;
}

struct thing *rig_oldest(const struct rig *rig)
{
    return LIST_FIRST_ITEM(&rig->things, struct thing, node);
}

void rig_pump(struct rig *rig)
{
    while (store_pump(rig->store))
        continue;
}

/* Until `done` is set, or nothing is left to do. */
static void run_until(struct rig *rig, const bool *done)
{
    rig_pump(rig);
    while (!*done && sim_disk_step(rig->disk))
        rig_pump(rig);
}

void rig_settle(struct rig *rig)
{
    run_until(rig, &rig->failed);
}

struct wait {
    struct store_waiter waiter;
    struct store_read read;
    struct blob *body;
    bool done;
};

static void durable(struct store_waiter *waiter)
{
    CONTAINER_OF(waiter, struct wait, waiter)->done = true;
}

bool rig_commit(struct rig *rig)
{
    struct wait wait = {.waiter.durable = durable};
    store_sync(rig->store, &wait.waiter);
    run_until(rig, &wait.done);
    store_cancel_sync(&wait.waiter);
    return wait.done;
}

void rig_close(struct rig *rig)
{
    struct wait wait = {.waiter.durable = durable};
    store_close(rig->store, &wait.waiter);
    run_until(rig, &wait.done);
    REQUIRE(wait.done && !sim_disk_busy(rig->disk));
    rig_crash(rig);
}

bool rig_body_is_right(const struct thing *thing, const struct blob *body, size_t length)
{
    struct blob *expected = body_of(thing->body_seed, length);
    bool right = slice_equal(blob_slice(body), blob_slice(expected));
    blob_release(expected);
    return right;
}

static void body_read(struct store_read *read, struct blob *body)
{
    struct wait *wait = CONTAINER_OF(read, struct wait, read);
    wait->body = body;
    wait->done = true;
}

bool rig_read(struct rig *rig, const struct thing *thing)
{
    struct wait wait = {.read.done = body_read};
    store_read_body(rig->store, &thing->item, &wait.read);
    run_until(rig, &wait.done);
    REQUIRE(wait.done);
    bool whole = wait.body != NULL;
    REQUIRE(!whole || rig_body_is_right(thing, wait.body, store_body_length(&thing->item)));
    blob_release(wait.body);
    return whole;
}

size_t rig_count_damaged(struct rig *rig)
{
    size_t damaged = 0;
    LIST_EACH (thing, &rig->things, struct thing, node) {
        REQUIRE(!thing->saved.has_body ||
                (store_has_body(&thing->item) &&
                 store_body_length(&thing->item) == thing->saved.body_length));
        damaged += store_has_body(&thing->item) && !rig_read(rig, thing);
    }
    return damaged;
}

bool rig_reported(struct rig *rig, const char *text)
{
    return strstr(writer_text(&rig->reports), text) != NULL;
}
