#include "wire/client_service.h"

#include <stdlib.h>

#include "wire/client_conversation.h"

enum {
    FAREWELL_RETRY_MS = 20
};

struct client_service *client_service_new(struct qmgr *qm)
{
    struct client_service *service = NEW(struct client_service);
    service->qm = qm;
    return service;
}

void client_service_accept(struct client_service *service, struct link *link)
{
    client_link_open(service, link);
}

/* A client that hears of the end gives up its gets, so it hears only after their outcomes. */
static void say_farewell(struct timer *timer)
{
    struct client_link *client = CONTAINER_OF(timer, struct client_link, ending);
    bool settled = list_empty(&client->sending);
    bool reconnectable = false;
    LIST_EACH (conversation, &client->conversations, struct conversation, node) {
        if (conversation_in_mqget(conversation))
            mqi_end_wait(&conversation->call->mqi, MQRC_CONNECTION_QUIESCING);
        settled &= consumers_settle(conversation) && !conversation->call;
        reconnectable |= conversation->reconnectable;
    }
    if (!settled)
        timer_start(client->service->qm->scheduler, timer, FAREWELL_RETRY_MS, say_farewell);
    else if (reconnectable && client->service->reconnect)
        client_send_action(client, FAP_GO_AWAY, true);
    else
        client_send_action(client, FAP_QMGR_QUIESCING, 0);
}

void client_service_quiesce(struct client_service *service, bool reconnect)
{
    service->quiescing = true;
    service->reconnect = reconnect;
    LIST_EACH (client, &service->links, struct client_link, node) {
        if (client->status.conversations == 0)
            client_link_end(client);
        else if (client->conversations_max > 0 && !timer_pending(&client->ending))
            timer_soon(service->qm->scheduler, &client->ending, say_farewell);
    }
}

size_t client_service_link_count(const struct client_service *service)
{
    return service->link_count;
}

void client_service_free(struct client_service *service)
{
    if (!service)
        return;
    LIST_EACH (client, &service->links, struct client_link, node)
        client_link_end(client);
    LIST_EACH (client, &service->ended_links, struct client_link, node)
        client_link_free(client);
    timer_stop(&service->sweep);
    writer_free(&service->head);
    free(service);
}
