#include <sodium.h>
#include <stdarg.h>

#include "base/text.h"
#include "cli/demo.h"
#include "cli/mqsc_client.h"
#include "server/loop.h"

#define APPLICATION "covey demo"

enum {
    PATIENCE_MS = 20000,
    /* In tenths of a second. A demo that is cut short leaves its messages no longer than this. */
    MESSAGE_EXPIRY = PATIENCE_MS / 100,
};

/* What the even split depends on. An earlier demo's user may have changed any of it. */
static const char *const queue_settings[] = {"DEFBIND(NOTFIXED)", "CLWLRANK(0)", "CLWLPRTY(0)",
                                             "PUT(ENABLED)"};

/* After a failure it does nothing more, so that a script can be checked once. */
struct console {
    struct demo *demo;
    const struct demo_member *member;
    struct mqsc_client client;
    struct writer report;
    struct error *error;
    bool open;
    bool failed;
};

static int64_t now_ms(void)
{
    struct scheduler clocks;
    read_clocks(&clocks);
    return clocks.now_ms;
}

static bool attempt(struct console *console, const char *command)
{
    console->report.length = 0;
    if (console->failed)
        return false;
    enum mqsc_outcome outcome = mqsc_client_run(&console->client, command, &console->report);
    if (outcome == MQSC_UNANSWERED) {
        *console->error = console->client.failure;
        console->failed = true;
    }
    return outcome == MQSC_DONE;
}

__attribute__((format(printf, 2, 3))) static void order(struct console *console, const char *format,
                                                        ...)
{
    char command[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    if (attempt(console, command) || console->failed)
        return;
    const char *report = writer_text(&console->report);
    fail(console->error, "%s refused %s: %.*s", console->member->name, command,
         (int)strcspn(report, "\n"), report);
    console->failed = true;
}

static bool shows(struct console *console, const char *display, const char *item)
{
    return attempt(console, display) && strstr(writer_text(&console->report), item);
}

static void leave_old_port(struct console *console)
{
    char port[16];
    text_format(port, sizeof port, "PORT(%d)", console->member->port);
    if (!shows(console, "DISPLAY LISTENER(TCP) PORT", port))
        attempt(console, "STOP LISTENER(TCP)");
}

static void listen_and_admit(struct console *console)
{
    order(console,
          "DEFINE LISTENER(TCP) REPLACE TRPTYPE(TCP) CONTROL(QMGR) IPADDR('" DEMO_ADDRESS
          "') PORT(%d)",
          console->member->port);
    order(console, "START LISTENER(TCP) IGNSTATE(YES)");
    order(console, "SET CHLAUTH(SYSTEM.DEF.SVRCONN) ACTION(REPLACE) TYPE(ADDRESSMAP) "
                   "ADDRESS('" DEMO_ADDRESS "') MCAUSER('demo')");
    order(console, "SET AUTHREC PRINCIPAL('demo') OBJTYPE(QMGR) AUTHADD(CONNECT,INQ)");
    order(console, "SET AUTHREC PRINCIPAL('demo') OBJTYPE(QUEUE) PROFILE(" DEMO_QUEUE
                   ") AUTHADD(BROWSE,GET,INQ,PUT)");
}

static void define_channel(struct console *console, const char *type, const struct demo_member *to)
{
    order(console,
          "DEFINE CHANNEL(TO.%s) CHLTYPE(%s) REPLACE CLUSTER(" DEMO_CLUSTER
          ") CONNAME('" DEMO_ADDRESS "(%d)')",
          to->name, type, to->port);
}

/* ALTER, where REPLACE would undo such things as a MAXDEPTH that the user's messages need. */
static void host_queue(struct console *console)
{
    attempt(console, "DEFINE QLOCAL(" DEMO_QUEUE ")");
    for (size_t i = 0; i < ARRAY_LENGTH(queue_settings); i++)
        order(console, "ALTER QLOCAL(" DEMO_QUEUE ") %s", queue_settings[i]);
    order(console,
          "ALTER QLOCAL(" DEMO_QUEUE ") GET(ENABLED) CLUSNL('') CLUSTER(" DEMO_CLUSTER ")");
}

static void join(struct console *console)
{
    const struct demo_member *members = console->demo->members;
    const struct demo_member *self = console->member;
    if (self < &members[DEMO_FIRST_HOST])
        order(console, "ALTER QMGR REPOS(" DEMO_CLUSTER ")");
    else
        host_queue(console);
    define_channel(console, "CLUSRCVR", self);
    define_channel(console, "CLUSSDR", &members[self->repository]);
    order(console, "RESUME QMGR CLUSTER(" DEMO_CLUSTER ")");
}

/* Wakes the channels that an earlier demo left stopped or retrying. */
static void start_channels(struct console *console)
{
    for (int i = 0; i < DEMO_MEMBERS; i++) {
        char command[64];
        const char *name = console->demo->members[i].name;
        text_format(command, sizeof command, "DISPLAY CHSTATUS(TO.%s)", name);
        if (shows(console, command, "STATUS(STOPPED)") ||
            shows(console, command, "STATUS(RETRYING)")) {
            text_format(command, sizeof command, "START CHANNEL(TO.%s)", name);
            attempt(console, command);
        }
    }
}

static bool knows_host(struct console *console, const struct demo_member *host)
{
    char display[128];
    char conn_name[32];
    text_format(display, sizeof display, "DISPLAY CLUSQMGR(%s) CONNAME SUSPEND", host->name);
    text_format(conn_name, sizeof conn_name, DEMO_ADDRESS "(%d)", host->port);
    bool known = shows(console, display, conn_name) && shows(console, display, "SUSPEND(NO)");
    text_format(display, sizeof display,
                "DISPLAY QCLUSTER(" DEMO_QUEUE ") WHERE(CLUSQMGR EQ %s) ALL", host->name);
    for (size_t i = 0; known && i < ARRAY_LENGTH(queue_settings); i++)
        known = shows(console, display, queue_settings[i]);
    text_format(display, sizeof display, "DISPLAY CLUSQMGR(%s) STATUS", host->name);
    return known && !shows(console, display, "STATUS(RETRYING)");
}

static void await_hosts(struct console *console)
{
    int64_t deadline_ms = now_ms() + PATIENCE_MS;
    for (int i = DEMO_FIRST_HOST; i < DEMO_MEMBERS; i++) {
        const struct demo_member *host = &console->demo->members[i];
        while (!knows_host(console, host) && !console->failed) {
            console->failed = !demo_pause(console->demo) || now_ms() > deadline_ms;
            fail(console->error,
                 "The cluster did not form: %s is not in touch with %s. See " ERROR_LOG_FILE
                 " in their directories.",
                 console->member->name, host->name);
        }
    }
}

bool demo_form_cluster(struct demo *demo, struct error *error)
{
    /* Each step is done on all its members before the next begins, since ports may be swapped. */
    static const struct {
        void (*run)(struct console *console);
        int members;
    } steps[] = {{leave_old_port, DEMO_MEMBERS},
                 {listen_and_admit, DEMO_MEMBERS},
                 {join, DEMO_MEMBERS},
                 {start_channels, DEMO_MEMBERS},
                 {await_hosts, DEMO_FIRST_HOST}};
    struct console consoles[DEMO_MEMBERS] = {0};
    bool good = true;
    for (int i = 0; good && i < DEMO_MEMBERS; i++) {
        consoles[i] = (struct console){.demo = demo, .member = &demo->members[i], .error = error};
        good = consoles[i].open =
            mqsc_client_open(&consoles[i].client, demo->members[i].name, error);
    }
    for (size_t step = 0; step < ARRAY_LENGTH(steps); step++) {
        for (int i = 0; good && i < steps[step].members; i++) {
            steps[step].run(&consoles[i]);
            good = !consoles[i].failed;
        }
    }
    for (int i = 0; i < DEMO_MEMBERS && consoles[i].open; i++) {
        mqsc_client_close(&consoles[i].client);
        writer_free(&consoles[i].report);
    }
    return good;
}

static bool put_messages(const struct demo *demo, const struct mq_id *mark, struct error *error)
{
    struct queue_client queue;
    if (!queue_client_open(&queue, APPLICATION, demo->members[0].name, DEMO_QUEUE, MQOO_OUTPUT,
                           error))
        return false;
    enum reason reason = MQRC_NONE;
    for (int i = 0; reason == MQRC_NONE && i < DEMO_MESSAGES; i++) {
        struct mqmd md = mqmd_default;
        md.correlation_id = *mark;
        md.expiry = MESSAGE_EXPIRY;
        TEXT_COPY(md.format, MQFMT_STRING);
        char digit = (char)('1' + i);
        reason = client_put(queue.client, queue.handle, MQPMO_NO_SYNCPOINT, &md,
                            slice_of(&digit, 1), NULL);
    }
    client_disconnect(queue.client);
    return reason == MQRC_NONE ||
           fail(error, "Cannot put to " DEMO_QUEUE ": %s", describe_reason(reason).text);
}

/* Returns how many it took. */
static size_t take_arrivals(struct demo_member *host, struct queue_client *queue,
                            const struct mq_id *mark)
{
    size_t before = strlen(host->messages);
    size_t count = before;
    for (; count < DEMO_MESSAGES; count++) {
        struct client_get get = {.options = MQGMO_NO_SYNCPOINT,
                                 .match_options = MQMO_MATCH_CORREL_ID,
                                 .md = mqmd_default};
        get.md.correlation_id = *mark;
        if (client_get(queue->client, queue->handle, &get) != MQRC_NONE || get.data.length == 0)
            break;
        host->messages[count] = (char)get.data.bytes[0];
    }
    return count - before;
}

/* Only messages with the mark are touched. Some may never come, if the user has added a member or
 * filled a queue; the picture then says so. */
bool demo_send_messages(struct demo *demo, struct error *error)
{
    struct mq_id mark;
    randombytes_buf(&mark, sizeof mark);
    struct queue_client queues[DEMO_MEMBERS];
    int opened = DEMO_FIRST_HOST;
    while (opened < DEMO_MEMBERS &&
           queue_client_open(&queues[opened], APPLICATION, demo->members[opened].name, DEMO_QUEUE,
                             MQOO_INPUT_SHARED, error))
        opened++;
    bool good = opened == DEMO_MEMBERS && put_messages(demo, &mark, error);

    int64_t deadline_ms = now_ms() + PATIENCE_MS;
    for (size_t taken = 0; good && taken < DEMO_MESSAGES && now_ms() < deadline_ms;) {
        good = demo_pause(demo);
        for (int i = DEMO_FIRST_HOST; i < DEMO_MEMBERS; i++)
            taken += take_arrivals(&demo->members[i], &queues[i], &mark);
    }
    for (int i = DEMO_FIRST_HOST; i < opened; i++)
        client_disconnect(queues[i].client);
    return good;
}
