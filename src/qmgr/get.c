/* MQGET. */
#include "base/text.h"
#include "qmgr/presentation.h"
#include "qmgr/queue.h"
#include "qmgr/report.h"

#define ANY_SYNCPOINT (MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT)
#define ANY_GROUPING                                                                               \
    (MQGMO_LOGICAL_ORDER | MQGMO_COMPLETE_MSG | MQGMO_ALL_MSGS_AVAILABLE |                         \
     MQGMO_ALL_SEGMENTS_AVAILABLE)
#define ANY_MATCH 0x3f

static bool options_valid(int32_t options)
{
    /* Clients send both bits for "first". */
    options &= ~(options & MQGMO_BROWSE_FIRST ? MQGMO_BROWSE_NEXT : 0);
    bool browses = options & ANY_BROWSE;
    bool uses_marks = options & (ANY_MARK | ANY_UNMARK | MQGMO_UNMARKED_BROWSE_MSG);
    return !several_bits(options & (ANY_BROWSE | MQGMO_MSG_UNDER_CURSOR | MQGMO_UNLOCK)) &&
           !several_bits(options & (ANY_SYNCPOINT | MQGMO_NO_SYNCPOINT)) &&
           !several_bits(options & ANY_PROPERTY_OPTION) &&
           !several_bits(options & (ANY_MARK | ANY_UNMARK | MQGMO_LOCK)) &&
           !((options & (ANY_BROWSE | MQGMO_UNLOCK)) && (options & ANY_SYNCPOINT)) &&
           (browses || !(uses_marks || (options & MQGMO_LOCK))) &&
           !(uses_marks && (options & (ANY_GROUPING | MQGMO_LOCK)));
}

static enum reason check_options(const struct mqi_call *call)
{
    if (!options_valid(call->options))
        return MQRC_OPTIONS_ERROR;
    if ((call->options & MQGMO_WAIT) && call->wait_ms < MQWI_UNLIMITED)
        return MQRC_WAIT_INTERVAL_ERROR;
    return call->match_options & ~ANY_MATCH ? MQRC_MATCH_OPTIONS_ERROR : MQRC_NONE;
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

static struct sharing *sharing_of(const struct handle *handle)
{
    return handle->queue->is_shared ? handle->queue->qm->sharing : NULL;
}

static struct mqi_call *end_pending(struct handle *handle)
{
    struct mqi_call *call = handle->get.call;
    if (sharing_of(handle))
        sharing_of(handle)->get_ended(sharing_of(handle), handle);
    waiters_remove(handle->queue, &handle->get.waiter);
    timer_stop(&handle->get.timeout);
    assembly_clear(&handle->get.assembly);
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

static const struct part *last_part(const struct offer *offer)
{
    return entry_part(offer->pieces[offer->count - 1].entry);
}

static void move_cursor(struct handle *handle, int32_t options, const struct offer *offer)
{
    handle->cursor = offer->pieces[0].place;
    if (!(options & UNDER_CURSOR)) {
        if (!continues_group(handle, options))
            handle->group_cursor = handle->cursor;
        handle->browse_order.logical = (options & MQGMO_LOGICAL_ORDER) != 0;
    }
    order_pass(&handle->browse_order, last_part(offer));
    marks_unlock(handle);
    for (uint32_t i = 0; i < offer->count; i++)
        marks_apply(handle, options, offer->pieces[i].entry);
}

static enum reason confirm_delivery(struct qmgr *qm, struct unit *unit, const struct offer *offer)
{
    enum reason reason = MQRC_NONE;
    /* What is got from a transmission queue has not reached its addressee. */
    if (offer->pieces[0].entry->is_outbound ||
        (offer->count == 1 && !(offer->message.md.report & MQRO_COD)))
        return reason;
    for (uint32_t i = 0; i < offer->count && reason == MQRC_NONE; i++) {
        struct message message;
        message_decode(blob_slice(offer->pieces[i].body), &message);
        reason = report_delivery(qm, unit, &message, offer->pieces[i].entry->expires_ms);
    }
    return reason;
}

static void move_get_order(struct handle *handle, const struct offer *offer, bool syncpoint)
{
    struct mqi_call *call = handle->get.call;
    struct logical_order *order = &handle->get_order;
    bool logical = (call->options & MQGMO_LOGICAL_ORDER) != 0;
    if (!logical && order_unfinished(order))
        call_warn(call, order_unfinished(order));
    uint64_t unit_number = syncpoint ? handle->connection->unit_number : 0;
    if (handle->get_unit != unit_number)
        handle->get_order_before_unit = *order;
    handle->get_unit = unit_number;
    order_pass(order, last_part(offer));
    order->syncpoint = syncpoint;
    order->logical = logical;
}

/* As the getter sees it: a non-durable subscription keeps even these only in memory. */
static bool is_persistent(const struct offer *offer)
{
    return offer->message.md.persistence == MQPER_PERSISTENT;
}

static bool under_syncpoint(const struct mqi_call *call, const struct offer *offer)
{
    return (call->options & MQGMO_SYNCPOINT) ||
           ((call->options & MQGMO_SYNCPOINT_IF_PERSISTENT) && is_persistent(offer));
}

static enum reason take(struct handle *handle, const struct offer *offer)
{
    struct mqi_connection *connection = handle->connection;
    struct qmgr *qm = connection->qm;
    struct mqi_call *call = handle->get.call;
    bool syncpoint = under_syncpoint(call, offer);
    if (continues_group(handle, call->options) && syncpoint != handle->get_order.syncpoint)
        return MQRC_INCONSISTENT_UOW;
    struct unit *unit = syncpoint ? &connection->unit : &call->taken;
    unit->direct = syncpoint;
    uint32_t before = unit->count;
    enum reason reason = call_only_moves(call) ? MQRC_NONE : confirm_delivery(qm, unit, offer);
    if (reason == MQRC_NONE && syncpoint)
        reason = connection_unit_room(connection, offer->count);
    if (reason != MQRC_NONE) {
        unit_undo_puts(unit, before);
        return reason;
    }

    for (uint32_t i = 0; i < offer->count; i++)
        (syncpoint ? unit_get : unit_take)(qm, unit, offer->pieces[i].entry);
    unit_save_puts(qm, &call->taken);
    move_get_order(handle, offer, syncpoint);
    handle->queue->status.last_get_ms = qm->scheduler->wall_ms;
    handle->has_context = true;
    handle->identity = offer->message.md.identity;
    handle->origin = offer->message.md.origin;
    return MQRC_NONE;
}

void get_deliver(struct handle *handle, const struct found *found)
{
    struct mqi_call *call = handle->get.call;
    struct offer offer = offer_make(handle, found);
    bool fits = offer.warning != MQRC_TRUNCATED_MSG_FAILED;
    struct sharing *sharing = sharing_of(handle);
    bool locks = call->options & MQGMO_LOCK;
    if (sharing && !(fits && (locks || !(call->options & ANY_BROWSE))
                         ? sharing->may_take(sharing, handle, found, offer.pieces, offer.count,
                                             locks || under_syncpoint(call, &offer))
                         : sharing->may_answer(sharing, handle))) {
        blob_release(offer.storage);
        return;
    }
    bool unflushed = found->piece.entry->is_outbound && commits_in_flight(handle->queue->qm);
    enum reason reason = MQRC_NONE;
    if (call->reads_ahead &&
        (offer.warning != MQRC_NONE || offer.converts_later || is_persistent(&offer)))
        reason = MQRC_NO_MSG_AVAILABLE;
    else if (fits && (call->options & ANY_BROWSE))
        move_cursor(handle, call->options, &offer);
    else if (fits)
        reason = take(handle, &offer);
    if (found->assembled && found->reason != MQRC_NONE)
        call_warn(call, found->reason);
    if (reason == MQRC_NONE)
        offer_present(&offer, call);
    blob_release(offer.storage);
    end_pending(handle);
    if (unflushed || call->taken.persistent)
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
    struct sharing *sharing = sharing_of(handle);
    if (sharing && !sharing->may_search(sharing, handle))
        return;
    struct found found;
    enum search_outcome outcome = search(handle, &found);
    if (outcome == SEARCH_NONE && !(get->call->options & ANY_BROWSE))
        precedence_note_hunger(handle->queue);
    bool answers = outcome == SEARCH_FAILED || (outcome == SEARCH_NONE && !get->may_wait) ||
                   (outcome == SEARCH_FOUND && get->call->look_only);
    if (sharing && answers && !sharing->may_answer(sharing, handle))
        return;
    if (outcome == SEARCH_FOUND && get->call->look_only)
        call_finish(end_pending(handle), MQRC_NONE);
    else if (outcome == SEARCH_FOUND)
        get_deliver(handle, &found);
    else if (outcome == SEARCH_LATER)
        waiters_suspend(handle->queue, waiter);
    else if (outcome == SEARCH_TIRED)
        waiters_yield(handle->queue, waiter);
    else if (outcome == SEARCH_FAILED)
        get_cancel(handle, found.reason);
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

static void unlock(struct handle *handle, struct mqi_call *call)
{
    if (!marks_unlock(handle))
        call_warn(call, MQRC_NO_MSG_LOCKED);
    call->message.data = slice_of("", 0);
    TEXT_COPY(call->resolved_queue, handle->destination.queue);
    call_finish(call, MQRC_NONE);
}

void mqi_get(struct mqi_connection *connection, struct mqi_call *call)
{
    if (!call_begin(connection, call))
        return;
    int32_t options = call->options;
    struct handle *handle = options & (ANY_BROWSE | MQGMO_UNLOCK)
                                ? call_handle(call, MQOO_BROWSE, MQRC_NOT_OPEN_FOR_BROWSE)
                                : call_handle(call, MQOO_ANY_INPUT, MQRC_NOT_OPEN_FOR_INPUT);
    if (!handle)
        return;
    enum reason reason = handle->get.call ? MQRC_CALL_IN_PROGRESS : check_options(call);
    if (reason == MQRC_NONE && (options & UNDER_CURSOR) && !(handle->options & MQOO_BROWSE))
        reason = MQRC_NOT_OPEN_FOR_BROWSE;
    if (reason == MQRC_NONE && (options & ANY_BROWSE) == MQGMO_BROWSE_NEXT && handle->cursor != 0 &&
        handle->browse_order.logical != ((options & MQGMO_LOGICAL_ORDER) != 0))
        reason = MQRC_INCONSISTENT_BROWSE;
    /* Each claim is a round trip, which the messages before it would have to wait for. */
    if (call->reads_ahead && sharing_of(handle))
        reason = MQRC_NO_MSG_AVAILABLE;
    if (reason != MQRC_NONE) {
        call_finish(call, reason);
        return;
    }

    if (options & MQGMO_UNLOCK) {
        unlock(handle, call);
        return;
    }
    if (options & (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT))
        marks_unlock(handle);
    if (options & MQGMO_BROWSE_FIRST) {
        handle->cursor = handle->group_cursor = 0;
        handle->browse_order = (struct logical_order){0};
    }
    struct pending_get *get = &handle->get;
    get->call = call;
    get->waiter.retry = attempt;
    get->may_wait = (options & MQGMO_WAIT) && call->wait_ms != 0 && !(options & UNDER_CURSOR);
    get->reason_if_none = options & UNDER_CURSOR ? MQRC_NO_MSG_UNDER_CURSOR : MQRC_NO_MSG_AVAILABLE;
    attempt(&get->waiter);
    if (get->call && get->may_wait && call->wait_ms != MQWI_UNLIMITED)
        timer_start(connection->qm->scheduler, &get->timeout, call->wait_ms, timed_out);
}
