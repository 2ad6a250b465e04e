/* One connection on the event loop. Statements are sent without waiting, each as a transaction of
 * its own, and are answered in order. Any error ends the connection. */
#pragma once

#include <event2/event.h>

#include "base/error.h"
#include "base/scheduler.h"
#include "shared/statements.h"
#include "shared/values.h"

struct group;

/* Runs only once the statement's commit has been acknowledged. */
typedef void answer_handler(struct group *group, const PGresult *result);

struct pipeline_owner {
    struct group *group;
    struct scheduler *scheduler;
    struct event_base *events;
    /* Neither may close the pipeline. `code` is an SQLSTATE, or empty. */
    void (*broken)(struct group *group, const char *code, const char *cause);
    void (*notified)(struct group *group, const char *payload);
};

/* Closed when zeroed. */
struct pipeline {
    struct pipeline_owner owner;
    PGconn *connection;
    bool halted; /* set it, and nothing more is sent or answered */
    struct event *readable;
    struct event *writable;
    struct timer work;
    struct list queries;
    PGresult *uncommitted;
};

/* Takes the connection. */
void pipeline_open(struct pipeline *pipeline, PGconn *connection,
                   const struct pipeline_owner *owner);
void pipeline_close(struct pipeline *pipeline);
/* `arguments` and `answer` may be NULL. */
void pipeline_send(struct pipeline *pipeline, enum statement statement,
                   const struct arguments *arguments, answer_handler *answer);
