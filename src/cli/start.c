#include <stdlib.h>

#include "cli/background.h"
#include "cli/command.h"

static int start(const struct arguments *arguments)
{
    struct background child;
    struct error error;
    if (!background_start(&child, arguments->operands[0], OUTLIVES_PARENT, &error) ||
        !background_wait(&child, true, &error))
        return complain_of(&error);
    printf("Queue manager %s started (pid %d).\n", child.name, child.pid);
    return EXIT_SUCCESS;
}

const struct command start_command = {
    .name = "start",
    .operands = {"QM"},
    .summary = "Start a queue manager in the background",
    .details = "Returns when it is ready. A listener that cannot start is only a warning, since\n"
               "it takes a running queue manager to change one.",
    .run = start,
};
