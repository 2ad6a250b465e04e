#include "cli/explain_text.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/log_tools.h"
#include "mq/reasons.h"

enum {
    LINE_WIDTH = 96,
    MINUTE_S = 60,
    HOUR_S = 60 * MINUTE_S,
    DAY_S = 24 * HOUR_S,
};

const char *field_text(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

long long field_number(const json_t *row, const char *key)
{
    return json_integer_value(json_object_get(row, key));
}

static const json_t *row_at(const json_t *whole, const char *list, size_t index)
{
    return json_array_get(json_object_get(whole, list), index);
}

static bool field_is(const json_t *row, const char *key, const char *word)
{
    return text_equal(field_text(row, key), word);
}

static bool is_transmission_queue(const json_t *whole)
{
    return field_is(whole, "resolves", "QLOCAL") && *field_text(whole, "xmitq");
}

static void print_wrapped(const char *text)
{
    while (*text) {
        size_t length = strlen(text);
        const char *blank = length > LINE_WIDTH ? memrchr(text, ' ', LINE_WIDTH + 1) : NULL;
        length = blank ? (size_t)(blank - text) : length;
        printf("  %.*s\n", (int)length, text);
        text += length + (blank != NULL);
    }
}

static void print_remedy(const json_t *row)
{
    const char *command = field_text(row, "command");
    const char *where = field_text(row, "cmdqmgr");
    print_wrapped(field_text(row, "advice"));
    if (*where)
        printf("  Run: echo \"%s\" | covey mqsc %s\n", command, where);
    else if (*command)
        printf("  Run: %s\n", command);
}

static void print_age(const json_t *row)
{
    long long age = field_number(row, "msgage");
    if (!json_is_integer(json_object_get(row, "msgage")))
        printf(", of unknown age");
    else if (age >= DAY_S)
        printf(", the oldest for %lld d %lld h", age / DAY_S, age % DAY_S / HOUR_S);
    else if (age >= HOUR_S)
        printf(", the oldest for %lld h %lld min", age / HOUR_S, age % HOUR_S / MINUTE_S);
    else if (age >= MINUTE_S)
        printf(", the oldest for %lld min %lld s", age / MINUTE_S, age % MINUTE_S);
    else
        printf(", the oldest for %lld s", age);
}

static void print_definition(const json_t *row)
{
    const char *name = field_text(row, "queue");
    const char *queue = field_text(row, "rname");
    const char *qmgr = field_text(row, "rqmname");
    if (field_is(row, "qtype", "QALIAS"))
        printf("%s is an alias for %s.\n", name, *queue ? queue : "nothing");
    else if (*queue)
        printf("%s is a remote definition of %s on %s.\n", name, queue,
               *qmgr ? qmgr : "no queue manager");
    else if (field_is(row, "qtype", "QREMOTE"))
        printf("%s is a queue manager alias for %s.\n", name, *qmgr ? qmgr : "any instance");
}

static void print_resolution(const json_t *whole, const char *here)
{
    const char *queue = field_text(whole, "rname");
    const char *qmgr = field_text(whole, "rqmname");
    const json_t *row;
    for (size_t i = 0; (row = row_at(whole, "definitions", i)); i++)
        print_definition(row);
    if (json_is_true(json_object_get(whole, "shared")))
        printf("%s is a shared queue, which %s serves with the rest of its group.\n", queue, here);
    else if (field_is(whole, "resolves", "QLOCAL"))
        printf("%s is a %s queue on %s.\n", queue,
               is_transmission_queue(whole) ? "transmission" : "local", here);
    else if (field_is(whole, "resolves", "QMODEL"))
        printf("%s is a model queue on %s.\n", queue, here);
    else if (field_is(whole, "resolves", "TOPIC"))
        printf("%s is a topic object on %s.\n", queue, here);
    else if (field_is(whole, "resolves", "XMITQ"))
        printf("%s is reached by the transmission queue %s.\n", qmgr, field_text(whole, "xmitq"));
    else if (field_is(whole, "resolves", "CLUSQMGR"))
        printf("%s is reached through the cluster.\n", qmgr);
    else if (field_is(whole, "resolves", "QCLUSTER"))
        printf("%s is a cluster queue.\n", queue);

    if (!field_is(whole, "resolves", "QCLUSTER") && !row_at(whole, "instances", 1))
        return;
    if (field_is(whole, "defbind", "OPEN"))
        printf(
            "Binding: on open, by default. All of a handle's messages go to one instance, and wait "
            "for it.\n");
    else if (field_is(whole, "defbind", "NOTFIXED"))
        printf(
            "Binding: not fixed, by default. Each put is placed afresh, and may be reallocated.\n");
    else if (field_is(whole, "defbind", "GROUP"))
        printf("Binding: on group, by default. Each group goes to one instance.\n");
}

static int widest(const json_t *whole, const char *key, const char *heading)
{
    size_t width = strlen(heading);
    const json_t *row;
    for (size_t i = 0; (row = row_at(whole, "instances", i)); i++)
        width = MAX(width, strlen(field_text(row, key)));
    return (int)width;
}

static void print_instances(const json_t *whole)
{
    if (!row_at(whole, "instances", 0))
        return;
    int name_width = widest(whole, "clusqmgr", "INSTANCE");
    int cluster_width = widest(whole, "cluster", "CLUSTER");
    int channel_width = widest(whole, "channel", "CHANNEL");
    const char *format = "  %-*s  %-*s  %-*s  %-8s  %-7s  %s\n";
    printf("\n");
    printf(format, name_width, "INSTANCE", cluster_width, "CLUSTER", channel_width, "CHANNEL",
           "STATE", "VERDICT", "WHY");
    const json_t *row;
    for (size_t i = 0; (row = row_at(whole, "instances", i)); i++) {
        bool local = json_is_true(json_object_get(row, "local"));
        const char *verdict = field_is(row, "verdict", "INTURN") ? "in turn" : "out";
        printf(format, name_width, field_text(row, "clusqmgr"), cluster_width,
               field_text(row, "cluster"), channel_width, field_text(row, "channel"),
               local ? "local" : field_text(row, "status"),
               field_is(row, "verdict", "NEXT") ? "next" : verdict, field_text(row, "advice"));
    }
    printf("\n");
}

static void print_next_put(const json_t *whole)
{
    enum reason reason = (enum reason)field_number(whole, "reason");
    const char *channel = field_text(whole, "channel");
    if (reason != MQRC_NONE)
        printf("The next put would fail with %s (%d).\n", reason_name(reason), reason);
    else if (!field_is(whole, "resolves", "QMODEL") && !is_transmission_queue(whole))
        printf("The next put goes to %s on %s%s%s.\n", field_text(whole, "rname"),
               field_text(whole, "nextqm"), *channel ? ", by channel " : "", channel);
    print_remedy(whole);
}

static void print_waiting(const json_t *row)
{
    long long count = field_number(row, "msgs");
    enum reason refusal = (enum reason)field_number(row, "reason");
    printf("\n%lld message%s for %s on %s wait%s on %s", count, plural((uint64_t)count),
           field_text(row, "rname"), field_text(row, "rqmname"), count == 1 ? "s" : "",
           field_text(row, "queue"));
    print_age(row);
    printf(".\n  %lld in doubt, %lld fixed.", field_number(row, "indoubt"),
           field_number(row, "fixed"));
    if (*field_text(row, "channel"))
        printf(" Channel %s is %s.", field_text(row, "channel"), field_text(row, "status"));
    printf("\n");
    if (*field_text(row, "lasterr"))
        printf("  Last error: %s.\n", field_text(row, "lasterr"));
    if (refusal != MQRC_NONE)
        printf("  Refused with %s (%d).\n", reason_name(refusal), refusal);
    print_remedy(row);
}

static void print_local(const json_t *row, const char *here)
{
    long long depth = field_number(row, "curdepth");
    long long consumers = field_number(row, "ipprocs");
    printf("\n%s on %s holds %lld message%s", field_text(row, "queue"), here, depth,
           plural((uint64_t)depth));
    if (depth > 0)
        print_age(row);
    printf(", and has %lld consumer%s.\n", consumers, plural((uint64_t)consumers));
    print_remedy(row);
}

void print_explanation(const json_t *whole, const char *qmgr)
{
    print_resolution(whole, qmgr);
    print_instances(whole);
    print_next_put(whole);
    const json_t *row;
    for (size_t i = 0; (row = row_at(whole, "waiting", i)); i++)
        print_waiting(row);
    if (!row_at(whole, "waiting", 0) &&
        (*field_text(whole, "channel") || *field_text(whole, "xmitq") ||
         row_at(whole, "instances", 1)))
        printf("No messages for it wait for a channel on %s.\n", qmgr);
    for (size_t i = 0; (row = row_at(whole, "local", i)); i++)
        print_local(row, qmgr);
}
