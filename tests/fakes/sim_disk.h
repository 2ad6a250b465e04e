/* A disk in memory, with a page cache and a platter. All that it does follows from its seed.
 *
 * Nothing that was submitted happens until the driver steps the disk. To end a run, call
 * sim_disk_crash or sim_disk_power_cut, and store_free; then open the store on the same disk. */
#pragma once

#include "base/slice.h"
#include "store/disk.h"

struct sim_disk;

struct sim_disk *sim_disk_new(uint64_t seed);
/* Touches no job. Accepts NULL. */
void sim_disk_free(struct sim_disk *sim);
struct disk *sim_disk_interface(struct sim_disk *sim);
/* What a copy of the files would hold now, all of it durable. Faults are not copied. */
struct sim_disk *sim_disk_clone(const struct sim_disk *sim, uint64_t seed);

/* Whether a step would do anything. */
bool sim_disk_busy(const struct sim_disk *sim);
/* Takes the first job of some lane a random way further, perhaps to its completion. False if
 * there is nothing to do. */
bool sim_disk_step(struct sim_disk *sim);
/* Steps until there is nothing to do. False if there was nothing. */
bool sim_disk_drain(struct sim_disk *sim);

/* The process dies: jobs are abandoned where they stand, untouched, and the page cache stays.
 * Both of these end a halt, and cancel the faults that have not struck. */
void sim_disk_crash(struct sim_disk *sim);
/* Besides, each unflushed sector is kept, lost or torn, and each unflushed creation, growth,
 * rename and removal may be undone. */
void sim_disk_power_cut(struct sim_disk *sim);
/* After so many more steps of jobs, blocking ones too, the disk halts: blocking calls fail and
 * jobs never complete. The driver notices, and crashes or cuts the power. */
void sim_disk_halt_after(struct sim_disk *sim, uint64_t steps);
bool sim_disk_halted(const struct sim_disk *sim);

enum sim_fault {
    SIM_FAULT_READ,
    SIM_FAULT_WRITE, /* a part may have been written */
    SIM_FAULT_FLUSH, /* as on Linux: pages look clean afterwards, yet some are not durable */
    SIM_FAULT_COUNT,
};

/* After `successes` more steps of that kind, one fails with EIO. */
void sim_disk_fail_after(struct sim_disk *sim, enum sim_fault fault, uint64_t successes);
void sim_disk_cancel_faults(struct sim_disk *sim);

#define SIM_DISK_UNLIMITED (UINT64_C(1) << 40)

/* Files cannot grow past this total. It may be set below what they hold. */
void sim_disk_set_capacity(struct sim_disk *sim, uint64_t bytes);
uint64_t sim_disk_used_bytes(const struct sim_disk *sim);

/* A file's bytes, until the disk next changes. `bytes` is NULL if there is no such file. */
struct slice sim_disk_contents(const struct sim_disk *sim, const char *name);
/* Damages one byte, in the cache and on the platter. False if there is no such byte. */
bool sim_disk_flip(struct sim_disk *sim, const char *name, uint64_t offset);

struct sim_disk_counters {
    uint64_t steps;
    uint64_t bytes_read;
    uint64_t bytes_written;
    uint64_t flushes;
    uint64_t faults;
    uint64_t refusals_for_space;
    uint64_t sectors_lost;
    uint64_t sectors_torn;
    uint64_t names_undone;
};

const struct sim_disk_counters *sim_disk_counters(const struct sim_disk *sim);
