/* Where a name leads, and why messages wait. Nothing here takes a turn in a rotation or touches a
 * message. On a partial repository a new name is asked about, as its first open would. */
#pragma once

#include "cluster/rescue.h"
#include "cluster/rotation.h"
#include "qmgr/resolve.h"

/* What is the matter, and what to do about it. Any part may be empty. */
struct remedy {
    char advice[600];
    char command[300];
    mq_name qmgr; /* where to run the command as MQSC; empty if it is for a shell */
};

/* Of the oldest message, by the put time in its descriptor. */
struct age {
    int64_t seconds; /* -1 if it is unknown */
    bool pending;    /* the descriptor is being read from disk: ask again */
};

/* One instance by one channel, or one channel to a queue manager that was named. */
struct instance_verdict {
    mq_name qmgr;
    mq_name cluster;
    mq_channel_name channel;
    bool local;
    enum channel_state state;
    enum verdict verdict;
    bool next;
    int32_t share; /* percent of choices, for VERDICT_IN */
    char why[200];
};

/* The messages that wait for one destination by one channel. */
struct waiting_view {
    struct address address;
    mq_name held_on;
    mq_channel_name channel; /* empty if none serves the transmission queue */
    enum channel_state state;
    uint32_t count;
    uint32_t in_doubt; /* these two are parts of the count, and do not overlap */
    uint32_t fixed;
    struct age age;
    enum reason refusal;
    char last_error[400];
    struct remedy remedy;
};

/* The messages on a local queue. */
struct local_view {
    mq_name queue;
    struct queue_status status;
    int32_t rescue_setting;
    struct rescue_view rescue;
    struct age age;
    struct remedy remedy;
};

struct backlog {
    struct waiting_view *waiting;
    size_t waiting_count;
    struct local_view *locals;
    size_t local_count;
    bool pending; /* an age is */
};

/* Its pointers to objects last until a definition changes. */
struct explanation {
    const struct object *followed[DEFINITIONS_MAX + 1]; /* ends with NULL */
    bool resolved;
    bool asking;                    /* a full repository has been asked about the name: ask again */
    struct destination destination; /* as far as it got */
    int32_t binding;                /* the MQBND_ default, or -1 where there is no choice to make */

    /* The next put */
    enum reason outcome;
    mq_name next_qmgr;
    mq_channel_name next_channel;
    struct remedy remedy;

    struct instance_verdict *instances;
    size_t instance_count;
    struct backlog backlog;
};

/* For a put to `queue` at `qmgr`, which may be empty. A transmission queue's name gives all that
 * waits on it. */
void explain_name(struct cluster *cluster, const char *queue, const char *qmgr,
                  struct explanation *explanation);
bool explains_transmission_queue(const struct explanation *explanation);
void explanation_free(struct explanation *explanation);

struct drain_view {
    bool draining; /* if not, it covers every cluster queue */
    uint64_t on_cluster_queues;
    uint64_t on_transmission_queues;
    uint64_t on_other_queues; /* which no drain moves */
    struct backlog backlog;
};

void explain_drain(struct cluster *cluster, struct drain_view *view);
void backlog_free(struct backlog *backlog);
