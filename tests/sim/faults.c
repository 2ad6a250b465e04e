/* What goes wrong, and the restarts that follow. */
#include "cluster/state.h"
#include "qmgr/object.h"
#include "sim/sim.h"

static void count_run(struct member *member)
{
    uint64_t *events = member->sim->events;
    const struct store_counters *store = store_counters(node_qmgr(member->machine->node)->store);
    events[EVENT_RECLAIMED] += store->segments_reclaimed;
    events[EVENT_COMPACTED] += store->bodies_copied;
    events[EVENT_TORN_TAIL] += store->torn_tails;
    events[EVENT_DISK_FULL] += store->bodies_refused;
    events[EVENT_LOG_FAILURE] += member->machine->log_failed;
    const struct cluster *cluster = node_cluster(member->machine->node);
    if (!cluster)
        return;
    events[EVENT_DOUBT] += cluster->counters.doubts_settled;
    events[EVENT_REALLOCATED] += cluster->counters.reallocated;
    events[EVENT_REFUSED] += cluster->counters.refused;
    events[EVENT_RESCUED] += cluster->counters.rescued;
    if (cluster->counters.mismatches > 0)
        sim_fail("a channel of %s stopped for an operator, though nothing was restored",
                 member->machine->name);
}

static void restart(struct timer *timer)
{
    struct member *member = CONTAINER_OF(timer, struct member, restart);
    struct sim *sim = member->sim;
    struct machine *machine = member->machine;
    bool dies = !sim->calm && sim->allowed[FAULT_DEATH_AT_DISK_STEP] && sim_one_in(sim, 2);
    if (dies)
        sim_disk_halt_after(machine->disk, sim_below(sim, 40));
    sim_trace(sim, "%s: starting", machine->name);
    uint64_t faults_before = sim_disk_counters(machine->disk)->faults;
    if (machine_start(machine)) {
        sim->events[EVENT_RESTART]++;
        check_definitions_survived(member);
        return;
    }
    if (!sim_disk_halted(machine->disk) &&
        sim_disk_counters(machine->disk)->faults == faults_before)
        sim_fail("%s cannot start: %s", machine->name, machine->failure.text);
    sim->events[EVENT_RECOVERY_CRASH]++;
    if (sim_one_in(sim, 2))
        machine_crash(machine);
    else
        machine_power_cut(machine);
    timer_start(&sim->world->clock, timer, sim_up_to(sim, 300), restart);
}

void member_ending(struct machine *machine)
{
    struct member *member = machine->context;
    struct sim *sim = member->sim;
    sim_trace(sim, "%s: ended", machine->name);
    count_run(member);
    store_cancel_sync(&member->marker_flush);
    sim->audit.memory_was_lost = true;
    timer_start(&sim->world->clock, &member->restart,
                sim_up_to(sim, sim_one_in(sim, 4) ? 8000 : 400), restart);
}

static void thaw(struct timer *timer)
{
    machine_freeze(CONTAINER_OF(timer, struct member, thaw)->machine, false);
}

static void free_space(struct timer *timer)
{
    sim_disk_set_capacity(CONTAINER_OF(timer, struct member, free_space)->machine->disk,
                          SIM_DISK_UNLIMITED);
}

static void heal_partition(struct timer *timer)
{
    struct sim *sim = CONTAINER_OF(timer, struct sim, heal_partition);
    for (size_t i = 0; i < sim->member_count; i++)
        sim->members[i].machine->side = 0;
}

static void reset_connections(struct member *member)
{
    LIST_EACH (endpoint, &member->sim->world->endpoints, struct endpoint, node) {
        if (endpoint->machine == member->machine && endpoint->other && sim_one_in(member->sim, 2))
            endpoint_reset(endpoint);
    }
}

static void harm_disk(struct member *member, enum fault fault)
{
    struct sim *sim = member->sim;
    struct sim_disk *disk = member->machine->disk;
    if (fault == FAULT_DEATH_AT_DISK_STEP) {
        sim_disk_halt_after(disk, sim_below(sim, 20));
    } else if (fault == FAULT_FULL_DISK) {
        sim_disk_set_capacity(disk, sim_disk_used_bytes(disk) + sim_below(sim, 20000));
        timer_start(&sim->world->clock, &member->free_space, sim_up_to(sim, 15000), free_space);
    } else {
        enum sim_fault kind = fault == FAULT_FAILED_READ    ? SIM_FAULT_READ
                              : fault == FAULT_FAILED_WRITE ? SIM_FAULT_WRITE
                                                            : SIM_FAULT_FLUSH;
        sim_disk_fail_after(disk, kind, sim_below(sim, 5));
    }
}

static void strike(struct member *member, enum fault fault)
{
    struct sim *sim = member->sim;
    struct machine *machine = member->machine;
    const int64_t day_ms = INT64_C(24) * 3600 * 1000;
    switch (fault) {
    case FAULT_CRASH:
        machine_crash(machine);
        break;
    case FAULT_POWER_CUT:
        machine_power_cut(machine);
        break;
    case FAULT_STOP:
        machine_stop(machine, sim_one_in(sim, 3) ? STOP_IMMEDIATE : STOP_QUIESCE);
        break;
    case FAULT_PARTITION:
        for (size_t i = 0; i < sim->member_count; i++)
            sim->members[i].machine->side = (int)sim_below(sim, 2);
        timer_start(&sim->world->clock, &sim->heal_partition, sim_up_to(sim, 12000),
                    heal_partition);
        break;
    case FAULT_RESET:
        reset_connections(member);
        break;
    case FAULT_FREEZE:
        machine_freeze(machine, true);
        timer_start(&sim->world->clock, &member->thaw, sim_up_to(sim, 9000), thaw);
        break;
    case FAULT_CLOCK_JUMP:
        machine->clock_offset_ms =
            (sim_up_to(sim, 2000) - 1000) * (sim_one_in(sim, 2) ? 10 : day_ms / 5);
        break;
    default:
        if (fault <= FAULT_FULL_DISK)
            harm_disk(member, fault);
        else if (node_state(machine->node) <= NODE_READY)
            administer(member, fault);
    }
}

static void next_fault(struct timer *timer)
{
    struct sim *sim = CONTAINER_OF(timer, struct sim, next_fault);
    struct member *member = sim_any_member(sim);
    enum fault fault = (enum fault)sim_below(sim, FAULT_KINDS);
    if (sim->allowed[fault] && member->machine->node && !member->machine->frozen) {
        sim_trace(sim, "%s: fault %d", member->machine->name, fault);
        strike(member, fault);
    }
    timer_start(&sim->world->clock, timer,
                sim_up_to(sim, sim_one_in(sim, 4) ? 10 : sim->fault_gap_ms), next_fault);
}

void faults_begin(struct sim *sim)
{
    bool nothing_ends = sim_one_in(sim, 5); /* then non-persistent messages must all arrive too */
    for (int fault = 0; fault < FAULT_KINDS; fault++)
        sim->allowed[fault] = sim_one_in(sim, fault == FAULT_FAILED_READ ? 8 : 2) &&
                              !(nothing_ends && fault <= FAULT_STOP);
    sim->fault_gap_ms = 100 + sim_up_to(sim, 600);
    timer_start(&sim->world->clock, &sim->next_fault, sim_up_to(sim, 1000), next_fault);
}

static bool all_ready(const struct sim *sim)
{
    for (size_t i = 0; i < sim->member_count; i++) {
        const struct node *node = sim->members[i].machine->node;
        if (!node || node_state(node) != NODE_READY)
            return false;
    }
    return true;
}

/* A body that could not be read is set aside until the next start. */
static void restart_if_set_aside(struct machine *machine)
{
    uint32_t set_aside = 0;
    MAP_EACH (queue, &node_qmgr(machine->node)->objects[CLASS_QUEUE], struct object)
        set_aside += queue->queue ? object_queue_status(queue).damaged : 0;
    if (set_aside > 0)
        machine_stop(machine, STOP_QUIESCE);
}

static void await_all(struct sim *sim)
{
    for (int waits = 0; world_advance(sim->world, 100), !all_ready(sim); waits++) {
        if (waits == 600)
            sim_fail("the queue managers are not all running a minute after the last fault");
    }
}

void faults_end(struct sim *sim)
{
    sim_trace(sim, "the faults end");
    sim->calm = true;
    timer_stop(&sim->next_fault);
    timer_stop(&sim->heal_partition);
    heal_partition(&sim->heal_partition);
    for (size_t i = 0; i < sim->member_count; i++) {
        struct member *member = &sim->members[i];
        timer_stop(&member->thaw);
        timer_stop(&member->free_space);
        thaw(&member->thaw);
        free_space(&member->free_space);
        sim_disk_cancel_faults(member->machine->disk);
    }
    await_all(sim);
    for (size_t i = 0; i < sim->member_count; i++)
        restart_if_set_aside(sim->members[i].machine);
    await_all(sim);
    for (size_t i = 0; i < sim->member_count; i++)
        administrator_tidy(&sim->members[i]);
}
