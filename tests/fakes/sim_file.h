/* One file of the simulated disk: its bytes in the page cache, and on the platter. */
#pragma once

#include "base/random.h"
#include "base/writer.h"
#include "fakes/sim_disk.h"

/* Empty when zeroed. */
struct sim_file {
    struct writer cache;
    struct writer platter; /* as long as the cache */
    struct writer dirty;   /* a byte for each sector */
    size_t durable_size;
};

void sim_file_free(struct sim_file *file);
void sim_file_grow(struct sim_file *file, size_t size);
/* Zeros if `bytes` is NULL. */
void sim_file_write(struct sim_file *file, size_t offset, const void *bytes, size_t length);
void sim_file_flush(struct sim_file *file);
void sim_file_fail_flush(struct sim_file *file, struct random *random);
void sim_file_cut_power(struct sim_file *file, struct random *random,
                        struct sim_disk_counters *counters);
