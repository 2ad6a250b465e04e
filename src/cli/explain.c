/* DISPLAY ROUTE, for people and for programs. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/explain_text.h"
#include "cli/mqsc_client.h"
#include "cli/route_rows.h"

enum {
    /* For a full repository's answer, or a descriptor from disk: about three seconds in all. */
    ASKS_MAX = 9,
    FIRST_PAUSE_US = 10 * 1000,
};

/* The summary's fields, and an array for each other type of row. */
static json_t *arrange(json_t *rows)
{
    static const struct {
        const char *type;
        const char *key;
    } lists[] = {{"DEFINITION", "definitions"},
                 {"INSTANCE", "instances"},
                 {"WAITING", "waiting"},
                 {"LOCAL", "local"}};
    json_t *whole = json_incref(json_array_get(rows, 0));
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        json_t *list = json_array();
        json_object_set_new(whole, lists[i].key, list);
        for (size_t at = 1; at < json_array_size(rows); at++) {
            json_t *row = json_array_get(rows, at);
            if (text_equal(field_text(row, "type"), lists[i].type))
                json_array_append(list, row);
        }
    }
    for (size_t at = 0; at < json_array_size(rows); at++)
        json_object_del(json_array_get(rows, at), "type");
    json_decref(rows);
    return whole;
}

static json_t *ask(struct mqsc_client *mqsc, const char *command)
{
    struct writer report = {0};
    enum mqsc_outcome outcome = mqsc_client_run(mqsc, command, &report);
    json_t *whole = NULL;
    if (outcome == MQSC_DONE)
        whole = arrange(route_rows(writer_text(&report)));
    else if (outcome == MQSC_UNANSWERED)
        complain_of(&mqsc->failure);
    else
        complain("%s failed: %s", command, writer_text(&report));
    writer_free(&report);
    return whole;
}

static json_t *ask_until_settled(struct mqsc_client *mqsc, const char *command)
{
    for (int asks = 1;; asks++) {
        json_t *whole = ask(mqsc, command);
        if (asks == ASKS_MAX || !json_is_true(json_object_get(whole, "pending")))
            return whole;
        json_decref(whole);
        usleep((useconds_t)FIRST_PAUSE_US << (asks - 1));
    }
}

static bool check_name(const char *name)
{
    if (!mq_name_valid(name, MQ_NAME_LENGTH))
        complain("'%s' is not a name. Give up to 48 letters, digits and . / _ %%.", name);
    return mq_name_valid(name, MQ_NAME_LENGTH);
}

static int explain(const struct arguments *arguments)
{
    const char *qmgr = arguments->operands[0];
    const char *queue = arguments->operands[1];
    const char *remote = option_text(arguments, "qmgr");
    if (!check_name(queue) || (remote && !check_name(remote)))
        return EXIT_USAGE;
    char command[200];
    text_format(command, sizeof command, "DISPLAY ROUTE('%s') RQMNAME('%s')", queue,
                remote ? remote : " ");
    struct mqsc_client mqsc;
    struct error error;
    if (!mqsc_client_open(&mqsc, qmgr, &error))
        return complain_of(&error);
    json_t *whole = ask_until_settled(&mqsc, command);
    mqsc_client_close(&mqsc);
    if (!whole)
        return EXIT_FAILURE;

    if (option_given(arguments, "json")) {
        json_dumpf(whole, stdout, JSON_INDENT(2));
        printf("\n");
    } else {
        print_explanation(whole, qmgr);
    }
    int status = EXIT_SUCCESS;
    if (text_equal(field_text(whole, "resolves"), "NOWHERE"))
        status = complain("%s does not resolve on %s: %s.", queue, qmgr,
                          reason_name((enum reason)field_number(whole, "reason")));
    json_decref(whole);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .operands = {"QM", "QUEUE"},
    .summary = "Show where the next put would go and why, and why messages are waiting",
    .details =
        "It moves no message and takes no turn in the rotation. For a transmission queue it\n"
        "shows all that waits there. The status is 1 if the name leads nowhere.",
    .options = {{"qmgr", "NAME", "For a put that names this queue manager"},
                {"json", NULL, "Print one JSON object"}},
    .run = explain,
};
