#include "cli/bench_client.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "carry/queue_client.h"

enum {
    WAIT_MS = 100 /* so long may a getter take to notice that the run is over */
};

bool bench_client_open(struct bench_client *client, struct bench *bench, const char *qmgr,
                       const struct bench_queue *to, const struct bench_queue *from,
                       size_t count_max)
{
    *client = (struct bench_client){
        .bench = bench,
        .client = bench_connect(bench, qmgr),
        .to = to,
        .from = from,
        .syncpoint = bench->settings->batch > 0,
        .reached = memory_zeroed(bench->ledger.senders, sizeof *client->reached),
        .stamps = memory_zeroed(count_max, sizeof *client->stamps),
    };
    /* Naming the queue manager keeps a cluster's other instances of the queue out of it. */
    const char *host = bench->settings->get_from;
    return client->client &&
           (!to || bench_open(bench, client->client,
                              (struct client_object){.name = to->name, .qmgr = host}, MQOO_OUTPUT,
                              &client->output)) &&
           (!from || bench_open(bench, client->client, (struct client_object){.name = from->name},
                                MQOO_INPUT_SHARED, &client->input));
}

void bench_client_close(struct bench_client *client)
{
    client_disconnect(client->client);
    writer_free(&client->message);
    free(client->reached);
    free(client->stamps);
}

static bool check(struct bench_client *client, enum reason reason, const char *verb,
                  const struct bench_queue *queue)
{
    if (reason == MQRC_NONE)
        return true;
    struct error error;
    fail(&error, "Cannot %s %s: %s", verb, queue->name, describe_reason(reason).text);
    return bench_fail(client->bench, &error);
}

static struct mq_id correlation_id_of(const struct bench *bench, uint32_t sender, uint64_t number)
{
    uint64_t words[] = {bench->ledger.run, sender, number};
    struct mq_id id;
    memcpy(id.bytes, words, sizeof id.bytes);
    return id;
}

bool bench_put(struct bench_client *client, struct stamp stamp)
{
    const struct bench *bench = client->bench;
    struct mqmd md = mqmd_default;
    md.persistence = bench->settings->persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
    md.correlation_id = correlation_id_of(bench, stamp.sender, stamp.number);
    if (!client->to->own)
        md.message_id = client->to->message_id;
    int32_t options = client->syncpoint ? MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE
                                        : MQPMO_NO_SYNCPOINT | MQPMO_SYNC_RESPONSE;
    bench_ledger_compose(&bench->ledger, stamp, &client->message);
    enum reason reason =
        client_put(client->client, client->output, options | MQPMO_FAIL_IF_QUIESCING, &md,
                   writer_slice(&client->message), NULL);
    return check(client, reason, "put to", client->to);
}

bool bench_commit(struct bench_client *client)
{
    enum reason reason = client->syncpoint ? client_commit(client->client) : MQRC_NONE;
    struct client_async_status status;
    if (reason == MQRC_BACKED_OUT && client_async_status(client->client, &status) == MQRC_NONE &&
        status.failed > 0)
        return check(client, status.first_failure, "put to", client->to);
    return check(client, reason, "commit on", client->to ? client->to : client->from);
}

bool bench_put_unit(struct bench_client *client, uint32_t sender, size_t count, int64_t time_ns)
{
    struct bench_ledger *ledger = &client->bench->ledger;
    uint64_t first = bench_ledger_issue(ledger, sender, count);
    for (size_t i = 0; i < count; i++) {
        if (!bench_put(client, (struct stamp){sender, first + i, time_ns}))
            return false;
    }
    if (!bench_commit(client))
        return false;
    bench_ledger_confirm(ledger, sender);
    return true;
}

/* On another's queue every get names an id that only this run's messages have. */
static void start_get(struct bench_client *client, struct wanted wanted, size_t index, bool wait)
{
    struct client_get get = {
        .options =
            (client->syncpoint ? MQGMO_SYNCPOINT : MQGMO_NO_SYNCPOINT) | (wait ? MQGMO_WAIT : 0),
        .wait_ms = WAIT_MS,
        .md = mqmd_default,
    };
    if (wanted.by_id) {
        get.match_options = MQMO_MATCH_CORREL_ID;
        get.md.correlation_id =
            correlation_id_of(client->bench, wanted.sender, wanted.number + index);
    } else if (!client->from->own) {
        get.match_options = MQMO_MATCH_MSG_ID;
        get.md.message_id = client->from->message_id;
    }
    client_get_start(client->client, client->input, &get);
}

/* Up to CLIENT_GETS_AHEAD_MAX gets in one round trip. */
static bool get_together(struct bench_client *client, struct wanted wanted, size_t count, bool wait,
                         size_t *taken)
{
    for (size_t i = 0; i < count; i++)
        start_get(client, wanted, *taken + i, wait);
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        struct client_get get = {0};
        enum reason reason = client_get_finish(client->client, &get);
        if (reason == MQRC_NONE) {
            (*taken)++;
            client->stamp_count +=
                bench_ledger_check(&client->bench->ledger, client->reached, get.data,
                                   &client->stamps[client->stamp_count]);
        } else if (reason != MQRC_NO_MSG_AVAILABLE) {
            sound = check(client, reason, "get from", client->from);
        }
    }
    return sound;
}

/* Only a get that is alone may wait, and where one is wanted it waits from the start. */
bool bench_take(struct bench_client *client, struct wanted wanted, bool wait, size_t *taken)
{
    *taken = 0;
    client->stamp_count = 0;
    bool waiting = wait && (wanted.count == 1 || client->ran_dry);
    while (*taken < wanted.count) {
        size_t before = *taken;
        size_t count = waiting ? 1 : MIN(wanted.count - before, CLIENT_GETS_AHEAD_MAX);
        if (!get_together(client, wanted, count, waiting, taken))
            return false;
        client->ran_dry = *taken < before + count;
        if (client->ran_dry)
            break;
        waiting = false;
    }
    return true;
}
