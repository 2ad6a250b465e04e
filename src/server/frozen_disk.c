#include "server/frozen_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"
#include "server/file_steps.h"
#include "server/folder.h"
#include "store/format.h"

enum {
    LISTINGS_MAX = 1000
};

struct held_file {
    int fd;
    uint64_t size;
    char name[DISK_NAME_SIZE];
};

struct frozen_disk {
    struct disk disk;
    struct map files;
    /* While it is being opened: */
    int directory;
    bool saw_new_files;
    int error;
};

static struct frozen_disk *frozen_of(struct disk *disk)
{
    return CONTAINER_OF(disk, struct frozen_disk, disk);
}

static void hold(void *context, const char *name, uint64_t size)
{
    struct frozen_disk *frozen = context;
    enum file_kind kind;
    uint64_t number;
    if (!file_name_parse(name, &kind, &number) || map_get(&frozen->files, name) ||
        (kind != FILE_SEGMENT && kind != FILE_INDEX && kind != FILE_NEWEST))
        return;
    frozen->saw_new_files = true;
    /* A file that still has its name once it is locked has not been recycled. */
    int fd = openat(frozen->directory, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_SH) < 0 ||
        faccessat(frozen->directory, name, F_OK, AT_EACCESS) < 0) {
        if (errno != ENOENT)
            frozen->error = errno;
        close_descriptor(&fd);
        return;
    }
    struct held_file *file = NEW(struct held_file);
    *file = (struct held_file){.fd = fd, .size = size};
    TEXT_COPY(file->name, name);
    map_add(&frozen->files, name, file);
}

static int run(struct disk *disk, const struct disk_step *steps, size_t step_count)
{
    int error = 0;
    for (const struct disk_step *step = steps; step < steps + step_count && !error; step++) {
        if (step->action != DISK_READ)
            return EROFS;
        const struct held_file *file = map_get(&frozen_of(disk)->files, step->name);
        error =
            file ? file_read_exactly(file->fd, step->bytes, step->length, step->offset) : ENOENT;
    }
    return error;
}

static int list(struct disk *disk, disk_visitor *visit, void *context)
{
    MAP_EACH (file, &frozen_of(disk)->files, struct held_file)
        visit(context, file->name, file->size);
    return 0;
}

/* A file goes only after newer ones have made it needless. So once a listing shows nothing new,
 * the files that are held make up for all that went too early to be held. Should that ever not be
 * so, reading the log fails for a missing file. */
struct disk *frozen_disk_open(int directory, struct error *error)
{
    struct frozen_disk *frozen = NEW(struct frozen_disk);
    *frozen = (struct frozen_disk){
        .disk = {.run = run, .list = list}, .directory = directory, .saw_new_files = true};
    for (int i = 0; i < LISTINGS_MAX && frozen->saw_new_files && !frozen->error; i++) {
        frozen->saw_new_files = false;
        int cause = file_list(directory, hold, frozen);
        if (cause)
            frozen->error = cause;
    }
    if (!frozen->error)
        return &frozen->disk;
    fail(error, "cannot open the log's files: %s", strerror(frozen->error));
    frozen_disk_close(&frozen->disk);
    return NULL;
}

void frozen_disk_close(struct disk *disk)
{
    if (!disk)
        return;
    for (struct held_file *file; (file = map_take_first(&frozen_of(disk)->files));) {
        close(file->fd);
        free(file);
    }
    free(frozen_of(disk));
}
