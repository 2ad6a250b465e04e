/* A queue manager's part in its clusters, as commands see it. Definitions need no call here: the
 * cluster follows them by itself. */
#pragma once

#include "qmgr/channel.h"

struct cluster;

/* The MQI's MQQMDT_ values. */
enum member_definition {
    MEMBER_EXPLICIT_SENDER = 1,      /* CLUSSDR */
    MEMBER_AUTO_SENDER = 2,          /* CLUSSDRA */
    MEMBER_RECEIVER = 3,             /* CLUSRCVR */
    MEMBER_AUTO_EXPLICIT_SENDER = 4, /* CLUSSDRB */
};

/* One row of DISPLAY CLUSQMGR: a queue manager, reached by one channel, in one cluster. */
struct member_view {
    const char *name; /* SYSTEM.TEMPQMGR.conname until a manual sender is answered */
    const char *qmid;
    const char *cluster;
    const char *channel;
    const struct attributes *attributes; /* of a CLUSRCVR, or of that manual CLUSSDR */
    mq_name xmitq;                       /* empty for its own cluster-receiver */
    enum member_definition definition;
    enum channel_state state;
    bool full_repository;
    bool suspended;
    int64_t altered_ms;
    int64_t learned_ms;
};

/* One row of DISPLAY QCLUSTER: an instance of a queue in one cluster. */
struct instance_view {
    const char *name;
    const char *qmgr;
    const char *qmid;
    const char *cluster;
    const struct attributes *attributes; /* of a QCLUSTER */
    enum object_type type; /* QLOCAL, QALIAS or QREMOTE; QMGR for a queue manager alias */
    int64_t altered_ms;
    int64_t learned_ms;
};

/* Both visit in order of name. The visitor changes nothing. */
void cluster_each_member(struct cluster *cluster,
                         void (*visit)(void *context, const struct member_view *), void *context);
void cluster_each_instance(struct cluster *cluster,
                           void (*visit)(void *context, const struct instance_view *),
                           void *context);

/* These numbers are stored. */
enum suspend_mode {
    SUSPEND_QUIESCE,
    SUSPEND_FORCE, /* also ends its inbound channels */
    SUSPEND_DRAIN, /* also moves the messages of its cluster queues to other instances */
};

/* False if this queue manager is not in that cluster. */
bool cluster_suspend(struct cluster *cluster, const char *name, enum suspend_mode mode);
bool cluster_resume(struct cluster *cluster, const char *name);

enum repository_outcome {
    REPOSITORY_DONE,
    REPOSITORY_UNKNOWN_CLUSTER,
    REPOSITORY_IS_FULL,  /* REPOS(YES) on a full repository */
    REPOSITORY_NOT_FULL, /* RESET CLUSTER anywhere else */
    REPOSITORY_UNKNOWN_MEMBER,
    REPOSITORY_AMBIGUOUS_MEMBER, /* two have that name: it takes a QMID */
    REPOSITORY_OWN_MEMBER,
};

/* REFRESH CLUSTER. The name may be an asterisk. */
enum repository_outcome cluster_refresh(struct cluster *cluster, const char *name, bool repos);
/* RESET CLUSTER ACTION(FORCEREMOVE). One of `qmgr` and `qmid` is empty. */
enum repository_outcome cluster_remove_member(struct cluster *cluster, const char *name,
                                              const char *qmgr, const char *qmid, bool queues);

enum sender_outcome {
    SENDER_DONE,
    SENDER_UNKNOWN, /* no sender, plain or of a cluster, has that name */
    SENDER_ACTIVE,  /* it is running, or starting */
    SENDER_IN_DOUBT,
    SENDER_NOT_IN_DOUBT,
};

bool cluster_has_sender(struct cluster *cluster, const char *channel);
/* The queue that a cluster-sender's next message would wait on. */
void cluster_name_transmission_queue(const struct cluster *cluster, const char *channel,
                                     mq_name name);
/* Call after channel_set_stopped. Stopping takes channel_stop_instances alone. */
enum sender_outcome cluster_start_sender(struct cluster *cluster, const char *channel);
/* RESET CHANNEL: at its next start both ends take `sequence` as the next number. */
enum sender_outcome cluster_reset_sender(struct cluster *cluster, const char *channel,
                                         uint64_t sequence);
/* RESOLVE CHANNEL: discards the messages in doubt (commit), or sends them again. */
enum sender_outcome cluster_resolve_sender(struct cluster *cluster, const char *channel,
                                           bool commit);

struct ping {
    void (*done)(struct ping *ping);
    char failure[200]; /* empty if the partner would let the channel run */
    struct ping_attempt *attempt;
};

/* PING CHANNEL. After SENDER_DONE, `done` is called later, unless the ping is cancelled. */
enum sender_outcome cluster_ping_sender(struct cluster *cluster, const char *channel,
                                        struct ping *ping);
/* Harmless on a zeroed ping, or one that is done. */
void cluster_cancel_ping(struct ping *ping);
