#include <stdio.h>
#include <stdlib.h>

#include "cli/background.h"
#include "cli/command.h"

static int stop(const struct arguments *arguments)
{
    struct qm_directory directory;
    struct error error;
    bool stopped = qm_directory_open(&directory, arguments->operands[0], &error) &&
                   background_stop(&directory, option_given(arguments, "immediate"),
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
