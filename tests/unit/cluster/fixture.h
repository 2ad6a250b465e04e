/* The cluster C on simulated machines. F1 and F2 are its full repositories. Applications run on S,
 * and A and B host the queue Q. Each message's body is its serial number, from 1. */
#pragma once

#include "unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "admin/command.h"
#include "base/text.h"
#include "cluster/state.h"
#include "fakes/members.h"

#define XMITQ "SYSTEM.CLUSTER.TRANSMIT.QUEUE"
#define NOT_FIXED (MQOO_OUTPUT | MQOO_BIND_NOT_FIXED)
#define ON_OPEN (MQOO_OUTPUT | MQOO_BIND_ON_OPEN)
#define ON_GROUP (MQOO_OUTPUT | MQOO_BIND_ON_GROUP)
#define SECONDS(count) (INT64_C(1000) * (count))
#define DAYS(count) SECONDS(INT64_C(24) * 60 * 60 * (count))

/* An application with one queue open. */
struct member_user {
    struct application app;
    int32_t handle;
    struct list_node node;
};

static struct world *world;
static struct machine *f1, *f2, *s, *a, *b;
static struct list users;
static struct writer said;
static int last_serial;

static inline void pass(int64_t ms)
{
    world_advance(world, ms);
}

static inline void leave(struct member_user *user)
{
    application_end(&user->app);
    list_remove(&user->node);
    free(user);
}

static inline void end_users(struct machine *machine)
{
    LIST_EACH (user, &users, struct member_user, node) {
        if (user->app.machine == machine)
            leave(user);
    }
}

static inline int start_world(void **state)
{
    (void)state;
    world = world_new(1);
    world->segment_bytes = 64 * 1024;
    world->trace = getenv("COVEY_TRACE") != NULL;
    last_serial = 0;
    return 0;
}

static inline int end_world(void **state)
{
    (void)state;
    world_free(world);
    writer_free(&said);
    return 0;
}

static inline struct machine *join(const char *name)
{
    return member_new(f1, name, "C");
}

static inline int start_repositories(void **state)
{
    start_world(state);
    f1 = member_listening(world, "F1");
    f2 = member_listening(world, "F2");
    members_found(f1, f2, "C");
    pass(SECONDS(1));
    return 0;
}

static inline int start_members(void **state)
{
    start_repositories(state);
    s = join("S");
    a = join("A");
    b = member_new(f2, "B", "C");
    return 0;
}

static inline int start_cluster(void **state)
{
    start_members(state);
    machine_run(a, "DEFINE QLOCAL(Q) CLUSTER(C)");
    machine_run(b, "DEFINE QLOCAL(Q) CLUSTER(C)");
    return 0;
}

/* S sends to the queue Q on A, by the plain channel S.A. */
static inline int start_pair(void **state)
{
    start_world(state);
    s = member_listening(world, "S");
    a = member_listening(world, "A");
    machine_run(a, "DEFINE CHANNEL(S.A) CHLTYPE(RCVR)");
    machine_run(a, "DEFINE QLOCAL(Q)");
    machine_run(s, "DEFINE QLOCAL(A) USAGE(XMITQ)");
    machine_run(s, "DEFINE QREMOTE(Q) RNAME(Q) RQMNAME(A)");
    machine_run(s, "DEFINE CHANNEL(S.A) CHLTYPE(SDR) CONNAME('%s') XMITQ(A)", a->address);
    return 0;
}

#define IN_A_WORLD(test) cmocka_unit_test_setup_teardown(test, start_world, end_world)
#define IN_A_CLUSTER(test) cmocka_unit_test_setup_teardown(test, start_cluster, end_world)

/* Checks are macros, so that a failure names the test's own line. */
#define CHECK(condition, ...)                                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg(__VA_ARGS__);                                                                 \
    } while (0)

static inline enum mqsc_outcome outcome_of(struct machine *machine, const char *command)
{
    said.length = 0;
    return machine_mqsc(machine, &said, "%s", command);
}

static inline bool has_said(const char *text)
{
    return strstr(writer_text(&said), text) != NULL;
}

static inline bool shows(struct machine *machine, const char *command, const char *text)
{
    return outcome_of(machine, command) != MQSC_SYNTAX_ERROR && has_said(text);
}

#define run(machine, ...)                                                                          \
    CHECK((said.length = 0, machine_mqsc(machine, &said, __VA_ARGS__)) == MQSC_DONE, "%s",         \
          writer_text(&said))
#define expect_refusal(machine, command, text)                                                     \
    CHECK(outcome_of(machine, command) == MQSC_FAILED && has_said(text), "%s", writer_text(&said))
#define expect_shown(machine, command, text)                                                       \
    CHECK(shows(machine, command, text), "no %s in:\n%s", text, writer_text(&said))
#define expect_not_shown(machine, command, text)                                                   \
    CHECK(outcome_of(machine, command) != MQSC_SYNTAX_ERROR && !has_said(text), "%s",              \
          writer_text(&said))
#define expect_logged(machine, text)                                                               \
    CHECK(machine_logged(machine, text), "no %s in:\n%s", text, writer_text(&(machine)->log))
#define expect_not_logged(machine, text)                                                           \
    CHECK(!machine_logged(machine, text), "%s", writer_text(&(machine)->log))
#define expect_depth(machine, queue, count) assert_int_equal(machine_depth(machine, queue), count)
#define expect_state(machine, channel, wanted)                                                     \
    assert_int_equal(sender_status(machine, channel).state, wanted)
/* Takes all that the queue holds. */
#define expect_messages(machine, queue, serials)                                                   \
    assert_string_equal(take_all(machine, queue), serials)

static inline struct channel_instance sender_status(struct machine *machine, const char *channel)
{
    LIST_EACH (instance, &node_qmgr(machine->node)->channel_instances, struct channel_instance,
               node) {
        if (text_equal(instance->name, channel) && instance->type != OBJECT_CLUSRCVR &&
            instance->type != OBJECT_RCVR)
            return *instance;
    }
    return (struct channel_instance){.state = CHANNEL_INACTIVE};
}

#define expect_split(on_a, on_b) (expect_depth(a, "Q", on_a), expect_depth(b, "Q", on_b))

static inline void alter_both(const char *attributes)
{
    run(a, "ALTER QLOCAL(Q) %s", attributes);
    run(b, "ALTER QLOCAL(Q) %s", attributes);
}

static inline void restart(struct machine *machine)
{
    machine_crash(machine);
    assert_true(machine_start(machine));
    world_settle(world);
}

/* It lasts until leave(), or until its queue manager ends. */
static inline struct member_user *connect_to(struct machine *machine)
{
    struct member_user *user = NEW(struct member_user);
    machine->ending = end_users;
    application_connect(&user->app, machine);
    list_append(&users, &user->node);
    return user;
}

static inline enum reason open_reason(struct machine *machine, const char *queue, const char *qmgr,
                                      int32_t options)
{
    struct member_user *user = connect_to(machine);
    enum reason reason = application_open(&user->app, queue, qmgr, options);
    leave(user);
    return reason;
}

static inline struct member_user *open_at(struct machine *machine, const char *queue,
                                          const char *qmgr, int32_t options)
{
    struct member_user *user = connect_to(machine);
    assert_int_equal(application_open(&user->app, queue, qmgr, options), MQRC_NONE);
    user->handle = user->app.call.handle;
    return user;
}

static inline struct member_user *open_on(struct machine *machine, const char *queue,
                                          int32_t options)
{
    return open_at(machine, queue, "", options);
}

/* The next persistent message, for a test to alter before it calls finish_put. */
static inline struct mqi_call *prepare_put(struct member_user *user, int32_t options)
{
    static char body[16];
    text_format(body, sizeof body, "%d", ++last_serial);
    struct mqi_call *call = application_prepare(&user->app, user->handle, options);
    call->message.md.persistence = MQPER_PERSISTENT;
    call->message.data = slice_of_text(body);
    return call;
}

static inline enum reason finish_put(struct member_user *user)
{
    return application_call(&user->app, mqi_put);
}

static inline enum reason put_reason(struct member_user *user)
{
    prepare_put(user, 0);
    return finish_put(user);
}

static inline void put(struct member_user *user, int count)
{
    while (count-- > 0)
        assert_int_equal(put_reason(user), MQRC_NONE);
}

/* Its serial number is followed by blanks. */
static inline void put_long(struct member_user *user, size_t length)
{
    struct writer body = {0};
    struct mqi_call *call = prepare_put(user, 0);
    write_slice(&body, call->message.data);
    write_repeated(&body, ' ', length - body.length);
    call->message.data = writer_slice(&body);
    enum reason reason = finish_put(user);
    writer_free(&body);
    assert_int_equal(reason, MQRC_NONE);
}

static inline void put_in_group(struct member_user *user, bool last)
{
    prepare_put(user, MQPMO_LOGICAL_ORDER)->message.md.flags =
        last ? MQMF_LAST_MSG_IN_GROUP : MQMF_MSG_IN_GROUP;
    assert_int_equal(finish_put(user), MQRC_NONE);
}

static inline void put_group(struct member_user *user, int count)
{
    while (count-- > 0)
        put_in_group(user, count == 0);
}

/* Opens, puts and closes. */
static inline void send_at(struct machine *machine, const char *queue, const char *qmgr,
                           int32_t options, int count)
{
    struct member_user *user = open_at(machine, queue, qmgr, options);
    put(user, count);
    leave(user);
}

static inline void send(struct machine *machine, const char *queue, int32_t options, int count)
{
    send_at(machine, queue, "", options, count);
}

static inline void give_dead_letter_queue(struct machine *machine)
{
    run(machine, "DEFINE QLOCAL(DEAD)");
    run(machine, "ALTER QMGR DEADQ(DEAD)");
}

static inline void send_to_a(const char *queue, int count)
{
    send_at(s, queue, "A", MQOO_OUTPUT, count);
}

/* The serial number at the end of a body, which may have headers in front. */
static inline int serial_of(struct slice body)
{
    size_t end = body.length;
    while (end > 0 && body.bytes[end - 1] == ' ')
        end--;
    /* A dead letter's header ends in digits too. */
    size_t start = end > 172 && memcmp(body.bytes, "DLH ", 4) == 0 ? 172 : 0;
    int serial = 0;
    for (; start < end; start++)
        serial = serial * 10 + body.bytes[start] - '0';
    return serial;
}

/* Such as "1 2 3". */
static inline const char *take_with(struct member_user *user)
{
    said.length = 0;
    while (application_get(&user->app, user->handle, 0) == MQRC_NONE)
        write_format(&said, "%s%d", said.length ? " " : "", serial_of(user->app.call.message.data));
    assert_int_equal(user->app.call.reason, MQRC_NO_MSG_AVAILABLE);
    return writer_text(&said);
}

static inline const char *take_all(struct machine *machine, const char *queue)
{
    struct member_user *user = open_on(machine, queue, MQOO_INPUT_SHARED);
    const char *serials = take_with(user);
    leave(user);
    return serials;
}

/* Takes what the machines hold, which must be every message that was put, once. */
static inline bool arrived_once(const char *queue, struct machine **machines)
{
    int *copies = calloc((size_t)last_serial + 1, sizeof(int));
    for (; *machines; machines++) {
        for (char *rest = (char *)take_all(*machines, queue); *rest;)
            copies[strtol(rest, &rest, 10)]++;
    }
    int wrong = 1;
    while (wrong <= last_serial && copies[wrong] == 1)
        wrong++;
    said.length = 0;
    if (wrong <= last_serial)
        write_format(&said, "message %d arrived %d times", wrong, copies[wrong]);
    free(copies);
    return wrong > last_serial;
}

#define expect_each_once(queue, ...)                                                               \
    CHECK(arrived_once(queue, (struct machine *[]){__VA_ARGS__, NULL}), "%s", writer_text(&said))

/* S learns of Q, and finds out that the host has gone. */
static inline void take_down(struct machine *host)
{
    send(s, "Q", NOT_FIXED, 0);
    machine_crash(host);
    world_settle(world);
    machine_mqsc(s, NULL, "START CHANNEL(TO.%s)", host->name);
}

/* Puts a message that the far end takes, and whose answer the sender never hears, since the
 * receiver is left on the other side of a partition. The channel must be running. */
static inline void put_unanswered(struct member_user *user, struct machine *receiver,
                                  const char *queue)
{
    struct machine *sender = user->app.machine;
    uint32_t depth = machine_depth(receiver, queue);
    machine_freeze(receiver, true);
    put(user, 1);
    machine_freeze(sender, true);
    machine_freeze(receiver, false);
    world_settle(world);
    expect_depth(receiver, queue, depth + 1);
    receiver->side = 1;
    machine_freeze(sender, false);
}
