#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/command.h"
#include "server/folder.h"
#include "server/server.h"

static bool find_process(struct qm_directory *directory, pid_t *pid, struct error *error)
{
    struct qm_status status;
    if (!qm_directory_status(directory, &status, error))
        return false;
    *pid = status.pid;
    if (!status.running)
        return fail(error, "Queue manager %s is not running. See 'covey list'.", directory->name);
    return status.pid ||
           fail(error, "Queue manager %s runs in another container. Stop it from there.",
                directory->name);
}

static bool signal_and_wait(struct qm_directory *directory, bool immediate, bool reconnect,
                            struct error *error)
{
    pid_t pid = 0;
    if (!find_process(directory, &pid, error))
        return false;
    /* The descriptor follows the process, and not its number, which may be used again. */
    int process = (int)syscall(SYS_pidfd_open, pid, 0);
    bool ended = process >= 0 && (!reconnect || kill(pid, SIGNAL_RECONNECT) == 0) &&
                 (!immediate || kill(pid, SIGNAL_IMMEDIATE) == 0) &&
                 (reconnect || immediate || kill(pid, SIGNAL_QUIESCE) == 0) &&
                 poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, -1) == 1;
    close_descriptor(&process);
    return ended || errno == ESRCH ||
           fail(error, "Cannot stop %s (pid %d): %s. Try as the user who started it.",
                directory->name, pid, strerror(errno));
}

static int stop(const struct arguments *arguments)
{
    struct qm_directory directory;
    struct error error;
    bool stopped = qm_directory_open(&directory, arguments->operands[0], &error) &&
                   signal_and_wait(&directory, option_given(arguments, "immediate"),
                                   option_given(arguments, "reconnect"), &error);
    qm_directory_close(&directory);
    if (!stopped)
        return complain_of(&error);
    printf("Queue manager %s ended.\n", directory.name);
    return EXIT_SUCCESS;
}

const struct command stop_command = {
    .name = "stop",
    .operands = {"QM"},
    .summary = "Stop a queue manager",
    .details = "Returns when it has ended. Clients are told, and get a few seconds to finish.\n"
               "Work that is not committed by then is backed out.",
    .options = {{"immediate", NULL, "Do not wait for clients"},
                {"reconnect", NULL, "Tell clients that can reconnect to do so"}},
    .run = stop,
};
