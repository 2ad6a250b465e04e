/* What verify, backup and restore share. */
#pragma once

#include "server/home.h"
#include "store/findings.h"

/* The disk of a folder in a queue manager's directory, for file_disk_close. */
struct disk *log_folder_open(const struct qm_directory *directory, const char *folder, bool make,
                             struct error *error);
uint64_t random_run_id(void);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Like "3 persistent messages (120 bytes) and 41 definitions and other records". */
void print_whole_items(const struct findings *findings);
/* Warns on standard error, if a backup holds damaged messages. */
void warn_of_damaged_messages(const struct findings *findings, const char *name);
