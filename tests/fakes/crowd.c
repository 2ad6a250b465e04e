#include "fakes/crowd.h"

#include <stdlib.h>

#include "base/check.h"
#include "base/text.h"

enum {
    PATIENCE_MS = 60 * 1000,
    STEP_MS = 10,
};

static void name_queue(mq_name name, size_t member, size_t queue)
{
    text_format(name, sizeof(mq_name), "Q%04zu.%02zu", member, queue);
}

static void define_member(struct crowd *crowd, size_t index)
{
    struct machine *machine = crowd->members[index];
    REQUIRE(machine_start(machine));
    if (index < 2)
        machine_run(machine, "ALTER QMGR REPOS(C)");
    member_define_receiver(machine, "CLUSTER(C)");
    member_define_sender(machine, crowd->members[(index + 1) % 2], "CLUSTER(C)");
    for (size_t queue = 0; queue < crowd->queues_each; queue++) {
        mq_name name;
        name_queue(name, index, queue);
        machine_run(machine, "DEFINE QLOCAL(%s) CLUSTER(C)", name);
    }
    machine_crash(machine);
}

struct crowd crowd_define(size_t count, size_t queues_each)
{
    struct crowd crowd = {world_new(1), count, queues_each,
                          memory_zeroed(count, sizeof(struct machine *))};
    crowd.world->segment_bytes = 64 * 1024;
    crowd.world->forget_logs = true;
    for (size_t i = 0; i < count; i++) {
        mq_name name;
        text_format(name, sizeof name, "M%04zu", i);
        crowd.members[i] = member_listening(crowd.world, name);
        machine_crash(crowd.members[i]);
    }
    for (size_t i = 0; i < count; i++)
        define_member(&crowd, i);
    return crowd;
}

void crowd_form(struct crowd *crowd)
{
    for (size_t i = 0; i < crowd->count; i++) {
        crowd->members[i]->bytes_exchanged = 0;
        REQUIRE(machine_start(crowd->members[i]));
    }
    size_t facts = crowd->count * (1 + crowd->queues_each);
    for (int waited_ms = 0; member_fact_count(crowd->members[0]) < facts ||
                            member_fact_count(crowd->members[1]) < facts;
         waited_ms += STEP_MS) {
        REQUIRE(waited_ms < PATIENCE_MS);
        world_advance(crowd->world, STEP_MS);
    }
}

void crowd_use(struct crowd *crowd)
{
    for (size_t i = 0; i < crowd->count; i++) {
        size_t next = (i + 1) % crowd->count;
        mq_name queue;
        name_queue(queue, next, 0);
        struct application app;
        application_connect(&app, crowd->members[i]);
        REQUIRE(application_open(&app, queue, "", MQOO_OUTPUT) == MQRC_NONE);
        REQUIRE(application_put(&app, app.call.handle, 0, MQPER_PERSISTENT, "hello") == MQRC_NONE);
        application_end(&app);
        REQUIRE(machine_depth(crowd->members[next], queue) == 1);
    }
}

struct crowd_cost crowd_cost(const struct crowd *crowd)
{
    struct crowd_cost cost = {0};
    for (size_t i = 2; i < crowd->count; i++) {
        cost.facts = MAX(cost.facts, member_fact_count(crowd->members[i]));
        cost.bytes = MAX(cost.bytes, crowd->members[i]->bytes_exchanged);
    }
    return cost;
}

void crowd_free(struct crowd *crowd)
{
    world_free(crowd->world);
    free(crowd->members);
}
