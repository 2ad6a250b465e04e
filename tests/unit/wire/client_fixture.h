/* A world with one queue manager, for the tests of client sessions. */
#pragma once

#include "unit/unit.h"

#include "fakes/scripted_client.h"
#include "mq/options.h"
#include "qmgr/object.h"

static struct world *world;
static struct machine *machine;

static inline int start_world(void **state)
{
    (void)state;
    world = world_new(1);
    machine = scripted_machine(world);
    return 0;
}

static inline int end_world(void **state)
{
    (void)state;
    world_free(world);
    return 0;
}

#define IN_WORLD(test) cmocka_unit_test_setup_teardown(test, start_world, end_world)

static inline struct queue_status status_of(const char *queue)
{
    world_settle(world);
    return object_queue_status(object_find(machine_enter(machine), CLASS_QUEUE, queue));
}

static inline bool is_closed(const struct scripted_client *client)
{
    world_settle(world);
    return client->endpoint->closed;
}

static inline void put_data(struct scripted_client *client, int32_t handle, struct slice data)
{
    scripted_put(client, handle, 0, data);
    assert_int_equal(scripted_reply(client, FAP_MQPUT).reason, MQRC_NONE);
}

static inline void expect_data(const struct scripted_client *client, struct slice data)
{
    assert_true(client->arrived.length >= data.length);
    assert_memory_equal(client->arrived.bytes + client->arrived.length - data.length, data.bytes,
                        data.length);
}
