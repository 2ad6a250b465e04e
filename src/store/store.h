/* The log, seen as a set of items. An item has a small description, which recovery reads, and may
 * have a body, which is read on demand.
 *
 * Changes gather in a batch, and a batch reaches the disk whole or not at all. Only store_pump
 * seals one, so all that happens between two calls of it is atomic, and batches become durable
 * in order. No callback runs inside any function but store_open, store_pump and the disk's
 * completions. */
#pragma once

#include "base/blob.h"
#include "base/error.h"
#include "base/list.h"
#include "base/writer.h"

struct disk;
struct store;

enum {
    STORE_DESCRIPTION_MAX = 1024 * 1024,
    STORE_BODY_MAX = 128 * 1024 * 1024,
};

struct body_place {
    uint32_t segment;
    uint32_t offset;
    uint32_t length;
    uint32_t checksum;
};

/* Embedded in whatever it stores; at most 48 bytes, since a deep queue has millions. The owner
 * zeroes it and sets `id`. The rest is the store's. */
struct store_item {
    uint64_t id;
    struct list_node node;
    struct body_place body;
    uint32_t described_in; /* a segment at or before its newest record; 0 if it has none */
    uint32_t record_bytes : 24;
    uint32_t flags : 8;
};

struct store_owner {
    void *context;
    /* Appends the item's description as it is now. Called when a batch is sealed, and whenever
     * the store writes a saved item again to reclaim space. It must not call the store. */
    void (*describe)(void *context, const struct store_item *item, struct writer *out);
    /* Recovery met a description. Returns a new zeroed item when `known` is NULL, else updates and
     * returns `known`. NULL means that the description cannot be understood. Items come in no
     * particular order, and one may be restored many times and then forgotten. */
    struct store_item *(*restore)(void *context, struct store_item *known,
                                  struct slice description);
    /* Recovery met the item's removal, or gave up. */
    void (*forget)(void *context, struct store_item *item);
    /* A line for the operator. `id` is like "CVY1001W". */
    void (*report)(void *context, const char *id, const char *text);
    /* A write or flush failed. Nothing more will become durable, and the owner must stop. */
    void (*failed)(void *context, const char *cause);
};

struct store_config {
    struct disk *disk;
    struct store_owner owner;
    uint64_t run_id;        /* random, and different at every start */
    uint32_t segment_bytes; /* 0 for the default; the simulator makes it tiny (32 KiB at least) */
    bool create;            /* make an empty log, where there is none */
};

/* Recovers, or creates. It blocks on the disk. All that it recovered is durable when it returns.
 * On failure every restored item has been forgotten. */
struct store *store_open(const struct store_config *config, struct error *error);
/* Frees at any moment, as a crash would, once the disk is idle or abandoned. It calls nothing
 * back and touches no item, waiter or read, so those may be freed already. */
void store_free(struct store *store);

/* Whether the log comes from a backup or a salvage, and so may have gone back in time. It stays
 * true, over restarts too, until a batch with a save or a removal is durable. */
bool store_was_restored(const struct store *store);

/* Greater than the id of every item that exists, recovered or not. */
uint64_t store_new_id(struct store *store);

/* Gives a body to an item that has none, and takes a reference until it is written. A body alone
 * does not survive a restart: that takes store_save, now or in a later batch.
 * False, with nothing changed, when the disk is too full to take it and still finish all work on
 * the items that exist. It starts to succeed again by itself once there is room. */
bool store_put_body(struct store *store, struct store_item *item, struct blob *body);
/* The same for a small body that removing another depends on. It may use the part of the reserve
 * that is kept for reclaiming. */
bool store_borrow_for_body(struct store *store, struct store_item *item, struct blob *body);
/* Whether the reserve is whole, so that an item which is not essential may be added. */
bool store_has_room(struct store *store);
bool store_has_body(const struct store_item *item);
uint32_t store_body_length(const struct store_item *item);
/* The item is new or has changed. Cheap to repeat: it is described once for each batch. */
void store_save(struct store *store, struct store_item *item);
/* Drops the description and the body, if it has either. The owner may free the item at once, or
 * store it again under the same id. */
void store_remove(struct store *store, struct store_item *item);

struct store_waiter {
    void (*durable)(struct store_waiter *waiter);
    struct list_node node;
    uint64_t batch;
};

/* Calls back once every change made so far is durable. Waiters are called in order. It is what
 * asks for a flush: changes that nobody waits for ride with the next one. */
void store_sync(struct store *store, struct store_waiter *waiter);
/* Harmless on a zeroed waiter, or on one that has been called. */
void store_cancel_sync(struct store_waiter *waiter);
/* Whether the disk is free, and someone waits for the open batch. */
bool store_is_awaited(const struct store *store);
/* While this is set, waiters alone do not seal the open batch. */
void store_keep_open(struct store *store, bool keep);
/* Whether some save or removal is not durable yet. */
bool store_dirty(const struct store *store);
/* Whether so much waits to be written that producers should wait for store_sync. */
bool store_congested(const struct store *store);
/* Whether a batch waits for room, because the disk is full and the reserve is spent. Each pump
 * tries again, so the owner sees to it that one comes now and then. */
bool store_stalled(const struct store *store);

struct store_read {
    /* Hands over a reference to the body, or NULL if it is damaged or cannot be read. */
    void (*done)(struct store_read *read, struct blob *body);
    void *request; /* the store's */
};

/* The item may be removed, and the read cancelled, before it finishes. */
void store_read_body(struct store *store, const struct store_item *item, struct store_read *read);
/* Harmless on a zeroed read, or on one that is done. */
void store_cancel_read(struct store_read *read);

/* Call at the end of every turn. Seals and writes a batch if one is wanted and the disk is free,
 * calls waiters and reads that need no disk, and does a bounded step of reclaiming. Returns true
 * if it called any back: the caller then runs what that led to, and pumps again. Batches that
 * hold only bodies are written unasked once they are large. */
bool store_pump(struct store *store);

/* Flushes, marks the log as cleanly closed, and calls back when the disk is idle. The owner
 * changes nothing afterwards, and goes on pumping until then. */
void store_close(struct store *store, struct store_waiter *closed);

enum {
    FLUSH_BUCKETS = 16
};

/* The longest flush that a bucket counts. The last bucket has no bound. */
static inline uint64_t flush_bucket_bound_us(int bucket)
{
    return UINT64_C(125) << bucket;
}

/* Since the store was opened. */
struct store_counters {
    uint64_t batches;
    uint64_t bytes_written; /* to segments and indexes, without the zeros that prepare them */
    uint64_t bytes_replayed;
    uint64_t segments_reclaimed;
    uint64_t indexes_written;
    uint64_t bodies_copied;
    uint64_t descriptions_copied;
    uint64_t bodies_refused;
    uint64_t bodies_damaged;
    uint64_t torn_tails;
    uint64_t flushes[FLUSH_BUCKETS]; /* of frames, by how long the write and flush took */
    uint64_t flush_us;
};

const struct store_counters *store_counters(const struct store *store);
uint64_t store_free_bytes(struct store *store);
