/* covey bench: its options, and its outcome. */
#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/bench_report.h"
#include "cli/command.h"
#include "cli/log_tools.h"

enum {
    CLIENTS_MAX = 2000,
    BATCH_MAX = 100 * 1000,
    IDLE_MAX = 100 * 1000,
    MESSAGES_MAX = 999999999,
    SECONDS_MAX = 7 * 24 * 3600,
    AUTHORITY_BYTES_MAX = 4 * 1024 * 1024,

    DEFAULT_SIZE = 2048,
    DEFAULT_SECONDS = 5,
    DEFAULT_BACKLOG = 2000,
    /* Bounds the disk that is used by a workload which piles its messages up. */
    DEFAULT_PILE_BYTES = 200 * 1024 * 1024,
    DEFAULT_PILE_MAX = 100 * 1000,
};

const char *const workload_names[WORKLOAD_COUNT] = {"put-get", "put", "get", "stream", "request"};

static bool workload_option(const char *word, enum workload *workload)
{
    while (word && *workload < WORKLOAD_COUNT && !text_equal(word, workload_names[*workload]))
        (*workload)++;
    if (*workload == WORKLOAD_COUNT)
        complain("--workload cannot be '%s'. Give put-get, put, get, stream or request.", word);
    return *workload < WORKLOAD_COUNT;
}

static bool seconds_option(const char *text, int64_t *ns)
{
    if (!text)
        return true;
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (*end || !(seconds >= 0.01 && seconds <= SECONDS_MAX)) {
        complain("--seconds cannot be '%s'. Give a number from 0.01 to %d.", text, SECONDS_MAX);
        return false;
    }
    *ns = (int64_t)(seconds * NS_PER_S);
    return true;
}

static bool read_numbers(const struct arguments *arguments, struct bench_settings *settings)
{
    return option_number(arguments, "clients", 1, CLIENTS_MAX, &settings->clients) &&
           option_number(arguments, "consumers", 1, CLIENTS_MAX, &settings->consumers) &&
           option_number(arguments, "size", STAMP_BYTES, MQ_MESSAGE_LENGTH_MAX, &settings->size) &&
           option_number(arguments, "batch", 0, BATCH_MAX, &settings->batch) &&
           option_number(arguments, "rate", 1, MESSAGES_MAX, &settings->rate) &&
           option_number(arguments, "count", 1, MESSAGES_MAX, &settings->count) &&
           option_number(arguments, "depth", 0, MESSAGES_MAX, &settings->depth) &&
           option_number(arguments, "backlog", 1, MESSAGES_MAX, &settings->backlog) &&
           option_number(arguments, "idle", 0, IDLE_MAX, &settings->idle) &&
           seconds_option(option_text(arguments, "seconds"), &settings->duration_ns);
}

static bool options_agree(const struct arguments *arguments, enum workload workload)
{
    bool streams = workload == WORKLOAD_STREAM;
    bool consumed = streams || workload == WORKLOAD_REQUEST;
    bool remote = option_given(arguments, "server");
    const struct {
        const char *option;
        bool allowed;
        const char *rule;
    } rules[] = {
        {"consumers", consumed, "is for the workloads stream and request"},
        {"backlog", streams, "is for the workload stream"},
        {"get-from", streams, "is for the workload stream"},
        {"get-from", !remote, "cannot be used with --server"},
        {"depth", !consumed, "is for the workloads put-get, put and get"},
        {"by-id", workload == WORKLOAD_PUT_GET || workload == WORKLOAD_GET,
         "is for the workloads put-get and get"},
        {"tls", remote, "needs --server"},
        {"authority", option_given(arguments, "tls"), "needs --tls"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        if (option_given(arguments, rules[i].option) && !rules[i].allowed) {
            complain("--%s %s. See 'covey bench --help'.", rules[i].option, rules[i].rule);
            return false;
        }
    }
    return true;
}

static void apply_defaults(struct bench_settings *settings)
{
    enum workload workload = settings->workload;
    bool unbounded = !settings->count && !settings->duration_ns;
    if (unbounded)
        settings->duration_ns = DEFAULT_SECONDS * NS_PER_S;
    if (!settings->count && (workload == WORKLOAD_GET || (workload == WORKLOAD_PUT && unbounded)))
        settings->count = MIN(DEFAULT_PILE_MAX, DEFAULT_PILE_BYTES / settings->size);
    if (!settings->consumers && (workload == WORKLOAD_STREAM || workload == WORKLOAD_REQUEST))
        settings->consumers = settings->clients;
    settings->by_id |= workload == WORKLOAD_REQUEST;
    if (!settings->get_from)
        settings->get_from = settings->qmgr;
}

static bool read_settings(const struct arguments *arguments, struct bench_settings *settings)
{
    *settings = (struct bench_settings){.qmgr = arguments->operands[0],
                                        .queue = arguments->operands[1],
                                        .get_from = option_text(arguments, "get-from"),
                                        .clients = 1,
                                        .size = DEFAULT_SIZE,
                                        .backlog = DEFAULT_BACKLOG,
                                        .persistent = option_given(arguments, "persistent"),
                                        .by_id = option_given(arguments, "by-id"),
                                        .tls = option_given(arguments, "tls"),
                                        .user = option_text(arguments, "user")};
    if (!workload_option(option_text(arguments, "workload"), &settings->workload) ||
        !read_numbers(arguments, settings) || !options_agree(arguments, settings->workload))
        return false;
    const char *server = option_text(arguments, "server");
    if (server && !server_route_read(&settings->server, server)) {
        complain("--server cannot be '%s'. Give one like " SERVER_EXAMPLE ".", server);
        return false;
    }
    apply_defaults(settings);
    return true;
}

static bool read_authority(const char *path, struct writer *text, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (file)
        text->length =
            fread(writer_reserve(text, AUTHORITY_BYTES_MAX), 1, AUTHORITY_BYTES_MAX, file);
    bool read =
        (file && !ferror(file)) || fail(error, "Cannot read %.500s: %s.", path, strerror(errno));
    writer_text(text);
    if (file)
        fclose(file);
    return read;
}

static bool read_credentials(const struct arguments *arguments, struct bench_settings *settings,
                             struct error *error)
{
    const char *authority = option_text(arguments, "authority");
    return (!authority || read_authority(authority, &settings->authority, error)) &&
           (!settings->user || (password_read(settings->password, "Password: ", error) &&
                                (settings->password[0] || fail(error, "The password is empty."))));
}

static int judge(const struct bench *bench, const struct bench_verdict *verdict)
{
    if (bench->failed)
        return complain_of(&bench->failure);
    if (!bench->drained || (bench->finished == 0 && bench_signal_count() > 0))
        return complain("The run was interrupted before it had a checked result.");
    bool in_transit = !text_equal(bench->settings->qmgr, bench->settings->get_from);
    if (verdict->lost || verdict->doubled || verdict->damaged || verdict->out_of_order)
        return complain(
            "Of %" PRIu64 " messages, %" PRIu64 " did not come back, %" PRIu64
            " came twice, %" PRIu64 " were damaged and %" PRIu64 " were out of order. %s",
            verdict->sent, verdict->lost, verdict->doubled, verdict->damaged, verdict->out_of_order,
            in_transit ? "Some may be waiting for a channel: see 'covey explain'."
                       : "Unless another program used the queue, report this as a fault.");
    if (bench->stalled)
        return complain("The run was given up, because no message came for many seconds. See the "
                        "queue manager's error log.");
    return EXIT_SUCCESS;
}

static int measure(const struct arguments *arguments, struct bench *bench)
{
    struct bench_floors floors = {0};
    if (bench_queues_open(bench)) {
        if (!option_given(arguments, "no-floors"))
            bench_measure_floors(bench, &floors);
        bench_run(bench);
    }
    struct error left;
    bool clean = bench_queues_close(bench, &left);
    struct bench_verdict verdict = bench_ledger_verdict(&bench->ledger);
    if (bench->finished > 0 && !bench->failed)
        (option_given(arguments, "json") ? bench_print_json : bench_print_text)(
            bench, &floors, bench->drained ? &verdict : NULL);
    if (*floors.warning.text)
        complain_of(&floors.warning);
    int status = judge(bench, &verdict);
    return clean ? status : complain_of(&left);
}

static int run_bench(const struct arguments *arguments)
{
    struct bench_settings settings;
    if (!read_settings(arguments, &settings))
        return EXIT_USAGE;
    struct error error;
    int status =
        read_credentials(arguments, &settings, &error) ? EXIT_SUCCESS : complain_of(&error);
    if (status == EXIT_SUCCESS) {
        struct bench *bench = NEW(struct bench);
        bench->settings = &settings;
        bench_ledger_open(&bench->ledger, random_run_id(), 2 * (uint32_t)settings.clients + 1,
                          (size_t)settings.size);
        bench_catch_signals();
        status = measure(arguments, bench);
        bench_ledger_close(&bench->ledger);
        free(bench);
    }
    sodium_memzero(settings.password, sizeof settings.password);
    writer_free(&settings.authority);
    return status;
}

const struct command bench_command = {
    .name = "bench",
    .operands = {"QM", "[QUEUE]"},
    .summary = "Measure a queue manager's rate and latency",
    .details =
        "It makes a queue of its own, and deletes it afterwards. QUEUE may be the model for\n"
        "that, or a queue to use, where it takes only its own messages. It checks every\n"
        "message, and fails if one is lost, doubled, damaged or out of order.\n"
        "\n"
        "Workloads:\n"
        "  put-get   Each client puts, then gets (the default)\n"
        "  put       Only the puts are timed\n"
        "  get       The queue is filled first, and only the gets are timed\n"
        "  stream    Clients put while consumers get\n"
        "  request   Consumers answer each request, and its client gets that by CorrelId",
    .options = {{"workload", "NAME", "One of the above"},
                {"clients", "N", "Connections that make the load (1)"},
                {"consumers", "N", "For stream and request (as many as clients)"},
                {"size", "BYTES", "Of each message (2048)"},
                {"persistent", NULL, "Make the messages persistent"},
                {"batch", "N", "Messages in each commit (0: outside syncpoint)"},
                {"rate", "N", "Messages a second in all, timed from when each was due"},
                {"seconds", "N", "Stop after so long (5, without --count)"},
                {"count", "N", "Stop after so many messages"},
                {"by-id", NULL, "Get each message by its CorrelId"},
                {"depth", "N", "Put so many messages on the queue first"},
                {"backlog", "N", "Pause a stream while so many are on their way (2000)"},
                {"idle", "N", "Hold so many more connections open"},
                {"get-from", "QM", "Stream through a cluster to this queue manager"},
                {"server", "WHERE", "Connect by TCP, to CHANNEL/TCP/HOST(PORT)"},
                {"tls", NULL, "Use TLS there"},
                {"authority", "FILE", "Trust these certificates, not the system's"},
                {"user", "NAME", "Log in; the password is asked for, or read from input"},
                {"no-floors", NULL, "Do not time this machine's flush and round trip"},
                {"json", NULL, "Give the results as JSON"}},
    .run = run_bench,
};
