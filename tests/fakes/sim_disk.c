#include "fakes/sim_disk.h"

#include <errno.h>
#include <stdlib.h>

#include "base/check.h"
#include "base/text.h"
#include "fakes/sim_file.h"

#define NOT_PLANNED UINT64_MAX

struct inode {
    struct list_node node;
    struct sim_file file;
    /* The durable name, then each one since; empty while the file is in no directory. */
    char (*names)[DISK_NAME_SIZE];
    size_t name_count;
};

struct lane {
    struct list jobs;
    size_t steps_done; /* of the first job */
};

struct sim_disk {
    struct disk disk;
    struct random random;
    struct list inodes;
    struct lane lanes[DISK_LANE_COUNT];
    uint64_t capacity;
    uint64_t steps_until_halt;
    uint64_t steps_until_fault[SIM_FAULT_COUNT];
    struct sim_disk_counters counters;
};

static struct sim_disk *sim_of(struct disk *disk)
{
    return CONTAINER_OF(disk, struct sim_disk, disk);
}

static const char *name_of(const struct inode *inode)
{
    return inode->names[inode->name_count - 1];
}

static void set_name(struct inode *inode, const char *name)
{
    REQUIRE(strlen(name) < DISK_NAME_SIZE);
    inode->names = memory_resize(inode->names, (inode->name_count + 1) * DISK_NAME_SIZE);
    text_copy(inode->names[inode->name_count++], DISK_NAME_SIZE, name);
}

static struct inode *find(const struct sim_disk *sim, const char *name)
{
    LIST_EACH (inode, &sim->inodes, struct inode, node)
        if (text_equal(name_of(inode), name))
            return inode;
    return NULL;
}

static struct inode *create(struct sim_disk *sim, const char *name)
{
    struct inode *inode = NEW(struct inode);
    set_name(inode, "");
    set_name(inode, name);
    list_append(&sim->inodes, &inode->node);
    return inode;
}

static void destroy(struct inode *inode)
{
    list_remove(&inode->node);
    sim_file_free(&inode->file);
    free(inode->names);
    free(inode);
}

static void settle_name(struct inode *inode, size_t which)
{
    memmove(inode->names[0], inode->names[which], DISK_NAME_SIZE);
    inode->name_count = 1;
    if (!*name_of(inode))
        destroy(inode);
}

static void flush_names(struct sim_disk *sim)
{
    LIST_EACH (inode, &sim->inodes, struct inode, node)
        settle_name(inode, inode->name_count - 1);
}

uint64_t sim_disk_used_bytes(const struct sim_disk *sim)
{
    uint64_t used = 0;
    LIST_EACH (inode, &sim->inodes, struct inode, node)
        used += *name_of(inode) ? inode->file.cache.length : 0;
    return used;
}

static uint64_t free_bytes(struct disk *disk)
{
    struct sim_disk *sim = sim_of(disk);
    return sim->capacity - MIN(sim->capacity, sim_disk_used_bytes(sim));
}

static bool fault_strikes(struct sim_disk *sim, enum sim_fault fault)
{
    uint64_t *left = &sim->steps_until_fault[fault];
    if (*left == NOT_PLANNED || (*left)-- > 0)
        return false;
    sim->counters.faults++;
    return true;
}

static bool has_room(struct sim_disk *sim, const struct inode *inode, uint64_t size)
{
    size_t held = inode ? inode->file.cache.length : 0;
    if (size <= held || size - held <= free_bytes(&sim->disk))
        return true;
    sim->counters.refusals_for_space++;
    return false;
}

static int read_file(struct sim_disk *sim, const struct inode *inode, const struct disk_step *step)
{
    if (fault_strikes(sim, SIM_FAULT_READ))
        return EIO;
    if (step->offset + step->length > inode->file.cache.length)
        return ENODATA;
    if (step->length > 0)
        memcpy(step->bytes, inode->file.cache.bytes + step->offset, step->length);
    sim->counters.bytes_read += step->length;
    return 0;
}

static int write_file(struct sim_disk *sim, struct inode *inode, const struct disk_step *step)
{
    if (!has_room(sim, inode, step->offset + step->length))
        return ENOSPC;
    bool fails = fault_strikes(sim, SIM_FAULT_WRITE);
    size_t length = fails ? random_below(&sim->random, step->length) : step->length;
    sim_file_write(&inode->file, step->offset, step->bytes, length);
    sim->counters.bytes_written += length;
    return fails ? EIO : 0;
}

static int flush_file(struct sim_disk *sim, struct inode *inode)
{
    sim->counters.flushes++;
    if (fault_strikes(sim, SIM_FAULT_FLUSH)) {
        sim_file_fail_flush(&inode->file, &sim->random);
        return EIO;
    }
    sim_file_flush(&inode->file);
    return 0;
}

static int rename_file(struct sim_disk *sim, struct inode *inode, const char *name)
{
    struct inode *replaced = find(sim, name);
    if (replaced)
        set_name(replaced, "");
    set_name(inode, name);
    return 0;
}

static int perform(struct sim_disk *sim, const struct disk_step *step)
{
    sim->counters.steps++;
    sim->steps_until_halt -= sim->steps_until_halt != NOT_PLANNED;
    struct inode *inode = step->name ? find(sim, step->name) : NULL;
    switch (step->action) {
    case DISK_READ:
        return inode ? read_file(sim, inode, step) : ENOENT;
    case DISK_WRITE:
        return inode ? write_file(sim, inode, step) : ENOENT;
    case DISK_FLUSH:
        return inode ? flush_file(sim, inode) : ENOENT;
    case DISK_RENAME:
    case DISK_RECYCLE:
        return inode ? rename_file(sim, inode, step->new_name) : ENOENT;
    case DISK_ALLOCATE:
        REQUIRE(step->name != NULL);
        if (!has_room(sim, inode, step->length))
            return ENOSPC;
        sim_file_grow(&(inode ? inode : create(sim, step->name))->file, step->length);
        return 0;
    case DISK_REMOVE:
        if (inode)
            set_name(inode, "");
        return 0;
    case DISK_FLUSH_NAMES:
        if (fault_strikes(sim, SIM_FAULT_FLUSH))
            return EIO;
        flush_names(sim);
        return 0;
    }
    return EINVAL;
}

static int run(struct disk *disk, const struct disk_step *steps, size_t step_count)
{
    struct sim_disk *sim = sim_of(disk);
    int error = 0;
    for (size_t i = 0; i < step_count && !error; i++)
        error = sim_disk_halted(sim) ? EIO : perform(sim, &steps[i]);
    return error;
}

static int list(struct disk *disk, disk_visitor *visit, void *context)
{
    struct sim_disk *sim = sim_of(disk);
    if (sim_disk_halted(sim))
        return EIO;
    LIST_EACH (inode, &sim->inodes, struct inode, node)
        if (*name_of(inode))
            visit(context, name_of(inode), inode->file.cache.length);
    return 0;
}

static void submit(struct disk *disk, struct disk_job *job)
{
    job->error = 0;
    list_append(&sim_of(disk)->lanes[job->lane].jobs, &job->node);
}

bool sim_disk_busy(const struct sim_disk *sim)
{
    for (size_t i = 0; i < DISK_LANE_COUNT; i++)
        if (!list_empty(&sim->lanes[i].jobs))
            return !sim_disk_halted(sim);
    return false;
}

bool sim_disk_step(struct sim_disk *sim)
{
    if (!sim_disk_busy(sim))
        return false;
    struct lane *lane;
    struct disk_job *job;
    do {
        lane = &sim->lanes[random_below(&sim->random, DISK_LANE_COUNT)];
        job = LIST_FIRST_ITEM(&lane->jobs, struct disk_job, node);
    } while (!job);

    bool completes = random_below(&sim->random, 2) == 0;
    size_t left = job->step_count - lane->steps_done;
    size_t count = completes ? left : random_below(&sim->random, left + 1);
    for (; count > 0 && !job->error && !sim_disk_halted(sim); count--)
        job->error = perform(sim, &job->steps[lane->steps_done++]);
    if (completes && !sim_disk_halted(sim)) {
        lane->steps_done = 0;
        list_remove(&job->node);
        job->done(job);
    }
    return true;
}

bool sim_disk_drain(struct sim_disk *sim)
{
    bool worked = false;
    while (sim_disk_step(sim))
        worked = true;
    return worked;
}

void sim_disk_cancel_faults(struct sim_disk *sim)
{
    sim->steps_until_halt = NOT_PLANNED;
    for (size_t i = 0; i < SIM_FAULT_COUNT; i++)
        sim->steps_until_fault[i] = NOT_PLANNED;
}

void sim_disk_crash(struct sim_disk *sim)
{
    memset(sim->lanes, 0, sizeof sim->lanes);
    sim_disk_cancel_faults(sim);
}

void sim_disk_power_cut(struct sim_disk *sim)
{
    sim_disk_crash(sim);
    LIST_EACH (inode, &sim->inodes, struct inode, node) {
        sim_file_cut_power(&inode->file, &sim->random, &sim->counters);
        size_t which = random_below(&sim->random, inode->name_count);
        sim->counters.names_undone += inode->name_count - 1 - which;
        settle_name(inode, which);
    }
    /* A name that came back gives way to a younger file that took it. */
    LIST_EACH (inode, &sim->inodes, struct inode, node) {
        struct inode *oldest = find(sim, name_of(inode));
        if (oldest != inode)
            destroy(oldest);
    }
}

void sim_disk_halt_after(struct sim_disk *sim, uint64_t steps)
{
    sim->steps_until_halt = steps;
}

bool sim_disk_halted(const struct sim_disk *sim)
{
    return sim->steps_until_halt == 0;
}

void sim_disk_fail_after(struct sim_disk *sim, enum sim_fault fault, uint64_t successes)
{
    sim->steps_until_fault[fault] = successes;
}

void sim_disk_set_capacity(struct sim_disk *sim, uint64_t bytes)
{
    sim->capacity = bytes;
}

struct slice sim_disk_contents(const struct sim_disk *sim, const char *name)
{
    const struct inode *inode = find(sim, name);
    return inode ? writer_slice(&inode->file.cache) : slice_of(NULL, 0);
}

bool sim_disk_flip(struct sim_disk *sim, const char *name, uint64_t offset)
{
    struct inode *inode = find(sim, name);
    if (!inode || offset >= inode->file.cache.length)
        return false;
    uint8_t bits = (uint8_t)(1 + random_below(&sim->random, UINT8_MAX));
    inode->file.cache.bytes[offset] ^= bits;
    inode->file.platter.bytes[offset] ^= bits;
    return true;
}

const struct sim_disk_counters *sim_disk_counters(const struct sim_disk *sim)
{
    return &sim->counters;
}

struct disk *sim_disk_interface(struct sim_disk *sim)
{
    return &sim->disk;
}

struct sim_disk *sim_disk_new(uint64_t seed)
{
    struct sim_disk *sim = NEW(struct sim_disk);
    sim->disk = (struct disk){submit, run, list, free_bytes};
    sim->random.state = seed;
    sim->capacity = SIM_DISK_UNLIMITED;
    sim_disk_cancel_faults(sim);
    return sim;
}

struct sim_disk *sim_disk_clone(const struct sim_disk *sim, uint64_t seed)
{
    struct sim_disk *clone = sim_disk_new(seed);
    LIST_EACH (inode, &sim->inodes, struct inode, node) {
        struct sim_file *copy = &create(clone, name_of(inode))->file;
        sim_file_write(copy, 0, inode->file.cache.bytes, inode->file.cache.length);
        sim_file_flush(copy);
    }
    flush_names(clone);
    return clone;
}

void sim_disk_free(struct sim_disk *sim)
{
    if (!sim)
        return;
    LIST_EACH (inode, &sim->inodes, struct inode, node)
        destroy(inode);
    free(sim);
}
