#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/damage_list.h"
#include "cli/log_tools.h"
#include "server/file_disk.h"
#include "server/folder.h"
#include "store/verify.h"

#define SALVAGE_FOLDER MESSAGE_LOG_FOLDER ".salvage"

static bool check(struct disk *disk, struct findings *findings, struct error *error)
{
    struct damage_list list;
    damage_list_start(&list);
    bool ok = log_verify(disk, &list.findings, error);
    damage_list_finish(&list);
    *findings = list.findings;
    if (!ok)
        return false;
    if (findings->torn)
        printf("The last write is not whole, and the next start drops it. After a crash or a "
               "power cut\nthat is expected, and none of it had been acknowledged.\n");
    printf("Whole: ");
    print_whole_items(findings);
    printf(".\n");
    return true;
}

/* The exchange is the one step that changes what a start reads. */
static bool swap_in(const struct qm_directory *directory, const char *kept, struct error *error)
{
    int fd = directory->fd;
    if (renameat2(fd, SALVAGE_FOLDER, fd, kept, RENAME_NOREPLACE) != 0)
        return fail(error, "cannot make %s/%s: %s", directory->path, kept, strerror(errno));
    if (renameat2(fd, kept, fd, MESSAGE_LOG_FOLDER, RENAME_EXCHANGE) == 0)
        return fsync(fd) == 0 ||
               fail(error, "cannot flush %s: %s", directory->path, strerror(errno));
    fail(error, "cannot put the new log in place: %s", strerror(errno));
    folder_remove(fd, kept);
    return false;
}

static bool salvage(const struct qm_directory *directory, struct disk *from, struct error *error)
{
    char kept[64];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    text_format_time(kept, sizeof kept, MESSAGE_LOG_FOLDER ".damaged-%Y%m%dT%H%M%SZ",
                     now.tv_sec * INT64_C(1000));
    if (!folder_remove(directory->fd, SALVAGE_FOLDER))
        return fail(error, "cannot remove %s/" SALVAGE_FOLDER ": %s", directory->path,
                    strerror(errno));
    struct findings findings = {0};
    struct disk *to = log_folder_open(directory, SALVAGE_FOLDER, true, error);
    bool ok = to && log_salvage(from, to, random_run_id(), &findings, error) &&
              swap_in(directory, kept, error);
    file_disk_close(to);
    folder_remove(directory->fd, SALVAGE_FOLDER);
    if (!ok)
        return false;
    printf("Queue manager %s salvaged: ", directory->name);
    print_whole_items(&findings);
    printf(".\nThe original files are in %s/%s.\n", directory->path, kept);
    return true;
}

static void explain_losses(const struct findings *findings)
{
    uint64_t damaged = findings->counts[FINDING_DAMAGED_BODY];
    if (damaged > 0)
        printf("Left out: %" PRIu64 " damaged message%s, listed above.\n", damaged,
               plural(damaged));
    if (findings->counts[FINDING_LOST_RECORDS] > 0)
        printf("What the lost records said cannot be known. Before applications connect:\n"
               "- Messages may be MISSING, if the record of a put was lost.\n"
               "- Messages may be DELIVERED TWICE, if the record of a get was lost.\n"
               "- A unit of work may have been kept in part.\n"
               "- Objects, channel rules and authority records may be missing, out of date, or\n"
               "  back after their deletion. Check them against your scripts.\n");
}

static int advise(const char *name, const struct findings *findings)
{
    if (findings->counts[FINDING_LOST_RECORDS] > 0)
        return complain("Queue manager %s is damaged, and will not start. Restore a backup, or "
                        "keep what is whole with 'covey verify %s --salvage'.",
                        name, name);
    return complain("Queue manager %s is damaged. It can start, and delivers no damaged message. "
                    "Check the disk; 'covey verify %s --salvage' clears the damage away.",
                    name, name);
}

static int verify_log(const struct qm_directory *directory, bool salvaging)
{
    struct findings findings;
    struct error error;
    struct disk *disk = log_folder_open(directory, MESSAGE_LOG_FOLDER, false, &error);
    bool ok = disk && check(disk, &findings, &error) &&
              (!salvaging || findings_clean(&findings) || salvage(directory, disk, &error));
    file_disk_close(disk);
    fflush(stdout);
    if (!ok)
        return complain("Cannot %s %s: %s.", salvaging ? "salvage" : "verify", directory->name,
                        error.text);
    if (findings_clean(&findings))
        printf("Queue manager %s has no damage.\n", directory->name);
    else if (salvaging)
        explain_losses(&findings);
    else
        return advise(directory->name, &findings);
    return EXIT_SUCCESS;
}

static int verify(const struct arguments *arguments)
{
    struct qm_directory directory;
    struct error error;
    bool locked = qm_directory_open(&directory, arguments->operands[0], &error) &&
                  qm_directory_lock(&directory, QM_USE_FILES, &error);
    int status =
        locked ? verify_log(&directory, option_given(arguments, "salvage")) : complain_of(&error);
    qm_directory_close(&directory);
    return status;
}

const struct command verify_command = {
    .name = "verify",
    .operands = {"QM"},
    .summary = "Check every byte of a stopped queue manager's log",
    .details = "It lists each damaged place and message. Without --salvage it changes nothing,\n"
               "and its status is 1 if there is damage.",
    .options = {{"salvage", NULL, "Write what is whole to a new log, and keep the original"}},
    .run = verify,
};
