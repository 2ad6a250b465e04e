#include "fakes/application.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "admin/command.h"
#include "base/check.h"
#include "base/text.h"

enum {
    PATIENCE_MS = 10 * 60 * 1000
};

__attribute__((format(printf, 3, 0))) static enum mqsc_outcome
run_formatted(struct machine *machine, struct writer *report, const char *format, va_list arguments)
{
    char *text = NULL;
    REQUIRE(vasprintf(&text, format, arguments) >= 0);
    struct admin admin = {machine_enter(machine), node_cluster(machine->node)};
    enum mqsc_outcome outcome = mqsc_run(&admin, text, report);
    free(text);

    machine_flush(machine);
    world_settle(machine->world);
    return outcome;
}

enum mqsc_outcome machine_mqsc(struct machine *machine, struct writer *report, const char *format,
                               ...)
{
    va_list arguments;
    va_start(arguments, format);
    enum mqsc_outcome outcome = run_formatted(machine, report, format, arguments);
    va_end(arguments);
    return outcome;
}

void machine_run(struct machine *machine, const char *format, ...)
{
    struct writer report = {0};
    va_list arguments;
    va_start(arguments, format);
    enum mqsc_outcome outcome = run_formatted(machine, &report, format, arguments);
    va_end(arguments);
    if (outcome != MQSC_DONE)
        fprintf(stderr, "%s: %s\n%s", machine->name, format, writer_text(&report));
    REQUIRE(outcome == MQSC_DONE);
    writer_free(&report);
}

uint32_t machine_depth(struct machine *machine, const char *queue)
{
    const struct object *object = object_find_type(node_qmgr(machine->node), OBJECT_QLOCAL, queue);
    REQUIRE(object != NULL);
    return object_queue_status(object).depth;
}

void application_connect(struct application *app, struct machine *machine)
{
    static const struct identity identity = {.user = "tester", .administrator = true};
    static const struct mqi_application program = {"test", MQAT_UNIX, MQCCSI_UTF8};
    *app = (struct application){.machine = machine};
    app->connection = mqi_connect_as(machine_enter(machine), &identity, &program);
}

void application_end(struct application *app)
{
    if (!app->connection)
        return;
    machine_enter(app->machine);
    mqi_abandon(app->connection);
    app->connection = NULL;
    application_prepare(app, 0, 0);
}

static void note_done(struct mqi_call *call)
{
    CONTAINER_OF(call, struct application, call)->finished = true;
}

struct mqi_call *application_prepare(struct application *app, int32_t handle, int32_t options)
{
    blob_release(app->call.storage);
    app->call = (struct mqi_call){
        .done = note_done,
        .handle = handle,
        .options = options,
        .object.type = MQOT_Q,
        .message.md = mqmd_default,
        .buffer_length = UINT32_MAX,
    };
    return &app->call;
}

void application_begin(struct application *app, mqi_verb *verb)
{
    app->finished = false;
    machine_enter(app->machine);
    verb(app->connection, &app->call);
    world_settle(app->machine->world);
}

enum reason application_wait(struct application *app)
{
    struct world *world = app->machine->world;
    int64_t deadline_ms = world->clock.now_ms + PATIENCE_MS;
    while (!app->finished) {
        int64_t next_ms = scheduler_next_ms(&world->clock);
        REQUIRE(next_ms < deadline_ms);
        world_advance(world, next_ms - world->clock.now_ms);
    }
    return app->call.reason;
}

enum reason application_call(struct application *app, mqi_verb *verb)
{
    application_begin(app, verb);
    return application_wait(app);
}

enum reason application_open(struct application *app, const char *queue, const char *qmgr,
                             int32_t options)
{
    struct mqi_call *call = application_prepare(app, 0, options);
    TEXT_COPY(call->object.name, queue);
    TEXT_COPY(call->object.qmgr, qmgr);
    TEXT_COPY(call->object.dynamic_name, "TEST.*");
    return application_call(app, mqi_open);
}

enum reason application_put(struct application *app, int32_t handle, int32_t options,
                            int32_t persistence, const char *text)
{
    struct mqi_call *call = application_prepare(app, handle, options);
    call->message.md.persistence = persistence;
    call->message.data = slice_of_text(text);
    return application_call(app, mqi_put);
}

enum reason application_get(struct application *app, int32_t handle, int32_t options)
{
    application_prepare(app, handle, options);
    return application_call(app, mqi_get);
}
