/* Random work and random faults. After every restart the log must hold the state at one of the
 * pumps since the last acknowledgement, with every body right. STORE_SEEDS=FIRST,COUNT runs
 * other seeds. */
#include <inttypes.h>
#include <stdio.h>

#include "fakes/store_rig.h"
#include "store/array.h"
#include "store/verify.h"
#include "unit/unit.h"

enum {
    SEEDS = 100,
    TURNS = 1500,
    WAITERS = 4,
    READS = 3,
};

struct sync {
    struct store_waiter waiter;
    struct model *model;
    size_t state;
};

struct reading {
    struct store_read read;
    struct model *model;
    struct thing thing; /* a copy, since the thing may go */
};

struct model {
    uint64_t seed;
    struct random random;
    struct rig *rig;
    ARRAY_OF(uint64_t) states; /* the fingerprint at each pump of this run */
    size_t acknowledged;
    struct sync syncs[WAITERS];
    struct reading readings[READS];
    size_t depth; /* that the work tends to */
    size_t body_bytes;
    bool reads_may_fail;
};

static struct store_counters totals;
static uint64_t recoveries_cut_short;

#define EXPECT(model, condition)                                                                   \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (print_error("STORE_SEEDS=%" PRIu64 ",1: %s\n%s%s\n", (model)->seed, #condition,        \
                        writer_text(&(model)->rig->reports), (model)->rig->error.text),            \
            abort()))

static uint64_t below(struct model *model, uint64_t bound)
{
    return random_below(&model->random, bound);
}

static void acknowledge(struct store_waiter *waiter)
{
    struct sync *sync = CONTAINER_OF(waiter, struct sync, waiter);
    EXPECT(sync->model, sync->state >= sync->model->acknowledged);
    sync->model->acknowledged = sync->state;
}

static void check_body(struct store_read *read, struct blob *body)
{
    struct reading *reading = CONTAINER_OF(read, struct reading, read);
    size_t length = store_body_length(&reading->thing.item);
    EXPECT(reading->model, body ? rig_body_is_right(&reading->thing, body, length)
                                : reading->model->reads_may_fail);
    blob_release(body);
}

/* Mostly the oldest, as from a queue. */
static struct thing *pick(struct model *model)
{
    struct rig *rig = model->rig;
    struct thing *thing = rig_oldest(rig);
    uint64_t skip = below(model, 3) ? MIN(model->seed % 4, rig->thing_count - 1)
                                    : below(model, rig->thing_count);
    for (; thing && skip > 0; skip--)
        thing = LIST_NEXT_ITEM(&rig->things, thing, struct thing, node);
    return thing;
}

static size_t body_length(struct model *model)
{
    return below(model, 100) == 0 ? below(model, 100000) : below(model, model->body_bytes);
}

static void add_thing(struct model *model)
{
    struct thing *thing = rig_add(model->rig);
    thing->saved.padding = (uint32_t)below(model, below(model, 300) == 0 ? 40000 : 120);
    if (below(model, 8) > 0 && !rig_put_body(model->rig, thing, body_length(model)))
        rig_remove(model->rig, thing);
    else if (below(model, 6) > 0)
        rig_save(model->rig, thing);
}

static void store_again(struct model *model, struct thing *thing)
{
    uint64_t id = thing->item.id;
    rig_remove(model->rig, thing);
    thing = rig_add(model->rig);
    thing->item.id = id;
    rig_put_body(model->rig, thing, body_length(model));
    rig_save(model->rig, thing);
}

static void add_body(struct model *model, struct thing *thing)
{
    if (rig_put_body(model->rig, thing, body_length(model)) && thing->saved.version)
        rig_save(model->rig, thing);
}

static void start_read(struct model *model, const struct thing *thing)
{
    struct reading *reading = &model->readings[below(model, READS)];
    store_cancel_read(&reading->read);
    *reading = (struct reading){{.done = check_body}, model, *thing};
    store_read_body(model->rig->store, &thing->item, &reading->read);
}

static void change_something(struct model *model)
{
    struct rig *rig = model->rig;
    struct thing *thing = pick(model);
    uint64_t choice = below(model, 100);
    if (!thing || choice < (rig->thing_count < model->depth ? 60 : 15))
        add_thing(model);
    else if (choice < 80)
        rig_remove(rig, thing);
    else if (choice < 88)
        rig_save(rig, thing);
    else if (choice < 90)
        store_again(model, thing);
    else if (store_has_body(&thing->item))
        start_read(model, thing);
    else
        add_body(model, thing);
}

static void take_turn(struct model *model)
{
    for (uint64_t count = below(model, below(model, 20) ? 4 : 100); count > 0; count--)
        change_something(model);
    ARRAY_NEXT(model->states) = model->rig->fingerprint;
    struct sync *sync = &model->syncs[below(model, WAITERS)];
    if (below(model, 2) && !list_linked(&sync->waiter.node)) {
        *sync = (struct sync){{.durable = acknowledge}, model, model->states.count - 1};
        store_sync(model->rig->store, &sync->waiter);
    }
    rig_pump(model->rig);
    for (uint64_t count = below(model, 8); count > 0 && !model->rig->failed; count--) {
        sim_disk_step(model->rig->disk);
        rig_pump(model->rig);
    }
}

static void plan_fault(struct model *model, uint64_t horizon)
{
    uint64_t kind = below(model, SIM_FAULT_COUNT + 2);
    if (kind >= SIM_FAULT_COUNT)
        sim_disk_halt_after(model->rig->disk, below(model, horizon * 4));
    else
        sim_disk_fail_after(model->rig->disk, (enum sim_fault)kind, below(model, horizon));
    model->reads_may_fail |= kind == SIM_FAULT_READ;
}

static void end_run(struct model *model)
{
    if (below(model, 2))
        rig_power_cut(model->rig);
    else
        rig_crash(model->rig);
}

static void add_to_totals(const struct store_counters *counters)
{
    totals.segments_reclaimed += counters->segments_reclaimed;
    totals.indexes_written += counters->indexes_written;
    totals.bodies_copied += counters->bodies_copied;
    totals.descriptions_copied += counters->descriptions_copied;
    totals.bodies_refused += counters->bodies_refused;
    totals.torn_tails += counters->torn_tails;
}

static void check_recovered(struct model *model)
{
    struct rig *rig = model->rig;
    size_t state = model->acknowledged;
    while (state < model->states.count && model->states.at[state] != rig->fingerprint)
        state++;
    EXPECT(model, state < model->states.count);
    LIST_EACH (thing, &rig->things, struct thing, node)
        EXPECT(model, thing->saved.has_body == store_has_body(&thing->item));
    /* What recovery showed counts as acknowledged. */
    model->states.count = model->acknowledged = 0;
    ARRAY_NEXT(model->states) = rig->fingerprint;
}

/* No crash may leave anything that looks like damage. */
static void verify(struct model *model)
{
    struct findings findings = {0};
    EXPECT(model, log_verify(sim_disk_interface(model->rig->disk), &findings, &model->rig->error));
    EXPECT(model, findings_clean(&findings));
}

static void restart(struct model *model)
{
    struct rig *rig = model->rig;
    add_to_totals(store_counters(rig->store));
    end_run(model);
    memset(model->syncs, 0, sizeof model->syncs);
    memset(model->readings, 0, sizeof model->readings);
    rig->reports.length = 0;
    while (below(model, 2)) {
        plan_fault(model, 6);
        if (rig_open(rig))
            check_recovered(model);
        else
            recoveries_cut_short++;
        end_run(model);
    }
    model->reads_may_fail = false;
    if (below(model, 4) == 0)
        verify(model);
    EXPECT(model, rig_open(rig));
    check_recovered(model);
    if (below(model, 3) == 0)
        EXPECT(model, rig_count_damaged(rig) == 0);
}

static void change_weather(struct model *model)
{
    static const size_t body_bytes[] = {20, 300, 2000, 8000};
    struct sim_disk *disk = model->rig->disk;
    model->depth = below(model, below(model, 2) ? 10 : 400);
    model->body_bytes = body_bytes[below(model, ARRAY_LENGTH(body_bytes))];
    sim_disk_set_capacity(disk, below(model, 3) ? SIM_DISK_UNLIMITED
                                                : below(model, 2 * sim_disk_used_bytes(disk)));
}

/* With everything removed, the log must shrink to almost nothing, and be sound. */
static void drain(struct model *model)
{
    struct rig *rig = model->rig;
    sim_disk_set_capacity(rig->disk, SIM_DISK_UNLIMITED);
    restart(model);
    EXPECT(model, rig_count_damaged(rig) == 0);
    while (rig_oldest(rig))
        rig_remove(rig, rig_oldest(rig));
    EXPECT(model, rig_commit(rig));
    rig_settle(rig);
    rig_close(rig);
    verify(model);
    EXPECT(model, sim_disk_used_bytes(rig->disk) < 10 * rig->segment_bytes + 1000000);
}

static void run_seed(uint64_t seed)
{
    struct model model = {.seed = seed, .random = {random_mix(seed)}};
    model.rig = rig_new(seed, 32768U << below(&model, 3));
    ARRAY_NEXT(model.states) = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        if (turn == 0 || below(&model, 200) == 0)
            change_weather(&model);
        if (below(&model, 60) == 0)
            plan_fault(&model, 20);
        take_turn(&model);
        if (model.rig->failed || sim_disk_halted(model.rig->disk) || below(&model, 300) == 0)
            restart(&model);
    }
    drain(&model);
    rig_free(model.rig);
    ARRAY_FREE(model.states);
}

TEST(acknowledged_batches_survive_whole)
{
    uint64_t first = 1;
    uint64_t count = SEEDS;
    char *chosen = getenv("STORE_SEEDS");
    if (chosen) {
        first = strtoull(chosen, &chosen, 10);
        count = *chosen ? strtoull(chosen + 1, NULL, 10) : 1;
    }
    for (uint64_t seed = first; seed < first + count; seed++)
        run_seed(seed);
    if (count < SEEDS)
        return;
    assert_true(totals.segments_reclaimed > 0 && totals.indexes_written > 0);
    assert_true(totals.bodies_copied > 0 && totals.descriptions_copied > 0);
    assert_true(totals.bodies_refused > 0 && totals.torn_tails > 0 && recoveries_cut_short > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(acknowledged_batches_survive_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
