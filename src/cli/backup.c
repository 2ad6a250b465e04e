#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/log_tools.h"
#include "server/folder.h"
#include "server/frozen_disk.h"
#include "store/archive.h"

/* The backup until it is whole. It is static for the signal handler. */
static char partial_path[PATH_MAX + sizeof ".partial-XXXXXX"];

static void give_up(int number)
{
    unlink(partial_path);
    signal(number, SIG_DFL);
    raise(number);
}

static bool cannot_write(struct error *error)
{
    return fail(error, "the file cannot be written: %s", strerror(errno));
}

static bool append(void *context, struct slice bytes, struct error *error)
{
    return fwrite(bytes.bytes, bytes.length, 1, context) == 1 || cannot_write(error);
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
    return ok && ((fflush(file) == 0 && fsync(fileno(file)) == 0) || cannot_write(error));
}

static bool may_write(const char *path, bool replace, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || cannot_write(error);
    if (!S_ISREG(status.st_mode))
        return fail(error, "that is not an ordinary file. Name a file");
    return replace || fail(error, "that file exists. Name another, or add --replace");
}

static bool publish(const char *path, struct error *error)
{
    char *copy = memory_copy_text(path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (folder >= 0 && rename(partial_path, path) == 0 && fsync(folder) == 0) ||
              cannot_write(error);
    close_descriptor(&folder);
    free(copy);
    return ok;
}

static bool write_backup(const struct qm_directory *directory, const char *path, bool replace,
                         struct findings *findings, struct error *error)
{
    if (!may_write(path, replace, error))
        return false;
    text_format(partial_path, sizeof partial_path, "%s.partial-XXXXXX", path);
    int fd = mkostemp(partial_path, O_CLOEXEC);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return cannot_write(error);
    signal(SIGINT, give_up);
    signal(SIGTERM, give_up);
    bool ok = fill(file, directory, findings, error) && may_write(path, replace, error) &&
              publish(path, error);
    fclose(file);
    if (!ok)
        unlink(partial_path);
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
    bool ok = write_backup(&directory, path, option_given(arguments, "replace"), &findings, &error);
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
