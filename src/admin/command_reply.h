/* One command's reply on its way: it waits until the command is durable, and is then put, one
 * message for each object, with the authority of whoever sent the command. */
#pragma once

#include "admin/mqsc.h"
#include "qmgr/mqi.h"

struct command_reply {
    struct list_node node; /* its owner's */
    struct identity sender;

    struct qmgr *qm;
    void (*ended)(struct command_reply *reply);
    void *context;
    struct mqmd request;
    struct mqsc_codes codes;
    struct writer text; /* empty for a reply that is a header alone */

    /* The rest starts zeroed. */
    struct store_waiter durable;
    struct mqi_connection *connection;
    struct mqi_call call;
    struct timer pause;
    int32_t handle;
    int32_t parts_sent;
    size_t sent_length;
    size_t part_length;
    int64_t progress_ms;
    bool cut_short;
};

extern const struct mqi_application command_server_application;

/* Calls `ended` later, whether or not the reply could be put. */
void command_reply_start(struct command_reply *reply);
/* At any moment. */
void command_reply_free(struct command_reply *reply);
