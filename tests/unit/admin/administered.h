/* One queue manager, with its cluster and command server, for the tests of commands. */
#pragma once

#include "unit/unit.h"

#include "admin/command_groups.h"
#include "admin/mqsc.h"
#include "base/text.h"
#include "fakes/machine.h"
#include "qmgr/authority.h"
#include "qmgr/mqi.h"

static struct {
    struct world *world;
    struct machine *machine;
    struct qmgr *qm;
    struct cluster *cluster;
    struct writer report;
} rig;

static inline void pass_time(int64_t ms)
{
    machine_enter(rig.machine);
    world_advance(rig.world, ms);
    world_settle(rig.world);
    machine_enter(rig.machine);
}

static inline void settle(void)
{
    pass_time(0);
}

static int start_qmgr(void **state)
{
    (void)state;
    rig.world = world_new(1);
    rig.machine = machine_new(rig.world, "QM1");
    rig.qm = node_qmgr(rig.machine->node);
    rig.cluster = node_cluster(rig.machine->node);
    settle();
    return 0;
}

static int end_qmgr(void **state)
{
    (void)state;
    world_free(rig.world);
    writer_free(&rig.report);
    return 0;
}

#define ON_A_QMGR(test) cmocka_unit_test_setup_teardown(test, start_qmgr, end_qmgr)

static inline enum mqsc_outcome run(const char *command)
{
    rig.report.length = 0;
    enum mqsc_outcome outcome =
        mqsc_run(&(struct admin){rig.qm, rig.cluster}, command, &rig.report);
    settle();
    return outcome;
}

static inline void expect(const char *command, enum mqsc_outcome outcome, const char *text)
{
    if (run(command) != outcome || !strstr(writer_text(&rig.report), text))
        fail_msg("%s\nwanted outcome %d and \"%s\", but gave:\n%s", command, outcome, text,
                 writer_text(&rig.report));
}

static inline void does(const char *command, const char *text)
{
    expect(command, MQSC_DONE, text);
}

static inline void fails(const char *command, const char *text)
{
    expect(command, MQSC_FAILED, text);
}

static inline struct mqi_connection *connect_as(const char *user, bool administrator)
{
    struct identity identity = {.administrator = administrator};
    TEXT_COPY(identity.user, user);
    return mqi_connect_as(rig.qm, &identity,
                          &(struct mqi_application){"test", MQAT_UNIX, MQCCSI_UTF8});
}

static inline void mark_done(struct mqi_call *call)
{
    call->done = NULL;
}

/* Runs a verb that does not wait, and all that follows from it. */
static inline enum reason perform(void (*verb)(struct mqi_connection *, struct mqi_call *),
                                  struct mqi_connection *connection, struct mqi_call *call)
{
    call->done = mark_done;
    verb(connection, call);
    settle();
    assert_null(call->done);
    return call->reason;
}

static inline int32_t open_queue(struct mqi_connection *connection, const char *name,
                                 int32_t options)
{
    struct mqi_call call = {.options = options, .object.type = MQOT_Q};
    TEXT_COPY(call.object.name, name);
    assert_int_equal(perform(mqi_open, connection, &call), MQRC_NONE);
    return call.handle;
}
