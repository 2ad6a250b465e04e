/* One queue manager's state. One thread owns it, and it does no I/O of its own. */
#pragma once

#include "base/map.h"
#include "base/scheduler.h"
#include "mq/descriptor.h"
#include "qmgr/attributes.h"
#include "qmgr/host.h"
#include "qmgr/record.h"

struct qmgr_config {
    const char *name;
    struct host *host;
    struct scheduler *scheduler;
    struct disk *disk;
    bool create;
    uint32_t segment_bytes; /* 0 for the default */
    size_t cache_bytes;     /* memory for bodies; 0 for the default */
};

/* Bodies that are in memory: see body_cache.h. */
struct body_cache {
    struct list oldest_first;
    size_t bytes;
    size_t loading_bytes;
    size_t budget_bytes;
};

struct qmgr {
    mq_name name;
    mq_name qmid;
    int64_t created_ms;
    int64_t started_ms;
    uint32_t epoch;  /* rises at every start */
    uint64_t run_id; /* random, and different at every start */
    bool quiescing;
    bool closing;  /* the log takes no more changes */
    bool restored; /* this is its first start from a backup, or after a salvage */

    struct host *host;
    struct scheduler *scheduler;
    struct store *store;
    struct object *object; /* the queue manager's own attributes */
    struct map objects[CLASS_COUNT];
    struct router *router;
    struct sharing *sharing;         /* NULL where there is no way to reach a database */
    struct participant *participant; /* NULL unless there is one */
    struct chlauth *chlauth;
    struct authority *authority;
    struct pubsub *pubsub;
    struct list connections;
    struct list channel_instances;
    uint64_t channel_instances_made;

    /* The rest is for this folder alone. */
    struct record *identity;
    struct list records[RECORD_KIND_END];
    struct map routes;
    struct list recovered;
    struct list recovered_in_doubt;
    struct list committing;
    struct list expected; /* see gathering.h */
    struct tree prepared;
    uint32_t last_prepared;
    bool has_triggered_queues; /* until then, no open need look for them */
    struct branches *branches; /* NULL until there has been one */
    struct map stopped_channels;
    struct map log_limits;
    struct body_cache cache;
    int64_t mixed_until_ms; /* messages that need no flush have been moving */
    struct timer idle_flush;
    struct store_waiter idle_flush_waiter;
    uint8_t hash_key[16];
    uint64_t next_unique;
};

/* Recovers a queue manager from its log, or creates one with the default objects. */
struct qmgr *qmgr_open(const struct qmgr_config *config, struct error *error);
/* Does all that the events of this turn led to, and starts the flush. */
void qmgr_turn(struct qmgr *qm);
/* Whether all recent messages have waited for the log, so that none would be held up if the next
 * flush had the thread to itself. */
bool qmgr_only_waits_for_log(const struct qmgr *qm);
/* A message that does not wait for the log was put or got. */
void qmgr_note_unlogged(struct qmgr *qm);
/* Closes the log, once every connection has ended. Turns go on until `closed` is called. */
void qmgr_close(struct qmgr *qm, struct store_waiter *closed);
/* Frees at any moment, as a crash would. Connections must have been abandoned. */
void qmgr_free(struct qmgr *qm);

int32_t qmgr_int(const struct qmgr *qm, enum attr attr);
const char *qmgr_text(const struct qmgr *qm, enum attr attr);
/* A number that this queue manager has not given before, and its backups will not give. */
uint64_t qmgr_unique(struct qmgr *qm);
void qmgr_new_id(struct qmgr *qm, struct mq_id *id);
