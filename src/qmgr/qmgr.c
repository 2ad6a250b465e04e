#include "qmgr/qmgr.h"

#include <stdlib.h>

#include "base/text.h"
#include "qmgr/admission.h"
#include "qmgr/body_cache.h"
#include "qmgr/channel.h"
#include "qmgr/default_objects.h"
#include "qmgr/gathering.h"
#include "qmgr/log.h"
#include "qmgr/recovery.h"
#include "qmgr/sharing.h"
#include "qmgr/topic.h"
#include "qmgr/unit.h"

enum {
    DEFAULT_CACHE_BYTES = 16 * 1024 * 1024,
    /* How long a change that nobody waits for may go without a flush. */
    IDLE_FLUSH_MS = 100,
    STALLED_RETRY_MS = 1000,
    MIXED_TRAFFIC_MS = 100,
    QMID_NAME_LENGTH = 20,
};

static void save_identity(struct qmgr *qm)
{
    struct writer out = {0};
    write_text(&out, qm->name);
    write_text(&out, qm->qmid);
    write_u64(&out, (uint64_t)qm->created_ms);
    write_u32(&out, qm->epoch);
    write_bytes(&out, qm->hash_key, sizeof qm->hash_key);
    record_save(qm, &qm->identity, RECORD_IDENTITY, writer_slice(&out));
    writer_free(&out);
}

static bool adopt_identity(void *context, struct record *record, struct slice bytes)
{
    struct qmgr *qm = context;
    struct reader in = reader_of(bytes);
    qm->identity = record;
    read_text(&in, qm->name, sizeof qm->name);
    read_text(&in, qm->qmid, sizeof qm->qmid);
    qm->created_ms = (int64_t)read_u64(&in);
    qm->epoch = read_u32(&in);
    read_bytes(&in, qm->hash_key, sizeof qm->hash_key);
    return reader_finished(&in);
}

/* IBM's form is the name and the time to the second. The random ending keeps apart two queue
 * managers of one name that were made within a second, as scripts do. */
static void create_identity(struct qmgr *qm)
{
    char time[24];
    qm->created_ms = qm->scheduler->wall_ms;
    text_format_time(time, sizeof time, "%Y-%m-%d_%H.%M.%S", qm->created_ms);
    text_format(qm->qmid, sizeof qm->qmid, "%.*s_%s_%07X", QMID_NAME_LENGTH, qm->name, time,
                (unsigned)(qm->run_id >> 36));
    qm->host->random(qm->host, qm->hash_key, sizeof qm->hash_key);
}

static void replace_what_salvage_lost(struct qmgr *qm)
{
    if (!qm->identity) {
        create_identity(qm);
        save_identity(qm);
        qmgr_log(qm, "CVY2013W",
                 "The queue manager's identity was lost, and it is now %s. Messages from before "
                 "can be got in order, but not by their ids.",
                 qm->qmid);
    }
    if (!qm->object) {
        object_define(qm, qm->name, attributes_new(OBJECT_QMGR), false);
        qmgr_log(qm, "CVY2014W",
                 "The queue manager's attributes were lost, and are now the defaults.");
    }
}

static bool load(struct qmgr *qm, const char *name, struct error *error)
{
    if (!records_adopt(qm, RECORD_IDENTITY, adopt_identity, qm, error) ||
        !objects_open(qm, error) || !channels_open(qm, error))
        return false;
    if (qm->restored)
        replace_what_salvage_lost(qm);
    if (!qm->identity || !qm->object)
        return fail(error, "the log does not hold the queue manager's own definition");
    if (!text_equal(qm->name, name))
        return fail(error, "this directory holds the log of queue manager %s", qm->name);
    return pubsub_open(qm, error) && recovery_place_messages(qm, error);
}

struct qmgr *qmgr_open(const struct qmgr_config *config, struct error *error)
{
    struct qmgr *qm = NEW(struct qmgr);
    TEXT_COPY(qm->name, config->name);
    qm->host = config->host;
    qm->scheduler = config->scheduler;
    qm->cache.budget_bytes = config->cache_bytes ? config->cache_bytes : DEFAULT_CACHE_BYTES;
    qm->host->random(qm->host, &qm->run_id, sizeof qm->run_id);
    qm->started_ms = qm->scheduler->wall_ms;
    /* A counter in the log would repeat itself after a restore; a random start does not. */
    qm->host->random(qm->host, &qm->next_unique, sizeof qm->next_unique);

    struct store_config store_config = {
        .disk = config->disk,
        .owner = recovery_owner(qm),
        .run_id = qm->run_id,
        .segment_bytes = config->segment_bytes,
        .create = config->create,
    };
    qm->store = store_open(&store_config, error);
    qm->restored = qm->store && store_was_restored(qm->store);
    if (qm->store && config->create) {
        create_identity(qm);
        default_objects_define(qm);
    }
    if (!qm->store || !(config->create ? pubsub_open(qm, error) : load(qm, config->name, error)) ||
        !security_open(qm, config->create, error)) {
        qmgr_free(qm);
        return NULL;
    }
    /* The clock carries it past the epochs that a restored backup has forgotten. */
    qm->epoch = MAX(qm->epoch + 1, (uint32_t)(qm->scheduler->wall_ms / 1000));
    save_identity(qm);
    return qm;
}

static void idle_flushed(struct store_waiter *waiter)
{
    CONTAINER_OF(waiter, struct qmgr, idle_flush_waiter)->idle_flush_waiter.durable = NULL;
}

static void flush_idle(struct timer *timer)
{
    struct qmgr *qm = CONTAINER_OF(timer, struct qmgr, idle_flush);
    if (!store_dirty(qm->store) || qm->closing || qm->idle_flush_waiter.durable)
        return;
    qm->idle_flush_waiter.durable = idle_flushed;
    store_sync(qm->store, &qm->idle_flush_waiter);
}

void qmgr_turn(struct qmgr *qm)
{
    do {
        scheduler_run(qm->scheduler);
        if (!qm->closing)
            body_cache_trim(qm);
        store_keep_open(qm->store, gathering_goes_on(qm));
    } while (store_pump(qm->store));
    if (!timer_pending(&qm->idle_flush) && !qm->idle_flush_waiter.durable && store_dirty(qm->store))
        timer_start(qm->scheduler, &qm->idle_flush, IDLE_FLUSH_MS, flush_idle);
    /* Nothing announces that someone else has freed space: the next turn looks. */
    if (!timer_pending(&qm->idle_flush) && store_stalled(qm->store))
        timer_start(qm->scheduler, &qm->idle_flush, STALLED_RETRY_MS, flush_idle);
}

bool qmgr_only_waits_for_log(const struct qmgr *qm)
{
    return qm->scheduler->now_ms >= qm->mixed_until_ms;
}

void qmgr_note_unlogged(struct qmgr *qm)
{
    qm->mixed_until_ms = qm->scheduler->now_ms + MIXED_TRAFFIC_MS;
}

void qmgr_close(struct qmgr *qm, struct store_waiter *closed)
{
    qm->closing = true;
    store_close(qm->store, closed);
}

void qmgr_free(struct qmgr *qm)
{
    if (qm->store)
        store_free(qm->store);
    qm->store = NULL;
    timer_stop(&qm->idle_flush);
    pubsub_free(qm);
    security_free(qm);
    channels_free(qm);
    units_free(qm);
    recovery_drop_messages(qm);
    if (qm->sharing)
        qm->sharing->free(qm->sharing);
    objects_free(qm);
    for (int kind = 0; kind < RECORD_KIND_END; kind++) {
        LIST_EACH (record, &qm->records[kind], struct record, node)
            record_free(record);
    }
    qmgr_log_free(qm);
    free(qm);
}

int32_t qmgr_int(const struct qmgr *qm, enum attr attr)
{
    return attr_int(qm->object->attributes, attr);
}

const char *qmgr_text(const struct qmgr *qm, enum attr attr)
{
    return attr_text(qm->object->attributes, attr);
}

uint64_t qmgr_unique(struct qmgr *qm)
{
    return qm->next_unique++;
}

void qmgr_new_id(struct qmgr *qm, struct mq_id *id)
{
    struct writer out = {.bytes = id->bytes, .capacity = sizeof id->bytes, .big_endian = true};
    write_bytes(&out, "AMQ ", 4);
    write_padded(&out, qm->name, 12);
    write_u64(&out, qmgr_unique(qm));
}
