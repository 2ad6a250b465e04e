#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/command.h"
#include "qmgr/object.h"
#include "server/server.h"

struct holdings {
    uint64_t messages;
    size_t queues;
    mq_name first_queue;
};

/* Commands that were left unanswered are nobody's data. */
static void count_messages(const struct qmgr *qm, void *context)
{
    struct holdings *holdings = context;
    MAP_EACH (queue, &qm->objects[CLASS_QUEUE], struct object) {
        if (queue->type != OBJECT_QLOCAL || text_equal(queue->name, COMMAND_QUEUE))
            continue;
        struct queue_status status = object_queue_status(queue);
        uint64_t messages = (uint64_t)MAX(status.depth, status.uncommitted) + status.damaged;
        holdings->messages += messages;
        if (messages > 0 && holdings->queues++ == 0)
            TEXT_COPY(holdings->first_queue, queue->name);
    }
}

static bool holds_nothing(struct qm_directory *directory, struct error *error)
{
    struct holdings holdings = {0};
    if (!server_inspect(directory, count_messages, &holdings, error))
        return fail_within(error, "Cannot tell whether %s holds messages, so it takes --purge",
                           directory->name);
    return holdings.messages == 0 ||
           fail(error,
                "Queue manager %s holds %" PRIu64 " message%s, on %s%s. Start it and get them, or "
                "add --purge to discard them.",
                directory->name, holdings.messages, holdings.messages == 1 ? "" : "s",
                holdings.first_queue, holdings.queues > 1 ? " and other queues" : "");
}

static int delete_qmgr(const struct arguments *arguments)
{
    struct qm_directory directory;
    struct error error;
    bool deleted = qm_directory_open(&directory, arguments->operands[0], &error) &&
                   qm_directory_lock(&directory, QM_USE_FILES, &error) &&
                   (option_given(arguments, "purge") || holds_nothing(&directory, &error)) &&
                   qm_directory_remove(&directory, &error);
    qm_directory_close(&directory);
    if (!deleted)
        return complain_of(&error);
    printf("Queue manager %s deleted.\n", directory.name);
    return EXIT_SUCCESS;
}

const struct command delete_command = {
    .name = "delete",
    .operands = {"QM"},
    .summary = "Delete a stopped queue manager, and all its files",
    .options = {{"purge", NULL, "Delete it even if its queues hold messages"}},
    .run = delete_qmgr,
};
