/* What the files that implement mqi.h share. */
#pragma once

#include "qmgr/gathering.h"
#include "qmgr/handle.h"
#include "qmgr/precedence.h"

struct mqi_connection {
    struct qmgr *qm;
    struct list_node node;
    bool connected;
    struct admission *admission; /* while its password is being checked */
    struct identity identity;
    struct mq_id id;
    uint64_t number; /* in order of age */
    struct origin_context origin;
    int64_t origin_hundredths; /* the time that is in it */
    int32_t ccsid;
    struct channel_instance *carrier; /* NULL inside the queue manager */

    struct handle **handles;
    size_t handle_slots;
    struct unit unit;
    uint64_t unit_number;  /* from 1 */
    struct xa_session *xa; /* NULL until its first XA verb */
    struct list calls;
    struct attendance attendance;
    struct patience patience;

    /* An open or a put1 that waits for the repositories. */
    struct {
        struct mqi_call *call;
        void (*again)(struct mqi_call *call);
        struct lookup lookup;
        struct timer timeout;
        bool out_of_time;
        struct blob *data;
    } asking;
};

/* Every verb starts with this. With false the call has been failed. */
bool call_begin(struct mqi_connection *connection, struct mqi_call *call);
/* MQRC_NONE keeps a warning that call_warn has set. */
void call_finish(struct mqi_call *call, enum reason reason);
void call_finish_when_durable(struct mqi_call *call, enum reason reason);
void call_warn(struct mqi_call *call, enum reason reason);

/* The call's handle. With NULL the call has been failed. `needs` is open options, any of which
 * will do, and `otherwise` the reason if it has none of them. */
struct handle *call_handle(struct mqi_call *call, int32_t needs, enum reason otherwise);
struct handle *connection_handle(const struct mqi_connection *connection, int32_t id);
/* Whether the unit of work is within MAXUMSGS, with so many more messages. */
enum reason connection_unit_room(const struct mqi_connection *connection, uint32_t more);
/* Returns the handles to where they were in their groups before that unit of work. */
void connection_rewind(struct mqi_connection *connection, uint64_t unit_number);

/* open.c. Resolves call->object and checks authority for these open options. With
 * MQRC_CALL_IN_PROGRESS, `again` is called later, and starts the verb afresh. */
enum reason open_resolve(struct mqi_call *call, int32_t options, struct destination *destination,
                         void (*again)(struct mqi_call *call));
bool open_options_valid(int32_t options);
/* Gives a new, resolved handle its number, as call->handle. After a failure the caller frees it. */
enum reason open_handle(struct mqi_call *call, struct handle *handle);
/* Closes with MQCO_NONE. */
void handle_close(struct handle *handle);
/* get.c. Fails the handle's waiting get, if any; with MQRC_NONE it only lets go of it. */
void get_cancel(struct handle *handle, enum reason reason);

static inline bool call_only_moves(const struct mqi_call *call)
{
    return (call->options & OPTION_MOVING) && call->connection->identity.administrator;
}

static inline bool several_bits(int32_t bits)
{
    return __builtin_popcount((unsigned)bits) > 1;
}
