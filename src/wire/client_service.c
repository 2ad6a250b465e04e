#include "wire/client_service.h"

#include <stdlib.h>

#include "wire/client_conversation.h"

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

void client_service_quiesce(struct client_service *service, bool reconnect)
{
    service->quiescing = true;
    service->reconnect = reconnect;
    LIST_EACH (client, &service->links, struct client_link, node) {
        if (client->status.conversations == 0)
            client_link_end(client);
        else
            client_part_for_quiesce(client);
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
