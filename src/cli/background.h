/* A queue manager in a child process, detached from the terminal and from the parent's files. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "server/home.h"

struct background {
    const char *name;
    pid_t pid;
    FILE *news;
};

enum background_life {
    OUTLIVES_PARENT,
    ENDS_WITH_PARENT,
};

bool background_start(struct background *child, const char *name, enum background_life life,
                      struct error *error);
/* Waits until it is ready. On failure the child has ended, and its pid is 0. */
bool background_wait(struct background *child, bool show_warnings, struct error *error);
/* Stops a queue manager, whoever started it, and waits until it has ended. */
bool background_stop(struct qm_directory *directory, bool immediate, bool reconnect,
                     struct error *error);
