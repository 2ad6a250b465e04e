/* Programs that use the MQI of one simulated queue manager, QM1, which has the local queue Q. */
#pragma once

#include "unit/unit.h"

#include <stdlib.h>

#include "base/text.h"
#include "fakes/application.h"
#include "qmgr/delivery.h"
#include "qmgr/queue.h"

#define ALL_ACCESS (MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE)

/* A connection, and the handle that the shorthands use. */
struct program {
    struct application app;
    int32_t handle;
    struct list_node node;
};

static struct world *world;
static struct machine *machine;
static struct list programs;
static struct writer texts;
static size_t cache_bytes;

#define mqsc(...) machine_run(machine, __VA_ARGS__)
#define expect(call, wanted) assert_int_equal(call, wanted)
#define ok(call) expect(call, MQRC_NONE)
#define expect_depth(queue, count) assert_int_equal(machine_depth(machine, queue), count)
#define got(program) (&(program)->app.call.message.md)
#define expect_text(program, text) assert_string_equal(text_of(program), text)
#define expect_get(program, options, text) (ok(get(program, options)), expect_text(program, text))
/* Gets until there is nothing more. */
#define expect_all(program, options, wanted) assert_string_equal(get_all(program, options), wanted)

static inline void end(struct program *program)
{
    application_end(&program->app);
    list_remove(&program->node);
    free(program);
}

static inline void end_programs(struct machine *ending)
{
    LIST_EACH (program, &programs, struct program, node) {
        if (program->app.machine == ending)
            end(program);
    }
}

static inline struct program *connect_to(struct machine *host)
{
    struct program *program = NEW(struct program);
    host->ending = end_programs;
    application_connect(&program->app, host);
    list_append(&programs, &program->node);
    return program;
}

/* As a user who is no administrator. */
static inline struct program *connect_as(struct machine *host, const char *user)
{
    struct program *program = connect_to(host);
    struct identity identity = {0};
    TEXT_COPY(identity.user, user);
    mqi_abandon(program->app.connection);
    program->app.connection = mqi_connect_as(machine_enter(host), &identity,
                                             &(struct mqi_application){"test", MQAT_UNIX, 0});
    return program;
}

static inline enum reason open_at(struct program *program, const char *queue, const char *qmgr,
                                  int32_t options)
{
    enum reason reason = application_open(&program->app, queue, qmgr, options);
    if (reason == MQRC_NONE)
        program->handle = program->app.call.handle;
    return reason;
}

static inline struct program *using_on(struct machine *host, const char *queue, int32_t options)
{
    struct program *program = connect_to(host);
    ok(open_at(program, queue, "", options));
    return program;
}

static inline struct program *using(const char *queue)
{
    return using_on(machine, queue, ALL_ACCESS);
}

static inline struct mqi_call *prepare(struct program *program, int32_t options)
{
    return application_prepare(&program->app, program->handle, options);
}

static inline enum reason perform(struct program *program, mqi_verb *verb)
{
    return application_call(&program->app, verb);
}

static inline enum reason call(struct program *program, mqi_verb *verb, int32_t options)
{
    prepare(program, options);
    return perform(program, verb);
}

#define commit(program) ok(call(program, mqi_commit, 0))
#define back_out(program) ok(call(program, mqi_backout, 0))

/* A persistent message, for a test to alter before it performs the put. */
static inline struct mqmd *prepare_put(struct program *program, int32_t options, const char *text)
{
    struct mqi_call *put = prepare(program, options);
    put->message.md.persistence = MQPER_PERSISTENT;
    put->message.data = slice_of_text(text);
    return &put->message.md;
}

static inline enum reason put(struct program *program, int32_t options, const char *text)
{
    prepare_put(program, options, text);
    return perform(program, mqi_put);
}

/* With one field of the descriptor set, as in put_with(p, 0, "text", priority = 3). */
#define put_with(program, options, text, assignment)                                               \
    (prepare_put(program, options, text)->assignment, perform(program, mqi_put))

static inline enum reason get(struct program *program, int32_t options)
{
    return call(program, mqi_get, options);
}

static inline void begin_waiting(struct program *program)
{
    program->app.call.options |= MQGMO_WAIT;
    program->app.call.wait_ms = MQWI_UNLIMITED;
    application_begin(&program->app, mqi_get);
    assert_false(program->app.finished);
}

static inline void await(struct program *program, int32_t options)
{
    prepare(program, options);
    begin_waiting(program);
}

static inline const char *text_of(const struct program *program)
{
    assert_true(program->app.finished);
    texts.length = 0;
    write_slice(&texts, program->app.call.message.data);
    return writer_text(&texts);
}

static inline const char *get_all(struct program *program, int32_t options)
{
    texts.length = 0;
    while (get(program, options) == MQRC_NONE) {
        write_repeated(&texts, ' ', texts.length > 0);
        write_slice(&texts, program->app.call.message.data);
    }
    expect(program->app.call.reason, MQRC_NO_MSG_AVAILABLE);
    return writer_text(&texts);
}

static inline struct mq_id id_of(const char *text)
{
    struct mq_id id = {0};
    memcpy(id.bytes, text, strlen(text));
    return id;
}

static inline struct queue *queue_named(const char *name)
{
    return object_find_type(machine_enter(machine), OBJECT_QLOCAL, name)->queue;
}

/* Puts in the queue manager's own way, which is quick enough for deep queues. */
static inline void put_directly(const char *queue, struct mqmd md, const char *text)
{
    struct qmgr *qm = machine_enter(machine);
    struct unit unit = {0};
    md.priority = MAX(md.priority, 0);
    md.persistence = md.persistence == MQPER_PERSISTENT;
    struct message message = {.md = md, .data = slice_of_text(text)};
    int64_t expires_ms = md.expiry > 0 ? qm->scheduler->wall_ms + md.expiry * INT64_C(100) : NEVER;
    ok(unit_put(qm, &unit, &(struct target){queue_named(queue), NULL}, &message, expires_ms));
    unit_commit(qm, &unit);
}

/* Begins the prepared call, and counts the turns of the event loop until it is done. */
static inline int turns_for(struct program *program, mqi_verb *verb)
{
    int turns = 0;
    program->app.finished = false;
    machine_enter(machine);
    verb(program->app.connection, &program->app.call);
    for (; !program->app.finished; turns++) {
        assert_in_range(turns, 0, 100000);
        sim_disk_drain(machine->disk);
        node_turn(machine->node);
    }
    return turns;
}

/* Ends every program. */
static inline void cut_power(void)
{
    machine_power_cut(machine);
    assert_true(machine_start(machine));
    world_settle(world);
}

static inline void start_with_seed(uint64_t seed)
{
    world = world_new(seed);
    world->cache_bytes = cache_bytes;
    world->segment_bytes = 256 * 1024;
    machine = machine_new(world, "QM1");
    mqsc("DEFINE QLOCAL(Q) MAXDEPTH(999999)");
}

static inline int start_qm1(void **state)
{
    (void)state;
    start_with_seed(1);
    return 0;
}

static inline int end_qm1(void **state)
{
    (void)state;
    world_free(world);
    writer_free(&texts);
    return 0;
}

#define ON_QM1(test) cmocka_unit_test_setup_teardown(test, start_qm1, end_qm1)

/* The second time no body stays in memory, so every use of one finishes later. */
#define run_warm_and_cold(tests)                                                                   \
    (cmocka_run_group_tests_name("warm", tests, NULL, NULL) ||                                     \
     (cache_bytes = 1, cmocka_run_group_tests_name("cold", tests, NULL, NULL)))
