/* A store on a simulated disk, with an owner whose items say what their bodies must be. */
#pragma once

#include "base/random.h"
#include "fakes/sim_disk.h"
#include "store/store.h"

struct thing {
    struct store_item item;
    struct list_node node;
    struct thing_state {
        uint64_t version;
        uint32_t padding; /* bytes added to the description */
        uint32_t body_length;
        bool has_body;
    } saved; /* what its description says; the version is 0 until it is saved */
    uint64_t body_seed;
};

struct rig {
    struct sim_disk *disk;
    struct store *store;
    uint32_t segment_bytes;
    uint64_t runs;
    struct list things; /* oldest first */
    size_t thing_count;
    uint64_t fingerprint; /* of all that is saved */
    uint64_t last_version;
    bool failed;
    struct writer reports;
    struct error error; /* of the last open */
};

/* Creates a log on a new disk. */
struct rig *rig_new(uint64_t seed, uint32_t segment_bytes);
/* Takes a disk, and does not open it. */
struct rig *rig_on(struct sim_disk *disk, uint32_t segment_bytes);
void rig_free(struct rig *rig);
bool rig_open(struct rig *rig);
/* These three end the run, and forget every thing. */
void rig_crash(struct rig *rig);
void rig_power_cut(struct rig *rig);
void rig_close(struct rig *rig);

struct thing *rig_add(struct rig *rig);
bool rig_put_body(struct rig *rig, struct thing *thing, size_t length);
void rig_save(struct rig *rig, struct thing *thing);
void rig_remove(struct rig *rig, struct thing *thing);
/* Adds and saves a thing with a body. NULL if the disk is full. */
struct thing *rig_put(struct rig *rig, size_t length);
struct thing *rig_oldest(const struct rig *rig);

void rig_pump(struct rig *rig);
/* Runs the store and the disk until neither has work. */
void rig_settle(struct rig *rig);
/* Runs them until all changes are durable, and no longer. False if that cannot be. */
bool rig_commit(struct rig *rig);
bool rig_body_is_right(const struct thing *thing, const struct blob *body, size_t length);
/* Reads the body. False if the store calls it damaged; a wrong one aborts. */
bool rig_read(struct rig *rig, const struct thing *thing);
size_t rig_count_damaged(struct rig *rig);
bool rig_reported(struct rig *rig, const char *text);
