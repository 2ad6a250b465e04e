#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/log_tools.h"
#include "cli/new_file.h"
#include "server/folder.h"
#include "server/frozen_disk.h"
#include "store/archive.h"

static bool append(void *context, struct slice bytes, struct error *error)
{
    return new_file_write(context, bytes, error);
}

static struct disk *freeze_log(const struct qm_directory *directory, struct error *error)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    int fd = folder_open(directory->fd, MESSAGE_LOG_FOLDER, false);
    if (fd < 0) {
        fail(error, "cannot open %s/" MESSAGE_LOG_FOLDER ": %s", directory->path, strerror(errno));
        return NULL;
    }
    struct disk *disk = frozen_disk_open(fd, error);
    close(fd);
    return disk;
}

static bool fill(FILE *file, const struct qm_directory *directory, struct findings *findings,
                 struct error *error)
{
    struct archive archive = {.context = file, .write = append};
    struct disk *disk = freeze_log(directory, error);
    bool ok = disk && archive_back_up(&archive, disk, directory->name, findings, error);
    frozen_disk_close(disk);
    archive_free(&archive);
    return ok;
}

static bool write_backup(const struct qm_directory *directory, const char *path,
                         enum existing existing, struct findings *findings, struct error *error)
{
    FILE *file = new_file_open(path, existing, error);
    bool ok = file && fill(file, directory, findings, error) &&
              new_file_publish(file, path, existing, error);
    new_file_close(file);
    return ok;
}

static int back_up(const struct arguments *arguments)
{
    const char *path = arguments->operands[1];
    struct qm_directory directory;
    struct findings findings = {0};
    struct error error;
    if (!qm_directory_open(&directory, arguments->operands[0], &error))
        return complain_of(&error);
    bool ok = write_backup(&directory, path,
                           option_given(arguments, "replace") ? REPLACE : OFFER_TO_REPLACE,
                           &findings, &error);
    qm_directory_close(&directory);
    if (!ok)
        return complain("Cannot back up %s to %s: %s.", directory.name, path, error.text);
    printf("Queue manager %s backed up: ", directory.name);
    print_whole_items(&findings);
    printf(".\n");
    warn_of_damaged_messages(&findings, directory.name);
    return EXIT_SUCCESS;
}

const struct command backup_command = {
    .name = "backup",
    .operands = {"QM", "FILE"},
    .summary = "Copy a running or stopped queue manager to a file",
    .details = "The file holds the definitions and the persistent messages as they were at one\n"
               "moment, with all that was acknowledged before the command began. It does not hold\n"
               "peer.key or the error log.",
    .options = {{"replace", NULL, "Replace FILE if it exists, once the new backup is whole"}},
    .run = back_up,
};
