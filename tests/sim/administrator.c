/* An administrator who changes things under load. */
#include <stdarg.h>
#include <stdio.h>

#include "admin/command.h"
#include "admin/mqsc.h"
#include "qmgr/object.h"
#include "sim/sim.h"

bool member_command(struct member *member, const char *format, ...)
{
    char text[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct admin admin = {machine_enter(member->machine), node_cluster(member->machine->node)};
    enum mqsc_outcome outcome = mqsc_run(&admin, text, NULL);
    sim_trace(member->sim, "%s: %s%s", member->machine->name, text,
              outcome == MQSC_DONE ? "" : " (failed)");
    if (outcome == MQSC_SYNTAX_ERROR)
        sim_fail("the simulator's own command is wrong: %s", text);
    machine_flush(member->machine);
    return outcome == MQSC_DONE;
}

static void marker_acknowledged(struct store_waiter *flush)
{
    struct member *member = CONTAINER_OF(flush, struct member, marker_flush);
    member->marker_acknowledged = member->marker_written;
}

static void write_marker(struct member *member)
{
    member_command(member, "ALTER QLOCAL(DEAD) BOTHRESH(%d)", ++member->marker_written);
    store_cancel_sync(&member->marker_flush);
    member->marker_flush.durable = marker_acknowledged;
    store_sync(node_qmgr(member->machine->node)->store, &member->marker_flush);
}

void check_definitions_survived(struct member *member)
{
    const struct object *queue = object_find(node_qmgr(member->machine->node), CLASS_QUEUE, "DEAD");
    if (!queue || attr_int(queue->attributes, ATTR_BOTHRESH) < member->marker_acknowledged)
        sim_fail("%s has lost a definition that it acknowledged", member->machine->name);
}

static void alter(struct member *member)
{
    struct sim *sim = member->sim;
    const char *queue = queue_names[sim_below(sim, QUEUE_DEAD)];
    const char *name = member->machine->name;
    int level = (int)sim_below(sim, 3);
    switch (sim_below(sim, 8)) {
    case 0:
        member_command(member, "ALTER QLOCAL(%s) CLWLRANK(%d) CLWLPRTY(%d)", queue, level / 2,
                       level % 2);
        break;
    case 1:
        member_command(member, "ALTER QLOCAL(%s) PUT(%s)", queue, level ? "DISABLED" : "ENABLED");
        break;
    case 2:
    case 3:
        member_command(member, "ALTER QLOCAL(%s) MAXDEPTH(%d)", queue, level ? 3 * level : 100000);
        break;
    case 4:
        member_command(member, "ALTER CHANNEL(TO.%s) CHLTYPE(CLUSRCVR) CLWLWGHT(%d) BATCHSZ(%d)",
                       name, 10 + 40 * level, 1 + 20 * level);
        break;
    case 6:
        member_command(member, "ALTER QLOCAL(%s) MAXMSGL(%d)", queue,
                       level ? 150 * level : 4194304);
        break;
    case 5:
        member_command(member, "ALTER QMGR CLWLUSEQ(%s) DEFCLXQ(%s)", level ? "ANY" : "LOCAL",
                       level == 1 ? "CHANNEL" : "SCTQ");
        break;
    default:
        member_command(member, "ALTER QLOCAL(%s) GET(%s)", queue, level ? "ENABLED" : "DISABLED");
    }
}

static void command_channel(struct member *member, size_t target, const char *verb,
                            const char *rest)
{
    if (target < member->sim->member_count)
        member_command(member, "%s CHANNEL(TO.%s) %s", verb,
                       member->sim->members[target].machine->name, rest);
    else
        member_command(member, "%s CHANNEL(PLAIN%zu) %s", verb, target - member->sim->member_count,
                       rest);
}

static void start_stopped_channels(struct member *member)
{
    for (size_t target = 0; target < ARRAY_LENGTH(member->channel_was_stopped); target++) {
        if (member->channel_was_stopped[target])
            command_channel(member, target, "START", "");
    }
}

/* The two plain senders share a transmission queue, and take it over from each other. */
static void swap_plain_channels(struct member *member)
{
    size_t first = member->sim->member_count;
    size_t stopped = sim_below(member->sim, PLAIN_CHANNELS);
    member->channel_was_stopped[first] = member->channel_was_stopped[first + 1] = true;
    command_channel(member, first + stopped, "STOP", "");
    command_channel(member, first + 1 - stopped, "START", "");
}

static void stop_or_start_channel(struct member *member)
{
    struct sim *sim = member->sim;
    if (member == &sim->members[0] && sim_one_in(sim, 2)) {
        swap_plain_channels(member);
        return;
    }
    size_t target = sim_below(sim, sim->member_count + PLAIN_CHANNELS);
    if (sim_one_in(sim, 2)) {
        start_stopped_channels(member);
        return;
    }
    member->channel_was_stopped[target] = true;
    command_channel(member, target, "STOP", sim_one_in(sim, 3) ? "STATUS(INACTIVE)" : "");
    if (sim_one_in(sim, 3))
        command_channel(member, target, "START", "");
}

static void change_repository(struct member *member)
{
    struct sim *sim = member->sim;
    int spare = (int)sim_below(sim, 3);
    switch (sim_below(sim, 6)) {
    case 0:
        member_command(member, "REFRESH CLUSTER(C) REPOS(%s)", spare ? "NO" : "YES");
        break;
    case 1:
    case 2:
        member_command(member, "DELETE QLOCAL(SPARE%d)", spare);
        break;
    default:
        member_command(member, "DEFINE QLOCAL(SPARE%d) CLUSTER(C) DEFPRTY(%d) REPLACE", spare,
                       (int)sim_below(sim, 10));
    }
}

void administer(struct member *member, enum fault fault)
{
    struct sim *sim = member->sim;
    bool suspends = fault == FAULT_SUSPEND || fault == FAULT_DRAIN;
    if (suspends && sim_one_in(sim, 2)) {
        member_command(member, "RESUME QMGR CLUSTER(C)");
    } else if (fault == FAULT_SUSPEND) {
        member_command(member, "SUSPEND QMGR CLUSTER(C) MODE(%s)",
                       sim_one_in(sim, 3) ? "FORCE" : "QUIESCE");
    } else if (fault == FAULT_DRAIN) {
        sim->events[EVENT_DRAIN] += member_command(member, "SUSPEND QMGR CLUSTER(C) MODE(DRAIN)");
    } else if (fault == FAULT_STOP_CHANNEL) {
        stop_or_start_channel(member);
    } else if (fault == FAULT_REPOSITORY) {
        change_repository(member);
    } else {
        alter(member);
    }
    write_marker(member);
}

void administrator_tidy(struct member *member)
{
    member_command(member, "RESUME QMGR CLUSTER(C)");
    start_stopped_channels(member);
    for (int queue = 0; queue < QUEUE_DEAD; queue++) {
        if (member->hosts[queue])
            member_command(
                member,
                "ALTER QLOCAL(%s) PUT(ENABLED) GET(ENABLED) MAXDEPTH(100000) MAXMSGL(4194304)%s",
                queue_names[queue], queue == QUEUE_HELD ? " RESCUE(NO)" : "");
    }
}
