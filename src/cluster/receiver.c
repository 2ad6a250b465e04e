#include "cluster/receiver.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/exchange.h"
#include "cluster/receipt.h"
#include "cluster/sender.h"
#include "cluster/suspension.h"
#include "qmgr/admission.h"
#include "qmgr/log.h"

enum {
    HELLO_MS = 10 * 1000,
    /* How long an earlier run of the same queue manager has to show that it is alive. */
    PROBE_MS = 1500,
    /* The sender takes five seconds of silence for failure. */
    REASSURE_MS = 1000,
    HEARTBEAT_GRACE_MS = 10 * 1000,
    /* A batch that has begun holds room on queues, so it must go on arriving. */
    BATCH_SILENCE_MS = 60 * 1000,
};

enum receiver_phase {
    AWAITING_HELLO,
    PROBING,   /* another run of the sender seems to be connected */
    REPORTING, /* waiting for its position to be durable */
    RECEIVING,
    PARTING, /* sending the answers that it owes */
};

struct receiver {
    struct session session;
    struct list_node node;
    struct channel_instance status;
    enum receiver_phase phase;
    struct identity peer;
    struct hello hello;
    struct receipt receipt;
    struct list answers;
    uint32_t answer_count;
    struct goodbye goodbye;
    int64_t heard_ms;
    struct timer deadline;
    struct timer reassurance;
    struct store_waiter flush;
};

struct answer {
    struct receiver *receiver;
    struct list_node node;
    struct store_waiter flush;
    struct writer exceptions;
};

static struct qmgr *qmgr_of(const struct receiver *receiver)
{
    return receiver->session.cluster->qm;
}

static void answer_free(struct answer *answer)
{
    store_cancel_sync(&answer->flush);
    list_remove(&answer->node);
    answer->receiver->answer_count--;
    writer_free(&answer->exceptions);
    free(answer);
}

static void probe_ended(struct timer *timer);

static void receiver_free(struct receiver *receiver, const struct goodbye *goodbye)
{
    struct cluster *cluster = receiver->session.cluster;
    session_hang_up(&receiver->session, goodbye);
    receipt_end(&receiver->receipt);
    LIST_EACH (answer, &receiver->answers, struct answer, node)
        answer_free(answer);
    timer_stop(&receiver->deadline);
    timer_stop(&receiver->reassurance);
    store_cancel_sync(&receiver->flush);
    list_remove(&receiver->status.node);
    list_remove(&receiver->node);
    LIST_EACH (other, &cluster->receivers, struct receiver, node) {
        if (other->phase == PROBING &&
            text_equal(other->hello.from.qmid, receiver->hello.from.qmid))
            timer_soon(cluster->qm->scheduler, &other->deadline, probe_ended);
    }
    free(receiver);
}

static void drop(struct receiver *receiver, const char *cause)
{
    if (receiver->phase != AWAITING_HELLO)
        qmgr_log_limited(qmgr_of(receiver), "CVY4006W", "Channel %s from %s at %s has ended: %s.",
                         receiver->hello.channel, receiver->hello.from.qmgr,
                         receiver->status.conn_name, cause);
    receiver_free(receiver, NULL);
}

static void refuse(struct receiver *receiver, const struct goodbye *goodbye)
{
    qmgr_log_limited(qmgr_of(receiver), "CVY4005E", "Channel %s from %s at %s was refused: %s.",
                     receiver->hello.channel, receiver->hello.from.qmgr, receiver->status.conn_name,
                     goodbye->cause);
    receiver_free(receiver, goodbye);
}

static void part_if_done(struct receiver *receiver)
{
    if (receiver->phase == PARTING && receiver->answer_count == 0)
        receiver_free(receiver, &receiver->goodbye);
}

/* The goodbye follows the last answer, so the sender knows that nothing else was taken. */
static void part(struct receiver *receiver, const struct goodbye *goodbye)
{
    if (receiver->phase == PARTING)
        return;
    receiver->goodbye = *goodbye;
    receiver->goodbye.nothing_else_taken = receiver->phase == RECEIVING;
    receiver->phase = PARTING;
    receiver->status.state = CHANNEL_STOPPING;
    receipt_end(&receiver->receipt);
    exchange_end(&receiver->session);
    part_if_done(receiver);
}

static void stop_instance(struct channel_instance *instance)
{
    struct receiver *receiver = CONTAINER_OF(instance, struct receiver, status);
    struct goodbye goodbye = {0};
    text_format(goodbye.cause, sizeof goodbye.cause, "the channel was stopped on %s",
                qmgr_of(receiver)->name);
    part(receiver, &goodbye);
}

/* The definition that lets it run, or NULL with the cause. */
static const struct object *check_channel(const struct receiver *receiver, struct goodbye *why_not)
{
    const struct cluster *cluster = receiver->session.cluster;
    const struct hello *hello = &receiver->hello;
    const char *here = cluster->qm->name;
    const struct object *channel = object_find(cluster->qm, CLASS_CHANNEL, hello->channel);
    bool right_type = channel && (hello->cluster_channel ? channel->type == OBJECT_CLUSRCVR
                                                         : channel->type == OBJECT_RCVR ||
                                                               channel->type == OBJECT_RQSTR);
    char *cause = why_not->cause;
    size_t size = sizeof why_not->cause;
    if (cluster->stopping)
        text_format(cause, size, "%s is ending", here);
    else if (*hello->expected_qmgr && !text_equal(hello->expected_qmgr, here))
        text_format(
            cause, size,
            "the address leads to %s, not to %s. Correct the CONNAME of that cluster-receiver",
            here, hello->expected_qmgr);
    else if (text_equal(hello->from.qmid, cluster->qm->qmid))
        text_format(cause, size, "the address leads back to %s itself, or to a copy of it", here);
    else if (!right_type)
        text_format(cause, size, "%s has no %s of that name", here,
                    hello->cluster_channel ? "CLUSRCVR" : "RCVR");
    else if (channel_is_stopped(cluster->qm, hello->channel))
        text_format(cause, size, "the channel is stopped on %s", here);
    else if (suspension_closes(cluster, channel))
        text_format(cause, size, "%s is suspended with MODE(FORCE)", here);
    else
        return channel;
    return NULL;
}

static void check_silence(struct timer *timer)
{
    struct receiver *receiver = CONTAINER_OF(timer, struct receiver, deadline);
    struct scheduler *scheduler = qmgr_of(receiver)->scheduler;
    int64_t patience_ms = 2000 * (int64_t)receiver->hello.heartbeat_s + HEARTBEAT_GRACE_MS;
    int64_t left_ms = receiver->heard_ms + patience_ms - scheduler->now_ms;
    if (left_ms <= 0)
        drop(receiver, "its heartbeats have stopped");
    else
        timer_start(scheduler, timer, left_ms, check_silence);
}

static void reassure(struct timer *timer)
{
    struct receiver *receiver = CONTAINER_OF(timer, struct receiver, reassurance);
    struct scheduler *scheduler = qmgr_of(receiver)->scheduler;
    bool mid_batch = receiver->receipt.count > 0 || receiver->receipt.in_message;
    if (mid_batch && scheduler->now_ms - receiver->heard_ms > BATCH_SILENCE_MS) {
        drop(receiver, "it went silent in the middle of a batch");
    } else if (mid_batch || receiver->answer_count > 0 || receiver->phase != RECEIVING) {
        session_send_bare(&receiver->session, FRAME_BUSY);
        timer_start(scheduler, timer, REASSURE_MS, reassure);
    }
}

static void be_busy(struct receiver *receiver)
{
    if (!timer_pending(&receiver->reassurance))
        timer_start(qmgr_of(receiver)->scheduler, &receiver->reassurance, REASSURE_MS, reassure);
}

static void welcome(struct store_waiter *flush)
{
    struct receiver *receiver = CONTAINER_OF(flush, struct receiver, flush);
    struct qmgr *qm = qmgr_of(receiver);
    struct goodbye why_not = {0};
    const struct object *channel = check_channel(receiver, &why_not);
    if (!channel) {
        refuse(receiver, &why_not);
        return;
    }
    const struct attributes *attributes = channel->attributes;
    struct receipt *receipt = &receiver->receipt;
    int32_t length_max = attr_int(attributes, ATTR_MAXMSGL);
    receipt->qm = qm;
    receipt->peer = &receiver->peer;
    receipt->from_cluster_channel = receiver->hello.cluster_channel;
    receipt->use_dead_letter_queue = attr_int(attributes, ATTR_USEDLQ) == MQUSEDLQ_YES;
    receipt->message_length_max = length_max ? (uint32_t)length_max : MQ_MESSAGE_LENGTH_MAX;

    struct frame frame = {
        .type = FRAME_WELCOME,
        .welcome.from = session_introduction(qm),
        .welcome.message_length_max = receipt->message_length_max,
        .welcome.batch_messages_max = (uint32_t)attr_int(attributes, ATTR_BATCHSZ),
        .welcome.put_retries = (uint32_t)attr_int(attributes, ATTR_MRRTY),
        .welcome.put_retry_ms = (uint32_t)attr_int(attributes, ATTR_MRTMR),
    };
    receiver_position_report(receipt->position, &frame.welcome);
    session_send(&receiver->session, &frame);
    receiver->phase = RECEIVING;
    receiver->status.type = channel->type;
    receiver->status.state = CHANNEL_RUNNING;
    receiver->status.confirmed_sequence = receiver->status.current_sequence =
        receipt->position->streams[STREAM_DURABLE].mark.sequence;
    list_append(&qm->channel_instances, &receiver->status.node);
    receiver->heard_ms = qm->scheduler->now_ms;
    if (receiver->hello.heartbeat_s > 0)
        check_silence(&receiver->deadline);
    if (receiver->hello.cluster_channel)
        exchange_begin(&receiver->session);
    senders_nudge(receiver->session.cluster, receiver->hello.from.qmid);
}

static bool same_sender(const struct receiver *receiver, const struct receiver *other)
{
    return other != receiver && other->phase > PROBING &&
           text_equal(other->hello.from.qmid, receiver->hello.from.qmid);
}

static bool other_run(const struct receiver *receiver, const struct receiver *other)
{
    return same_sender(receiver, other) && other->hello.from.run_id != receiver->hello.from.run_id;
}

/* Once the old connection is gone, nothing can move the position but this one. */
static void take_over(struct receiver *receiver)
{
    struct cluster *cluster = receiver->session.cluster;
    receiver->phase = REPORTING;
    timer_stop(&receiver->deadline);
    LIST_EACH (other, &cluster->receivers, struct receiver, node) {
        if (other_run(receiver, other) ||
            (same_sender(receiver, other) &&
             text_equal(other->hello.channel, receiver->hello.channel)))
            drop(other, "a new connection has taken its place");
    }
    receiver->flush.durable = welcome;
    store_sync(cluster->qm->store, &receiver->flush);
}

static void probe_ended(struct timer *timer)
{
    take_over(CONTAINER_OF(timer, struct receiver, deadline));
}

/* A connection from another run is either what a power cut left behind, or a live copy. */
static bool probe_other_runs(struct receiver *receiver)
{
    bool probing = false;
    LIST_EACH (other, &receiver->session.cluster->receivers, struct receiver, node) {
        if (other_run(receiver, other) && other->phase == RECEIVING) {
            session_send_bare(&other->session, FRAME_PING);
            probing = true;
        }
    }
    return probing;
}

static void refuse_copies(struct receiver *alive)
{
    LIST_EACH (copy, &alive->session.cluster->receivers, struct receiver, node) {
        if (copy->phase != PROBING || !other_run(copy, alive))
            continue;
        struct goodbye goodbye = {.lasting = true};
        text_format(goodbye.cause, sizeof goodbye.cause,
                    "another running copy of %s is connected from %s. Stop one of the two",
                    alive->hello.from.qmgr, alive->status.conn_name);
        refuse(copy, &goodbye);
    }
}

static bool admit(struct receiver *receiver, struct goodbye *why_not)
{
    const struct hello *hello = &receiver->hello;
    struct qmgr *qm = qmgr_of(receiver);
    if (hello->version != PEER_PROTOCOL_VERSION) {
        text_format(why_not->cause, sizeof why_not->cause,
                    "%s speaks version %d of the peer protocol, not %u", qm->name,
                    PEER_PROTOCOL_VERSION, hello->version);
    } else if (!check_channel(receiver, why_not)) {
        return false;
    } else if (admit_peer(qm, hello->channel, receiver->status.conn_name, hello->from.qmgr,
                          &receiver->peer) != MQRC_NONE) {
        text_format(why_not->cause, sizeof why_not->cause, "not authorized; the log of %s says why",
                    qm->name);
    } else {
        receiver->receipt.position =
            receiver_position_for(receiver->session.cluster, hello->from.qmid, hello->channel);
        if (receiver->receipt.position)
            return true;
        text_format(why_not->cause, sizeof why_not->cause, "%s has too many partners", qm->name);
    }
    why_not->lasting = true;
    return false;
}

static void greet(struct receiver *receiver, const struct hello *hello)
{
    receiver->hello = *hello;
    receiver->session.partner = hello->from;
    TEXT_COPY(receiver->session.channel, hello->channel);
    struct goodbye why_not = {0};
    if (!admit(receiver, &why_not)) {
        refuse(receiver, &why_not);
        return;
    }
    if (hello->ping) {
        receiver_free(receiver, &why_not);
        return;
    }
    TEXT_COPY(receiver->status.name, hello->channel);
    TEXT_COPY(receiver->status.remote_qmgr, hello->from.qmgr);
    TEXT_COPY(receiver->status.user, receiver->peer.user);
    be_busy(receiver);
    receiver->phase = PROBING;
    if (probe_other_runs(receiver))
        timer_start(qmgr_of(receiver)->scheduler, &receiver->deadline, PROBE_MS, probe_ended);
    else
        take_over(receiver);
}

static void send_answer(struct store_waiter *flush)
{
    struct answer *answer = CONTAINER_OF(flush, struct answer, flush);
    struct receiver *receiver = answer->receiver;
    session_send(&receiver->session, &(struct frame){.type = FRAME_BATCH_ANSWER,
                                                     .bytes = writer_slice(&answer->exceptions)});
    answer_free(answer);
    part_if_done(receiver);
}

static bool end_batch(struct receiver *receiver, const struct batch_end *end)
{
    struct qmgr *qm = qmgr_of(receiver);
    struct channel_instance *status = &receiver->status;
    uint32_t delivered = receiver->receipt.unit.count;
    struct writer exceptions;
    bool flush = receiver->answer_count > 0;
    if (receiver->answer_count == PEER_WINDOW_BATCHES ||
        !receipt_commit(&receiver->receipt, end, &exceptions, &flush))
        return false;
    status->batches++;
    status->messages += delivered;
    status->last_message_ms = qm->scheduler->wall_ms;
    status->confirmed_sequence = status->current_sequence = end->last_sequence[STREAM_DURABLE];
    status->bytes_sent = receiver->session.bytes_sent;
    status->bytes_received = receiver->session.bytes_received;

    struct answer *answer = NEW(struct answer);
    *answer = (struct answer){
        .receiver = receiver, .flush.durable = send_answer, .exceptions = exceptions};
    list_append(&receiver->answers, &answer->node);
    receiver->answer_count++;
    if (flush)
        store_sync(qm->store, &answer->flush);
    else
        send_answer(&answer->flush);
    return true;
}

static bool take_frame(struct receiver *receiver, const struct frame *frame)
{
    switch (frame->type) {
    case FRAME_MESSAGE:
    case FRAME_MORE:
        be_busy(receiver);
        return receipt_take(&receiver->receipt, frame);
    case FRAME_BATCH_END:
        be_busy(receiver);
        return end_batch(receiver, &frame->batch_end);
    case FRAME_PING:
        session_send_bare(&receiver->session, FRAME_PONG);
        return true;
    case FRAME_PONG:
        refuse_copies(receiver);
        return true;
    default:
        return exchange_receive(&receiver->session, frame);
    }
}

static void frame_arrived(struct session *session, const struct frame *frame)
{
    struct receiver *receiver = CONTAINER_OF(session, struct receiver, session);
    receiver->heard_ms = qmgr_of(receiver)->scheduler->now_ms;
    if (frame->type == FRAME_GOODBYE)
        receiver_free(receiver, NULL);
    else if (receiver->phase == AWAITING_HELLO && frame->type == FRAME_HELLO)
        greet(receiver, &frame->hello);
    else if (receiver->phase != PARTING &&
             !(receiver->phase == RECEIVING && take_frame(receiver, frame)))
        drop(receiver, "it broke the peer protocol");
}

static void line_drained(struct session *session)
{
    (void)session;
}

static void line_lost(struct session *session, const char *cause)
{
    drop(CONTAINER_OF(session, struct receiver, session), cause);
}

static void no_hello(struct timer *timer)
{
    receiver_free(CONTAINER_OF(timer, struct receiver, deadline), NULL);
}

struct session *cluster_accept(struct cluster *cluster, struct line *line)
{
    static const struct session_events events = {frame_arrived, line_drained, line_lost};
    struct receiver *receiver = NEW(struct receiver);
    receiver->session = (struct session){.events = &events, .cluster = cluster, .line = line};
    receiver->status.stop = stop_instance;
    receiver->status.started_ms = cluster->qm->scheduler->wall_ms;
    TEXT_COPY(receiver->status.conn_name, line->address);
    list_append(&cluster->receivers, &receiver->node);
    timer_start(cluster->qm->scheduler, &receiver->deadline, HELLO_MS, no_hello);
    return &receiver->session;
}

void receivers_review(struct cluster *cluster)
{
    LIST_EACH (receiver, &cluster->receivers, struct receiver, node) {
        struct goodbye why_not = {0};
        if ((receiver->phase != AWAITING_HELLO || cluster->stopping) &&
            !check_channel(receiver, &why_not))
            part(receiver, &why_not);
    }
}

void receivers_free(struct cluster *cluster)
{
    LIST_EACH (receiver, &cluster->receivers, struct receiver, node)
        receiver_free(receiver, NULL);
}
