/* Queue managers on simulated machines: the product's own code from the log to the protocols, with
 * a simulated disk, clock and network. All that happens follows from the world's seed. */
#pragma once

#include "base/random.h"
#include "fakes/sim_disk.h"
#include "wire/node.h"

/* With the zeroed defaults nothing takes any time and nothing is split. */
struct world {
    struct random random;
    struct scheduler clock; /* now_ms is the true time; its timers are the world's events */
    struct list machines;
    struct list endpoints;
    struct map listeners; /* by "address(port)" */
    uint32_t machine_count;

    int64_t network_delay_ms; /* each is the most; the seed picks up to it */
    int64_t disk_delay_ms;
    int64_t linger_ms; /* after the disk's last step, for others to share the next flush */
    bool split_deliveries;
    uint32_t segment_bytes;
    size_t cache_bytes;
    bool trace; /* print log lines */
    bool forget_logs;
};

struct machine {
    struct world *world;
    struct list_node node_in_world;
    mq_name name;
    char address[20];
    struct sim_disk *disk;
    struct node *node;    /* NULL while the queue manager is not running */
    struct writer log;    /* every line so far */
    struct error failure; /* why it last failed to start, or ended by itself */
    uint32_t runs;
    uint64_t bytes_exchanged; /* on all its links, in both directions */

    int64_t clock_offset_ms; /* added to its wall clock */
    int side;                /* machines on different sides cannot reach each other */
    bool frozen;
    bool powered_off;
    /* Called just before the node is freed, however it ends. */
    void (*ending)(struct machine *machine);
    void *context;

    struct scheduler scheduler;
    struct host host;
    struct network network;
    struct timer turn;
    struct timer disk_step;
    int64_t disk_stepped_ms;
    struct timer lingering;
    struct store_waiter flush;
    bool log_failed;
};

struct world *world_new(uint64_t seed);
void world_free(struct world *world);
int64_t world_elapsed_ms(const struct world *world);
/* Runs until nothing more can happen without time passing. */
void world_settle(struct world *world);
void world_advance(struct world *world, int64_t ms);

/* Creates a queue manager and starts it. Its listeners are reached at machine->address. */
struct machine *machine_new(struct world *world, const char *name);
/* A stopped machine with the given disk, which it takes. */
struct machine *machine_with_disk(struct world *world, const char *name, struct sim_disk *disk);
/* False, with machine->failure set, if recovery fails. */
bool machine_start(struct machine *machine);
/* The node goes once it has stopped, as the world runs. */
void machine_stop(struct machine *machine, enum stop_mode mode);
/* kill -9. These two also work on a machine whose queue manager is not running. */
void machine_crash(struct machine *machine);
/* Its partners are told nothing. */
void machine_power_cut(struct machine *machine);
/* Deletes the queue manager and creates another of the same name, at the same address. */
void machine_recreate(struct machine *machine);
void machine_freeze(struct machine *machine, bool frozen);
/* Call before touching the queue manager directly: it sets its clocks and asks for a turn. */
struct qmgr *machine_enter(struct machine *machine);
/* Asks for what has changed to be made durable, as the command server does after a command. */
void machine_flush(struct machine *machine);
bool machine_logged(struct machine *machine, const char *text);

/* One end of a simulated connection. A test's own end has no machine: what arrives gathers in
 * `received`, unless it sets link.handler. */
struct endpoint {
    struct link link;
    struct world *world;
    struct machine *machine;
    struct writer received;
    bool closed;      /* the other end has gone, and all that it sent has arrived */
    bool not_reading; /* a test sets it, to leave the other end's output stuck */

    struct list_node node;
    struct endpoint *other;
    struct machine *far_machine;
    struct writer arriving;
    const char *ending; /* why no more will come, once that is so */
    bool ends_silently; /* it learns of the end only when it next sends */
    bool offer_again;
    bool acting;
    bool given_up;
    mq_conn_name dialing;
    struct timer event;
};

/* Connects a test to a running queue manager, as its owner for LINK_LOCAL. */
struct endpoint *machine_connect(struct machine *machine, enum link_kind kind, const char *address);
/* Gives a test the far end of a link that a machine has just dialed. */
struct endpoint *endpoint_answer(struct link *dialed);
void endpoint_send(struct endpoint *endpoint, struct slice bytes);
/* Call after clearing not_reading. */
void endpoint_wake(struct endpoint *endpoint);
/* Frees it. The world frees those that a test leaves open. */
void endpoint_close(struct endpoint *endpoint);
/* Breaks the connection at both ends, losing some of what is on its way. */
void endpoint_reset(struct endpoint *endpoint);

/* Between machine.c and sim_link.c. */
struct link *sim_link_dial(struct network *network, const char *conn_name,
                           const struct tls_terms *terms, struct link_handler *handler);
