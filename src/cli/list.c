#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "server/home.h"

static const char *status_word(const struct qm_status *status)
{
    return status->running ? "running" : "stopped";
}

static void print_json(const struct map *found)
{
    json_t *rows = json_array();
    for (struct map_pair *qm = map_after(found, NULL); qm; qm = map_after(found, qm->key)) {
        const struct qm_status *status = qm->value;
        json_t *pid = status->pid ? json_integer(status->pid) : json_null();
        json_array_append_new(rows, json_pack("{s:s, s:s, s:o}", "name", qm->key, "status",
                                              status_word(status), "pid", pid));
    }
    json_dumpf(rows, stdout, JSON_INDENT(2));
    printf("\n");
    json_decref(rows);
}

static void print_table(const struct map *found)
{
    if (found->count == 0) {
        printf("There are no queue managers. Make one with 'covey create NAME'.\n");
        return;
    }
    int width = (int)strlen("NAME");
    for (struct map_pair *qm = map_after(found, NULL); qm; qm = map_after(found, qm->key))
        width = MAX(width, (int)strlen(qm->key));
    printf("%-*s  STATUS   PID\n", width, "NAME");
    for (struct map_pair *qm = map_after(found, NULL); qm; qm = map_after(found, qm->key)) {
        const struct qm_status *status = qm->value;
        printf("%-*s  %s", width, qm->key, status_word(status));
        if (status->pid)
            printf("  %d", status->pid);
        printf("\n");
    }
}

static int list(const struct arguments *arguments)
{
    struct map found = {0};
    struct error error;
    bool listed = home_list(&found, &error);
    if (listed && option_given(arguments, "json"))
        print_json(&found);
    else if (listed)
        print_table(&found);
    while (found.count > 0)
        free(map_take_first(&found));
    return listed ? EXIT_SUCCESS : complain_of(&error);
}

const struct command list_command = {
    .name = "list",
    .summary = "List the queue managers, and say which are running",
    .options = {{"json", NULL, "Print an array of objects with name, status and pid"}},
    .run = list,
};
