/* A run from start to end: build a cluster, load it under faults, let it heal, and check. */
#include <stdlib.h>

#include "base/text.h"
#include "qmgr/object.h"
#include "sim/coordinator.h"
#include "sim/worker.h"

enum {
    HEALING_MS_MAX = 120 * 1000,
    CHECK_EVERY_MS = 250,
};

const char *const queue_names[QUEUE_KINDS] = {"PLAIN", "DIRECT",     "RESCUED", "HELD",
                                              "DEAD",  "SUBSCRIBED", "NEWS"};

static void choose_world(struct sim *sim)
{
    static const size_t cache_sizes[] = {1, 4096, 65536, 1 << 20};
    struct world *world = sim->world;
    world->network_delay_ms = sim_up_to(sim, 30);
    world->disk_delay_ms = sim_up_to(sim, 20);
    world->linger_ms = world->disk_delay_ms;
    world->split_deliveries = sim_one_in(sim, 2);
    world->segment_bytes = 16384U << sim_below(sim, 4);
    world->cache_bytes = cache_sizes[sim_below(sim, ARRAY_LENGTH(cache_sizes))];
    world->forget_logs = true;
    sim->member_count = MEMBERS_MIN + sim_below(sim, MEMBERS_MAX - MEMBERS_MIN + 1);
    sim->think_ms = 400 + sim_up_to(sim, 1200);
}

static void choose_hosts(struct sim *sim)
{
    for (int queue = 0; queue < QUEUE_DEAD; queue++) {
        for (uint64_t instances = 2 + sim_below(sim, 2); instances > 0; instances--)
            sim_any_member(sim)->hosts[queue] = true;
    }
    sim->members[1].hosts[QUEUE_PLAIN] = true; /* the plain channels lead there */
}

static void define_queues(struct member *member)
{
    struct sim *sim = member->sim;
    for (int queue = 0; queue < QUEUE_DEAD; queue++) {
        const char *rescue = queue < QUEUE_RESCUED ? "NO" : sim_one_in(sim, 3) ? "YES" : "ALL";
        if (member->hosts[queue])
            member_command(
                member, "DEFINE QLOCAL(%s) CLUSTER(C) MAXDEPTH(%d) RESCUE(%s) RESCUEINT(%d)",
                queue_names[queue], sim_one_in(sim, 5) ? 2 + (int)sim_below(sim, 20) : 100000,
                rescue, (int)sim_below(sim, 2));
    }
    member_command(member, "DEFINE QLOCAL(DEAD) MAXDEPTH(100000)");
    member->hosts[QUEUE_DEAD] = sim_one_in(sim, 3);
    if (member->hosts[QUEUE_DEAD])
        member_command(member, "ALTER QMGR DEADQ(DEAD)");
}

static void define_topic(struct member *member)
{
    member->hosts[QUEUE_SUBSCRIBED] = member->hosts[QUEUE_MANAGED] = true;
    member_command(member, "DEFINE TOPIC(NEWS) TOPICSTR('news')");
    member_command(member, "DEFINE QALIAS(NEWS) TARGET(NEWS) TARGTYPE(TOPIC)");
    member_command(member, "DEFINE QLOCAL(SUBSCRIBED) MAXDEPTH(100000)");
    member_command(member, "DEFINE SUB(DEFINED) TOPICOBJ(NEWS) DEST(SUBSCRIBED)");
}

static void define_channels(struct member *member, size_t index)
{
    struct sim *sim = member->sim;
    const struct machine *machine = member->machine;
    const struct machine *repository =
        sim->members[index < FULL_REPOSITORIES ? 1 - index : sim_below(sim, FULL_REPOSITORIES)]
            .machine;
    if (index < FULL_REPOSITORIES)
        member_command(member, "ALTER QMGR REPOS(C)");
    member_command(member, "DEFINE LISTENER(TCP) TRPTYPE(TCP) CONTROL(QMGR)");
    member_command(member, "START LISTENER(TCP)");
    member_command(member,
                   "DEFINE CHANNEL(TO.%s) CHLTYPE(CLUSRCVR) CONNAME('%s') CLUSTER(C) BATCHSZ(%d) "
                   "MRRTY(%d) MRTMR(%d) DISCINT(%d)",
                   machine->name, machine->address,
                   sim_one_in(sim, 2) ? 50 : 1 + (int)sim_below(sim, 4), (int)sim_below(sim, 6),
                   50 + (int)sim_below(sim, 500), sim_one_in(sim, 3) ? 1 : 6000);
    member_command(member, "DEFINE CHANNEL(TO.%s) CHLTYPE(CLUSSDR) CONNAME('%s') CLUSTER(C)",
                   repository->name, repository->address);
    for (int plain = 0; index == 1 && plain < PLAIN_CHANNELS; plain++)
        member_command(member, "DEFINE CHANNEL(PLAIN%d) CHLTYPE(RCVR) MRTMR(200)", plain);
    if (index != 0)
        return;
    member_command(member, "DEFINE QLOCAL(XMITQ) USAGE(XMITQ) MAXDEPTH(100000)");
    member_command(member, "DEFINE QREMOTE(ONWARD) RNAME(PLAIN) RQMNAME(%s) XMITQ(XMITQ)",
                   repository->name);
    for (int plain = 0; plain < PLAIN_CHANNELS; plain++)
        member_command(member, "DEFINE CHANNEL(PLAIN%d) CHLTYPE(SDR) CONNAME('%s') XMITQ(XMITQ)",
                       plain, repository->address);
    member_command(member, "START CHANNEL(PLAIN0)");
}

static void build_cluster(struct sim *sim)
{
    for (size_t i = 0; i < sim->member_count; i++) {
        struct member *member = &sim->members[i];
        mq_name name;
        text_format(name, sizeof name, "QM%zu", i);
        member->sim = sim;
        member->machine = machine_new(sim->world, name);
        member->machine->context = member;
        member->machine->ending = member_ending;
    }
    choose_hosts(sim);
    for (size_t i = 0; i < sim->member_count; i++) {
        define_queues(&sim->members[i]);
        define_channels(&sim->members[i], i);
    }
    define_topic(sim_any_member(sim));
    for (size_t i = 0; i < sim->member_count; i++) {
        while (store_dirty(node_qmgr(sim->members[i].machine->node)->store))
            world_advance(sim->world, 5);
    }
}

/* With `held_too` false, the queue that is read last need only have nothing on the move. */
static bool queues_drained(const struct sim *sim, bool held_too, struct error *remains)
{
    for (size_t i = 0; i < sim->member_count; i++) {
        const struct qmgr *qm = node_qmgr(sim->members[i].machine->node);
        MAP_EACH (queue, &qm->objects[CLASS_QUEUE], struct object) {
            struct queue_status status =
                queue->queue ? object_queue_status(queue) : (struct queue_status){0};
            bool may_hold = !held_too && text_equal(queue->name, queue_names[QUEUE_HELD]);
            if ((status.depth > 0 && !may_hold) || status.uncommitted > 0 || status.damaged > 0)
                return fail(remains, "%s on %s has depth %u, %u uncommitted and %u set aside",
                            queue->name, qm->name, status.depth, status.uncommitted,
                            status.damaged);
        }
    }
    if (!coordinators_at_rest(sim))
        return fail(remains, "a prepared branch has had no verdict");
    return workers_at_rest(sim) || fail(remains, "an application is still waiting for a reply");
}

static void await_healing(struct sim *sim, bool held_too)
{
    struct error remains;
    /* Twice running, since a reply may be on its way with the last message. */
    for (int64_t waited_ms = 0, quiet = 0; quiet < 2; waited_ms += CHECK_EVERY_MS) {
        world_advance(sim->world, CHECK_EVERY_MS);
        for (size_t i = 0; i < sim->member_count; i++) {
            if (!sim->members[i].machine->node)
                sim_fail("%s ended by itself: %s", sim->members[i].machine->name,
                         sim->members[i].machine->failure.text);
        }
        quiet = queues_drained(sim, held_too, &remains) && repositories_agree(sim, &remains)
                    ? quiet + 1
                    : 0;
        if (quiet == 0 && waited_ms > HEALING_MS_MAX)
            sim_fail("two minutes after the last fault, %s", remains.text);
    }
}

/* Nothing that was consumed may come back after one more power cut. */
static void check_emptiness_lasts(struct sim *sim)
{
    bool memory_was_lost = sim->audit.memory_was_lost;
    for (size_t i = 0; i < sim->member_count; i++)
        machine_power_cut(sim->members[i].machine);
    faults_end(sim);
    await_healing(sim, true);
    sim->audit.memory_was_lost = memory_was_lost;
}

uint64_t sim_run(uint64_t seed, bool trace, uint64_t events[EVENT_KINDS])
{
    struct sim *sim = NEW(struct sim);
    sim->world = world_new(random_mix(seed));
    sim->world->trace = trace;
    choose_world(sim);
    build_cluster(sim);
    faults_begin(sim);
    workers_begin(sim);
    coordinators_begin(sim);
    world_advance(sim->world, 10000 + sim_up_to(sim, 20000));
    faults_end(sim);
    await_healing(sim, false);
    workers_read_held_queues(sim);
    await_healing(sim, true);
    uint64_t restarts = sim->events[EVENT_RESTART];
    check_emptiness_lasts(sim);

    struct audit_totals totals = audit_conclude(&sim->audit);
    sim->events[EVENT_RESTART] = restarts;
    sim->events[EVENT_MESSAGE] = totals.delivered;
    sim->events[EVENT_CUT_COMMITTED] = totals.cut_off[FATE_COMMITTED];
    sim->events[EVENT_CUT_BACKED_OUT] = totals.cut_off[FATE_BACKED_OUT];
    uint64_t digest = sim->audit.digest ^ sim->world->random.state;
    workers_free(sim);
    coordinators_free(sim);
    world_free(sim->world);
    for (int event = 0; event < EVENT_KINDS; event++)
        events[event] += sim->events[event];
    audit_free(&sim->audit);
    free(sim);
    return digest;
}
