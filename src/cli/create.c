#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "server/server.h"

static int create(const struct arguments *arguments)
{
    const char *name = arguments->operands[0];
    struct qm_directory directory;
    struct error error;
    bool created = qm_directory_begin(&directory, name, &error) &&
                   server_create(&directory, &error) && qm_directory_publish(&directory, &error);
    qm_directory_close(&directory);
    if (!created)
        return complain_of(&error);
    printf("Queue manager %s created. Start it with 'covey start %s'.\n", name, name);
    return EXIT_SUCCESS;
}

const struct command create_command = {
    .name = "create",
    .operands = {"QM"},
    .summary = "Create a queue manager",
    .details = "A name is 1 to 48 letters, digits and . / _ %, and its case matters.\n"
               "The queue manager has the default objects, and no listener.",
    .run = create,
};
