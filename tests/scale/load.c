/* Clients that each put a persistent message and get one, over and over, for bench/shared-queues.
 * Each has a connection with one call under way. Threads share them out and poll, as pgbench's do.
 * It prints how many messages went through in each second.
 *
 * usage: covey_load QUEUE CLIENTS THREADS SECONDS BYTES single|syncpoint QMGR... */
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "client/request.h"
#include "server/home.h"

enum {
    FIRST_QMGR = 7,
    PATIENCE_MS = 60 * 1000,
    READ_BYTES = 64 * 1024,
};

enum step {
    STEP_PUT,
    STEP_COMMIT_PUT,
    STEP_GET,
    STEP_COMMIT_GET,
    STEP_COUNT,
};

struct load {
    struct slice data;
    bool syncpoint;
    atomic_bool stopping;
    atomic_long messages;
};

struct caller {
    struct client *client;
    int32_t handle;
    enum step step;
    struct client_get get;
    long messages;
};

struct worker {
    struct load *load;
    pthread_t thread;
    struct caller *callers;
    size_t count;
};

static void check(enum reason reason, const char *verb)
{
    if (reason != MQRC_NONE)
        errx(EXIT_FAILURE, "%s gave %s", verb, reason_name(reason));
}

static void write_call(const struct load *load, struct caller *caller)
{
    if (caller->step == STEP_GET) {
        caller->get =
            (struct client_get){.options = MQGMO_WAIT | (load->syncpoint ? MQGMO_SYNCPOINT : 0),
                                .wait_ms = PATIENCE_MS,
                                .md = mqmd_default};
        client_get_start(caller->client, caller->handle, &caller->get);
        return;
    }
    struct writer *out = request_begin(caller->client);
    if (caller->step != STEP_PUT) {
        request_send(caller->client, FAP_MQCMIT, 0, slice_of("", 0));
        return;
    }
    struct mqmd md = mqmd_default;
    md.persistence = MQPER_PERSISTENT;
    mqmd_write(out, &md, 2);
    mqpmo_write(out,
                &(struct mqpmo){.version = 1, .options = load->syncpoint ? MQPMO_SYNCPOINT : 0});
    write_u32(out, (uint32_t)load->data.length);
    request_send(caller->client, FAP_MQPUT, caller->handle, load->data);
}

static void start_call(const struct load *load, struct caller *caller)
{
    write_call(load, caller);
    transport_flush(&caller->client->transport);
}

static void finish_call(const struct load *load, struct caller *caller)
{
    if (caller->step == STEP_GET) {
        check(client_get_finish(caller->client, &caller->get), "a get");
        if (caller->get.data.length != load->data.length)
            errx(EXIT_FAILURE, "a message has %zu bytes", caller->get.data.length);
        return;
    }
    bool puts = caller->step == STEP_PUT;
    struct reader reply = request_await(caller->client, puts ? FAP_MQPUT : FAP_MQCMIT);
    if (puts) {
        mqmd_read(&reply, &(struct mqmd){0});
        mqpmo_read(&reply, &(struct mqpmo){0});
    }
    check(request_finish(caller->client, &reply), puts ? "a put" : "a commit");
}

/* The library would poll the socket a second time, which pgbench does not. */
static void read_what_has_come(struct transport *transport)
{
    struct writer *input = &transport->input;
    writer_drop_front(input, transport->input_taken);
    transport->input_taken = 0;
    ssize_t count =
        recv(transport->stream.socket, writer_reserve(input, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
    input->length += (size_t)MAX(count, 0);
}

/* False once the caller has stopped, which it does with as many gets as puts. */
static bool advance(struct load *load, struct caller *caller)
{
    finish_call(load, caller);
    caller->step = (caller->step + (load->syncpoint ? 1 : 2)) % STEP_COUNT;
    if (caller->step == STEP_PUT) {
        load->messages++;
        caller->messages++;
        if (load->stopping)
            return false;
    }
    start_call(load, caller);
    return true;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct pollfd *sockets = memory_zeroed(worker->count, sizeof *sockets);
    for (size_t i = 0; i < worker->count; i++) {
        struct caller *caller = &worker->callers[i];
        sockets[i] = (struct pollfd){caller->client->transport.stream.socket, POLLIN, 0};
        start_call(worker->load, caller);
    }
    for (size_t left = worker->count; left > 0;) {
        if (worker->count > 1 && poll(sockets, worker->count, -1) < 0)
            err(EXIT_FAILURE, "poll");
        for (size_t i = 0; i < worker->count; i++) {
            if (sockets[i].revents)
                read_what_has_come(&worker->callers[i].client->transport);
            if ((worker->count > 1 && !sockets[i].revents) ||
                advance(worker->load, &worker->callers[i]))
                continue;
            sockets[i].fd = -1;
            left--;
        }
    }
    free(sockets);
    return NULL;
}

static void connect_caller(struct caller *caller, const char *qmgr, const char *queue)
{
    struct error error;
    struct qm_directory directory;
    int socket =
        qm_directory_open(&directory, qmgr, &error) ? qm_directory_connect(&directory, &error) : -1;
    qm_directory_close(&directory);
    if (socket < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    check(client_connect(socket, qmgr, "covey_load", &caller->client), "connecting");
    check(client_open(caller->client, &(struct client_object){.name = queue},
                      MQOO_OUTPUT | MQOO_INPUT_SHARED, &caller->handle, NULL),
          "opening");
}

int main(int count, char **words)
{
    if (count <= FIRST_QMGR)
        errx(EXIT_FAILURE,
             "usage: covey_load QUEUE CLIENTS THREADS SECONDS BYTES single|syncpoint QMGR...");
    size_t clients = strtoul(words[2], NULL, 10);
    size_t threads = strtoul(words[3], NULL, 10);
    size_t length = strtoul(words[5], NULL, 10);
    uint8_t *data = memory_zeroed(length + 1, 1);
    if (getrandom(data, length, 0) < 0)
        err(EXIT_FAILURE, "getrandom");
    struct load load = {.data = slice_of(data, length),
                        .syncpoint = text_equal(words[6], "syncpoint")};
    struct caller *callers = memory_zeroed(clients, sizeof *callers);
    for (size_t i = 0; i < clients; i++)
        connect_caller(&callers[i], words[FIRST_QMGR + i % (size_t)(count - FIRST_QMGR)], words[1]);

    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    struct worker *workers = memory_zeroed(threads, sizeof *workers);
    for (size_t i = 0; i < threads; i++) {
        size_t first = i * clients / threads;
        workers[i] = (struct worker){.load = &load,
                                     .callers = callers + first,
                                     .count = (i + 1) * clients / threads - first};
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (long seconds = strtol(words[4], NULL, 10); seconds > 0; seconds--) {
        next.tv_sec++;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        printf("%ld\n", atomic_exchange(&load.messages, 0));
    }
    load.stopping = true;
    for (size_t i = 0; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
    printf("by client:");
    for (size_t i = 0; i < clients; i++) {
        printf(" %ld", callers[i].messages);
        client_disconnect(callers[i].client);
    }
    printf("\n");
    free(workers);
    free(callers);
    free(data);
    return EXIT_SUCCESS;
}
