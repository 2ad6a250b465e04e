/* The run's connections and queues. */
#include "base/memory.h"
#include "base/text.h"
#include "carry/queue_client.h"
#include "cli/bench.h"
#include "mq/server_name.h"

/* A temporary dynamic queue goes even if this process is killed, but takes no persistent message.
 */
#define TEMPORARY_MODEL "SYSTEM.NDURABLE.MODEL.QUEUE"
#define PERMANENT_MODEL "SYSTEM.DURABLE.MODEL.QUEUE"

enum {
    MQIA_OPEN_INPUT_COUNT = 17,
    MQCA_BASE_Q_NAME = 2002,
};

static bool dial(struct bench *bench, const char *qmgr, struct stream *stream, struct error *error)
{
    const struct bench_settings *settings = bench->settings;
    if (!settings->server.addresses)
        return dial_home(stream, qmgr, error);
    struct writer server_name = {0};
    server_name_write(&server_name, settings->server.channel);
    bool dialled =
        dial_server(stream, &settings->server, &bench->address, error) &&
        (!settings->tls || stream_secure(stream, bench->address.host, writer_text(&server_name),
                                         (const char *)settings->authority.bytes, error));
    writer_free(&server_name);
    if (!dialled)
        stream_close(stream);
    return dialled;
}

struct client *bench_connect(struct bench *bench, const char *qmgr)
{
    const struct bench_settings *settings = bench->settings;
    struct client_login login = {.qmgr = qmgr,
                                 .application = "covey bench",
                                 .channel = settings->server.channel,
                                 .user = settings->user,
                                 .password = settings->password};
    struct stream stream = {.socket = -1};
    struct client *client = NULL;
    struct error error;
    if (dial(bench, qmgr, &stream, &error) &&
        client_connect_over(stream, &login, &client, &error) != MQRC_NONE)
        fail_within(&error, "Cannot connect to %s", qmgr);
    if (client)
        client_set_bounds(client, (struct stream_bounds){0});
    else
        bench_fail(bench, &error);
    return client;
}

bool bench_open(struct bench *bench, struct client *client, struct client_object object,
                int32_t options, int32_t *handle)
{
    enum reason reason = client_open(client, &object, options, handle, NULL);
    if (reason == MQRC_NONE)
        return true;
    struct error error;
    fail(&error, "Cannot open %s: %s", object.name, describe_reason(reason).text);
    return bench_fail(bench, &error);
}

/* Besides the control connection. 0 for a user who may not inquire, whose word is then taken. An
 * alias has no count, and gives the name of its `base` instead. */
static int32_t count_readers(struct client *client, const char *name, mq_name base)
{
    int32_t handle = CLIENT_NO_HANDLE;
    int32_t readers = 0;
    struct client_object queue = {.name = name};
    if (client_open(client, &queue, MQOO_INQUIRE, &handle, NULL) != MQRC_NONE)
        return 0;
    if (client_inquire_int(client, handle, MQIA_OPEN_INPUT_COUNT, &readers) != MQRC_NONE &&
        client_inquire_text(client, handle, MQCA_BASE_Q_NAME, base, sizeof(mq_name)) != MQRC_NONE)
        *base = '\0';
    client_close(client, handle, MQCO_NONE);
    return MAX(readers, 1) - 1;
}

static bool has_readers(struct client *client, const char *name)
{
    mq_name base = "";
    return count_readers(client, name, base) > 0 ||
           (*base && count_readers(client, base, (mq_name){0}) > 0);
}

/* Opening it for input shows that whatever is put can be taken back. */
static bool open_queue(struct bench *bench, struct bench_queue *queue)
{
    const struct bench_settings *settings = bench->settings;
    const char *model = settings->persistent ? PERMANENT_MODEL : TEMPORARY_MODEL;
    struct client_object object = {.name = settings->queue ? settings->queue : model,
                                   .dynamic_name = "COVEY.BENCH.*"};
    struct client_names opened;
    struct error error;
    enum reason reason =
        client_open(bench->control, &object, MQOO_INPUT_SHARED, &queue->handle, &opened);
    if (reason != MQRC_NONE) {
        fail(&error, "Cannot open %.100s on %s: %s%s", object.name, settings->get_from,
             describe_reason(reason).text,
             settings->queue ? "" : " Name another model queue, or a queue to use.");
        return bench_fail(bench, &error);
    }
    TEXT_COPY(queue->name, opened.queue);
    queue->own = text_starts_with(queue->name, "COVEY.BENCH.") &&
                 strncmp(queue->name, object.name, strlen(queue->name)) != 0;
    return true;
}

static void choose_message_id(const struct bench *bench, struct bench_queue *queue, char kind)
{
    text_format((char *)queue->message_id.bytes, MQ_ID_LENGTH, "BENCH %c%016llX", kind,
                (unsigned long long)bench->ledger.run);
}

bool bench_queues_open(struct bench *bench)
{
    bench->control = bench_connect(bench, bench->settings->get_from);
    if (!bench->control || !open_queue(bench, &bench->queue))
        return false;
    choose_message_id(bench, &bench->queue, 'M');
    choose_message_id(bench, &bench->replies, 'R');
    if (bench->queue.own || !has_readers(bench->control, bench->queue.name))
        return bench->settings->workload != WORKLOAD_REQUEST || open_queue(bench, &bench->replies);
    struct error error;
    fail(&error,
         "Another program has %s open for input, and would be given the benchmark's messages. "
         "Name no queue, and the benchmark makes its own.",
         bench->queue.name);
    return bench_fail(bench, &error);
}

static void close_queue(struct bench *bench, const struct bench_queue *queue, struct writer *left)
{
    if (queue->own) {
        /* With the control connection lost, only a permanent queue stays. */
        enum reason reason = client_close(bench->control, queue->handle, MQCO_DELETE_PURGE);
        if (reason != MQRC_NONE && (bench->settings->persistent || bench->settings->queue))
            write_format(left, " DELETE QLOCAL(%s) PURGE removes the benchmark's queue.",
                         queue->name);
    } else if (*queue->name && !bench->drained && bench->started) {
        write_format(left, " The benchmark's messages on %s have the MsgId ", queue->name);
        write_hex(left, slice_of(&queue->message_id, MQ_ID_LENGTH));
        write_format(left, ", which 'covey move --id' takes.");
    }
}

bool bench_queues_close(struct bench *bench, struct error *error)
{
    struct writer left = {0};
    close_queue(bench, &bench->queue, &left);
    close_queue(bench, &bench->replies, &left);
    client_disconnect(bench->control);
    bool clean = left.length == 0 || fail(error, "Cannot clean up.%s", writer_text(&left));
    writer_free(&left);
    return clean;
}
