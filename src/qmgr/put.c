/* MQPUT and MQPUT1. */
#include "base/text.h"
#include "qmgr/expiry.h"
#include "qmgr/put_descriptor.h"
#include "qmgr/queue.h"

/* Put options that have the value of the open option which allows them. */
#define AS_OPEN_OPTIONS                                                                            \
    (MQPMO_PASS_IDENTITY_CONTEXT | MQPMO_PASS_ALL_CONTEXT | MQPMO_SET_IDENTITY_CONTEXT |           \
     MQPMO_SET_ALL_CONTEXT | MQPMO_ALTERNATE_USER_AUTHORITY)

static enum reason check_call(const struct mqi_call *call)
{
    const struct mqi_connection *connection = call->connection;
    if (several_bits(call->options & (MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT)))
        return MQRC_OPTIONS_ERROR;
    if (connection->qm->quiescing && (call->options & MQPMO_FAIL_IF_QUIESCING))
        return MQRC_Q_MGR_QUIESCING;
    enum reason reason = descriptor_check(&call->message.md, call->message.data.length);
    if (reason == MQRC_NONE && (call->options & MQPMO_SYNCPOINT))
        reason = connection_unit_room(connection);
    return reason;
}

static bool holds_group_together(const struct handle *handle, const struct mqi_call *call)
{
    return handle->binding == BINDING_ON_GROUP && (call->options & MQPMO_LOGICAL_ORDER) &&
           (call->message.md.flags & ~MQMF_SEGMENTATION_ALLOWED);
}

static enum reason choose(struct handle *handle, const struct mqi_call *call,
                          struct message *message, struct placement *placement)
{
    struct qmgr *qm = call->connection->qm;
    const struct destination *destination = &handle->destination;
    if (destination->named && destination->named != destination->local &&
        attr_int(destination->named->attributes, ATTR_PUT) == MQQA_PUT_INHIBITED)
        return MQRC_PUT_INHIBITED;

    bool grouped = holds_group_together(handle, call);
    bool keeps_choice = handle->binding == BINDING_ON_OPEN ||
                        (grouped && handle->bound && order_unfinished(&handle->order));
    if (grouped && !keeps_choice)
        handle->binding_id = qmgr_unique(qm);
    if (destination->kind == TO_CLUSTER_QUEUE) {
        bool alone = handle->binding == BINDING_ON_GROUP && !grouped;
        message->binding = alone ? BINDING_NOT_FIXED : handle->binding;
        message->binding_id = message->binding == BINDING_NOT_FIXED ? 0 : handle->binding_id;
    }
    return destination_choose(qm, destination, keeps_choice ? &handle->placement : NULL, false,
                              placement);
}

static void apply_defaults(const struct handle *handle, const struct placement *placement,
                           struct mqmd *md)
{
    const struct attributes *defaults = placement->attributes;
    if (handle->destination.named)
        defaults = handle->destination.named->attributes;
    else if (!defaults)
        defaults = placement_target(placement).queue->object->attributes;
    if (md->priority == MQPRI_PRIORITY_AS_Q_DEF)
        md->priority = attr_int(defaults, ATTR_DEFPRTY);
    if (md->persistence == MQPER_PERSISTENCE_AS_Q_DEF)
        md->persistence = attr_int(defaults, ATTR_DEFPSIST);
}

/* The caller's descriptor gets what was generated, but keeps its requests for defaults. */
static void report_outcome(struct mqi_call *call, const struct mqmd *stored,
                           const struct placement *placement)
{
    struct mqmd *md = &call->message.md;
    md->message_id = stored->message_id;
    md->correlation_id = stored->correlation_id;
    md->identity = stored->identity;
    md->origin = stored->origin;
    md->group_id = stored->group_id;
    md->sequence_number = stored->sequence_number;
    md->offset = stored->offset;
    TEXT_COPY(call->resolved_queue,
              placement->local ? placement->local->name : placement->address.queue);
    TEXT_COPY(call->resolved_qmgr,
              placement->local ? call->connection->qm->name : placement->address.qmgr);
    if (md->priority > MQ_PRIORITY_MAX)
        call_warn(call, MQRC_PRIORITY_EXCEEDS_MAXIMUM);
}

static enum reason put_message(struct handle *handle, struct mqi_call *call, struct unit *unit)
{
    struct mqi_connection *connection = call->connection;
    struct message message = {
        .md = call->message.md,
        .data = call->message.data,
        .putter_is_administrator = connection->identity.administrator,
    };
    TEXT_COPY(message.putter, connection->identity.user);
    if (message.md.ccsid == MQCCSI_Q_MGR)
        message.md.ccsid = connection->ccsid;
    descriptor_resolve_reply(connection->qm, &message.md);

    struct placement placement;
    struct put_order order = handle->order;
    enum reason reason = descriptor_fill(call, handle->options, &message.md);
    if (reason == MQRC_NONE)
        reason = choose(handle, call, &message, &placement);
    if (reason != MQRC_NONE)
        return reason;
    apply_defaults(handle, &placement, &message.md);
    struct target target = placement_target(&placement);
    reason = descriptor_order(call, &order, &message.md);
    if (reason == MQRC_NONE)
        reason = unit_put(connection->qm, unit, &target, &message,
                          expiry_deadline(connection->qm, message.md.expiry));
    if (reason != MQRC_NONE)
        return reason;

    handle->order = order;
    if (handle->binding == BINDING_ON_GROUP) {
        handle->bound = holds_group_together(handle, call);
        handle->placement = placement;
    }
    report_outcome(call, &message.md, &placement);
    return MQRC_NONE;
}

static void put_and_finish(struct handle *handle, struct mqi_call *call)
{
    struct qmgr *qm = call->connection->qm;
    struct unit alone = {0};
    struct unit *unit = call->options & MQPMO_SYNCPOINT ? &call->connection->unit : &alone;
    enum reason reason = check_call(call);
    if (reason == MQRC_NONE)
        reason = put_message(handle, call, unit);
    /* Waiting when the log is behind is what holds producers to the disk's pace. */
    if (unit_commit(qm, &alone) || (reason == MQRC_NONE && store_congested(qm->store)))
        call_finish_when_durable(call, reason);
    else
        call_finish(call, reason);
}

void mqi_put(struct mqi_connection *connection, struct mqi_call *call)
{
    if (!call_begin(connection, call))
        return;
    struct handle *handle = call_handle(call, MQOO_OUTPUT, MQRC_NOT_OPEN_FOR_OUTPUT);
    if (handle)
        put_and_finish(handle, call);
}

static void put_once(struct mqi_call *call)
{
    struct mqi_connection *connection = call->connection;
    struct handle handle = {
        .connection = connection,
        .options = MQOO_OUTPUT | (call->options & AS_OPEN_OPTIONS),
        .binding = BINDING_NOT_FIXED,
    };
    enum reason reason = open_resolve(call, handle.options, &handle.destination, put_once);
    if (reason == MQRC_CALL_IN_PROGRESS) {
        if (!connection->asking.data)
            connection->asking.data = blob_copy(call->message.data);
        call->message.data = blob_slice(connection->asking.data);
        return;
    }
    if (reason == MQRC_NONE)
        put_and_finish(&handle, call);
    else
        call_finish(call, reason);
    blob_release(connection->asking.data);
    connection->asking.data = NULL;
}

void mqi_put1(struct mqi_connection *connection, struct mqi_call *call)
{
    if (!call_begin(connection, call))
        return;
    if (call->object.type == MQOT_TOPIC)
        call_finish(call, MQRC_FUNCTION_NOT_SUPPORTED);
    else if (call->object.type != MQOT_Q)
        call_finish(call, MQRC_OBJECT_TYPE_ERROR);
    else if (call->options & MQPMO_LOGICAL_ORDER)
        call_finish(call, MQRC_OPTIONS_ERROR);
    else
        put_once(call);
}
