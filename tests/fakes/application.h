/* Blocking MQI calls and commands on a simulated machine, for unit tests. Each runs the world, and
 * lets time pass if it must, until its call is done. */
#pragma once

#include "admin/mqsc.h"
#include "fakes/machine.h"
#include "qmgr/mqi.h"

struct application {
    struct machine *machine;
    struct mqi_connection *connection;
    /* The next call's input, and the last one's output. application_prepare starts it afresh. */
    struct mqi_call call;
    bool finished;
};

/* Runs one command as an administrator, and settles the world. `report` may be NULL. */
enum mqsc_outcome machine_mqsc(struct machine *machine, struct writer *report, const char *format,
                               ...) __attribute__((format(printf, 3, 4)));
/* The same, for a command that must succeed. */
void machine_run(struct machine *machine, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
uint32_t machine_depth(struct machine *machine, const char *queue);

/* As an administrator. End it before its machine's queue manager ends. */
void application_connect(struct application *app, struct machine *machine);
/* Backs out. Harmless if it is not connected. */
void application_end(struct application *app);
/* A zeroed call with the default descriptor and room for any message. */
struct mqi_call *application_prepare(struct application *app, int32_t handle, int32_t options);
typedef void mqi_verb(struct mqi_connection *connection, struct mqi_call *call);
/* These two are application_call's halves, for a test that acts while a call waits. */
void application_begin(struct application *app, mqi_verb *verb);
enum reason application_wait(struct application *app);
enum reason application_call(struct application *app, mqi_verb *verb);

/* Shorthands. The handle, or the message, is left in app->call. `qmgr` may be empty. */
enum reason application_open(struct application *app, const char *queue, const char *qmgr,
                             int32_t options);
enum reason application_put(struct application *app, int32_t handle, int32_t options,
                            int32_t persistence, const char *text);
enum reason application_get(struct application *app, int32_t handle, int32_t options);
