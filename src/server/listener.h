/* Listening sockets, and the limit on connections. */
#pragma once

#include "server/socket_link.h"

struct listeners {
    struct links *links;
    size_t remote_limit; /* no more TCP connections are taken once there are this many in all */
    struct list all;
};

struct listener;

/* Raises the process's limit on descriptors as far as it may, and shares them out. */
void listeners_open(struct listeners *listeners, struct links *links);
/* Stops those that are left. */
void listeners_close(struct listeners *listeners);

/* These give NULL on failure. An empty address means all of them, IPv4 and IPv6. */
struct listener *listen_on_port(struct listeners *listeners, const char *address, int port,
                                int backlog, struct error *error);
struct listener *listen_locally(struct listeners *listeners, const struct qm_directory *directory,
                                struct error *error);
void listener_close(struct listener *listener);
