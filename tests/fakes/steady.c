#include "fakes/steady.h"

#include "base/check.h"

static timer_action act;

static void think(struct mqi_call *call)
{
    struct steady *steady = CONTAINER_OF(call, struct steady, app.call);
    REQUIRE(call->reason == MQRC_NONE);
    steady->count++;
    timer_start(&steady->app.machine->world->clock, &steady->thinking, steady->think_ms, act);
}

static void act(struct timer *timer)
{
    struct steady *steady = CONTAINER_OF(timer, struct steady, thinking);
    struct mqi_call *call =
        application_prepare(&steady->app, steady->handle, steady->gets ? MQGMO_WAIT : 0);
    call->done = think;
    call->wait_ms = MQWI_UNLIMITED;
    call->match_options = MQMO_MATCH_CORREL_ID;
    call->message.md.correlation_id = steady->correlation_id;
    call->message.md.persistence = MQPER_PERSISTENT;
    call->message.data = slice_of_text("x");
    machine_enter(steady->app.machine);
    (steady->gets ? mqi_get : mqi_put)(steady->app.connection, call);
}

void steady_start(struct steady *steady, struct machine *machine, const char *queue,
                  int32_t open_options, int64_t think_ms)
{
    *steady = (struct steady){.gets = !(open_options & MQOO_OUTPUT), .think_ms = think_ms};
    application_connect(&steady->app, machine);
    REQUIRE(application_open(&steady->app, queue, "", open_options) == MQRC_NONE);
    steady->handle = steady->app.call.handle;
    timer_start(&machine->world->clock, &steady->thinking, 1, act);
}

void steady_end(struct steady *steady)
{
    timer_stop(&steady->thinking);
    application_end(&steady->app);
}
