#include "cli/log_tools.h"

#include <errno.h>
#include <inttypes.h>
#include <sodium/randombytes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "server/file_disk.h"
#include "server/folder.h"

struct disk *log_folder_open(const struct qm_directory *directory, const char *folder, bool make,
                             struct error *error)
{
    int fd = folder_open(directory->fd, folder, make);
    if (fd < 0) {
        fail(error, "cannot open %s/%s: %s", directory->path, folder, strerror(errno));
        return NULL;
    }
    struct disk *disk = file_disk_open(fd, error);
    close(fd);
    return disk;
}

uint64_t random_run_id(void)
{
    uint64_t id;
    randombytes_buf(&id, sizeof id);
    return id;
}

void print_whole_items(const struct findings *findings)
{
    printf("%" PRIu64 " persistent message%s (%" PRIu64 " bytes) and %" PRIu64
           " definitions and other records",
           findings->whole_bodies, plural(findings->whole_bodies), findings->body_bytes,
           findings->whole_items - findings->whole_bodies);
}

void warn_of_damaged_messages(const struct findings *findings, const char *name)
{
    uint64_t count = findings->counts[FINDING_DAMAGED_BODY];
    if (count > 0)
        complain("The backup also holds %" PRIu64 " damaged message%s, which will never be "
                 "delivered. 'covey verify %s' gives the details.",
                 count, plural(count), name);
}
