/* Sending channels, of a cluster or plain: when each should run, and how it gets there.
 *
 * Commands and events only change the facts of the matter. A review then compares what the channel
 * is doing with what it should be, so overlapping commands cannot leave it in between. */
#pragma once

#include "cluster/transfer.h"

/* How good a way to a destination is. Higher is better. */
enum health {
    HEALTH_STOPPED,
    HEALTH_FAILING,
    HEALTH_REFUSING, /* the channel runs, and the destination is turning messages away */
    HEALTH_GOOD,     /* running, idle, or starting with no failure since it last ran */
};

enum sender_phase {
    PHASE_IDLE,
    PHASE_CONNECTING,
    PHASE_RUNNING,
    PHASE_FINISHING, /* waiting for the answers to its last batches */
    PHASE_WAITING,   /* to try again */
};

struct sender {
    struct cluster *cluster;
    struct channel_instance status;
    struct session session;
    struct ledger ledger;
    struct transfer transfer;
    struct outlet *outlet;

    enum sender_phase phase;
    bool asked_to_run; /* even with nothing to send; cleared when DISCINT passes */
    bool asked_to_end;
    bool redirected;       /* it is now defined to serve another outlet */
    bool failed;           /* since it last ran */
    bool refused_for_good; /* so that trying again soon is no use */
    uint32_t attempts;     /* since then */
    int64_t next_counted_retry_ms;
    int64_t last_nudge_ms;
    int64_t heartbeat_ms;
    int64_t heard_ms;
    int64_t asked_ms; /* when an answer became due, or 0 */
    int64_t busy_ms;  /* when it last had a batch */
    uint32_t pings_unanswered;

    struct timer review;
    struct timer deadline;
    struct timer reallocation;
    struct lane *reallocating; /* holds a reference to its route */
    position reallocated_to;
    bool reallocate_again;
};

bool senders_open(struct cluster *cluster, struct error *error);
void senders_free(struct cluster *cluster);
/* After a change of definitions. */
void senders_review_soon(struct cluster *cluster);
/* NULL if no channel of that name is defined, known from the cluster, or holding messages. */
struct sender *sender_find(struct cluster *cluster, const char *channel);

void sender_review_soon(struct sender *sender);
void sender_outlet_changed(struct outlet *outlet);
void sender_member_changed(struct cluster *cluster, const struct fact *member, bool newcomer);
void sender_transmission_queue_changed(struct cluster *cluster, const char *name);
/* That queue manager has just been heard from: channels to it that are waiting try again now. */
void senders_nudge(struct cluster *cluster, const char *qmid);

enum health sender_health(struct cluster *cluster, const struct address *address);
enum channel_state sender_state(const struct cluster *cluster, const char *channel);

/* For senders.c, which keeps the set, and sender_connection.c, which runs one connection. */
struct sender *sender_new(struct cluster *cluster, const char *channel);
void sender_free(struct sender *sender);
/* Records that it, and no other channel, numbers the messages of its transmission queue. */
void sender_claim_outlet(struct sender *sender);
/* The partner's CLUSRCVR once it is known, or else the local definition. NULL if neither exists. */
const struct attributes *sender_attributes(const struct sender *sender);
/* Whether it carries repository traffic, and so runs with nothing else to send. */
bool sender_is_kept(const struct sender *sender);
void sender_nudge(struct sender *sender);
void sender_restore_retries(struct sender *sender);
/* These end the connection. After a failure it tries again; halted, it waits for an operator. */
void sender_fail(struct sender *sender, const char *cause, bool lasting);
void sender_halt(struct sender *sender, const char *cause);
void sender_ran(struct sender *sender);

struct hello sender_hello(const struct sender *sender);
void sender_connect(struct sender *sender);
void sender_disconnect(struct sender *sender, const char *farewell);
/* Sets the deadline for whatever a running channel next has to notice. */
void sender_watch(struct sender *sender);
