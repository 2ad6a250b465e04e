/* A whole queue manager without its I/O: what the server and the simulator both run.
 *
 * In each turn the shell sets the scheduler's clocks, delivers what has happened (link events and
 * disk completions), calls node_turn, and sends the links' output. It then sleeps until something
 * happens or scheduler_next_ms comes. */
#pragma once

#include "cluster/cluster.h"
#include "wire/link.h"

enum node_state {
    NODE_STARTING, /* serving, while it makes first contact with its repositories */
    NODE_READY,
    NODE_STOPPING,
    NODE_STOPPED, /* the log is closed and the disk is idle */
};

enum stop_mode {
    STOP_QUIESCE,   /* clients are told, and get a few seconds to finish */
    STOP_RECONNECT, /* the same, and those that can are told to reconnect */
    STOP_IMMEDIATE,
};

struct node;

/* Recovers the queue manager, and starts its listeners and channels. With config->create it first
 * creates it; it is durable once the node has stopped. A listener that cannot start fails it only
 * in the log: see node_listener_failure. */
struct node *node_open(const struct qmgr_config *config, struct network *network,
                       struct error *error);
/* Why a listener did not start with the queue manager, or NULL if all did. */
const char *node_listener_failure(const struct node *node);
/* Sets the link's handler, or closes the link. */
void node_accept(struct node *node, struct link *link);
void node_turn(struct node *node);
/* Calling again with STOP_IMMEDIATE hurries it. */
void node_stop(struct node *node, enum stop_mode mode);
enum node_state node_state(const struct node *node);
/* At any moment, as a crash would, once the disk is idle or abandoned. It closes all links. */
void node_free(struct node *node);

struct qmgr *node_qmgr(const struct node *node);
/* NULL once the node is closing its log. */
struct cluster *node_cluster(const struct node *node);
