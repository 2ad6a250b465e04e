#include "qmgr/unit.h"

#include <stdlib.h>

#include "base/check.h"
#include "mq/options.h"
#include "qmgr/body_cache.h"
#include "qmgr/log.h"
#include "qmgr/participant.h"
#include "qmgr/queue.h"
#include "qmgr/sharing.h"
#include "qmgr/streaming.h"

/* Puts whose commit is in the log and not durable yet. */
struct committing {
    struct list_node node;
    struct store_waiter flush;
    struct list puts;
};

static enum reason check_limits(const struct qmgr *qm, const struct target *target,
                                const struct message *message)
{
    const struct queue *queue = target->queue;
    if (!queue->object)
        return MQRC_Q_DELETED;
    if (queue->is_shared && !qm->sharing)
        return MQRC_CF_NOT_AVAILABLE;
    const struct attributes *attributes = queue->object->attributes;
    if (attr_int(attributes, ATTR_PUT) == MQQA_PUT_INHIBITED)
        return MQRC_PUT_INHIBITED;
    if (queue_transmits(queue) != (target->address != NULL))
        return target->address ? MQRC_XMIT_Q_USAGE_ERROR : MQRC_XQH_ERROR;
    if (message->data.length > (size_t)attr_int(attributes, ATTR_MAXMSGL))
        return MQRC_MSG_TOO_BIG_FOR_Q;
    if (message->data.length > (size_t)qmgr_int(qm, ATTR_MAXMSGL))
        return MQRC_MSG_TOO_BIG_FOR_Q_MGR;
    if (message->md.persistence == MQPER_PERSISTENT && queue->id == 0 && !queue->transient)
        return MQRC_PERSISTENT_NOT_ALLOWED;
    if (queue->status.depth >= (uint32_t)attr_int(attributes, ATTR_MAXDEPTH) ||
        (queue->admits && !queue->admits(queue->reader, message)))
        return MQRC_Q_FULL;
    return MQRC_NONE;
}

static uint8_t queued_priority(const struct queue *queue, const struct mqmd *md)
{
    const struct attributes *attributes = queue->object->attributes;
    bool fifo = attr_int(attributes, ATTR_MSGDLVSQ) == MQMDS_FIFO;
    int32_t priority = fifo ? attr_int(attributes, ATTR_DEFPRTY) : md->priority;
    return (uint8_t)MAX(0, MIN(priority, MQ_PRIORITY_MAX));
}

void unit_add(struct unit *unit, struct entry *entry)
{
    list_append(entry->state == ENTRY_PUT ? &unit->puts : &unit->gets, &entry->held);
    unit->count++;
    unit->persistent |= entry->persistent && !entry->is_shared;
    unit->shared |= entry->is_shared;
}

static void add_new(struct qmgr *qm, struct unit *unit, struct entry *entry)
{
    unit_add(unit, entry);
    if (!entry->persistent || entry->is_shared)
        qmgr_note_unlogged(qm);
}

static void add_got(struct qmgr *qm, struct unit *unit, struct entry *entry, enum entry_state state)
{
    precedence_note_get(entry);
    queue_hold(entry, state);
    queue_note_get(entry->queue);
    add_new(qm, unit, entry);
}

enum reason unit_put(struct qmgr *qm, struct unit *unit, const struct target *target,
                     const struct message *message, int64_t expires_ms)
{
    uint32_t before = unit->count;
    enum reason reason = check_limits(qm, target, message);
    if (reason == MQRC_Q_FULL)
        queue_note_full(target->queue);
    if (reason == MQRC_NONE && message->due_ms && expires_ms <= message->due_ms)
        reason = MQRC_EXPIRY_ERROR;
    if (reason == MQRC_NONE)
        reason = streaming_copy(qm, unit, target->queue, message);
    if (reason != MQRC_NONE)
        return reason;

    reason = target->queue->is_shared && !unit->direct
                 ? qm->sharing->forward(qm->sharing, unit, target->queue, message, expires_ms)
                 : unit_put_unchecked(qm, unit, target, message, expires_ms);
    if (reason != MQRC_NONE)
        unit_undo_puts(unit, before);
    return reason;
}

static enum reason attach_body(struct qmgr *qm, struct entry *entry, const struct queue *queue,
                               const struct message *message)
{
    bool is_report = message->md.type == MQMT_REPORT && !*message->putter;
    struct blob *body = body_can_share(entry, message) ? NULL : message_encode(message);
    bool attached =
        body ? body_attach(qm, entry, body, is_report) : body_attach_shared(qm, entry, message);
    blob_release(body);
    if (attached)
        return MQRC_NONE;
    qmgr_log_limited(qm, "CVY2011E",
                     "Queue %s: a put was refused because the disk is full. Gets and commands "
                     "still work, and puts will again once there is room.",
                     queue->object->name);
    return MQRC_Q_SPACE_NOT_AVAILABLE;
}

enum reason unit_put_unchecked(struct qmgr *qm, struct unit *unit, const struct target *target,
                               const struct message *message, int64_t expires_ms)
{
    const struct mqmd *md = &message->md;
    struct part part = part_of(md, message->data.length);
    struct entry *entry = entry_new(target->address ? route_get(qm, target->address) : NULL,
                                    is_part(md) ? &part : NULL, message->due_ms);
    entry->item.id = store_new_id(qm->store);
    entry->state = ENTRY_PUT;
    entry->persistent = md->persistence == MQPER_PERSISTENT && !target->queue->transient;
    entry->priority = queued_priority(target->queue, md);
    entry->binding = (uint8_t)message->binding;
    entry->expires_ms = expires_ms;
    entry->reports_expiry = expires_ms != NEVER && (md->report & MQRO_EXPIRATION);
    entry->id_hashes[ID_MESSAGE] = id_hash(qm, &md->message_id);
    entry->id_hashes[ID_CORRELATION] = id_hash(qm, &md->correlation_id);
    entry->id_hashes[ID_GROUP] = id_hash(qm, &md->group_id);

    enum reason reason = target->queue->is_shared
                             ? qm->sharing->stage(qm->sharing, entry, target->queue, message)
                             : attach_body(qm, entry, target->queue, message);
    if (reason != MQRC_NONE) {
        entry_free(qm, entry);
        return reason;
    }
    queue_join(target->queue, entry);
    target->queue->status.last_put_ms = qm->scheduler->wall_ms;
    queue_note_put(target->queue);
    add_new(qm, unit, entry);
    return MQRC_NONE;
}

void unit_get(struct qmgr *qm, struct unit *unit, struct entry *entry)
{
    add_got(qm, unit, entry, ENTRY_GOT);
    /* Nothing waits for this. It lets a crash count as a backout, and costs no flush. */
    if (attr_int(entry->queue->object->attributes, ATTR_HARDENBO) == MQQA_BACKOUT_HARDENED)
        entry_save(qm, entry);
}

void unit_merge(struct unit *into, struct unit *from)
{
    list_move_all(&into->puts, &from->puts);
    list_move_all(&into->gets, &from->gets);
    into->count += from->count;
    into->persistent |= from->persistent;
    into->shared |= from->shared;
    into->forwards |= from->forwards;
    *from = (struct unit){0};
}

static void offer_all(struct list *entries)
{
    LIST_EACH (entry, entries, struct entry, held)
        queue_offer(entry);
}

void unit_undo_puts(struct unit *unit, uint32_t count)
{
    for (; unit->count > count; unit->count--)
        queue_discard(CONTAINER_OF(unit->puts.ends.previous, struct entry, held));
    unit->shared &= count > 0;
}

void unit_take(struct qmgr *qm, struct unit *unit, struct entry *entry)
{
    add_got(qm, unit, entry, ENTRY_TAKEN);
    entry_save(qm, entry);
}

void unit_save_puts(struct qmgr *qm, const struct unit *unit)
{
    LIST_EACH (entry, &unit->puts, struct entry, held)
        entry_save(qm, entry);
}

static void discard_all(struct list *entries)
{
    LIST_EACH (entry, entries, struct entry, held)
        queue_discard(entry);
}

void unit_hand_over(struct unit *unit)
{
    discard_all(&unit->gets);
    offer_all(&unit->puts);
    *unit = (struct unit){0};
}

void unit_give_back(struct qmgr *qm, struct unit *unit)
{
    discard_all(&unit->puts);
    LIST_EACH (entry, &unit->gets, struct entry, held) {
        entry_save(qm, entry);
        queue_offer(entry);
    }
    *unit = (struct unit){0};
}

static void committed(struct store_waiter *flush)
{
    struct committing *committing = CONTAINER_OF(flush, struct committing, flush);
    offer_all(&committing->puts);
    list_remove(&committing->node);
    free(committing);
}

static void offer_when_durable(struct qmgr *qm, struct list *puts)
{
    LIST_EACH (entry, puts, struct entry, held) {
        entry_save(qm, entry);
        /* A channel may number it now, so that one flush serves both. Whatever takes a message
         * from a transmission queue asks commits_in_flight before it lets it out. */
        if (entry->is_outbound)
            queue_offer(entry);
    }
    struct committing *committing = NEW(struct committing);
    list_move_all(&committing->puts, puts);
    list_append(&qm->committing, &committing->node);
    committing->flush.durable = committed;
    store_sync(qm->store, &committing->flush);
}

bool unit_commit(struct qmgr *qm, struct unit *unit)
{
    REQUIRE(!unit->shared);
    bool persistent = unit->persistent;
    discard_all(&unit->gets);
    if (persistent && !list_empty(&unit->puts))
        offer_when_durable(qm, &unit->puts);
    else
        offer_all(&unit->puts);
    *unit = (struct unit){0};
    return persistent;
}

bool unit_backout(struct qmgr *qm, struct unit *unit)
{
    bool counted = false;
    discard_all(&unit->puts);
    LIST_EACH (entry, &unit->gets, struct entry, held) {
        entry->backout_count += entry->backout_count < INT32_MAX;
        entry_save(qm, entry);
        counted |= entry->persistent;
        queue_offer(entry);
    }
    *unit = (struct unit){0};
    return counted;
}

static void forget_all(struct list *entries)
{
    LIST_EACH (entry, entries, struct entry, held)
        queue_forget(entry);
}

void unit_forget(struct unit *unit)
{
    forget_all(&unit->puts);
    forget_all(&unit->gets);
}

void units_free(struct qmgr *qm)
{
    LIST_EACH (committing, &qm->committing, struct committing, node) {
        forget_all(&committing->puts);
        free(committing);
    }
}
