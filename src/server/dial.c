#include "server/dial.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/text.h"
#include "server/folder.h"
#include "server/lookup.h"

enum {
    /* An address that says nothing must leave time for those after it. And TCP's own tries get
     * further and further apart, which would make a network that has healed slow to be noticed. */
    SILENCE_MS = 1500
};

struct dial {
    struct loop *loop;
    dial_done *done;
    void *context;
    mq_conn_name conn_name;
    const char *untried_hosts;
    struct mq_address host;
    struct lookup *lookup;
    const struct addrinfo *untried_addresses;
    int fd;
    struct watch watch;
    struct timer timer;
    struct error failure;
};

static void try_next_host(struct timer *timer);
static void try_next_address(struct dial *dial);

void dial_cancel(struct dial *dial)
{
    if (!dial)
        return;
    watch_stop(&dial->watch);
    timer_stop(&dial->timer);
    close_descriptor(&dial->fd);
    lookup_release(dial->lookup);
    free(dial);
}

static void finish(struct dial *dial)
{
    struct dial ended = *dial;
    dial->fd = -1;
    dial_cancel(dial);
    ended.done(ended.context, ended.fd, ended.failure.text);
}

static void host_failed(struct dial *dial)
{
    fail_within(&dial->failure, "cannot connect to %s(%d)", dial->host.host, dial->host.port);
    timer_soon(&dial->loop->timers, &dial->timer, try_next_host);
}

static void address_failed(struct dial *dial, int cause)
{
    fail(&dial->failure, "%s", strerror(cause));
    watch_stop(&dial->watch);
    timer_stop(&dial->timer);
    close_descriptor(&dial->fd);
}

static void address_is_silent(struct timer *timer)
{
    struct dial *dial = CONTAINER_OF(timer, struct dial, timer);
    address_failed(dial, ETIMEDOUT);
    if (!dial->untried_addresses && !dial->untried_hosts[0])
        dial->untried_hosts = dial->conn_name;
    try_next_address(dial);
}

static void address_answered(struct timer *timer)
{
    struct dial *dial = WATCHER_OF(timer, struct dial, watch);
    int cause = 0;
    if (getsockopt(dial->fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) != 0)
        cause = errno;
    if (cause == 0) {
        finish(dial);
        return;
    }
    address_failed(dial, cause);
    try_next_address(dial);
}

static void try_next_address(struct dial *dial)
{
    for (const struct addrinfo *address; (address = dial->untried_addresses);) {
        dial->untried_addresses = address->ai_next;
        dial->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (dial->fd >= 0 && (connect(dial->fd, address->ai_addr, address->ai_addrlen) == 0 ||
                              errno == EINPROGRESS)) {
            watch_start(&dial->watch, dial->loop, dial->fd, EV_WRITE, address_answered);
            timer_start(&dial->loop->timers, &dial->timer, SILENCE_MS, address_is_silent);
            return;
        }
        address_failed(dial, errno);
    }
    host_failed(dial);
}

static void looked_up(struct timer *timer)
{
    struct dial *dial = WATCHER_OF(timer, struct dial, watch);
    watch_stop(&dial->watch);
    dial->untried_addresses = lookup_result(dial->lookup, &dial->failure);
    try_next_address(dial);
}

static void try_next_host(struct timer *timer)
{
    struct dial *dial = CONTAINER_OF(timer, struct dial, timer);
    if (!mq_conn_name_next(&dial->untried_hosts, &dial->host)) {
        finish(dial);
        return;
    }
    lookup_release(dial->lookup);
    dial->lookup = lookup_start(&dial->host, &dial->failure);
    if (dial->lookup)
        watch_start(&dial->watch, dial->loop, lookup_fd(dial->lookup), EV_READ, looked_up);
    else
        host_failed(dial);
}

struct dial *dial_start(struct loop *loop, const char *conn_name, dial_done *done, void *context)
{
    struct dial *dial = NEW(struct dial);
    *dial = (struct dial){.loop = loop, .done = done, .context = context, .fd = -1};
    TEXT_COPY(dial->conn_name, conn_name);
    dial->untried_hosts = dial->conn_name;
    fail(&dial->failure, "CONNAME('%s') is not of the form host(port)", conn_name);
    timer_soon(&loop->timers, &dial->timer, try_next_host);
    return dial;
}
