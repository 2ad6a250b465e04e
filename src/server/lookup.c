#include "server/lookup.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/check.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    THREADS_MAX = 256
};

/* A thread cannot be stopped, so it may outlive the loop's interest. The last to let go frees. */
struct lookup {
    atomic_int holders;
    atomic_bool ended;
    int fd;
    mq_conn_name host;
    char port[8];
    int status;
    struct addrinfo *found;
};

static atomic_int threads;

static void resolve(struct lookup *lookup, int flags)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | flags};
    lookup->status = getaddrinfo(lookup->host, lookup->port, &hints, &lookup->found);
}

static void announce(struct lookup *lookup)
{
    lookup->ended = true;
    eventfd_write(lookup->fd, 1);
}

static void *resolve_in_thread(void *argument)
{
    resolve(argument, 0);
    announce(argument);
    lookup_release(argument);
    threads--;
    return NULL;
}

static int start_thread(struct lookup *lookup)
{
    pthread_t thread;
    lookup->holders++;
    int failure =
        threads++ < THREADS_MAX ? pthread_create(&thread, NULL, resolve_in_thread, lookup) : EAGAIN;
    if (failure) {
        threads--;
        lookup->holders--;
        return failure;
    }
    pthread_detach(thread);
    return 0;
}

struct lookup *lookup_start(const struct mq_address *address, struct error *error)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0) {
        fail(error, "%s", strerror(errno));
        return NULL;
    }
    struct lookup *lookup = NEW(struct lookup);
    lookup->holders = 1;
    lookup->fd = fd;
    TEXT_COPY(lookup->host, address->host);
    text_format(lookup->port, sizeof lookup->port, "%d", address->port);

    resolve(lookup, AI_NUMERICHOST);
    if (lookup->status == 0) {
        announce(lookup);
        return lookup;
    }
    int failure = start_thread(lookup);
    if (!failure)
        return lookup;
    fail(error, "its name cannot be looked up now: %s", strerror(failure));
    lookup_release(lookup);
    return NULL;
}

int lookup_fd(const struct lookup *lookup)
{
    return lookup->fd;
}

const struct addrinfo *lookup_result(const struct lookup *lookup, struct error *error)
{
    REQUIRE(lookup->ended);
    if (lookup->status == 0)
        return lookup->found;
    fail(error, "%s", gai_strerror(lookup->status));
    return NULL;
}

void lookup_release(struct lookup *lookup)
{
    if (!lookup || --lookup->holders > 0)
        return;
    if (lookup->status == 0)
        freeaddrinfo(lookup->found);
    close(lookup->fd);
    free(lookup);
}
