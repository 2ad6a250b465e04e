#include "server/server.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "qmgr/log.h"
#include "server/certificates.h"
#include "server/courtesy.h"
#include "server/file_disk.h"
#include "server/folder.h"
#include "server/heap_trim.h"
#include "server/lingering.h"
#include "server/listener.h"
#include "server/peer_key.h"
#include "server/signals.h"
#include "server/user_store.h"
#include "shared/shared.h"

struct server {
    struct host host;
    char host_name[HOST_NAME_MAX + 1];
    struct qm_directory *directory;
    struct start_report *report; /* NULL when it only creates or inspects */
    struct server_custom *custom;
    struct scheduler scheduler;
    struct loop loop;
    struct error_log log;
    struct certificates certificates;
    struct links links;
    struct listeners listeners;
    struct disk *disk;
    struct watch disk_watch;
    struct lingering lingering;
    struct courtesy courtesy;
    struct user_store *users;
    struct watch users_watch;
    int signal_fd;
    struct watch signal_watch;
    struct node *node;
    struct timer grace;
    struct heap_trim trim;
};

static struct server *server_of(struct host *host)
{
    return CONTAINER_OF(host, struct server, host);
}

static void log_line(struct host *host, const char *line)
{
    struct server *server = server_of(host);
    struct scheduler clocks;
    read_clocks(&clocks);
    error_log_write(&server->log, clocks.wall_ms, line);
    if (server->custom->overhear)
        server->custom->overhear(server->custom, clocks.wall_ms, line);
}

/* For when there may be no queue manager to log through. */
static void log_failure(struct server *server, const char *id, const char *text)
{
    struct writer line = {0};
    write_format(&line, "%s: ", id);
    write_printable(&line, slice_of_text(text));
    log_line(&server->host, writer_text(&line));
    writer_free(&line);
}

static void random_bytes(struct host *host, void *out, size_t length)
{
    (void)host;
    randombytes_buf(out, length);
}

static void end_at_once(struct host *host, const char *cause)
{
    struct server *server = server_of(host);
    struct error error;
    fail(&error,
         "Queue manager %s ended because its log cannot be written. Mend the disk and start it "
         "again; nothing that it acknowledged is lost. The cause: %s",
         server->directory->name, cause);
    log_failure(server, "CVY7004E", error.text);
    if (server->report)
        server->report->failed(server->report, error.text);
    else
        warnx("%s", error.text);
    _exit(EXIT_FAILURE);
}

static void *start_listening(struct host *host, const char *address, int port, int backlog,
                             struct error *error)
{
    struct server *server = server_of(host);
    return server->report
               ? (void *)listen_on_port(&server->listeners, address, port, backlog, error)
               : server;
}

static void stop_listening(struct host *host, void *token)
{
    if (server_of(host)->report)
        listener_close(token);
}

static bool refresh_certificates(struct host *host, struct error *error)
{
    return certificates_refresh(&server_of(host)->certificates, error);
}

static bool linger(struct host *host, bool some_are_expected)
{
    struct server *server = server_of(host);
    return lingering_goes_on(&server->lingering, file_disk_commit_times(server->disk),
                             some_are_expected);
}

static void complete_disk_jobs(struct timer *timer)
{
    file_disk_complete(WATCHER_OF(timer, struct server, disk_watch)->disk);
}

static void grace_ended(struct timer *timer)
{
    node_stop(CONTAINER_OF(timer, struct server, grace)->node, STOP_IMMEDIATE);
}

static void obey_signals(struct timer *timer)
{
    struct server *server = WATCHER_OF(timer, struct server, signal_watch);
    bool stopping = node_state(server->node) >= NODE_STOPPING;
    struct stop_request request = signals_take(server->signal_fd, stopping);
    bool reconnect = request.reconnect || server->custom->always_reconnect;
    if (request.asked && !stopping && (request.reconnect || !request.immediate)) {
        node_stop(server->node, reconnect ? STOP_RECONNECT : STOP_QUIESCE);
        if (server->custom->grace_ms > 0)
            timer_start(&server->loop.timers, &server->grace, server->custom->grace_ms,
                        grace_ended);
    }
    if (request.immediate)
        node_stop(server->node, STOP_IMMEDIATE);
}

static void tell_the_time(struct server *server)
{
    server->scheduler.now_ms = server->loop.timers.now_ms;
    server->scheduler.wall_ms = server->loop.timers.wall_ms;
}

static void work_and_answer(struct server *server)
{
    node_turn(server->node);
    if (links_flush(&server->links))
        node_turn(server->node);
}

static void take_turn(struct server *server)
{
    tell_the_time(server);
    scheduler_run(&server->loop.timers);
    size_t links_heard = links_deliver(&server->links);
    lingering_begin_turn(&server->lingering, links_heard);
    courtesy_note_turn(&server->courtesy, server->scheduler.now_ms, links_heard);
    file_disk_allow_keeping(server->disk, qmgr_only_waits_for_log(node_qmgr(server->node)));
    work_and_answer(server);
    if (file_disk_has_kept(server->disk)) {
        file_disk_run_kept(server->disk);
        read_clocks(&server->loop.timers);
        tell_the_time(server);
        work_and_answer(server);
    }
    file_disk_allow_keeping(server->disk, false);
    heap_trim_plan(&server->trim, &server->loop.timers);
}

static void pause_unserved(struct host *host)
{
    struct server *server = server_of(host);
    loop_wait(&server->loop, scheduler_next_ms(&server->scheduler));
    tell_the_time(server);
    scheduler_run(&server->loop.timers);
    qmgr_turn(node_qmgr(server->node));
}

static void serve_until(struct server *server, enum node_state state)
{
    read_clocks(&server->loop.timers);
    take_turn(server);
    while (node_state(server->node) < state) {
        bool busy = server->lingering.looks_again || links_busy(&server->links) ||
                    file_disk_has_kept(server->disk);
        loop_wait(&server->loop, busy ? 0 : scheduler_next_ms(&server->scheduler));
        take_turn(server);
    }
}

static void log_users_problem(void *server, const char *problem)
{
    log_failure(server, "CVY3106E", problem);
}

static void complete_password_trial(struct timer *timer)
{
    user_store_complete(WATCHER_OF(timer, struct server, users_watch)->users);
}

static bool open_users(struct server *server, struct error *error)
{
    const struct qm_directory *directory = server->directory;
    struct user_store_config config = {{directory->home.fd, directory->home.path},
                                       &(struct user_folder){directory->fd, directory->path},
                                       log_users_problem,
                                       server};
    server->users = user_store_open(&config, error);
    if (!server->users)
        return false;
    server->host.users = user_store_directory(server->users);
    watch_start(&server->users_watch, &server->loop, user_store_event_fd(server->users), EV_READ,
                complete_password_trial);
    return true;
}

static bool server_open(struct server *server, struct qm_directory *directory,
                        enum log_streams streams, struct server_custom *custom, struct error *error)
{
    *server = (struct server){
        .host = {.log = log_line,
                 .random = random_bytes,
                 .fatal = end_at_once,
                 .listen = start_listening,
                 .stop_listening = stop_listening,
                 .pause = pause_unserved,
                 .linger = linger,
                 .refresh_certificates = refresh_certificates,
                 .name = server->host_name},
        .directory = directory,
        .custom = custom,
        .signal_fd = -1,
    };
    gethostname(server->host_name, sizeof server->host_name - 1);
    certificates_open(&server->certificates, directory);
    server->certificates.rules = custom->key_rules;
    links_open(&server->links, &server->loop, directory, &server->certificates.source);
    listeners_open(&server->listeners, &server->links);
    return error_log_open(&server->log, directory, streams, error) &&
           loop_open(&server->loop, error) &&
           lingering_open(&server->lingering, &server->loop, error) &&
           (sodium_init() >= 0 || fail(error, "The system gives no random numbers.")) &&
           open_users(server, error);
}

static bool open_node(struct server *server, bool create, struct error *error)
{
    struct qm_directory *directory = server->directory;
    int folder_fd = folder_open(directory->fd, MESSAGE_LOG_FOLDER, create);
    if (folder_fd < 0)
        return fail(error, "Cannot open %s/" MESSAGE_LOG_FOLDER ": %s. Check the directory.",
                    directory->path, strerror(errno));
    server->disk = file_disk_open(folder_fd, error);
    close(folder_fd);
    if (!server->disk)
        return false;
    watch_start(&server->disk_watch, &server->loop, file_disk_event_fd(server->disk), EV_READ,
                complete_disk_jobs);

    read_clocks(&server->scheduler);
    struct qmgr_config config = {.name = directory->name,
                                 .host = &server->host,
                                 .scheduler = &server->scheduler,
                                 .disk = server->disk,
                                 .create = create};
    server->node = server->links.node = node_open(&config, &server->links.network, error);
    server->certificates.qm = server->node ? node_qmgr(server->node) : NULL;
    return server->node != NULL;
}

static void stop_at_once(struct server *server)
{
    node_stop(server->node, STOP_IMMEDIATE);
    serve_until(server, NODE_STOPPED);
}

static bool configure(struct server *server, struct error *error)
{
    struct server_custom *custom = server->custom;
    if (!custom->configure || custom->configure(custom, server->node, error))
        return true;
    stop_at_once(server);
    return false;
}

static void server_close(struct server *server)
{
    timer_stop(&server->grace);
    watch_stop(&server->disk_watch);
    watch_stop(&server->signal_watch);
    file_disk_close(server->disk);
    if (server->node)
        node_free(server->node);
    watch_stop(&server->users_watch);
    user_store_close(server->users);
    listeners_close(&server->listeners);
    links_close(&server->links);
    certificates_close(&server->certificates);
    lingering_close(&server->lingering);
    loop_close(&server->loop);
    error_log_close(&server->log);
    close_descriptor(&server->signal_fd);
}

static void check_peer_key(struct server *server)
{
    struct peer_keys keys;
    struct error error;
    if (!peer_keys_load(&keys, server->directory, &error)) {
        fail_within(&error, "Channels to other queue managers cannot run");
        log_failure(server, "CVY7005W", error.text);
        server->report->warn(server->report, error.text);
    }
    peer_keys_wipe(&keys);
}

static void check_certificates(struct server *server)
{
    struct error cause;
    struct error warning;
    if (certificates_check(&server->certificates, &cause))
        return;
    fail(&warning, "Not every channel with SSLCIPH can run. %s.", cause.text);
    log_failure(server, "CVY7104W", warning.text);
    server->report->warn(server->report, warning.text);
}

static bool start(struct server *server, struct error *error)
{
    /* Listening first makes a tool that comes during recovery wait for it. */
    if (!listen_locally(&server->listeners, server->directory, error) ||
        !open_node(server, false, error) ||
        !shared_open(node_qmgr(server->node), server->loop.events, error) ||
        !configure(server, error)) {
        fail_within(error, "Queue manager %s cannot start", server->directory->name);
        log_failure(server, "CVY7003E", error->text);
        return false;
    }
    watch_start(&server->signal_watch, &server->loop, server->signal_fd, EV_READ, obey_signals);
    if (node_listener_failure(server->node))
        server->report->warn(server->report, node_listener_failure(server->node));
    check_peer_key(server);
    check_certificates(server);
    return true;
}

static void serve(struct server *server)
{
    struct qmgr *qm = node_qmgr(server->node);
    serve_until(server, NODE_READY);
    if (node_state(server->node) == NODE_READY) {
        qmgr_log(qm, "CVY7001I", "Queue manager %s started: Covey " COVEY_VERSION ", pid %d.",
                 qm->name, getpid());
        server->report->ready(server->report);
    }
    serve_until(server, NODE_STOPPED);
    qmgr_log(qm, "CVY7002I", "Queue manager %s ended.", qm->name);
}

bool server_run(struct qm_directory *directory, enum log_streams streams,
                struct server_custom *custom, struct start_report *report)
{
    struct error error;
    /* Signals come first, since the lock tells `covey stop` where to send them. */
    int signal_fd = signals_open();
    if (signal_fd < 0)
        fail(&error, "Cannot receive signals: %s.", strerror(errno));
    if (signal_fd < 0 || !qm_directory_lock(directory, QM_USE_RUN, &error)) {
        close_descriptor(&signal_fd);
        report->failed(report, error.text);
        return false;
    }

    struct server server;
    bool opened = server_open(&server, directory, streams, custom, &error);
    server.signal_fd = signal_fd;
    server.report = report;
    bool started = opened && start(&server, &error);
    if (started)
        serve(&server);
    server_close(&server);
    qm_directory_remove_socket(directory);
    if (!started)
        report->failed(report, error.text);
    return started;
}

static bool visit(struct qm_directory *directory, bool create, struct server_custom *custom,
                  void (*inspect)(const struct qmgr *qm, void *context), void *context,
                  struct error *error)
{
    signal(SIGXFSZ, SIG_IGN);
    struct server server;
    bool opened = server_open(&server, directory, LOG_ONLY, custom, error);
    server.links.offline = true;
    opened = opened && open_node(&server, create, error) && configure(&server, error);
    if (opened) {
        if (inspect)
            inspect(node_qmgr(server.node), context);
        stop_at_once(&server);
    }
    server_close(&server);
    return opened;
}

bool server_create(struct qm_directory *directory, struct error *error)
{
    return server_create_custom(directory, &(struct server_custom){0}, error);
}

bool server_create_custom(struct qm_directory *directory, struct server_custom *custom,
                          struct error *error)
{
    return visit(directory, true, custom, NULL, NULL, error);
}

bool server_amend(struct qm_directory *directory, struct server_custom *custom, struct error *error)
{
    return visit(directory, false, custom, NULL, NULL, error);
}

bool server_inspect(struct qm_directory *directory,
                    void (*inspect)(const struct qmgr *qm, void *context), void *context,
                    struct error *error)
{
    return visit(directory, false, &(struct server_custom){0}, inspect, context, error);
}
