/* MQGET. */
#include "base/text.h"
#include "mq/headers.h"
#include "qmgr/expiry.h"
#include "qmgr/log.h"
#include "qmgr/queue.h"
#include "qmgr/search.h"

#define ANY_SYNCPOINT (MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT)
#define UNSUPPORTED                                                                                \
    (MQGMO_LOCK | MQGMO_UNLOCK | MQGMO_LOGICAL_ORDER | MQGMO_COMPLETE_MSG |                        \
     MQGMO_ALL_MSGS_AVAILABLE | MQGMO_ALL_SEGMENTS_AVAILABLE | MQGMO_MARK_BROWSE_HANDLE |          \
     MQGMO_MARK_BROWSE_CO_OP | MQGMO_UNMARK_BROWSE_CO_OP | MQGMO_UNMARK_BROWSE_HANDLE |            \
     MQGMO_UNMARKED_BROWSE_MSG)
#define ANY_MATCH 0x3f

static enum reason check_options(struct mqi_call *call)
{
    /* Clients send both bits for "first". */
    int32_t options = call->options & ~(call->options & MQGMO_BROWSE_FIRST ? MQGMO_BROWSE_NEXT : 0);
    if (several_bits(options & (ANY_BROWSE | MQGMO_MSG_UNDER_CURSOR)) ||
        several_bits(options & (ANY_SYNCPOINT | MQGMO_NO_SYNCPOINT)) ||
        ((options & ANY_BROWSE) && (options & ANY_SYNCPOINT)))
        return MQRC_OPTIONS_ERROR;
    if ((options & MQGMO_WAIT) && call->wait_ms < MQWI_UNLIMITED)
        return MQRC_WAIT_INTERVAL_ERROR;
    if (call->match_options & ~ANY_MATCH)
        return MQRC_MATCH_OPTIONS_ERROR;
    if (options & UNSUPPORTED) {
        qmgr_log_limited(call->connection->qm, "CVY2033E",
                         "User %s asked for get options 0x%X, which Covey does not support.",
                         call->connection->identity.user, (unsigned)(options & UNSUPPORTED));
        return MQRC_FUNCTION_NOT_SUPPORTED;
    }
    return MQRC_NONE;
}

static bool inhibits_gets(const struct object *object)
{
    return attr_int(object->attributes, ATTR_GET) == MQQA_GET_INHIBITED;
}

static enum reason check_queue(const struct handle *handle)
{
    if (handle->broken)
        return handle->broken;
    if (handle->connection->qm->quiescing && (handle->get.call->options & MQGMO_FAIL_IF_QUIESCING))
        return MQRC_Q_MGR_QUIESCING;
    if (inhibits_gets(handle->destination.named) || inhibits_gets(handle->destination.local))
        return MQRC_GET_INHIBITED;
    return MQRC_NONE;
}

static struct mqi_call *end_pending(struct handle *handle)
{
    struct mqi_call *call = handle->get.call;
    waiters_remove(handle->queue, &handle->get.waiter);
    timer_stop(&handle->get.timeout);
    handle->get = (struct pending_get){0};
    return call;
}

void get_cancel(struct handle *handle, enum reason reason)
{
    if (!handle->get.call)
        return;
    struct mqi_call *call = end_pending(handle);
    if (reason != MQRC_NONE)
        call_finish(call, reason);
}

/* Returns whether the message fits, or may be cut to fit. */
static bool present(struct mqi_call *call, const struct found *found)
{
    struct qmgr *qm = call->connection->qm;
    const struct entry *entry = found->entry;
    int32_t wanted_ccsid =
        call->message.md.ccsid ? call->message.md.ccsid : call->connection->ccsid;
    call->message = found->message;
    struct mqmd *md = &call->message.md;
    md->backout_count = (int32_t)entry->backout_count;
    md->expiry = expiry_remaining(qm, entry);
    if (entry->is_outbound) {
        const struct address *address = &entry->outbound->route->address;
        call->storage = message_add_xqh(&call->message, address->queue, address->qmgr);
    } else {
        call->storage = blob_share(found->body);
    }
    token_write(qm, entry, call->token);
    TEXT_COPY(call->resolved_queue, entry->queue->object->name);

    if (call->message.data.length > call->buffer_length) {
        bool accepted = (call->options & MQGMO_ACCEPT_TRUNCATED_MSG) != 0;
        call_warn(call, accepted ? MQRC_TRUNCATED_MSG_ACCEPTED : MQRC_TRUNCATED_MSG_FAILED);
        return accepted;
    }
    if ((call->options & MQGMO_CONVERT) && md->ccsid != wanted_ccsid &&
        call->message.data.length > 0 && !text_equal(md->format, MQFMT_ADMIN))
        call_warn(call, *md->format ? MQRC_NOT_CONVERTED : MQRC_FORMAT_ERROR);
    return true;
}

static bool joins_unit(const struct mqi_call *call, const struct entry *entry)
{
    return (call->options & MQGMO_SYNCPOINT) ||
           ((call->options & MQGMO_SYNCPOINT_IF_PERSISTENT) && entry->persistent);
}

/* Returns whether the reply must wait for a flush. */
static bool take(struct handle *handle, struct mqi_call *call, struct entry *entry)
{
    struct qmgr *qm = handle->connection->qm;
    handle->queue->status.last_get_ms = qm->scheduler->wall_ms;
    handle->has_context = true;
    handle->identity = call->message.md.identity;
    handle->origin = call->message.md.origin;
    if (joins_unit(call, entry)) {
        unit_get(qm, &handle->connection->unit, entry);
        return false;
    }
    queue_hold(entry, ENTRY_TAKEN);
    entry_save(qm, entry);
    call->taken = entry;
    return entry->persistent;
}

static void deliver(struct handle *handle, const struct found *found)
{
    struct mqi_call *call = end_pending(handle);
    struct entry *entry = found->entry;
    enum reason reason =
        joins_unit(call, entry) ? connection_unit_room(call->connection) : MQRC_NONE;
    bool flush = entry->is_outbound && commits_in_flight(call->connection->qm);
    if (reason == MQRC_NONE && present(call, found)) {
        if (call->options & ANY_BROWSE)
            handle->cursor = entry_position(entry);
        else
            flush |= take(handle, call, entry);
    }
    if (flush)
        call_finish_when_durable(call, reason);
    else
        call_finish(call, reason);
}

static void attempt(struct waiter *waiter)
{
    struct handle *handle = CONTAINER_OF(waiter, struct handle, get.waiter);
    struct pending_get *get = &handle->get;
    enum reason reason = check_queue(handle);
    if (reason != MQRC_NONE) {
        get_cancel(handle, reason);
        return;
    }
    struct found found;
    enum search_outcome outcome = search(handle, &found);
    if (outcome == SEARCH_FOUND)
        deliver(handle, &found);
    else if (outcome == SEARCH_LATER)
        waiters_suspend(handle->queue, waiter);
    else if (get->may_wait)
        waiters_add(handle->queue, waiter, found.wanted_hash, get->call->options & ANY_BROWSE);
    else
        get_cancel(handle, get->reason_if_none);
}

static void stop_waiting(struct handle *handle, enum reason reason)
{
    if (!handle->get.may_wait)
        return;
    handle->get.may_wait = false;
    handle->get.reason_if_none = reason;
    waiters_remove(handle->queue, &handle->get.waiter);
    attempt(&handle->get.waiter);
}

static void timed_out(struct timer *timer)
{
    stop_waiting(CONTAINER_OF(timer, struct handle, get.timeout), MQRC_NO_MSG_AVAILABLE);
}

void mqi_end_wait(struct mqi_call *get, enum reason reason)
{
    struct handle *handle = connection_handle(get->connection, get->handle);
    if (handle && handle->get.call == get)
        stop_waiting(handle, reason);
}

void mqi_get(struct mqi_connection *connection, struct mqi_call *call)
{
    if (!call_begin(connection, call))
        return;
    int32_t options = call->options;
    struct handle *handle = options & ANY_BROWSE
                                ? call_handle(call, MQOO_BROWSE, MQRC_NOT_OPEN_FOR_BROWSE)
                                : call_handle(call, MQOO_ANY_INPUT, MQRC_NOT_OPEN_FOR_INPUT);
    if (!handle)
        return;
    enum reason reason = handle->get.call ? MQRC_CALL_IN_PROGRESS : check_options(call);
    if (reason == MQRC_NONE && (options & UNDER_CURSOR) && !(handle->options & MQOO_BROWSE))
        reason = MQRC_NOT_OPEN_FOR_BROWSE;
    if (reason != MQRC_NONE) {
        call_finish(call, reason);
        return;
    }

    if (options & MQGMO_BROWSE_FIRST)
        handle->cursor = 0;
    struct pending_get *get = &handle->get;
    get->call = call;
    get->waiter.retry = attempt;
    get->may_wait = (options & MQGMO_WAIT) && call->wait_ms != 0 && !(options & UNDER_CURSOR);
    get->reason_if_none = options & UNDER_CURSOR ? MQRC_NO_MSG_UNDER_CURSOR : MQRC_NO_MSG_AVAILABLE;
    attempt(&get->waiter);
    if (get->call && get->may_wait && call->wait_ms != MQWI_UNLIMITED)
        timer_start(connection->qm->scheduler, &get->timeout, call->wait_ms, timed_out);
}
