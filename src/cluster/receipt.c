#include "cluster/receipt.h"

#include <stdlib.h>

#include "base/text.h"
#include "qmgr/delivery.h"
#include "qmgr/precedence.h"

enum {
    POSITIONS_MAX = 100 * 1000,
    /* A full window of refusals, at their longest. */
    REFUSALS_BYTES_MAX = (PEER_WINDOW_MESSAGES + PEER_BATCH_MESSAGES_MAX) * 12,
    ENCODED_LENGTH_MAX = MQ_MESSAGE_LENGTH_MAX + MESSAGE_HEADER_MAX,
};

#define EXPIRY_MS_MAX ((uint64_t)INT32_MAX * 100)

struct block {
    enum reason reason;
    uint64_t batch_number;
};

struct receiver_position *receiver_position_for(struct cluster *cluster, const char *qmid,
                                                const char *channel)
{
    struct key key = key_join(qmid, channel, NULL);
    struct receiver_position *known = map_get(&cluster->receiver_positions, key.text);
    if (!known && cluster->receiver_positions.count < POSITIONS_MAX) {
        known = NEW(struct receiver_position);
        TEXT_COPY(known->qmid, qmid);
        TEXT_COPY(known->channel, channel);
        map_add(&cluster->receiver_positions, key.text, known);
    }
    return known;
}

static void save_position(struct qmgr *qm, struct receiver_position *known)
{
    const struct stream_position *durable = &known->streams[STREAM_DURABLE];
    struct writer out = {0};
    write_text(&out, known->qmid);
    write_text(&out, known->channel);
    write_varint(&out, durable->mark.sequence);
    write_u64(&out, durable->mark.tag);
    write_varint(&out, durable->settled);
    write_counted(&out, writer_slice(&durable->refusals));
    record_save(qm, &known->record, RECORD_RECEIVER_POSITION, writer_slice(&out));
    writer_free(&out);
}

static bool adopt_position(void *context, struct record *record, struct slice bytes)
{
    struct reader in = reader_of(bytes);
    mq_name qmid;
    mq_channel_name channel;
    read_text(&in, qmid, sizeof qmid);
    read_text(&in, channel, sizeof channel);
    struct receiver_position *known = receiver_position_for(context, qmid, channel);
    if (!known)
        return false;
    struct stream_position *durable = &known->streams[STREAM_DURABLE];
    known->record = record;
    durable->mark.sequence = read_varint(&in);
    durable->mark.tag = read_u64(&in);
    durable->settled = read_varint(&in);
    write_slice(&durable->refusals, read_counted(&in));
    return reader_finished(&in);
}

bool receiver_positions_open(struct cluster *cluster, struct error *error)
{
    return records_adopt(cluster->qm, RECORD_RECEIVER_POSITION, adopt_position, cluster, error);
}

void receiver_positions_free(struct cluster *cluster)
{
    for (struct receiver_position *known; (known = map_take_first(&cluster->receiver_positions));) {
        for (int stream = 0; stream < STREAM_COUNT; stream++)
            writer_free(&known->streams[stream].refusals);
        free(known);
    }
}

void receiver_position_report(const struct receiver_position *known, struct welcome *welcome)
{
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        const struct stream_position *at = &known->streams[stream];
        welcome->streams[stream] =
            (struct stream_report){at->mark, at->settled, writer_slice(&at->refusals)};
    }
}

static uint64_t sequence_before(const struct receipt *receipt, enum stream stream)
{
    return stream == STREAM_DURABLE ? receipt->position->streams[stream].mark.sequence
                                    : receipt->volatile_before;
}

static void note_exception(struct receipt *receipt, uint32_t code)
{
    write_varint(&receipt->exceptions, receipt->count);
    write_varint(&receipt->exceptions, code);
}

static bool last_put_finds_consumers_behind(const struct unit *unit)
{
    return !list_empty(&unit->puts) &&
           precedence_is_behind(CONTAINER_OF(unit->puts.ends.previous, struct entry, held)->queue,
                                0);
}

static void note_refusal(struct receipt *receipt, enum stream stream, enum reason refusal)
{
    note_exception(receipt, refusal);
    write_varint(&receipt->refusals[stream],
                 sequence_before(receipt, stream) + receipt->taken[stream]);
    write_varint(&receipt->refusals[stream], refusal);
}

static enum reason place(struct receipt *receipt, struct arrival *arrival, bool *dead_lettered)
{
    enum reason reason = arrival->message.data.length > receipt->message_length_max
                             ? MQRC_MSG_TOO_BIG_FOR_CHANNEL
                             : arrival_deliver(receipt->qm, &receipt->unit, arrival);
    /* A name that is still being looked up, a full disk or a database that is away is no fault of
     * the message. */
    *dead_lettered = reason != MQRC_NONE && receipt->start.last_try &&
                     !delivery_only_delayed(reason) &&
                     arrival_dead_letter(receipt->qm, &receipt->unit, arrival, reason,
                                         receipt->use_dead_letter_queue);
    return *dead_lettered ? MQRC_NONE : reason;
}

static bool deliver(struct receipt *receipt, struct slice encoded)
{
    const struct message_start *start = &receipt->start;
    struct arrival arrival = {
        .peer = receipt->peer,
        .from_cluster_channel = receipt->from_cluster_channel,
        .rescued = start->rescued,
        .backout_count = start->backout_count,
        .queue = start->queue,
        .qmgr = start->qmgr,
        /* The least that a sender can say, 1, means that it has expired. */
        .expires_ms = start->expires_in_ms ? receipt->qm->scheduler->wall_ms - 1 +
                                                 (int64_t)MIN(start->expires_in_ms, EXPIRY_MS_MAX)
                                           : NEVER,
    };
    if (!message_decode(encoded, &arrival.message) || arrival.message.md.priority < 0 ||
        arrival.message.md.persistence != start->persistent)
        return false;

    /* Rescued messages have a lane of their own, and one lane must not unblock the other. */
    struct key destination = key_join(start->qmgr, start->queue, start->rescued ? "R" : "", NULL);
    struct block *block = map_remove(&receipt->blocked, destination.text);
    bool dead_lettered = false;
    enum reason refusal =
        block && start->follows ? block->reason : place(receipt, &arrival, &dead_lettered);
    free(block);
    if (refusal != MQRC_NONE) {
        block = NEW(struct block);
        *block = (struct block){refusal, receipt->batch_number};
        map_add(&receipt->blocked, destination.text, block);
    }

    enum stream stream = start->persistent ? STREAM_DURABLE : STREAM_VOLATILE;
    receipt->taken[stream]++;
    if (refusal != MQRC_NONE)
        note_refusal(receipt, stream, refusal);
    else if (dead_lettered)
        note_exception(receipt, ANSWER_DEAD_LETTERED);
    else if (start->persistent && last_put_finds_consumers_behind(&receipt->unit))
        note_exception(receipt, ANSWER_CONSUMERS_BEHIND);
    receipt->count++;
    return true;
}

bool receipt_take(struct receipt *receipt, const struct frame *frame)
{
    if (receipt->in_message != (frame->type == FRAME_MORE))
        return false;
    if (frame->type == FRAME_MESSAGE) {
        receipt->start = frame->message;
        if (receipt->count == PEER_BATCH_MESSAGES_MAX || receipt->start.length > ENCODED_LENGTH_MAX)
            return false;
        if (frame->bytes.length == receipt->start.length)
            return deliver(receipt, frame->bytes);
    }
    if (frame->bytes.length > receipt->start.length - receipt->partial.length)
        return false;
    write_slice(&receipt->partial, frame->bytes);
    receipt->in_message = receipt->partial.length < receipt->start.length;
    if (receipt->in_message)
        return true;
    bool valid = deliver(receipt, writer_slice(&receipt->partial));
    writer_free(&receipt->partial);
    return valid;
}

/* How many bytes at the front are refusals that the sender will not ask about again. */
static size_t settled_length(const struct writer *refusals, uint64_t settled)
{
    struct reader in = reader_of(writer_slice(refusals));
    size_t length = 0;
    while (in.rest.length > 0 && read_varint(&in) <= settled && read_varint(&in) && !in.failed)
        length = refusals->length - in.rest.length;
    return length;
}

static bool end_valid(const struct receipt *receipt, const struct batch_end *end)
{
    if (receipt->in_message || end->reset)
        return !receipt->in_message && receipt->count == 0;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        const struct writer *kept = &receipt->position->streams[stream].refusals;
        uint64_t before = sequence_before(receipt, (enum stream)stream);
        if (end->last_sequence[stream] != before + receipt->taken[stream] ||
            end->settled[stream] > before)
            return false;
        if (receipt->taken[stream] > 0 && before > 0 &&
            kept->length - settled_length(kept, end->settled[stream]) > REFUSALS_BYTES_MAX)
            return false;
    }
    return true;
}

static void advance(struct receipt *receipt, enum stream stream, const struct batch_end *end)
{
    struct stream_position *at = &receipt->position->streams[stream];
    bool afresh = end->reset || sequence_before(receipt, stream) == 0;
    writer_drop_front(&at->refusals, afresh ? at->refusals.length
                                            : settled_length(&at->refusals, end->settled[stream]));
    write_slice(&at->refusals, writer_slice(&receipt->refusals[stream]));
    at->mark = (struct mark){end->last_sequence[stream], end->tag};
    at->settled = end->settled[stream];
    receipt->refusals[stream].length = 0;
    receipt->taken[stream] = 0;
}

/* By now the sender has seen the refusal, and sends nothing that follows it. */
static void forget_old_blocks(struct receipt *receipt)
{
    struct map kept = {0};
    for (struct map_pair *pair; (pair = map_after(&receipt->blocked, NULL));) {
        struct block *block = pair->value;
        if (receipt->batch_number - block->batch_number <= PEER_WINDOW_BATCHES)
            map_add(&kept, pair->key, block);
        else
            free(block);
        map_take_first(&receipt->blocked);
    }
    receipt->blocked = kept;
}

bool receipt_commit(struct receipt *receipt, const struct batch_end *end, struct writer *answer,
                    bool *flush)
{
    if (!end_valid(receipt, end))
        return false;
    if (receipt->taken[STREAM_VOLATILE] > 0) {
        advance(receipt, STREAM_VOLATILE, end);
        receipt->volatile_before = end->last_sequence[STREAM_VOLATILE];
    }
    /* Only a batch that the sender flushed may say what it has settled. */
    if (receipt->taken[STREAM_DURABLE] > 0 || end->reset) {
        advance(receipt, STREAM_DURABLE, end);
        save_position(receipt->qm, receipt->position);
        *flush = true;
    }
    receipt->unit.persistent |= *flush;
    *flush = unit_commit(receipt->qm, &receipt->unit) || store_congested(receipt->qm->store);
    *answer = receipt->exceptions;
    receipt->exceptions = (struct writer){0};
    receipt->count = 0;
    receipt->batch_number++;
    forget_old_blocks(receipt);
    return true;
}

void receipt_end(struct receipt *receipt)
{
    if (receipt->qm)
        unit_backout(receipt->qm, &receipt->unit);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        writer_free(&receipt->refusals[stream]);
    writer_free(&receipt->exceptions);
    writer_free(&receipt->partial);
    while (receipt->blocked.count > 0)
        free(map_take_first(&receipt->blocked));
    *receipt = (struct receipt){0};
}
