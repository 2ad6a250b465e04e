#include "fakes/members.h"

#include "base/check.h"
#include "base/text.h"
#include "cluster/state.h"
#include "store/archive.h"

void member_listen(struct machine *machine)
{
    machine_run(machine, "DEFINE LISTENER(TCP) TRPTYPE(TCP) PORT(1414) CONTROL(QMGR)");
    machine_run(machine, "START LISTENER(TCP)");
}

struct machine *member_listening(struct world *world, const char *name)
{
    struct machine *machine = machine_new(world, name);
    member_listen(machine);
    return machine;
}

void member_define_receiver(struct machine *machine, const char *clusters)
{
    machine_run(machine, "DEFINE CHANNEL(TO.%s) CHLTYPE(CLUSRCVR) CONNAME('%s') %s", machine->name,
                machine->address, clusters);
}

void member_define_sender(struct machine *machine, const struct machine *to, const char *clusters)
{
    machine_run(machine, "DEFINE CHANNEL(TO.%s) CHLTYPE(CLUSSDR) CONNAME('%s') %s", to->name,
                to->address, clusters);
}

static void join(struct machine *machine, const struct machine *repository, const char *cluster)
{
    char clusters[sizeof "CLUSTER()" + MQ_NAME_LENGTH];
    text_format(clusters, sizeof clusters, "CLUSTER(%s)", cluster);
    member_define_receiver(machine, clusters);
    member_define_sender(machine, repository, clusters);
}

struct machine *member_new(struct machine *repository, const char *name, const char *cluster)
{
    struct machine *machine = member_listening(repository->world, name);
    join(machine, repository, cluster);
    return machine;
}

void members_found(struct machine *first, struct machine *second, const char *cluster)
{
    machine_run(first, "ALTER QMGR REPOS(%s)", cluster);
    machine_run(second, "ALTER QMGR REPOS(%s)", cluster);
    join(first, second, cluster);
    join(second, first, cluster);
}

static bool keep(void *context, struct slice bytes, struct error *error)
{
    (void)error;
    write_slice(context, bytes);
    return true;
}

static bool take(void *context, void *bytes, size_t length, size_t *count, struct error *error)
{
    (void)error;
    struct reader *in = context;
    *count = MIN(length, in->rest.length);
    read_bytes(in, bytes, *count);
    return true;
}

struct sim_disk *member_back_up(struct machine *machine)
{
    struct random *random = &machine->world->random;
    struct sim_disk *original = sim_disk_clone(machine->disk, random_next(random));
    struct sim_disk *restored = sim_disk_new(random_next(random));
    struct findings findings = {0};
    struct error error;
    struct writer file = {0};
    struct archive backup = {.context = &file, .write = keep};
    REQUIRE(archive_back_up(&backup, sim_disk_interface(original), "", &findings, &error));

    char label[ARCHIVE_LABEL_SIZE];
    struct reader in = reader_of(writer_slice(&file));
    struct archive restore = {.context = &in, .read = take};
    REQUIRE(archive_read_label(&restore, label, &error));
    REQUIRE(archive_restore(&restore, sim_disk_interface(restored), random_next(random),
                            machine->world->segment_bytes, &findings, &error));
    archive_free(&restore);
    archive_free(&backup);
    writer_free(&file);
    sim_disk_free(original);
    return restored;
}

void member_restore(struct machine *machine, struct sim_disk *disk)
{
    machine_crash(machine);
    sim_disk_free(machine->disk);
    machine->disk = disk;
    REQUIRE(machine_start(machine));
}

size_t member_fact_count(const struct machine *machine)
{
    return node_cluster(machine->node)->repository.by_owner.count;
}
