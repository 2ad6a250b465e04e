#include "server/listener.h"

#include <errno.h>
#include <netdb.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "qmgr/log.h"
#include "server/folder.h"

enum {
    CONNECTIONS_MAX = 100000,
    /* For the log's files, listeners and sending channels; at most half of all descriptors. */
    RESERVED_DESCRIPTORS = 512,
    /* Only the local socket may use these, so that an operator always gets in. */
    RESERVED_CONNECTIONS = 16,
    ACCEPTS_PER_TURN = 16,
    EXHAUSTED_PAUSE_MS = 100,
};

struct account {
    uid_t uid;
    mq_user name;
};

struct listener {
    struct listeners *listeners;
    struct list_node node;
    int fd;
    struct watch watch;
    struct timer pause;
    bool local;
    /* The directory is private, so these are the two who can reach the local socket. Their names
     * are found beforehand, since that may mean asking a directory service. */
    struct account owner;
    struct account root;
};

static struct qmgr *qmgr_of(const struct listener *listener)
{
    return node_qmgr(listener->listeners->links->node);
}

static struct account numbered_account(uid_t uid)
{
    struct account account = {.uid = uid};
    text_format(account.name, sizeof account.name, "%u", uid);
    return account;
}

static struct account named_account(uid_t uid)
{
    struct account account = numbered_account(uid);
    const struct passwd *entry = getpwuid(uid);
    if (entry)
        TEXT_COPY(account.name, entry->pw_name);
    return account;
}

static void admit_local(struct listener *listener, int fd)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0) {
        close(fd);
        return;
    }
    struct links *links = listener->listeners->links;
    if (peer.uid == listener->owner.uid)
        links_add_local(links, fd, listener->owner.name, true);
    else if (peer.uid == listener->root.uid)
        links_add_local(links, fd, listener->root.name, true);
    else
        links_add_local(links, fd, numbered_account(peer.uid).name, false);
}

static void admit(struct listener *listener, int fd)
{
    struct links *links = listener->listeners->links;
    size_t limit = listener->listeners->remote_limit + (listener->local ? RESERVED_CONNECTIONS : 0);
    if (links->inbound_count >= limit && !links_evict_unproven(links)) {
        qmgr_log_limited(qmgr_of(listener), "CVY7011W",
                         "A connection was refused: %zu are open, which is the limit. %s", limit,
                         limit < CONNECTIONS_MAX
                             ? "Raise the hard limit on open files (ulimit -Hn) and restart."
                             : "Spread the clients over more queue managers.");
        close(fd);
    } else if (listener->local) {
        admit_local(listener, fd);
    } else {
        links_add_remote(links, fd);
    }
}

static void accept_some(struct timer *timer);

static void start_accepting(struct timer *pause)
{
    struct listener *listener = CONTAINER_OF(pause, struct listener, pause);
    watch_start(&listener->watch, listener->listeners->links->loop, listener->fd, EV_READ,
                accept_some);
}

/* The socket stays readable, so watching it would spin. */
static void pause_accepting(struct listener *listener)
{
    qmgr_log_limited(qmgr_of(listener), "CVY7012W",
                     "New connections are waiting: %s. Raise the limit on open files (ulimit -n).",
                     strerror(errno));
    watch_stop(&listener->watch);
    timer_start(&listener->listeners->links->loop->timers, &listener->pause, EXHAUSTED_PAUSE_MS,
                start_accepting);
}

static void accept_some(struct timer *timer)
{
    struct listener *listener = WATCHER_OF(timer, struct listener, watch);
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
                pause_accepting(listener);
            return;
        }
        admit(listener, fd);
    }
}

static struct listener *add_listener(struct listeners *listeners, int fd)
{
    if (fd < 0)
        return NULL;
    struct listener *listener = NEW(struct listener);
    listener->listeners = listeners;
    listener->fd = fd;
    list_append(&listeners->all, &listener->node);
    start_accepting(&listener->pause);
    return listener;
}

void listener_close(struct listener *listener)
{
    watch_stop(&listener->watch);
    timer_stop(&listener->pause);
    list_remove(&listener->node);
    close(listener->fd);
    free(listener);
}

static int bind_address(const struct addrinfo *address, int backlog)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address->ai_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, address->ai_addr, address->ai_addrlen) != 0 || listen(fd, backlog) != 0)
        close_descriptor(&fd);
    return fd;
}

static const char *remedy(int cause)
{
    if (cause == EADDRINUSE)
        return "Stop the program that has the port, or give the listener another PORT.";
    if (cause == EACCES)
        return "Give the listener a PORT above 1023.";
    return "Check the listener's IPADDR.";
}

/* An administrator waits for the answer, so a name in IPADDR is looked up on the loop. */
static int bind_host(const char *host, int family, int port, int backlog, struct error *error)
{
    char service[12];
    text_format(service, sizeof service, "%d", port);
    struct addrinfo hints = {
        .ai_family = family, .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE | AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int status = getaddrinfo(host, service, &hints, &found);
    int fd = status == 0 ? bind_address(found, backlog > 0 ? backlog : SOMAXCONN) : -1;
    int cause = status == 0 ? errno : 0;
    if (fd < 0)
        fail(error, "Cannot listen on %s(%d): %s. %s", host ? host : "*", port,
             status == 0 ? strerror(cause) : gai_strerror(status), remedy(cause));
    if (status == 0)
        freeaddrinfo(found);
    errno = cause;
    return fd;
}

struct listener *listen_on_port(struct listeners *listeners, const char *address, int port,
                                int backlog, struct error *error)
{
    if (address[0])
        return add_listener(listeners, bind_host(address, AF_UNSPEC, port, backlog, error));
    int fd = bind_host(NULL, AF_INET6, port, backlog, error);
    if (fd < 0 && errno == EAFNOSUPPORT)
        fd = bind_host(NULL, AF_INET, port, backlog, error);
    return add_listener(listeners, fd);
}

struct listener *listen_locally(struct listeners *listeners, const struct qm_directory *directory,
                                struct error *error)
{
    struct listener *listener = add_listener(listeners, qm_directory_listen(directory, error));
    if (!listener)
        return NULL;
    struct stat folder;
    listener->local = true;
    listener->owner = named_account(fstat(directory->fd, &folder) == 0 ? folder.st_uid : geteuid());
    listener->root = named_account(0);
    return listener;
}

void listeners_open(struct listeners *listeners, struct links *links)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    rlim_t spare = files.rlim_cur - MIN(files.rlim_cur / 2, RESERVED_DESCRIPTORS);
    spare -= MIN(spare, RESERVED_CONNECTIONS);
    *listeners = (struct listeners){.links = links, .remote_limit = MIN(spare, CONNECTIONS_MAX)};
}

void listeners_close(struct listeners *listeners)
{
    LIST_EACH (listener, &listeners->all, struct listener, node)
        listener_close(listener);
}
