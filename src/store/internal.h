/* What the parts of a running store share. docs/log-format.md tells how they work together. */
#pragma once

#include "store/array.h"
#include "store/format.h"

enum item_flag {
    ITEM_HAS_BODY = 1,
    ITEM_BODY_SAVED = 2,   /* its records name the body */
    ITEM_BODY_PENDING = 4, /* and body.offset is its place in store.pending */
    ITEM_DIRTY = 8,        /* the open batch will describe it */
    ITEM_CHANGED = 16,     /* and that is because the owner saved it */
};

struct segment {
    uint32_t number;
    uint32_t size;         /* 0 once only its index is left */
    uint32_t index_bytes;  /* 0 if it has no index, nor is getting one */
    uint32_t users;        /* reads of it, and the writing of its index */
    uint64_t body_bytes;   /* of live items */
    uint64_t body_count;   /* of live items */
    uint64_t record_bytes; /* of the items that are `described_in` it */
    uint64_t needed_until; /* the batch that lets go of bodies that durable records still name */
    bool unreadable;
    struct list items; /* those whose bodies it holds, unless they are on another list for now */
};

/* A file with its space allocated, which can become a segment. */
struct spare {
    uint64_t number; /* 0 for none */
    uint32_t size;
    bool written; /* overwriting it is cheaper than filling a file that was only allocated */
};

struct held_body {
    struct store_item *item; /* not to be followed once the batch is sealed */
    struct blob *blob;
    uint32_t segment;
    uint32_t offset;
};

typedef ARRAY_OF(struct held_body) held_bodies;

/* The sealed batch, on its way to the disk one frame at a time. */
struct batch {
    bool active;
    bool stalled;
    bool has_changes;
    uint32_t flags; /* for its next frame */
    uint32_t window;
    struct spare landing; /* for the bodies that do not fit in the head */
    held_bodies bodies;   /* in order of place */
    size_t bodies_written;
    struct writer records;
    size_t records_written;
};

struct store {
    struct disk *disk;
    struct store_owner owner;
    struct store_counters counters;
    uint64_t next_id;
    bool failed;
    bool closing;
    struct list close_waiters;
    struct list waiters;
    struct list tasks;       /* on the disk */
    struct list ready_reads; /* tasks that need no disk */

    ARRAY_OF(struct segment *) segments; /* in order of number */
    struct segment *head;                /* where the next frame goes if it fits */
    uint32_t head_offset;
    struct frame last;   /* the newest durable frame */
    struct writer index; /* of last.segment */
    bool indexing;

    struct list bodiless; /* items with no body in a segment */
    uint64_t item_count;  /* of described ones */
    uint64_t record_bytes;
    uint64_t body_bytes;
    uint64_t undescribed_bodies;

    /* The open batch. */
    uint64_t open_batch;
    uint64_t durable_batch;
    struct list dirty;
    uint64_t dirty_count;
    uint64_t changed_count;
    ARRAY_OF(uint64_t) removals; /* ids */
    held_bodies pending;
    uint64_t pending_bytes;
    bool batch_wanted;
    bool kept_open;
    struct writer description;
    struct batch batch;

    /* space.c */
    uint32_t segment_bytes; /* of new spares; it only grows */
    uint32_t segment_bytes_limit;
    ARRAY_OF(struct spare) spares;
    uint64_t spare_bytes; /* counting none as larger than segment_bytes */
    uint64_t spares_coming;
    struct spare landing; /* always large enough for all pending bodies */
    uint64_t last_spare;
    bool preparing_failed;
    bool short_of_space;
    bool refusing;
    bool told_full;

    /* reclaim.c, sweep.c and compact.c */
    bool review_wanted;
    uint64_t review_after_batch;
    uint64_t freed_since_review;
    uint64_t recent_bytes; /* that the owner put into the last batch */
    uint64_t reclaim_debt; /* see reclaim_pressed */
    uint32_t sweep_goal;   /* the window that the sweep works towards; 0 if none runs */
    uint32_t sweep_next;
    struct list sweeping;
    enum {
        MOVE_IDLE,
        MOVE_READING,
        MOVE_READY
    } move_state;
    bool compacting;
    struct list moving;
    held_bodies moves;
};

/* store.c */
void store_report(struct store *store, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void store_fail(struct store *store, const char *name, int cause);
bool store_call_waiters(struct store *store);

/* task.c: a disk job and the memory that it needs. */
struct task;
typedef void task_finisher(struct store *store, struct task *task);

struct task {
    struct disk_job job;
    struct list_node node;
    struct store *store;
    task_finisher *finish; /* optional; the task is freed afterwards */
    ARRAY_OF(struct disk_step) steps;
    struct file_name name;
    struct file_name new_name;
    struct writer bytes;
    struct blob *blob;
    struct store_read *read;
    union {
        struct frame frame;
        struct spare spare;
        struct body_place body;
        uint32_t segment;
    };
};

struct task *task_new(struct store *store, enum disk_lane lane, task_finisher *finish);
/* Adds a step on the task's file. */
void task_add(struct task *task, enum disk_action action);
void task_add_bytes(struct task *task, enum disk_action action, uint64_t offset,
                    struct slice bytes);
void task_submit(struct task *task);
void task_free(struct task *task);
void remove_later(struct store *store, struct file_name name);

/* ledger.c: which items hold which segments. */
struct segment *segment_add(struct store *store, uint32_t number, uint32_t size);
/* The place of the first segment with that number or a higher one. */
size_t segment_position(const struct store *store, uint32_t number);
struct segment *segment_find(const struct store *store, uint32_t number);
uint32_t oldest_described(const struct store *store);
void item_go_home(struct store *store, struct store_item *item);
void item_make_dirty(struct store *store, struct store_item *item);
void item_count_record(struct store *store, struct store_item *item, uint32_t segment,
                       uint32_t record_bytes);
void item_drop_record(struct store *store, struct store_item *item);
void item_count_body(struct store *store, const struct store_item *item);
/* Takes the reference. */
void item_hold_body(struct store *store, struct store_item *item, struct blob *body);
void item_drop_body(struct store *store, struct store_item *item);
void held_bodies_free(held_bodies *bodies);

/* batch.c */
bool batch_is_empty(const struct store *store);
void batch_seal(struct store *store, uint32_t flags);
void batch_write_frame(struct store *store);
/* Leaves the empty file by which recovery can tell that the newest segment is missing. */
void mark_newest(struct store *store, uint32_t segment);

/* tail.c. `torn_end` is as in struct replay. */
bool tail_repair(struct store *store, uint64_t torn_end, struct error *error);

/* index.c */
void index_add_frame(struct store *store, const struct frame *frame, struct slice records);
void index_drop_if_useless(struct store *store, uint32_t segment);
/* The segment is complete, and the next one begins. */
void index_finish(struct store *store, struct segment *segment);

/* read.c */
bool reads_deliver(struct store *store);

/* space.c */
bool space_under_pressure(const struct store *store);
/* Whether removals and the sweep would still have room, if compaction took so much to free a
 * segment of that size. */
bool space_can_lend(const struct store *store, uint64_t bytes, uint32_t to_free);
void space_add(struct store *store, struct spare spare);
/* Whether a new body can be taken without touching the reserve. */
bool space_admit(struct store *store, size_t length);
/* Whether one can be taken at all. */
bool space_land(struct store *store, size_t length);
/* A spare of at least that size, from the reserve if need be. Its number is 0 if there is none. */
struct spare space_take(struct store *store, uint64_t size);
/* The segment's file is no longer needed. */
void space_retire(struct store *store, uint32_t segment, uint32_t size);
void space_review(struct store *store);

/* reclaim.c */
void reclaim_review(struct store *store);
/* How many bytes the next step of reclaiming may add to a batch. */
uint64_t reclaim_budget(const struct store *store);
/* Whether reclaiming should settle for small gains. */
bool reclaim_pressed(const struct store *store);
/* For each batch: what was written for the owner, and what for reclaiming. */
void reclaim_account(struct store *store, uint64_t owner_bytes, uint64_t copied_bytes);

/* sweep.c */
void sweep_consider(struct store *store);
void sweep_step(struct store *store);

/* compact.c */
void compact_consider(struct store *store);
/* Leaves the bodies that are being read where they are. */
void compact_give_way(struct store *store);
void compact_step(struct store *store);
