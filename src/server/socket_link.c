#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/check.h"
#include "qmgr/log.h"
#include "server/dial.h"
#include "server/folder.h"
#include "server/socket_link_state.h"

#define HUNG_UP "the other end closed the connection"

enum {
    READ_BYTES = 128 * 1024,
    STALLED_CHECK_MS = 250,
};

static struct socket_link *socket_link_of(struct link *link)
{
    return CONTAINER_OF(link, struct socket_link, link);
}

static void enlist(struct list *list, struct list_node *node)
{
    if (!list_linked(node))
        list_append(list, node);
}

static void note_readable(int fd, short what, void *argument)
{
    (void)fd, (void)what;
    struct socket_link *self = argument;
    self->readable = true;
    enlist(&self->links->ready, &self->ready_node);
}

static void note_writable(int fd, short what, void *argument)
{
    (void)fd, (void)what;
    struct socket_link *self = argument;
    enlist(&self->links->sending, &self->sending_node);
}

static void send_later(struct link *link)
{
    struct socket_link *self = socket_link_of(link);
    if (!self->writing)
        enlist(&self->links->sending, &self->sending_node);
}

static void resume_later(struct link *link)
{
    struct socket_link *self = socket_link_of(link);
    self->resumed = true;
    enlist(&self->links->ready, &self->ready_node);
}

static void close_later(struct link *link)
{
    struct socket_link *self = socket_link_of(link);
    self->phase = PHASE_ENDED;
    link->handler = NULL;
    dial_cancel(self->dial);
    self->dial = NULL;
    self->links->inbound_count -= self->inbound;
    self->inbound = false;
    timer_stop(&self->timer);
    list_remove(&self->ready_node);
    list_remove(&self->unproven_node);
    enlist(&self->links->sending, &self->sending_node);
}

static void allow_keys(struct link *link, enum link_keys keys)
{
    struct socket_link *self = socket_link_of(link);
    self->keys = keys;
    self->before_reset = link->output.length;
    tls_allow_renegotiation(self->tls, keys != KEYS_FIXED);
    send_later(link);
}

struct socket_link *socket_link_new(struct links *links, enum link_phase phase)
{
    struct socket_link *self = NEW(struct socket_link);
    self->link = (struct link){
        .send = send_later, .resume = resume_later, .close = close_later, .allow_keys = allow_keys};
    self->links = links;
    self->phase = phase;
    self->fd = -1;
    list_append(&links->all, &self->all_node);
    return self;
}

static void socket_link_free(struct socket_link *self)
{
    close_later(&self->link);
    list_remove(&self->sending_node);
    list_remove(&self->all_node);
    loop_drop_event(&self->reading);
    loop_drop_event(&self->writing);
    close_descriptor(&self->fd);
    tls_session_free(self->tls);
    free(self->terms);
    writer_free(&self->input);
    writer_free(&self->sealed);
    writer_free(&self->link.output);
    free(self);
}

void socket_link_attach(struct socket_link *self, int fd)
{
    self->fd = fd;
    self->reading = loop_event(self->links->loop, fd, EV_READ, note_readable, self);
}

void socket_link_log_refusal(const struct socket_link *self, const char *cause)
{
    qmgr_log_limited(node_qmgr(self->links->node), "CVY7010W",
                     "A connection from %s was refused: %s.", self->link.address, cause);
}

void socket_link_fail(struct socket_link *self, const char *cause)
{
    struct link_handler *handler = self->link.handler;
    close_later(&self->link);
    if (handler)
        handler->closed(handler, cause);
    else
        socket_link_log_refusal(self, cause);
}

/* libevent cannot wait for a hang-up alone: after a reset it would spin without calling back. */
static void check_stalled(struct timer *timer)
{
    struct socket_link *self = CONTAINER_OF(timer, struct socket_link, timer);
    if (poll(&(struct pollfd){.fd = self->fd, .events = POLLRDHUP}, 1, 0) == 1)
        socket_link_fail(self, HUNG_UP);
    else
        timer_start(&self->links->loop->timers, timer, STALLED_CHECK_MS, check_stalled);
}

static void pace_reading(struct socket_link *self)
{
    bool stalled = self->input.length > LINK_UNIT_MAX;
    if (stalled && self->reading) {
        loop_drop_event(&self->reading);
        timer_start(&self->links->loop->timers, &self->timer, STALLED_CHECK_MS, check_stalled);
    } else if (!stalled && !self->reading) {
        timer_stop(&self->timer);
        socket_link_attach(self, self->fd);
    }
}

static size_t sealable(const struct socket_link *self)
{
    if (!tls_can_send(self->tls))
        return 0;
    return self->keys == KEYS_CHANGING ? self->before_reset : self->link.output.length;
}

/* These three return false if the link has ended. */
static bool read_socket(struct socket_link *self, struct writer *into)
{
    ssize_t length = recv(self->fd, writer_reserve(into, READ_BYTES), READ_BYTES, 0);
    if (length > 0)
        into->length += (size_t)length;
    else if (length == 0 || (errno != EAGAIN && errno != EINTR))
        socket_link_fail(self, length == 0 ? HUNG_UP : strerror(errno));
    return self->phase != PHASE_ENDED;
}

static bool read_sealed(struct socket_link *self, struct writer *into)
{
    struct writer *sealed = &self->links->sealed;
    struct error error;
    sealed->length = 0;
    if (!read_socket(self, sealed))
        return false;
    if (!tls_receive(self->tls, writer_slice(sealed), into, &error))
        socket_link_fail(self, error.text);
    else if (self->phase == PHASE_HANDSHAKE && tls_established(self->tls))
        socket_link_trust(self);
    /* What came before its last word is still delivered, and the next read reports the end. */
    if (tls_input_ended(self->tls))
        shutdown(self->fd, SHUT_RD);
    if (self->sealed.length + sealable(self) > 0)
        send_later(&self->link);
    return self->phase != PHASE_ENDED;
}

static bool offer(struct socket_link *self, struct slice input, size_t *taken)
{
    *taken = self->link.handler->receive(self->link.handler, input);
    REQUIRE(*taken <= input.length);
    return self->phase != PHASE_ENDED;
}

/* Input is gathered in a buffer that all links share. A link keeps only what is left over. */
static void take_input(struct socket_link *self)
{
    struct writer *plain = &self->links->plain;
    bool readable = self->readable;
    bool resumed = self->resumed;
    self->readable = self->resumed = false;

    plain->length = 0;
    write_slice(plain, writer_slice(&self->input));
    if (readable && !(self->tls ? read_sealed(self, plain) : read_socket(self, plain)))
        return;
    if (plain->length == 0 || (plain->length == self->input.length && !resumed))
        return;
    size_t taken = 0;
    if (!offer(self, writer_slice(plain), &taken))
        return;
    writer_free(&self->input);
    write_bytes(&self->input, plain->bytes + taken, plain->length - taken);
    pace_reading(self);
}

size_t links_deliver(struct links *links)
{
    size_t heard = 0;
    int handshakes_left = HANDSHAKES_PER_TURN;
    struct list batch = {0};
    list_move_all(&batch, &links->ready);
    for (struct socket_link *self;
         (self = LIST_FIRST_ITEM(&batch, struct socket_link, ready_node));) {
        list_remove(&self->ready_node);
        if (self->phase == PHASE_SILENT)
            socket_link_classify(self);
        bool shaking = self->phase == PHASE_HANDSHAKE;
        if (!shaking && self->phase != PHASE_OPEN)
            continue;
        if ((shaking || self->keys != KEYS_FIXED) && handshakes_left <= 0) {
            enlist(&links->ready, &self->ready_node);
            continue;
        }
        take_input(self);
        handshakes_left -= shaking || (self->keys != KEYS_FIXED && !tls_can_send(self->tls));
        heard++;
    }
    return heard;
}

static void write_socket(struct socket_link *self, struct writer *bytes)
{
    ssize_t length = bytes->length ? send(self->fd, bytes->bytes, bytes->length, MSG_NOSIGNAL) : 0;
    if (length < 0 && errno != EAGAIN && errno != EINTR) {
        /* Reading reports the end, after whatever the other end said last. */
        shutdown(self->fd, SHUT_RDWR);
        loop_drop_event(&self->writing);
        return;
    }
    writer_drop_front(bytes, (size_t)MAX(length, 0));
    if (bytes->length == 0) {
        writer_free(bytes);
        loop_drop_event(&self->writing);
    } else if (!self->writing) {
        self->writing = loop_event(self->links->loop, self->fd, EV_WRITE, note_writable, self);
    }
}

/* Output is sealed only when little waits, so that the handler sees a slow peer as congestion. */
static void write_sealed(struct socket_link *self)
{
    struct writer *output = &self->link.output;
    struct error error;
    size_t length = self->sealed.length < LINK_UNIT_MAX ? sealable(self) : 0;
    if (length > 0) {
        if (!tls_send(self->tls, slice_of(output->bytes, length), &error) &&
            self->phase != PHASE_ENDED)
            socket_link_fail(self, error.text);
        self->before_reset = 0;
        writer_drop_front(output, length);
    }
    if (output->length == 0)
        writer_free(output);
    if (self->phase == PHASE_ENDED && output->length == 0)
        tls_end_output(self->tls);
    write_socket(self, &self->sealed);
    if (sealable(self) > 0 && self->sealed.length == 0)
        send_later(&self->link);
}

/* True if it called the handler. */
static bool send_output(struct socket_link *self)
{
    struct link *link = &self->link;
    bool had_output = self->phase == PHASE_OPEN && link->output.length + self->sealed.length > 0;
    if (self->tls)
        write_sealed(self);
    else if (self->fd >= 0 && link->kind != LINK_PEER)
        write_socket(self, &link->output);

    if (self->phase == PHASE_ENDED) {
        socket_link_free(self);
        return had_output;
    }
    if (!had_output || link->output.length + self->sealed.length > 0)
        return false;
    link->handler->drained(link->handler);
    return true;
}

bool links_flush(struct links *links)
{
    bool called = false;
    struct list batch = {0};
    list_move_all(&batch, &links->sending);
    for (struct socket_link *self;
         (self = LIST_FIRST_ITEM(&batch, struct socket_link, sending_node));) {
        list_remove(&self->sending_node);
        called |= send_output(self);
    }
    return called;
}

bool links_busy(const struct links *links)
{
    return !list_empty(&links->ready) || !list_empty(&links->sending);
}

void links_open(struct links *links, struct loop *loop, const struct qm_directory *directory,
                struct certificate_source *certificates)
{
    *links = (struct links){.network = {.dial = socket_link_dial},
                            .loop = loop,
                            .tls = tls_new(directory, certificates)};
}

void links_close(struct links *links)
{
    LIST_EACH (self, &links->all, struct socket_link, all_node)
        close_later(&self->link);
    links_flush(links);
    tls_free(links->tls);
    writer_free(&links->plain);
    writer_free(&links->sealed);
}
