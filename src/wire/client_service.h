/* The server's side of IBM's client protocol, for all of one queue manager's client links. */
#pragma once

#include "qmgr/qmgr.h"
#include "wire/link.h"

struct client_service;

struct client_service *client_service_new(struct qmgr *qm);
/* Sets the link's handler, or closes the link. */
void client_service_accept(struct client_service *service, struct link *link);
/* Tells clients that the queue manager is ending, or with `reconnect` to go elsewhere. */
void client_service_quiesce(struct client_service *service, bool reconnect);
size_t client_service_link_count(const struct client_service *service);
/* Closes every link and backs out its work, at any moment. */
void client_service_free(struct client_service *service);
