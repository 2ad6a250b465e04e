/* Telling a client that the queue manager or its channel is ending. IBM's client then fails its
 * gets, and drops a message that it has read but not yet handed to the program. Even one under
 * syncpoint would be lost, since disconnecting commits. So the news waits for such a message. */
#include "wire/client_conversation.h"

enum {
    RETRY_MS = 20,
    /* A message got outside syncpoint is taken to be with its program after this long. One under
     * syncpoint needs no guess: if no call comes, the stop closes the socket and backs it out. */
    HAND_OVER_MS = 2000,
};

bool client_link_parting(const struct client_link *client)
{
    return client->service->quiescing || client->status.state == CHANNEL_STOPPING;
}

static bool handing_over(const struct conversation *conversation)
{
    const struct unseen_message *unseen = &conversation->consumers.unseen;
    int64_t age_ms = conversation_qmgr(conversation)->scheduler->now_ms - unseen->sent_ms;
    return unseen->pending && (unseen->undoable || age_ms < HAND_OVER_MS);
}

static void say_farewell(struct timer *timer)
{
    struct client_link *client = CONTAINER_OF(timer, struct client_link, ending);
    bool settled = list_empty(&client->sending);
    bool reconnectable = false;
    LIST_EACH (conversation, &client->conversations, struct conversation, node) {
        if (conversation_in_mqget(conversation))
            mqi_end_wait(&conversation->call->mqi, MQRC_CONNECTION_QUIESCING);
        settled &=
            consumers_settle(conversation) && !conversation->call && !handing_over(conversation);
        reconnectable |= conversation->reconnectable;
    }
    if (!settled)
        timer_start(client->service->qm->scheduler, timer, RETRY_MS, say_farewell);
    else if (reconnectable && client->service->reconnect)
        client_send_action(client, FAP_GO_AWAY, true);
    else
        client_send_action(client, FAP_QMGR_QUIESCING, 0);
}

void client_part_for_quiesce(struct client_link *client)
{
    if (client->conversations_max > 0 && !timer_pending(&client->ending))
        timer_soon(client->service->qm->scheduler, &client->ending, say_farewell);
}

/* Closing backs out, so only a message that was got outside syncpoint is waited for. */
static void end_stopped(struct timer *timer)
{
    struct client_link *client = CONTAINER_OF(timer, struct client_link, ending);
    LIST_EACH (conversation, &client->conversations, struct conversation, node) {
        if (handing_over(conversation) && !conversation->consumers.unseen.undoable) {
            timer_start(client->service->qm->scheduler, timer, RETRY_MS, end_stopped);
            return;
        }
    }
    if (client->conversations_max > 0)
        client_send_action(client, FAP_GO_AWAY, false);
    client_link_end(client);
}

void client_part_for_stop(struct channel_instance *status)
{
    struct client_link *client = CONTAINER_OF(status, struct client_link, status);
    status->state = CHANNEL_STOPPING;
    timer_soon(client->service->qm->scheduler, &client->ending, end_stopped);
}
