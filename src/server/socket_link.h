/* Links on sockets. A turn reads each ready socket once and writes each waiting one once, so a
 * busy link cannot crowd out the others. An idle link holds no buffer. */
#pragma once

#include "server/loop.h"
#include "server/tls.h"
#include "wire/node.h"

struct links {
    struct network network;
    struct loop *loop;
    struct tls *tls;
    struct node *node; /* set by the owner before the first turn */
    bool offline;      /* a dial never gets anywhere */
    size_t inbound_count;

    /* The rest is private. */
    struct list all;
    struct list ready;
    struct list sending;
    struct list unproven; /* over TCP, and not known to be peers or admitted; oldest first */
    struct writer plain;  /* the input of the link in hand */
    struct writer sealed;
};

void links_open(struct links *links, struct loop *loop, const struct qm_directory *directory,
                struct certificate_source *certificates);
/* After node_free. */
void links_close(struct links *links);

/* These take an accepted, non-blocking socket. */
void links_add_remote(struct links *links, int fd);
void links_add_local(struct links *links, int fd, const char *user, bool owner);
/* Closes the oldest connection that is neither a peer nor admitted. False if there is none. */
bool links_evict_unproven(struct links *links);

/* Hands what has arrived to the handlers, and returns how many links had some. */
size_t links_deliver(struct links *links);
/* Sends output. True if that called a handler, which may have left work for the node. */
bool links_flush(struct links *links);
/* Whether the next turn has work even if nothing happens. */
bool links_busy(const struct links *links);
