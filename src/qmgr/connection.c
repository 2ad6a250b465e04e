#include "qmgr/connection.h"

#include <stdlib.h>

#include "base/text.h"
#include "mq/conversion.h"
#include "qmgr/log.h"
#include "qmgr/presentation.h"
#include "qmgr/queue.h"
#include "qmgr/shared_calls.h"
#include "qmgr/xa.h"

static struct mqi_connection *connection_new(struct qmgr *qm,
                                             const struct mqi_application *application)
{
    struct mqi_connection *connection = NEW(struct mqi_connection);
    connection->qm = qm;
    connection->connected = true;
    connection->unit_number = 1;
    connection->origin.application_type = application->type;
    TEXT_COPY(connection->origin.application_name, application->name);
    connection->ccsid = application->ccsid ? application->ccsid : MQCCSI_UTF8;
    qmgr_new_id(qm, &connection->id);
    connection->id.bytes[3] = 'C';
    /* A client that reconnects names it by its first 20 bytes, which others must not guess. */
    qm->host->random(qm->host, connection->id.bytes + 16, 4);
    connection->number = qmgr_unique(qm);
    list_append(&qm->connections, &connection->node);
    return connection;
}

static enum reason check_open_to(struct qmgr *qm, const char *qmgr_name,
                                 const struct applicant *applicant)
{
    if (*qmgr_name && *qmgr_name != '*' && !text_equal(qmgr_name, qm->name)) {
        qmgr_log_limited(
            qm, "CVY2030E", "A client at %s asked for queue manager '%s', but this is %s.",
            applicant->local ? "this machine" : applicant->address, qmgr_name, qm->name);
        return MQRC_Q_MGR_NAME_ERROR;
    }
    return qm->quiescing ? MQRC_Q_MGR_QUIESCING : MQRC_NONE;
}

static void conclude_connect(void *context, enum reason reason)
{
    struct mqi_call *call = context;
    struct mqi_connection *connection = call->connection;
    if (reason == MQRC_NONE && connection->qm->quiescing)
        reason = MQRC_Q_MGR_QUIESCING;
    connection->admission = NULL;
    connection->connected = reason == MQRC_NONE;
    call_finish(call, reason);
}

struct mqi_connection *mqi_connect(struct qmgr *qm, const char *qmgr_name,
                                   const struct applicant *applicant,
                                   const struct mqi_application *application, struct mqi_call *call)
{
    struct mqi_connection *connection = connection_new(qm, application);
    call_begin(connection, call);
    connection->connected = false;
    struct identity *identity = &connection->identity;
    enum reason reason = check_open_to(qm, qmgr_name, applicant);
    if (reason != MQRC_NONE || applicant->proof == PROOF_NONE)
        conclude_connect(call, reason ? reason : admit_client(qm, applicant, identity));
    else
        connection->admission = admission_begin(qm, applicant, identity, conclude_connect, call);
    return connection;
}

struct mqi_connection *mqi_connect_as(struct qmgr *qm, const struct identity *identity,
                                      const struct mqi_application *application)
{
    struct mqi_connection *connection = connection_new(qm, application);
    connection->identity = *identity;
    return connection;
}

void mqi_set_carrier(struct mqi_connection *connection, struct channel_instance *carrier)
{
    connection->carrier = carrier;
}

const struct identity *mqi_identity(const struct mqi_connection *connection)
{
    return &connection->identity;
}

const struct mq_id *mqi_connection_id(const struct mqi_connection *connection)
{
    return &connection->id;
}

static void drop_call(struct qmgr *qm, struct mqi_call *call)
{
    list_remove(&call->node);
    timer_stop(&call->finish);
    list_remove(&call->deferral.node);
    call->deferral.held = false;
    store_cancel_sync(&call->flush);
    shared_call_clear(call);
    if (call->joint.done)
        qm->participant->cancel(qm->participant, &call->joint);
    conversion_free(call->conversion);
    call->conversion = NULL;
    blob_release(call->storage);
    call->storage = NULL;
    /* The getter never saw it. */
    unit_give_back(qm, &call->taken);
}

void mqi_abandon(struct mqi_connection *connection)
{
    struct qmgr *qm = connection->qm;
    for (size_t slot = 0; slot < connection->handle_slots; slot++) {
        if (!connection->handles[slot])
            continue;
        get_cancel(connection->handles[slot], MQRC_NONE);
        handle_close(connection->handles[slot]);
    }
    admission_cancel(connection->admission);
    LIST_EACH (call, &connection->calls, struct mqi_call, node)
        drop_call(qm, call);
    unit_backout(qm, &connection->unit);
    xa_abandon(connection);
    list_remove(&connection->asking.lookup.node);
    timer_stop(&connection->asking.timeout);
    blob_release(connection->asking.data);
    list_remove(&connection->attendance.node);
    list_remove(&connection->node);
    free(connection->handles);
    free(connection);
}

bool call_begin(struct mqi_connection *connection, struct mqi_call *call)
{
    call->connection = connection;
    call->completion = MQCC_OK;
    call->reason = MQRC_NONE;
    call->storage = NULL;
    call->flush.durable = NULL;
    list_append(&connection->calls, &call->node);
    if (!connection->connected)
        call_finish(call, MQRC_HCONN_ERROR);
    return connection->connected;
}

static void hand_back(struct mqi_call *call)
{
    list_remove(&call->node);
    shared_call_clear(call);
    unit_hand_over(&call->taken);
    if (call->flush.durable)
        gathering_note_answer(call->connection->qm, &call->connection->attendance);
    call->done(call);
}

static void finish_now(struct timer *timer)
{
    struct mqi_call *call = CONTAINER_OF(timer, struct mqi_call, finish);
    if (precedence_holds(call, finish_now))
        return;
    if (presentation_finished(call))
        hand_back(call);
    else
        timer_start(call->connection->qm->scheduler, timer, 0, finish_now);
}

void call_warn(struct mqi_call *call, enum reason reason)
{
    call->completion = MQCC_WARNING;
    call->reason = reason;
}

static void set_outcome(struct mqi_call *call, enum reason reason)
{
    if (reason == MQRC_NONE)
        return;
    call->completion = MQCC_FAILED;
    call->reason = reason;
}

void call_finish(struct mqi_call *call, enum reason reason)
{
    set_outcome(call, reason);
    timer_soon(call->connection->qm->scheduler, &call->finish, finish_now);
}

static void flushed(struct store_waiter *flush)
{
    call_finish(CONTAINER_OF(flush, struct mqi_call, flush), MQRC_NONE);
}

void call_finish_when_durable(struct mqi_call *call, enum reason reason)
{
    set_outcome(call, reason);
    call->flush.durable = flushed;
    gathering_note_return(&call->connection->attendance);
    store_sync(call->connection->qm->store, &call->flush);
}

/* Handles are 2, 4, 6 and so on, as IBM's clients are used to. */
struct handle *connection_handle(const struct mqi_connection *connection, int32_t id)
{
    bool valid = id >= 2 && id % 2 == 0 && (size_t)id / 2 <= connection->handle_slots;
    return valid ? connection->handles[id / 2 - 1] : NULL;
}

struct handle *call_handle(struct mqi_call *call, int32_t needs, enum reason otherwise)
{
    struct handle *handle = connection_handle(call->connection, call->handle);
    if (handle && !handle->broken && (handle->options & needs))
        return handle;
    call_finish(call, !handle ? MQRC_HOBJ_ERROR : handle->broken ? handle->broken : otherwise);
    return NULL;
}

enum reason connection_unit_room(const struct mqi_connection *connection, uint32_t more)
{
    return xa_unit_room(connection, connection->unit.count + more);
}

static void ended_jointly(struct participant_call *joint, enum participant_outcome outcome)
{
    struct mqi_call *call = CONTAINER_OF(joint, struct mqi_call, joint);
    joint->done = NULL;
    if (outcome == PARTICIPANT_BACKED_OUT)
        connection_rewind(call->connection, call->connection->unit_number - 1);
    enum reason reason =
        outcome == PARTICIPANT_BACKED_OUT ? MQRC_BACKED_OUT : MQRC_CONNECTION_BROKEN;
    call_finish(call, outcome == PARTICIPANT_DONE ? MQRC_NONE : reason);
}

static void end_unit(struct mqi_connection *connection, struct mqi_call *call, bool commit)
{
    struct participant *participant = connection->qm->participant;
    if (!call_begin(connection, call))
        return;
    if (xa_in_branch(connection)) {
        call_finish(call, MQRC_ENVIRONMENT_ERROR);
        return;
    }
    if (!commit)
        connection_rewind(connection, connection->unit_number);
    connection->unit_number++;
    if (commit)
        precedence_follow(call, &connection->unit);
    if (connection->unit.shared) {
        call->joint.done = ended_jointly;
        (commit ? participant->commit : participant->backout)(participant, &connection->unit,
                                                              &call->joint);
    } else if ((commit ? unit_commit : unit_backout)(connection->qm, &connection->unit)) {
        call_finish_when_durable(call, MQRC_NONE);
    } else {
        call_finish(call, MQRC_NONE);
    }
}

void mqi_commit(struct mqi_connection *connection, struct mqi_call *call)
{
    end_unit(connection, call, true);
}

void connection_rewind(struct mqi_connection *connection, uint64_t unit_number)
{
    for (size_t slot = 0; slot < connection->handle_slots; slot++) {
        struct handle *handle = connection->handles[slot];
        if (handle && handle->put_unit == unit_number)
            handle->put = handle->put_before_unit;
        if (handle && handle->get_unit == unit_number)
            handle->get_order = handle->get_order_before_unit;
    }
}

void mqi_backout(struct mqi_connection *connection, struct mqi_call *call)
{
    end_unit(connection, call, false);
}

static enum reason inquire_handle(struct qmgr *qm, const struct destination *destination,
                                  struct inquiry *inquiry)
{
    const struct object *object = destination->named ? destination->named : destination->local;
    if (object)
        return inquire_attributes(qm, object->name, object, object->attributes, inquiry);
    const struct attributes *attributes =
        qm->router ? qm->router->describe_queue(qm->router, destination->queue) : NULL;
    if (!attributes)
        return MQRC_UNKNOWN_OBJECT_NAME;
    return inquire_attributes(qm, destination->queue, NULL, attributes, inquiry);
}

static void inquire(struct mqi_call *call)
{
    struct mqi_connection *connection = call->connection;
    const struct handle *handle = call_handle(call, MQOO_INQUIRE, MQRC_NOT_OPEN_FOR_INQUIRE);
    if (!handle || shared_inquiry_waits(handle, call, inquire))
        return;
    enum reason reason = inquire_handle(connection->qm, &handle->destination, call->inquiry);
    if (reason == MQRC_SELECTOR_NOT_FOR_TYPE) {
        call_warn(call, reason);
        reason = MQRC_NONE;
    }
    call_finish(call, reason);
}

void mqi_inquire(struct mqi_connection *connection, struct mqi_call *call)
{
    if (call_begin(connection, call))
        inquire(call);
}

void mqi_quiesce(struct qmgr *qm)
{
    qm->quiescing = true;
    MAP_EACH (object, &qm->objects[CLASS_QUEUE], struct object) {
        if (object->queue)
            waiters_wake_all(object->queue);
    }
}
