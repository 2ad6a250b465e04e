/* What socket_link.c, which moves bytes, shares with socket_link_setup.c, which begins links. */
#pragma once

#include "server/socket_link.h"

enum {
    /* Each costs about a quarter of a millisecond of the loop's time. */
    HANDSHAKES_PER_TURN = 8
};

enum link_phase {
    PHASE_DIALLING,
    PHASE_SILENT, /* accepted; its first byte will tell a client from a peer */
    PHASE_HANDSHAKE,
    PHASE_OPEN,
    PHASE_ENDED, /* freed when output is next sent */
};

struct socket_link {
    struct link link;
    struct links *links;
    enum link_phase phase;
    int fd;
    bool inbound;
    bool readable;
    bool resumed;
    struct writer input; /* what the handler has not taken */
    struct event *reading;
    struct event *writing; /* only while the socket is full */
    struct dial *dial;
    struct tls_session *tls;
    struct writer sealed; /* output after TLS */
    struct timer timer;
    struct list_node all_node;
    struct list_node ready_node;
    struct list_node sending_node;
    struct list_node unproven_node;
};

struct socket_link *socket_link_new(struct links *links, enum link_phase phase);
/* Gives it its socket, and starts to read. */
void socket_link_attach(struct socket_link *self, int fd);
void socket_link_log_refusal(const struct socket_link *self, const char *cause);
/* Ends it, and tells its handler or else the error log. Only from the loop. */
void socket_link_fail(struct socket_link *self, const char *cause);

/* The socket of a silent link is readable. */
void socket_link_classify(struct socket_link *self);
/* The handshake has proved that the other end is a peer. */
void socket_link_trust(struct socket_link *self);
struct link *socket_link_dial(struct network *network, const char *conn_name,
                              struct link_handler *handler);
