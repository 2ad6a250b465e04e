#include "fakes/sim_file.h"

enum {
    SECTOR_BYTES = 512
};

static size_t sectors_in(size_t bytes)
{
    return (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

void sim_file_free(struct sim_file *file)
{
    writer_free(&file->cache);
    writer_free(&file->platter);
    writer_free(&file->dirty);
}

void sim_file_grow(struct sim_file *file, size_t size)
{
    size = MAX(size, file->cache.length);
    write_repeated(&file->cache, 0, size - file->cache.length);
    write_repeated(&file->platter, 0, size - file->platter.length);
    write_repeated(&file->dirty, 0, sectors_in(size) - file->dirty.length);
}

void sim_file_write(struct sim_file *file, size_t offset, const void *bytes, size_t length)
{
    if (length == 0)
        return;
    sim_file_grow(file, offset + length);
    if (bytes)
        memcpy(file->cache.bytes + offset, bytes, length);
    else
        memset(file->cache.bytes + offset, 0, length);
    size_t first = offset / SECTOR_BYTES;
    memset(file->dirty.bytes + first, 1, sectors_in(offset + length) - first);
}

/* The sector is clean afterwards, however little of it reached the platter. */
static void write_back(struct sim_file *file, size_t sector, size_t length)
{
    size_t offset = sector * SECTOR_BYTES;
    memcpy(file->platter.bytes + offset, file->cache.bytes + offset,
           MIN(length, file->cache.length - offset));
    file->dirty.bytes[sector] = 0;
}

void sim_file_flush(struct sim_file *file)
{
    for (size_t sector = 0; sector < file->dirty.length; sector++)
        if (file->dirty.bytes[sector])
            write_back(file, sector, SECTOR_BYTES);
    file->durable_size = file->cache.length;
}

void sim_file_fail_flush(struct sim_file *file, struct random *random)
{
    for (size_t sector = 0; sector < file->dirty.length; sector++)
        if (file->dirty.bytes[sector])
            write_back(file, sector, random_below(random, 2) * SECTOR_BYTES);
}

void sim_file_cut_power(struct sim_file *file, struct random *random,
                        struct sim_disk_counters *counters)
{
    static const uint64_t loss_percents[] = {0, 3, 15, 50, 100};
    uint64_t loss_percent = loss_percents[random_below(random, ARRAY_LENGTH(loss_percents))];
    for (size_t sector = 0; sector < file->dirty.length; sector++) {
        if (!file->dirty.bytes[sector])
            continue;
        if (random_below(random, 100) >= loss_percent) {
            write_back(file, sector, SECTOR_BYTES);
        } else if (random_below(random, 4) == 0) {
            write_back(file, sector, random_below(random, SECTOR_BYTES));
            counters->sectors_torn++;
        } else {
            write_back(file, sector, 0);
            counters->sectors_lost++;
        }
    }
    if (random_below(random, 2) == 0)
        file->durable_size = file->cache.length;
    file->platter.length = file->durable_size;
    file->dirty.length = sectors_in(file->durable_size);
    file->cache.length = 0;
    write_slice(&file->cache, writer_slice(&file->platter));
}
