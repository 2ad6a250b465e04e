#include "cluster/transfer.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/sender.h"
#include "qmgr/arrival.h"
#include "qmgr/body_cache.h"
#include "qmgr/expiry.h"
#include "qmgr/queue.h"

enum {
    BYTES_HELD_MAX = 16 * 1024 * 1024,
    ENTRIES_PER_TURN = 5000,
    NEAR_WINDOW_BATCHES = 8,
    WINDOW_BATCHES_PER_MS = 4,
};

struct shipment {
    struct message_start start;
    struct blob *body;
};

struct batch {
    struct transfer *transfer;
    struct list_node node;
    struct store_waiter flush;
    bool durable;
    bool ended; /* all of it has been written to the line */
    int64_t ended_ms;
    struct batch_end end;
    size_t bytes;
    uint32_t count;
    uint32_t written_count;
    size_t written_bytes; /* of the message that is being written */
    struct shipment *shipments;
};

static void batch_free(struct batch *batch)
{
    store_cancel_sync(&batch->flush);
    for (uint32_t i = batch->written_count; i < batch->count; i++)
        blob_release(batch->shipments[i].body);
    list_remove(&batch->node);
    batch->transfer->batch_count--;
    batch->transfer->message_count -= batch->count;
    batch->transfer->bytes_held -= batch->bytes;
    free(batch->shipments);
    free(batch);
}

static bool on_last_try(const struct transfer *transfer, const struct lane *lane)
{
    /* One that is being rescued can simply stay where it is. */
    return !lane->route->address.rescue && lane->refusals >= transfer->put_retries;
}

/* The channel cannot carry it, so this end refuses it on the receiver's behalf. */
static void refuse_oversized(struct transfer *transfer, struct entry *entry,
                             const struct message *message)
{
    struct qmgr *qm = transfer->session->cluster->qm;
    struct lane *lane = entry->outbound->route->lane;
    struct identity self = {.administrator = true};
    TEXT_COPY(self.channel, transfer->session->channel);
    struct arrival letter = {
        .peer = &self,
        .queue = lane->route->address.queue,
        .qmgr = lane->route->address.qmgr,
        .message = *message,
        .expires_ms = entry->expires_ms,
    };
    struct unit unit = {.persistent = commits_in_flight(qm)};
    if (lane->in_flight == 0 && on_last_try(transfer, lane) &&
        arrival_dead_letter(qm, &unit, &letter, MQRC_MSG_TOO_BIG_FOR_CHANNEL,
                            transfer->use_dead_letter_queue)) {
        lane_accepted(lane, false);
        unit_get(qm, &unit, entry);
        unit_commit(qm, &unit);
    } else {
        lane_refused(lane, entry, MQRC_MSG_TOO_BIG_FOR_CHANNEL, transfer->put_retry_ms);
    }
}

static void load(struct transfer *transfer, struct batch *batch, struct entry *entry,
                 struct blob *body)
{
    const struct qmgr *qm = transfer->session->cluster->qm;
    const struct route *route = entry->outbound->route;
    struct shipment shipment = {
        .body = blob_share(body),
        .start.persistent = entry->persistent,
        .start.follows = route->lane->in_flight > 0,
        .start.last_try = on_last_try(transfer, route->lane),
        .start.rescued = route->address.rescue,
        .start.backout_count = entry->backout_count,
        .start.length = (uint32_t)body->length,
    };
    TEXT_COPY(shipment.start.qmgr, route->address.qmgr);
    TEXT_COPY(shipment.start.queue, route->address.queue);
    if (entry->expires_ms != NEVER)
        shipment.start.expires_in_ms = (uint64_t)MAX(entry->expires_ms - qm->scheduler->wall_ms, 1);
    /* Doubles at each power of two. */
    if ((batch->count & (batch->count - 1)) == 0)
        batch->shipments =
            memory_resize(batch->shipments, MAX(1, 2 * (size_t)batch->count) * sizeof shipment);
    batch->shipments[batch->count++] = shipment;
    batch->bytes += body->length;
    ledger_number(transfer->ledger, entry);
}

/* Returns whether the batch holds a persistent message. */
static bool gather(struct transfer *transfer, struct batch *batch)
{
    struct qmgr *qm = transfer->session->cluster->qm;
    bool persistent = false;
    while (batch->count < transfer->batch_messages_max &&
           batch->bytes < transfer->batch_bytes_max && transfer->steps_left > 0) {
        transfer->steps_left--;
        struct entry *entry = outlet_next(transfer->outlet);
        /* One whose report has no room here expires at the other end instead: holding it back would
         * stop the channel, which may be all that can empty a full disk. */
        if (entry && entry_expired(qm, entry) && expiry_drop(entry) == EXPIRY_DROPPED)
            continue;
        struct blob *body = entry ? body_of(qm, entry, true) : NULL;
        if (!body)
            break;
        struct message message;
        if (body->length > transfer->message_length_max &&
            message_decode(blob_slice(body), &message) &&
            message.data.length > transfer->message_length_max) {
            refuse_oversized(transfer, entry, &message);
            continue;
        }
        persistent |= entry->persistent;
        load(transfer, batch, entry, body);
    }
    return persistent;
}

static void flushed(struct store_waiter *flush)
{
    struct batch *batch = CONTAINER_OF(flush, struct batch, flush);
    batch->durable = true;
    transfer_write(batch->transfer);
}

static bool add_batch(struct transfer *transfer)
{
    struct qmgr *qm = transfer->session->cluster->qm;
    bool resetting = transfer->ledger->resetting;
    struct batch draft = {.transfer = transfer};
    /* A reset travels alone, in an empty batch, so that no message is in doubt across it. */
    bool needs_flush = resetting || gather(transfer, &draft);
    if (resetting ? transfer->batch_count > 0 : draft.count == 0)
        return false;

    struct batch *batch = NEW(struct batch);
    *batch = draft;
    batch->end = ledger_batch_end(transfer->ledger);
    list_append(&transfer->batches, &batch->node);
    transfer->batch_count++;
    transfer->message_count += batch->count;
    transfer->bytes_held += batch->bytes;
    batch->durable = !needs_flush && !commits_in_flight(qm);
    if (!batch->durable) {
        batch->flush.durable = flushed;
        store_sync(qm->store, &batch->flush);
    }
    return true;
}

static void fill_again(struct timer *timer)
{
    sender_outlet_changed(CONTAINER_OF(timer, struct transfer, more)->outlet);
}

/* All that awaits an answer is in doubt if the partner dies, and cannot go to another. So the
 * window is only as wide as the distance needs. That is judged by the quickest answer, which a
 * partner that is busy or hung does not make longer. */
static bool window_has_room(const struct transfer *transfer)
{
    int64_t window = NEAR_WINDOW_BATCHES + WINDOW_BATCHES_PER_MS * transfer->quickest_answer_ms;
    return transfer->batch_count < MIN(window, PEER_WINDOW_BATCHES) &&
           transfer->message_count + transfer->batch_messages_max <= PEER_WINDOW_MESSAGES &&
           transfer->bytes_held < BYTES_HELD_MAX;
}

void transfer_fill(struct transfer *transfer)
{
    if (timer_pending(&transfer->more))
        return;
    transfer->steps_left = ENTRIES_PER_TURN;
    while (window_has_room(transfer) && add_batch(transfer))
        continue;
    /* A long run of expired messages must not hold up the loop. */
    if (transfer->steps_left == 0)
        timer_start(transfer->session->cluster->qm->scheduler, &transfer->more, 0, fill_again);
    transfer_write(transfer);
}

static void write_piece(struct transfer *transfer, struct batch *batch)
{
    if (batch->written_count == batch->count) {
        session_send(transfer->session,
                     &(struct frame){.type = FRAME_BATCH_END, .batch_end = batch->end});
        batch->ended = true;
        batch->ended_ms = transfer->session->cluster->qm->scheduler->now_ms;
        return;
    }
    struct shipment *shipment = &batch->shipments[batch->written_count];
    size_t length = MIN(shipment->body->length - batch->written_bytes, (size_t)PEER_CHUNK_MAX);
    struct frame frame = {
        .type = batch->written_bytes == 0 ? FRAME_MESSAGE : FRAME_MORE,
        .message = shipment->start,
        .bytes = slice_of(shipment->body->bytes + batch->written_bytes, length),
    };
    session_send(transfer->session, &frame);
    batch->written_bytes += length;
    if (batch->written_bytes == shipment->body->length) {
        blob_release(shipment->body);
        batch->written_count++;
        batch->written_bytes = 0;
    }
}

void transfer_write(struct transfer *transfer)
{
    const struct line *line = transfer->session->line;
    bool wrote = false;
    LIST_EACH (batch, &transfer->batches, struct batch, node) {
        for (; batch->durable && !batch->ended && !line->congested(line); wrote = true)
            write_piece(transfer, batch);
        if (!batch->ended)
            break;
    }
    if (wrote)
        transfer->sending(transfer);
}

bool transfer_awaits_answer(const struct transfer *transfer)
{
    const struct batch *oldest = LIST_FIRST_ITEM(&transfer->batches, struct batch, node);
    return oldest && oldest->durable;
}

static bool exceptions_valid(struct slice exceptions, uint32_t count)
{
    struct reader in = reader_of(exceptions);
    for (uint64_t least = 0; !in.failed && in.rest.length > 0;) {
        uint64_t place = read_varint(&in);
        if (place < least || place >= count || read_varint(&in) > INT16_MAX)
            return false;
        least = place + 1;
    }
    return !in.failed;
}

static void time_answer(struct transfer *transfer, const struct batch *batch)
{
    int64_t took_ms = transfer->session->cluster->qm->scheduler->now_ms - batch->ended_ms;
    if (!transfer->answered || took_ms < transfer->quickest_answer_ms)
        transfer->quickest_answer_ms = took_ms;
    transfer->answered = true;
}

bool transfer_answer(struct transfer *transfer, struct slice exceptions)
{
    struct batch *batch = LIST_FIRST_ITEM(&transfer->batches, struct batch, node);
    if (!batch || !batch->ended || !exceptions_valid(exceptions, batch->count))
        return false;

    struct reader in = reader_of(exceptions);
    uint64_t next_exception = in.rest.length > 0 ? read_varint(&in) : UINT64_MAX;
    for (uint32_t place = 0; place < batch->count; place++) {
        bool excepted = place == next_exception;
        uint64_t code = excepted ? read_varint(&in) : MQRC_NONE;
        enum reason refusal = code > ANSWER_CONSUMERS_BEHIND ? (enum reason)code : MQRC_NONE;
        if (code == ANSWER_CONSUMERS_BEHIND)
            precedence_ease(ledger_oldest_in_doubt(transfer->ledger));
        if (excepted && in.rest.length > 0)
            next_exception = read_varint(&in);
        ledger_settle_next(transfer->ledger, refusal, excepted && code == ANSWER_DEAD_LETTERED,
                           transfer->put_retry_ms);
        transfer->status->messages += refusal == MQRC_NONE;
    }
    transfer->ledger->resetting &= !batch->end.reset;
    ledger_save(transfer->ledger);
    time_answer(transfer, batch);
    transfer->status->batches++;
    if (batch->count > 0)
        transfer->status->last_message_ms = transfer->session->cluster->qm->scheduler->wall_ms;
    batch_free(batch);
    return true;
}

void transfer_end(struct transfer *transfer)
{
    /* The receiver takes a batch only at its end. */
    uint32_t never_left = 0;
    timer_stop(&transfer->more);
    LIST_EACH (batch, &transfer->batches, struct batch, node) {
        never_left += batch->ended ? 0 : batch->count;
        batch_free(batch);
    }
    ledger_take_back(transfer->ledger, never_left);
}
