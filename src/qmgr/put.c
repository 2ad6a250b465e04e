/* MQPUT and MQPUT1. */
#include "qmgr/put.h"

#include "base/text.h"
#include "mq/headers.h"
#include "qmgr/delivery.h"
#include "qmgr/distribution.h"
#include "qmgr/expiry.h"
#include "qmgr/publish.h"
#include "qmgr/put_descriptor.h"
#include "qmgr/put_properties.h"
#include "qmgr/queue.h"
#include "qmgr/report.h"
#include "qmgr/shared_calls.h"
#include "qmgr/topic_handles.h"

/* Put options that have the value of the open option which allows them. */
#define AS_OPEN_OPTIONS                                                                            \
    (MQPMO_PASS_IDENTITY_CONTEXT | MQPMO_PASS_ALL_CONTEXT | MQPMO_SET_IDENTITY_CONTEXT |           \
     MQPMO_SET_ALL_CONTEXT | MQPMO_ALTERNATE_USER_AUTHORITY)

/* One message on its way through a put. */
struct put {
    struct handle *handle;
    struct mqi_call *call;
    struct message message;
    struct put_progress progress; /* becomes the handle's if the put succeeds */
    struct placement placement;
};

static enum reason check_call(const struct mqi_call *call)
{
    const struct mqi_connection *connection = call->connection;
    if (several_bits(call->options & (MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT)))
        return MQRC_OPTIONS_ERROR;
    if (connection->qm->quiescing && (call->options & MQPMO_FAIL_IF_QUIESCING))
        return MQRC_Q_MGR_QUIESCING;
    return call->options & MQPMO_SYNCPOINT ? connection_unit_room(connection, 1) : MQRC_NONE;
}

static enum reason accept_descriptor(const struct mqi_connection *connection,
                                     struct message *message)
{
    if (!message_strip_mde(message))
        return MQRC_MDE_ERROR;
    if (message->md.ccsid == MQCCSI_Q_MGR)
        message->md.ccsid = connection->ccsid;
    enum reason reason = descriptor_check(&message->md, message->data.length);
    descriptor_resolve_reply(connection->qm, &message->md);
    return reason;
}

static enum reason choose(struct put *put)
{
    const struct handle *handle = put->handle;
    struct qmgr *qm = handle->connection->qm;
    struct put_progress *progress = &put->progress;
    enum binding binding = handle->binding;
    if (binding == BINDING_ON_GROUP) {
        bool grouped = (put->call->options & MQPMO_LOGICAL_ORDER) && is_part(&put->message.md);
        progress->bound &= grouped && order_in_progress(&progress->order);
        if (!grouped)
            binding = BINDING_NOT_FIXED;
        else if (!progress->bound)
            progress->binding_id = qmgr_unique(qm);
    }
    if (destination_takes_binding(&handle->destination)) {
        put->message.binding = binding;
        put->message.binding_id = binding == BINDING_NOT_FIXED ? 0 : progress->binding_id;
    }
    struct choice_terms terms = {.bound = progress->bound ? &progress->placement : NULL};
    enum reason reason = delivery_choose(qm, &handle->destination, terms, &put->placement);
    if (reason == MQRC_NONE && binding == BINDING_NOT_FIXED && put->placement.address.by_alias)
        put->message.binding = binding;
    if (reason == MQRC_NONE && binding == BINDING_ON_GROUP) {
        progress->bound = true;
        progress->placement = put->placement;
    }
    return reason;
}

static int32_t default_of(const struct put *put, enum attr attr)
{
    const struct handle *handle = put->handle;
    if (handle->destination.named)
        return attr_int(handle->destination.named->attributes, attr);
    if (handle->publisher)
        return topic_int(handle->publisher->node, attr);
    if (put->placement.attributes)
        return attr_int(put->placement.attributes, attr);
    return attr_int(placement_target(&put->placement).queue->object->attributes, attr);
}

static void apply_defaults(struct put *put)
{
    struct mqmd *md = &put->message.md;
    if (md->priority == MQPRI_PRIORITY_AS_Q_DEF)
        md->priority = default_of(put, ATTR_DEFPRTY);
    if (md->persistence == MQPER_PERSISTENCE_AS_Q_DEF)
        md->persistence = default_of(put, ATTR_DEFPSIST);
}

static enum reason place_for_channel(struct qmgr *qm, struct object *xmitq,
                                     struct destination *onward, struct placement *placement)
{

    /* No channel serves a cluster's transmission queue by its name. */
    bool of_cluster = text_starts_with(xmitq->name, "SYSTEM.CLUSTER.TRANSMIT.") ||
                      *attr_text(xmitq->attributes, ATTR_CLCHNAME);
    onward->kind = of_cluster ? TO_CLUSTER_QMGR : TO_TRANSMISSION_QUEUE;
    onward->local = of_cluster ? NULL : xmitq;
    return destination_choose(qm, onward, (struct choice_terms){0}, placement);
}

/* A put straight to a transmission queue brings the real message behind an MQXQH. */
static enum reason unwrap(struct put *put)
{
    const struct mqi_connection *connection = put->call->connection;
    struct mqmd outer = put->message.md;
    struct mqmd *md = &put->message.md;
    struct destination onward = {0};
    if (!message_strip_xqh(&put->message, onward.queue, onward.qmgr))
        return MQRC_XQH_ERROR;
    if (md->priority == MQPRI_PRIORITY_AS_Q_DEF)
        md->priority = outer.priority;
    if (md->persistence == MQPER_PERSISTENCE_AS_Q_DEF || outer.persistence == MQPER_PERSISTENT)
        md->persistence = outer.persistence;
    if (outer.expiry != MQEI_UNLIMITED)
        md->expiry = outer.expiry;
    if (mq_id_is_none(&md->message_id))
        md->message_id = outer.message_id;
    if (!connection->identity.administrator && !(put->handle->options & MQOO_SET_ALL_CONTEXT)) {
        md->identity = outer.identity;
        md->origin = outer.origin;
    }
    /* A mover's word for the sender's authority is about the outer descriptor. */
    put->message.may_report &= text_equal(md->reply_to_queue, outer.reply_to_queue) &&
                               text_equal(md->reply_to_qmgr, outer.reply_to_qmgr);
    message_unbind(&put->message);
    enum reason reason = accept_descriptor(connection, &put->message);
    if (reason != MQRC_NONE)
        return reason;
    return place_for_channel(connection->qm, put->placement.local, &onward, &put->placement);
}

static enum reason prepare(struct put *put)
{
    struct mqi_call *call = put->call;
    const struct mqi_connection *connection = call->connection;
    struct message *message = &put->message;
    message->due_ms = call->delay_ms ? connection->qm->scheduler->wall_ms + call->delay_ms : 0;
    if (call_only_moves(call))
        report_take_marks(message);
    enum reason reason = accept_descriptor(connection, message);
    if (reason == MQRC_NONE)
        reason = put_check_properties(call, message);
    if (reason == MQRC_NONE)
        reason = descriptor_fill(call, put->handle->options, &message->md);
    if (reason == MQRC_NONE && !put->handle->publisher)
        reason = choose(put);
    if (reason != MQRC_NONE)
        return reason;
    apply_defaults(put);
    if (put->placement.local && queue_transmits(put->placement.local->queue))
        reason = unwrap(put);
    if (reason != MQRC_NONE)
        return reason;
    TEXT_COPY(message->putter, connection->identity.user);
    message->putter_is_administrator = connection->identity.administrator;
    if (!call_only_moves(call))
        message->may_report = descriptor_may_report(connection, &message->md);
    return descriptor_order(call, &put->progress.order, message);
}

static enum reason store_copies(const struct put *put, struct unit *unit, int64_t expires_ms)
{
    struct mqi_call *call = put->call;
    struct qmgr *qm = call->connection->qm;
    struct publisher *publisher = put->handle->publisher;
    struct publication publication = {
        .topic = publisher->topic,
        .message = put->message,
        .expires_ms = expires_ms,
        .options = call->options,
        .level = SUBSCRIPTION_LEVEL_MAX - call->levels_passed,
        .publisher = call->connection,
    };
    enum reason reason = publish(qm, unit, put->handle->destination.named, &publication);
    if (reason != MQRC_NONE)
        return reason;
    publisher->publications++;
    publisher->last_ms = qm->scheduler->wall_ms;
    if (!publication.matched && (call->options & MQPMO_WARN_IF_NO_SUBS_MATCHED))
        call_warn(call, MQRC_NO_SUBS_MATCHED);
    return MQRC_NONE;
}

static enum reason store(const struct put *put, struct unit *unit)
{
    struct mqi_connection *connection = put->call->connection;
    struct qmgr *qm = connection->qm;
    int64_t expires_ms = expiry_deadline(qm, put->message.md.expiry);
    uint32_t before = unit->count;
    enum reason reason = put->handle->publisher
                             ? store_copies(put, unit, expires_ms)
                             : delivery_put(qm, unit, &put->handle->destination, &put->placement,
                                            &put->message, expires_ms);
    if (reason == MQRC_NONE && put->placement.local)
        reason = report_arrival(qm, unit, &put->message, expires_ms);
    if (reason == MQRC_NONE && unit == &connection->unit)
        reason = connection_unit_room(connection, 0);
    if (reason != MQRC_NONE)
        unit_undo_puts(unit, before);
    return reason;
}

/* The caller's descriptor gets what was generated, but keeps its requests for defaults. */
static void report_outcome(const struct put *put)
{
    struct mqi_call *call = put->call;
    const struct mqmd *stored = &put->message.md;
    const struct placement *placement = &put->placement;
    struct mqmd *md = &call->message.md;
    md->message_id = stored->message_id;
    md->correlation_id = stored->correlation_id;
    md->identity = stored->identity;
    md->origin = stored->origin;
    md->group_id = stored->group_id;
    md->sequence_number = stored->sequence_number;
    md->offset = stored->offset;
    if (md->priority > MQ_PRIORITY_MAX)
        call_warn(call, MQRC_PRIORITY_EXCEEDS_MAXIMUM);
    if (put->handle->publisher)
        return;
    bool local = placement->local || (call->options & MQPMO_RESOLVE_LOCAL_Q);
    TEXT_COPY(call->resolved_queue,
              local ? placement_target(placement).queue->object->name : placement->address.queue);
    TEXT_COPY(call->resolved_qmgr, local ? call->connection->qm->name : placement->address.qmgr);
}

enum reason put_message(struct handle *handle, struct mqi_call *call, struct unit *unit)
{
    struct put put = {
        .handle = handle,
        .call = call,
        .message = {.md = call->message.md, .data = call->message.data},
        .progress = handle->put,
    };
    enum reason reason = prepare(&put);
    if (reason == MQRC_NONE)
        reason = store(&put, unit);
    if (reason != MQRC_NONE)
        return reason;

    uint64_t unit_number = call->options & MQPMO_SYNCPOINT ? call->connection->unit_number : 0;
    if (handle->put_unit != unit_number)
        handle->put_before_unit = handle->put;
    handle->put_unit = unit_number;
    handle->put = put.progress;
    report_outcome(&put);
    return MQRC_NONE;
}

static void put_and_finish(struct handle *handle, struct mqi_call *call,
                           void (*again)(struct mqi_call *call))
{
    if (shared_put_waits(handle, call, again))
        return;
    struct qmgr *qm = call->connection->qm;
    struct unit alone = {0};
    struct unit *unit = call->options & MQPMO_SYNCPOINT ? &call->connection->unit : &alone;
    /* A publication's copies have not waited for the group, so they are forwarded to it. */
    unit->direct = !handle->publisher;
    enum reason reason = check_call(call);
    if (reason == MQRC_NONE)
        reason = (handle_is_list(handle) ? distribution_put : put_message)(handle, call, unit);
    if (reason == MQRC_NONE && shared_put_finishes(handle, call, unit))
        return;
    precedence_follow(call, &alone);
    /* Waiting when the log is behind is what holds producers to the disk's pace. */
    if (unit_commit(qm, &alone) || (reason == MQRC_NONE && store_congested(qm->store)))
        call_finish_when_durable(call, reason);
    else
        call_finish(call, reason);
}

static void put_by_handle(struct mqi_call *call)
{
    struct handle *handle = call_handle(call, MQOO_OUTPUT, MQRC_NOT_OPEN_FOR_OUTPUT);
    if (handle)
        put_and_finish(handle, call, put_by_handle);
}

void mqi_put(struct mqi_connection *connection, struct mqi_call *call)
{
    if (call_begin(connection, call))
        put_by_handle(call);
}

static void put_once(struct mqi_call *call)
{
    struct mqi_connection *connection = call->connection;
    struct handle handle = {
        .connection = connection,
        .options = MQOO_OUTPUT | (call->options & AS_OPEN_OPTIONS),
        .binding = BINDING_NOT_FIXED,
    };
    enum reason reason = call->object.type == MQOT_TOPIC
                             ? MQRC_NONE
                             : open_resolve(call, handle.options, &handle.destination, put_once);
    if (reason == MQRC_CALL_IN_PROGRESS) {
        if (!connection->asking.data)
            connection->asking.data = blob_copy(call->message.data);
        call->message.data = blob_slice(connection->asking.data);
        return;
    }
    if (reason == MQRC_NONE)
        reason = publisher_attach(&handle, call);
    if (reason == MQRC_NONE)
        put_and_finish(&handle, call, put_once);
    else
        call_finish(call, reason);
    publisher_detach(&handle);
    blob_release(connection->asking.data);
    connection->asking.data = NULL;
}

void mqi_put1(struct mqi_connection *connection, struct mqi_call *call)
{
    if (!call_begin(connection, call))
        return;
    if (call->object.type != MQOT_Q && call->object.type != MQOT_TOPIC)
        call_finish(call, MQRC_OBJECT_TYPE_ERROR);
    else if (call->options & MQPMO_LOGICAL_ORDER)
        call_finish(call, MQRC_OPTIONS_ERROR);
    else
        put_once(call);
}
