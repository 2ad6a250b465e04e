#include "admin/command_reply.h"

#include <stdlib.h>

#include "admin/result.h"
#include "base/text.h"
#include "mq/pcf.h"
#include "qmgr/log.h"

enum {
    PARTS_PER_TURN = 64,
    FULL_RETRY_MS = 20,
    FULL_PATIENCE_MS = 10000,
};

const struct mqi_application command_server_application = {"Covey command server", MQAT_QMGR,
                                                           MQCCSI_UTF8};

static void put_part(struct command_reply *reply);

static void give_up(struct command_reply *reply, enum reason reason)
{
    qmgr_log_limited(reply->qm, "CVY6051W",
                     "The reply to a command from user '%s' could not be put to %s: %s (%d).",
                     reply->sender.user, reply->request.reply_to_queue, reason_name(reason),
                     reason);
    reply->ended(reply);
}

static void after_pause(struct timer *timer)
{
    put_part(CONTAINER_OF(timer, struct command_reply, pause));
}

/* So that the sender does not wait for parts that will never come. */
static void cut_short(struct command_reply *reply, enum reason reason)
{
    reply->cut_short = true;
    reply->codes.reason = reason;
    reply->text.length = reply->sent_length;
    write_format(&reply->text,
                 "CVY6052E: The command ran, but the rest of its reply could not be put: %s.\n",
                 reason_name(reason));
    put_part(reply);
}

static void on_put(struct mqi_call *call)
{
    struct command_reply *reply = CONTAINER_OF(call, struct command_reply, call);
    struct scheduler *scheduler = reply->qm->scheduler;
    if (call->completion != MQCC_FAILED) {
        reply->sent_length += reply->part_length;
        reply->progress_ms = scheduler->now_ms;
        if (reply->sent_length == reply->text.length)
            reply->ended(reply);
        else if (++reply->parts_sent % PARTS_PER_TURN == 0)
            timer_start(scheduler, &reply->pause, 0, after_pause);
        else
            put_part(reply);
    } else if (call->reason == MQRC_Q_FULL && reply->sender.administrator &&
               scheduler->now_ms - reply->progress_ms < FULL_PATIENCE_MS) {
        timer_start(scheduler, &reply->pause, FULL_RETRY_MS, after_pause);
    } else if (!reply->cut_short && reply->text.length > 0) {
        cut_short(reply, call->reason);
    } else {
        give_up(reply, call->reason);
    }
}

static struct mqmd reply_descriptor(const struct mqmd *request)
{
    struct mqmd md = mqmd_default;
    md.type = MQMT_REPLY;
    TEXT_COPY(md.format, MQFMT_ADMIN);
    md.encoding = pcf_big_endian(request->encoding) ? MQENC_BIG_ENDIAN : MQENC_LITTLE_ENDIAN;
    md.ccsid = MQCCSI_UTF8;
    md.priority = MIN(request->priority, MQ_PRIORITY_MAX);
    md.persistence = MQPER_NOT_PERSISTENT;
    md.correlation_id =
        request->report & MQRO_PASS_CORREL_ID ? request->correlation_id : request->message_id;
    if (request->report & MQRO_PASS_MSG_ID)
        md.message_id = request->message_id;
    if (request->report & MQRO_PASS_DISCARD_AND_EXPIRY) {
        md.expiry = request->expiry;
        md.report = request->report & MQRO_DISCARD_MSG;
    }
    return md;
}

/* A part runs up to the next of IBM's message ids, which is where each object starts. */
static struct slice next_part(struct command_reply *reply)
{
    const char *rest = writer_text(&reply->text) + reply->sent_length;
    size_t length = 0;
    while (rest[length] && (length == 0 || !text_starts_with(rest + length, "AMQ"))) {
        const char *line_end =
            memchr(rest + length, '\n', reply->text.length - reply->sent_length - length);
        length = (size_t)(line_end - rest) + 1;
    }
    return slice_of(rest, length);
}

static void put_part(struct command_reply *reply)
{
    struct slice part = next_part(reply);
    reply->part_length = part.length;
    struct pcf_header header = {.type = MQCFT_RESPONSE,
                                .command = reply->codes.command,
                                .sequence = reply->parts_sent + 1,
                                .last = reply->sent_length + part.length == reply->text.length,
                                .reason = reply->codes.reason};
    struct writer data = {.big_endian = pcf_big_endian(reply->request.encoding)};
    if (part.length > 0)
        pcf_write_escape(&data, header, slice_of(part.bytes, part.length - 1));
    else
        pcf_write_header(&data, &header);
    reply->call = (struct mqi_call){
        .done = on_put,
        .handle = reply->handle,
        .options = MQPMO_NO_SYNCPOINT | MQPMO_SYNC_RESPONSE,
        .message = {.md = reply_descriptor(&reply->request), .data = writer_slice(&data)}};
    mqi_put(reply->connection, &reply->call);
    writer_free(&data);
}

static void on_open(struct mqi_call *call)
{
    struct command_reply *reply = CONTAINER_OF(call, struct command_reply, call);
    if (call->completion == MQCC_FAILED) {
        give_up(reply, call->reason);
        return;
    }
    reply->handle = call->handle;
    reply->progress_ms = reply->qm->scheduler->now_ms;
    put_part(reply);
}

static void on_durable(struct store_waiter *waiter)
{
    struct command_reply *reply = CONTAINER_OF(waiter, struct command_reply, durable);
    if (!reply->request.reply_to_queue[0]) {
        reply->ended(reply);
        return;
    }
    reply->connection = mqi_connect_as(reply->qm, &reply->sender, &command_server_application);
    reply->call = (struct mqi_call){
        .done = on_open, .options = MQOO_OUTPUT | MQOO_BIND_ON_OPEN, .object.type = MQOT_Q};
    TEXT_COPY(reply->call.object.name, reply->request.reply_to_queue);
    TEXT_COPY(reply->call.object.qmgr, reply->request.reply_to_qmgr);
    mqi_open(reply->connection, &reply->call);
}

static void on_sequel(void *context)
{
    struct command_reply *reply = context;
    reply->codes.reason = mqsc_conclude(reply->codes.sequel, &reply->text);
    store_sync(reply->qm->store, &reply->durable);
}

void command_reply_start(struct command_reply *reply)
{
    reply->durable.durable = on_durable;
    if (reply->codes.sequel) {
        reply->codes.sequel->ready = on_sequel;
        reply->codes.sequel->context = reply;
    } else {
        store_sync(reply->qm->store, &reply->durable);
    }
}

void command_reply_free(struct command_reply *reply)
{
    if (reply->codes.sequel)
        reply->codes.sequel->free(reply->codes.sequel);
    store_cancel_sync(&reply->durable);
    timer_stop(&reply->pause);
    if (reply->connection)
        mqi_abandon(reply->connection);
    writer_free(&reply->text);
    free(reply);
}
