/* Finding out that a client has gone. Traffic only notes the time, so a busy link moves no timer,
 * and an idle one wakes once for each interval. */
#include "wire/client_conversation.h"

/* How long an answer may take: one interval, within these bounds. */
enum {
    ANSWER_MIN_MS = 5 * 1000,
    ANSWER_MAX_MS = 60 * 1000,
};

void client_heartbeat_heard(struct client_link *client)
{
    client->heard_ms = client->service->qm->scheduler->now_ms;
    client->probed = false;
}

static bool in_mqget(const struct client_link *client)
{
    const struct conversation *only = conversation_find(client, 1);
    return only && conversation_in_mqget(only);
}

/* A client that does not share its socket reads it only during a call, and may idle for ever. */
static bool owes_a_sign(const struct client_link *client)
{
    if (client->backlogged)
        return true;
    if (client->stalled)
        return false;
    return client->conversations_max > 0 || client->arriving_bytes > 0 || in_mqget(client);
}

static void probe(struct client_link *client)
{
    bool shared = client->conversations_max > 0;
    if (client->backlogged || !(shared || in_mqget(client)))
        return;
    struct fap_header header = {
        .form = shared ? FAP_CONTROL : FAP_PLAIN, .type = FAP_HEARTBEAT, .flags = FAP_CONFIRM};
    client_send_segment(client, header, slice_of("", 0));
}

/* The time for an answer runs from the probe, so a pause of the server's own drops nobody. */
static void on_silence(struct timer *timer)
{
    struct client_link *client = CONTAINER_OF(timer, struct client_link, silence);
    struct scheduler *scheduler = client->service->qm->scheduler;
    int64_t silent_ms = scheduler->now_ms - client->heard_ms;
    int64_t answer_ms = MIN(MAX(client->heartbeat_ms, ANSWER_MIN_MS), ANSWER_MAX_MS);
    if (silent_ms < client->heartbeat_ms) {
        timer_start(scheduler, timer, client->heartbeat_ms - silent_ms, on_silence);
        return;
    }
    if (!owes_a_sign(client)) {
        client_heartbeat_heard(client);
    } else if (!client->probed) {
        client->probed = true;
        client->probed_ms = scheduler->now_ms;
    } else if (scheduler->now_ms - client->probed_ms >= answer_ms) {
        client_link_log(client, "CVY5003E",
                        "was silent for %lld seconds, so it was dropped and its uncommitted work "
                        "was backed out.",
                        (long long)(silent_ms / 1000));
        client_link_end(client);
        return;
    }
    probe(client);
    timer_start(scheduler, timer, MIN(client->heartbeat_ms, answer_ms), on_silence);
}

void client_heartbeat_start(struct client_link *client)
{
    if (client->heartbeat_ms > 0)
        timer_start(client->service->qm->scheduler, &client->silence, client->heartbeat_ms,
                    on_silence);
}
