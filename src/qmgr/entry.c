#include "qmgr/entry.h"

#include <sodium/crypto_shorthash.h>
#include <stdlib.h>

#include "qmgr/body_cache.h"
#include "qmgr/queue.h"
#include "qmgr/route.h"

_Static_assert(sizeof(struct entry) <= 120, "a million entries must fit the memory promise");

/* The flags of a stored description. */
enum {
    STORED_TAKEN = 0x01,
    STORED_DAMAGED = 0x02,
    STORED_EXPIRES = 0x04,
    STORED_OUTBOUND = 0x08,
    STORED_NUMBERED = 0x10,
    STORED_FIRST_ID = 0x20, /* one bit for each kind of id */
};

uint64_t id_hash(const struct qmgr *qm, const struct mq_id *id)
{
    if (mq_id_is_none(id))
        return 0;
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, id->bytes, sizeof id->bytes, qm->hash_key);
    struct reader in = reader_of(slice_of(hash, sizeof hash));
    return read_u64(&in) | 1;
}

struct entry *entry_new(struct route *route)
{
    struct entry *entry = route ? &NEW(struct outbound)->entry : NEW(struct entry);
    entry->kind = RECORD_MESSAGE;
    entry->is_outbound = route != NULL;
    if (route)
        outbound_of(entry)->route = route;
    return entry;
}

void entry_save(struct qmgr *qm, struct entry *entry)
{
    if (entry->persistent)
        store_save(qm->store, &entry->item);
}

void entry_free(struct qmgr *qm, struct entry *entry)
{
    body_drop(qm, entry);
    if (entry->is_outbound)
        route_release(qm, outbound_of(entry)->route);
    free(entry);
}

static uint8_t stored_flags(const struct entry *entry)
{
    unsigned flags = (entry->state == ENTRY_TAKEN ? STORED_TAKEN : 0) |
                     (entry->state == ENTRY_DAMAGED ? STORED_DAMAGED : 0) |
                     (entry->state == ENTRY_NUMBERED ? STORED_NUMBERED : 0) |
                     (entry->expires_ms != NEVER ? STORED_EXPIRES : 0) |
                     (entry->is_outbound ? STORED_OUTBOUND : 0);
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        flags |= entry->id_hashes[kind] ? STORED_FIRST_ID << kind : 0;
    return (uint8_t)flags;
}

void entry_describe(const struct entry *entry, struct writer *out)
{
    uint8_t flags = stored_flags(entry);
    write_u8(out, RECORD_MESSAGE);
    write_u8(out, flags);
    write_u8(out, (uint8_t)(entry->binding << 4 | entry->priority));
    write_varint(out, entry->queue->id);
    /* A crash backs out every open unit of work. */
    write_varint(out, (uint64_t)entry->backout_count + (entry->state == ENTRY_GOT));
    if (flags & STORED_EXPIRES)
        write_varint(out, (uint64_t)entry->expires_ms);
    for (int kind = 0; kind < ID_KIND_COUNT; kind++) {
        if (entry->id_hashes[kind])
            write_u64(out, entry->id_hashes[kind]);
    }
    if (flags & STORED_OUTBOUND)
        address_write(out, &outbound_of(entry)->route->address);
    if (flags & STORED_NUMBERED)
        write_varint(out, outbound_of(entry)->sequence);
}

static enum entry_state stored_state(uint8_t flags)
{
    if (flags & STORED_TAKEN)
        return ENTRY_TAKEN;
    if (flags & STORED_DAMAGED)
        return ENTRY_DAMAGED;
    return flags & STORED_NUMBERED ? ENTRY_NUMBERED : ENTRY_AVAILABLE;
}

struct entry *entry_restore(struct qmgr *qm, struct entry *known, struct reader *in)
{
    uint8_t flags = read_u8(in);
    uint8_t kinds = read_u8(in);
    struct entry read = {
        .kind = RECORD_MESSAGE,
        .persistent = true,
        .is_outbound = (flags & STORED_OUTBOUND) != 0,
        .state = (uint8_t)stored_state(flags),
        .binding = kinds >> 4,
        .priority = kinds & 15,
    };
    read.queue_id = read_varint(in);
    uint64_t backout_count = read_varint(in);
    read.backout_count = (uint32_t)MIN(backout_count, INT32_MAX);
    read.expires_ms = flags & STORED_EXPIRES ? (int64_t)(read_varint(in) & NEVER) : NEVER;
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        read.id_hashes[kind] = flags & STORED_FIRST_ID << kind ? read_u64(in) : 0;
    struct address address = {0};
    if (read.is_outbound)
        address_read(in, &address);
    uint64_t sequence = flags & STORED_NUMBERED ? read_varint(in) : 0;

    if (!reader_finished(in) || read.priority > MQ_PRIORITY_MAX || read.binding >= BINDING_COUNT ||
        (read.state == ENTRY_NUMBERED && !read.is_outbound) ||
        (known && known->is_outbound != read.is_outbound))
        return NULL;

    struct route *route = read.is_outbound ? route_get(qm, &address) : NULL;
    struct entry *entry = known ? known : entry_new(route);
    read.item = entry->item;
    read.held = entry->held;
    *entry = read;
    if (route) {
        struct outbound *outbound = CONTAINER_OF(entry, struct outbound, entry);
        if (known)
            route_release(qm, outbound->route);
        outbound->route = route;
        outbound->sequence = sequence;
    }
    return entry;
}
