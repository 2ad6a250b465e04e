/* The MQI's verbs. Every client, local or remote, comes through here.
 *
 * Any verb may finish later. The caller zeroes a call, fills in what the verb reads, and keeps it
 * alive until `done`, which runs exactly once and never inside an mqi_ function. Nothing is
 * reported before it is durable. A connection runs one call at a time, apart from gets: each
 * handle may have one of those waiting beside it. */
#pragma once

#include "mq/message.h"
#include "mq/options.h"
#include "qmgr/admission.h"
#include "qmgr/inquire.h"
#include "qmgr/logical_order.h"
#include "qmgr/participant.h"
#include "qmgr/sharing.h"

struct channel_instance;
struct mqi_connection;

struct mqi_call;
typedef void mqi_done(struct mqi_call *call);

/* MQOD. */
struct mqi_object {
    int32_t type; /* MQOT_ */
    mq_name name; /* for a model queue, replaced with the new queue's */
    mq_name qmgr;
    mq_name dynamic_name;
    struct slice topic; /* a topic's string, which follows that of the object `name` */
    char alternate_user[12 + 1];
    struct slice selector; /* in UTF-8 */
};

/* An open queue's defaults, which clients act on themselves; -1 where there is none. */
struct mqi_defaults {
    int32_t persistence;
    int32_t put_response;
    int32_t read_ahead;
    int32_t property_control;
};

struct mqi_call {
    mqi_done *done;
    enum completion completion;
    enum reason reason;

    int32_t handle; /* set by open; read by the verbs that act on one */
    int32_t options;
    struct mqi_object object;     /* open, put1 */
    struct mqi_defaults defaults; /* set by open */
    mq_name resolved_queue;       /* set by open, put, put1 and get */
    mq_name resolved_qmgr;

    /* A put reads message.md and message.data, and fills in message.md. A get reads the ids, CCSID
     * and encoding of message.md, and unless it fails replaces the whole message. */
    struct message message;
    /* Owns a get's message.data, which is all of the data even when it was too long. The caller
     * releases it after `done`. */
    struct blob *storage;
    int32_t context_handle;         /* put: whose context to pass */
    int64_t delay_ms;               /* put */
    int32_t match_options;          /* get */
    int32_t wait_ms;                /* get, with MQGMO_WAIT */
    uint32_t buffer_length;         /* get */
    bool look_only;                 /* get: only finds out whether it would succeed now */
    bool reads_ahead;               /* get: finds nothing if a persistent or long message is next */
    bool short_descriptor;          /* get: version 2 fields must go into an MQMDE */
    uint8_t token[MQ_TOKEN_LENGTH]; /* get: matched, and set */

    struct inquiry *inquiry;               /* inquire, set */
    struct mqi_subscription *subscription; /* see subscribe.h */
    int32_t publications;
    int32_t levels_passed; /* put: 9 less PubLevel */
    struct mqi_list *list; /* see distribution.h */
    int32_t xa_result;     /* see xa.h */

    /* The queue manager's. */
    struct mqi_connection *connection;
    struct list_node node;
    struct timer finish;
    struct store_waiter flush;
    struct { /* see shared_calls.h */
        struct shared_wait wait;
        void (*again)(struct mqi_call *call);
        struct blob *data;
        struct logical_order order;
    } shared;
    struct { /* see precedence.h */
        struct list_node node;
        struct queue *queue; /* while `node` is linked */
        uint32_t count;
        bool held;
    } deferral;
    struct participant_call joint; /* `done` is set while the participant has the call */
    struct conversion *conversion; /* of a long message that a get has */
    struct unit taken;             /* by a get outside syncpoint */
};

struct mqi_application {
    const char *name;
    int32_t type; /* MQAT_ */
    int32_t ccsid;
};

/* The connection must be ended with mqi_abandon, even if the call fails. `qmgr_name` may be
 * empty, or start with an asterisk. Nothing that is passed needs to outlive this function. */
struct mqi_connection *mqi_connect(struct qmgr *qm, const char *qmgr_name,
                                   const struct applicant *applicant,
                                   const struct mqi_application *application,
                                   struct mqi_call *call);
/* For work inside the queue manager, on behalf of an identity that is already established. */
struct mqi_connection *mqi_connect_as(struct qmgr *qm, const struct identity *identity,
                                      const struct mqi_application *application);
/* Backs out, closes all handles and frees the connection, at any moment. Its calls are dropped
 * without `done`. MQDISC is mqi_commit followed by this. */
void mqi_abandon(struct mqi_connection *connection);
/* The client's socket, which STOP CONN ends. It outlives the connection. */
void mqi_set_carrier(struct mqi_connection *connection, struct channel_instance *carrier);
const struct identity *mqi_identity(const struct mqi_connection *connection);
const struct mq_id *mqi_connection_id(const struct mqi_connection *connection);

void mqi_open(struct mqi_connection *connection, struct mqi_call *call);
/* A get that waits on the handle ends first, with MQRC_HOBJ_ERROR. */
void mqi_close(struct mqi_connection *connection, struct mqi_call *call);
/* The data is copied before these return. */
void mqi_put(struct mqi_connection *connection, struct mqi_call *call);
void mqi_put1(struct mqi_connection *connection, struct mqi_call *call);
void mqi_get(struct mqi_connection *connection, struct mqi_call *call);
/* Ends a get's wait. It still takes a message that is there now; with none it fails with
 * `reason`. Harmless if the get has its outcome already and `done` is on its way. */
void mqi_end_wait(struct mqi_call *get, enum reason reason);
void mqi_inquire(struct mqi_connection *connection, struct mqi_call *call);
void mqi_set(struct mqi_connection *connection, struct mqi_call *call);
void mqi_commit(struct mqi_connection *connection, struct mqi_call *call);
void mqi_backout(struct mqi_connection *connection, struct mqi_call *call);

/* From now on new connections, and calls with FAIL_IF_QUIESCING, fail; waiting gets included. */
void mqi_quiesce(struct qmgr *qm);
