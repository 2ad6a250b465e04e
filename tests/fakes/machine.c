#include "fakes/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/check.h"
#include "base/text.h"

#define WALL_CLOCK_START_MS INT64_C(1800000000000)

enum {
    MONOTONIC_START_MS = 1000 * 1000,
    /* More than this is something spinning. */
    ROUNDS_IN_ONE_INSTANT_MAX = 1000 * 1000,
};

static struct machine *machine_of_host(struct host *host)
{
    return CONTAINER_OF(host, struct machine, host);
}

static void log_line(struct host *host, const char *line)
{
    struct machine *machine = machine_of_host(host);
    if (!machine->world->forget_logs)
        write_format(&machine->log, "%s\n", line);
    if (machine->world->trace)
        printf("%8" PRId64 " %s: %s\n", world_elapsed_ms(machine->world), machine->name, line);
}

static void fill_randomly(struct host *host, void *out, size_t length)
{
    for (uint8_t *byte = out; length > 0; length--)
        *byte++ = (uint8_t)random_next(&machine_of_host(host)->world->random);
}

static void note_fatal(struct host *host, const char *cause)
{
    struct machine *machine = machine_of_host(host);
    machine->log_failed = true;
    fail(&machine->failure, "%s", cause);
    log_line(host, cause);
}

static void *start_listening(struct host *host, const char *address, int port, int backlog,
                             struct error *error)
{
    (void)address;
    (void)backlog;
    struct machine *machine = machine_of_host(host);
    char key[40];
    text_format(key, sizeof key, "%s(%d)", machine->address, port);
    if (map_get(&machine->world->listeners, key)) {
        fail(error, "port %d is in use", port);
        return NULL;
    }
    map_add(&machine->world->listeners, key, machine);
    return memory_copy_text(key);
}

static void stop_listening(struct host *host, void *token)
{
    map_remove(&machine_of_host(host)->world->listeners, token);
    free(token);
}

static void only_wake(struct timer *timer)
{
    (void)timer;
}

static bool linger(struct host *host, bool some_are_expected)
{
    struct machine *machine = machine_of_host(host);
    int64_t left_ms =
        machine->disk_stepped_ms + machine->world->linger_ms - machine->scheduler.now_ms;
    if (!some_are_expected || left_ms <= 0)
        return false;
    timer_start(&machine->scheduler, &machine->lingering, left_ms, only_wake);
    return true;
}

static void set_clocks(struct machine *machine)
{
    machine->scheduler.now_ms = machine->world->clock.now_ms;
    machine->scheduler.wall_ms =
        WALL_CLOCK_START_MS + machine->scheduler.now_ms + machine->clock_offset_ms;
}

static void end_node(struct machine *machine)
{
    timer_stop(&machine->disk_step);
    timer_stop(&machine->lingering);
    store_cancel_sync(&machine->flush);
    machine->frozen = false;
    if (machine->node && machine->ending)
        machine->ending(machine);
    if (machine->node)
        node_free(machine->node);
    machine->node = NULL;
    timer_stop(&machine->turn);
    REQUIRE(scheduler_next_ms(&machine->scheduler) == NEVER);
}

/* What a dying process says in freeing itself must not be heard. */
static void cut_links(struct machine *machine, bool silently)
{
    LIST_EACH (endpoint, &machine->world->endpoints, struct endpoint, node) {
        if (endpoint->machine != machine)
            continue;
        if (endpoint->other)
            endpoint->other->ends_silently = silently && endpoint->other->machine;
        endpoint_reset(endpoint);
    }
}

void machine_crash(struct machine *machine)
{
    cut_links(machine, false);
    sim_disk_crash(machine->disk);
    end_node(machine);
}

void machine_power_cut(struct machine *machine)
{
    cut_links(machine, true);
    sim_disk_power_cut(machine->disk);
    end_node(machine);
    machine->powered_off = true;
}

static bool died(struct machine *machine)
{
    if (!machine->log_failed && !sim_disk_halted(machine->disk))
        return false;
    if (machine->log_failed || random_below(&machine->world->random, 2))
        machine_crash(machine);
    else
        machine_power_cut(machine);
    return true;
}

static void step_disk(struct timer *timer)
{
    struct machine *machine = CONTAINER_OF(timer, struct machine, disk_step);
    machine_enter(machine);
    machine->disk_stepped_ms = machine->scheduler.now_ms;
    if (!machine->frozen)
        sim_disk_step(machine->disk);
    died(machine);
}

static void take_turn(struct timer *timer)
{
    struct machine *machine = CONTAINER_OF(timer, struct machine, turn);
    struct world *world = machine->world;
    if (machine->frozen)
        return;
    set_clocks(machine);
    node_turn(machine->node);
    if (died(machine))
        return;
    if (node_state(machine->node) == NODE_STOPPED) {
        end_node(machine);
        return;
    }
    if (sim_disk_busy(machine->disk) && !timer_pending(&machine->disk_step))
        timer_start(&world->clock, &machine->disk_step,
                    (int64_t)random_below(&world->random, (uint64_t)world->disk_delay_ms + 1),
                    step_disk);
    int64_t next_ms = scheduler_next_ms(&machine->scheduler);
    if (next_ms != NEVER && !timer_pending(timer))
        timer_start(&world->clock, timer, next_ms - world->clock.now_ms, take_turn);
}

struct qmgr *machine_enter(struct machine *machine)
{
    struct scheduler *clock = &machine->world->clock;
    set_clocks(machine);
    if (!timer_pending(&machine->turn) || machine->turn.due_ms > clock->now_ms)
        timer_start(clock, &machine->turn, 0, take_turn);
    return node_qmgr(machine->node);
}

static bool open_node(struct machine *machine, bool create)
{
    REQUIRE(!machine->node);
    struct qmgr_config config = {
        .name = machine->name,
        .host = &machine->host,
        .scheduler = &machine->scheduler,
        .disk = sim_disk_interface(machine->disk),
        .create = create,
        .segment_bytes = machine->world->segment_bytes,
        .cache_bytes = machine->world->cache_bytes,
    };
    machine->powered_off = machine->log_failed = false;
    machine->runs++;
    set_clocks(machine);
    machine->node = node_open(&config, &machine->network, &machine->failure);
    if (machine->node)
        machine_enter(machine);
    return machine->node != NULL;
}

bool machine_start(struct machine *machine)
{
    return open_node(machine, false);
}

/* As `covey create` does, outside the world's time. */
static void create_and_start(struct machine *machine)
{
    REQUIRE(open_node(machine, true));
    node_stop(machine->node, STOP_IMMEDIATE);
    do
        node_turn(machine->node);
    while (sim_disk_drain(machine->disk));
    REQUIRE(node_state(machine->node) == NODE_STOPPED);
    end_node(machine);
    REQUIRE(machine_start(machine));
}

struct machine *machine_with_disk(struct world *world, const char *name, struct sim_disk *disk)
{
    struct machine *machine = NEW(struct machine);
    uint32_t number = world->machine_count++;
    machine->world = world;
    machine->disk = disk;
    TEXT_COPY(machine->name, name);
    text_format(machine->address, sizeof machine->address, "198.18.%u.%u", number / 200,
                number % 200 + 1);
    machine->host = (struct host){
        log_line,         fill_randomly,           note_fatal, start_listening, stop_listening,
        .linger = linger, .name = machine->address};
    machine->network.dial = sim_link_dial;
    list_append(&world->machines, &machine->node_in_world);
    return machine;
}

struct machine *machine_new(struct world *world, const char *name)
{
    struct machine *machine =
        machine_with_disk(world, name, sim_disk_new(random_next(&world->random)));
    create_and_start(machine);
    return machine;
}

void machine_recreate(struct machine *machine)
{
    machine_crash(machine);
    sim_disk_free(machine->disk);
    machine->disk = sim_disk_new(random_next(&machine->world->random));
    create_and_start(machine);
}

void machine_stop(struct machine *machine, enum stop_mode mode)
{
    machine_enter(machine);
    node_stop(machine->node, mode);
}

void machine_freeze(struct machine *machine, bool frozen)
{
    machine->frozen = frozen;
    if (frozen || !machine->node)
        return;
    /* As epoll does, it sees its sockets before its timers. */
    LIST_EACH (endpoint, &machine->world->endpoints, struct endpoint, node) {
        if (endpoint->machine == machine)
            endpoint_wake(endpoint);
    }
    machine_enter(machine);
}

static void flushed(struct store_waiter *waiter)
{
    (void)waiter;
}

void machine_flush(struct machine *machine)
{
    store_cancel_sync(&machine->flush);
    machine->flush.durable = flushed;
    store_sync(machine_enter(machine)->store, &machine->flush);
}

bool machine_logged(struct machine *machine, const char *text)
{
    return strstr(writer_text(&machine->log), text) != NULL;
}

struct world *world_new(uint64_t seed)
{
    struct world *world = NEW(struct world);
    world->random.state = seed;
    world->clock.now_ms = MONOTONIC_START_MS;
    return world;
}

void world_advance(struct world *world, int64_t ms)
{
    int64_t end_ms = world->clock.now_ms + ms;
    for (int64_t next_ms, rounds = 0; (next_ms = scheduler_next_ms(&world->clock)) <= end_ms;) {
        rounds = next_ms > world->clock.now_ms ? 0 : rounds + 1;
        REQUIRE(rounds < ROUNDS_IN_ONE_INSTANT_MAX);
        world->clock.now_ms = MAX(world->clock.now_ms, next_ms);
        scheduler_run(&world->clock);
    }
    world->clock.now_ms = end_ms;
}

int64_t world_elapsed_ms(const struct world *world)
{
    return world->clock.now_ms - MONOTONIC_START_MS;
}

void world_settle(struct world *world)
{
    world_advance(world, 0);
}

void world_free(struct world *world)
{
    LIST_EACH (machine, &world->machines, struct machine, node_in_world) {
        sim_disk_crash(machine->disk);
        end_node(machine);
    }
    LIST_EACH (endpoint, &world->endpoints, struct endpoint, node)
        endpoint_close(endpoint);
    LIST_EACH (machine, &world->machines, struct machine, node_in_world) {
        sim_disk_free(machine->disk);
        writer_free(&machine->log);
        free(machine);
    }
    free(world);
}
