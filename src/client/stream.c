#include "client/stream.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    RECORD_BYTES = 16 * 1024
};

int64_t stream_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool await(const struct stream *stream, short events)
{
    const struct stream_bounds *bounds = &stream->bounds;
    struct pollfd watched[] = {{.fd = stream->socket, .events = events},
                               {.fd = bounds->requester ? *bounds->requester : -1, POLLRDHUP},
                               {.fd = bounds->owner ? *bounds->owner : -1, POLLRDHUP}};
    int64_t end_ms = bounds->deadline_ms;
    if (stream->silence_ms)
        end_ms = MIN(end_ms ? end_ms : INT64_MAX, stream_clock_ms() + stream->silence_ms);
    for (;;) {
        int64_t left = end_ms - stream_clock_ms();
        int wait_ms = end_ms ? (int)MIN(MAX(left, 0), INT_MAX) : -1;
        int ready = wait_ms == 0 ? 0 : poll(watched, ARRAY_LENGTH(watched), wait_ms);
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready >= 0)
            errno = ready == 0 ? ETIMEDOUT : ECANCELED;
        return ready > 0 && !watched[1].revents && !watched[2].revents;
    }
}

static bool send_plain(struct stream *stream, const uint8_t *bytes, size_t length)
{
    for (size_t sent = 0; sent < length;) {
        ssize_t count =
            send(stream->socket, bytes + sent, length - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0)
            sent += (size_t)count;
        else if (errno != EAGAIN || !await(stream, POLLOUT))
            return false;
    }
    return true;
}

static size_t receive_plain(struct stream *stream, uint8_t *bytes, size_t size)
{
    while (await(stream, POLLIN)) {
        ssize_t count = recv(stream->socket, bytes, size, MSG_DONTWAIT);
        if (count == 0)
            errno = ECONNRESET;
        if (count >= 0 || errno != EAGAIN)
            return (size_t)MAX(count, 0);
    }
    return 0;
}

/* OpenSSL works on memory, since its own writes to a socket would raise SIGPIPE. */
static bool send_records(struct stream *stream)
{
    uint8_t bytes[RECORD_BYTES];
    for (size_t count; BIO_pending(SSL_get_wbio(stream->tls)) > 0;) {
        if (!BIO_read_ex(SSL_get_wbio(stream->tls), bytes, sizeof bytes, &count) ||
            !send_plain(stream, bytes, count))
            return false;
    }
    return true;
}

static bool receive_records(struct stream *stream, uint8_t *space, size_t size)
{
    size_t count = receive_plain(stream, space, size);
    return count > 0 && BIO_write(SSL_get_rbio(stream->tls), space, (int)count) > 0;
}

/* SSL_get_error needs it, and looking costs far less than clearing. */
static void clear_errors(void)
{
    if (ERR_peek_error())
        ERR_clear_error();
}

/* After a call of OpenSSL's that did not succeed: whether to make it again. */
static bool exchange_records(struct stream *stream, int result)
{
    bool wants_more = SSL_get_error(stream->tls, result) == SSL_ERROR_WANT_READ;
    if (!send_records(stream) || !wants_more)
        return false;
    uint8_t bytes[RECORD_BYTES];
    return receive_records(stream, bytes, sizeof bytes);
}

bool stream_send(struct stream *stream, struct slice bytes)
{
    if (!stream->tls || bytes.length == 0)
        return send_plain(stream, bytes.bytes, bytes.length);
    clear_errors();
    for (size_t count; !SSL_write_ex(stream->tls, bytes.bytes, bytes.length, &count);) {
        if (!exchange_records(stream, 0))
            return false;
    }
    return send_records(stream);
}

size_t stream_receive(struct stream *stream, uint8_t *bytes, size_t size)
{
    if (!stream->tls)
        return receive_plain(stream, bytes, size);
    clear_errors();
    /* With nothing at hand OpenSSL could only ask for more. The caller's space serves meanwhile. */
    bool at_hand = SSL_has_pending(stream->tls) || BIO_pending(SSL_get_rbio(stream->tls)) > 0;
    if (!at_hand && !receive_records(stream, bytes, MIN(size, INT_MAX)))
        return 0;
    size_t count = 0;
    while (!SSL_read_ex(stream->tls, bytes, size, &count)) {
        if (!exchange_records(stream, 0))
            return 0;
    }
    return count;
}

/* Gives 0, or an errno value. */
static int dial_address(struct stream *stream, const struct addrinfo *address)
{
    stream->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int cause = 0;
    if (stream->socket < 0 ||
        (connect(stream->socket, address->ai_addr, address->ai_addrlen) != 0 &&
         (errno != EINPROGRESS || !await(stream, POLLOUT))) ||
        getsockopt(stream->socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) != 0)
        cause = errno;
    if (cause == 0)
        setsockopt(stream->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    else
        stream_close(stream);
    return cause;
}

bool stream_dial(struct stream *stream, const char *host, int port, struct error *error)
{
    stream->socket = -1;
    char service[8];
    text_format(service, sizeof service, "%d", port);
    struct addrinfo *found = NULL;
    int cause = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (cause != 0)
        return fail(error, "Cannot find host %s: %s.", host, gai_strerror(cause));
    for (const struct addrinfo *next = found; next && stream->socket < 0; next = next->ai_next)
        cause = dial_address(stream, next);
    freeaddrinfo(found);
    return cause == 0 || fail(error, "Cannot connect to %s(%d): %s.", host, port, strerror(cause));
}

static bool trust(SSL_CTX *context, const char *authority)
{
    if (!authority)
        return SSL_CTX_set_default_verify_paths(context);
    BIO *text = BIO_new_mem_buf(authority, -1);
    bool any = false;
    for (X509 *next; (next = PEM_read_bio_X509(text, NULL, NULL, NULL)); X509_free(next))
        any |= X509_STORE_add_cert(SSL_CTX_get_cert_store(context), next);
    BIO_free(text);
    return any;
}

bool stream_secure(struct stream *stream, const char *host, const char *server_name,
                   const char *authority, struct error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (context && trust(context, authority))
        stream->tls = SSL_new(context);
    SSL_CTX_free(context);
    SSL *tls = stream->tls;
    if (!tls || !SSL_set1_host(tls, host))
        return fail(error, "Cannot start TLS: the authority must be certificates in PEM form.");
    SSL_set_tlsext_host_name(tls, server_name);
    /* What the caller names is trusted as it is, so it may be the queue manager's own. */
    if (authority)
        X509_VERIFY_PARAM_set_flags(SSL_get0_param(tls), X509_V_FLAG_PARTIAL_CHAIN);
    return stream_handshake(stream, host, error);
}

bool stream_handshake(struct stream *stream, const char *host, struct error *error)
{
    SSL *tls = stream->tls;
    if (SSL_get_min_proto_version(tls) < TLS1_2_VERSION)
        SSL_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_set_verify(tls, SSL_VERIFY_PEER, NULL);
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if (!SSL_get_rbio(tls) || !SSL_get_wbio(tls))
        return fail(error, "Cannot start TLS: there is no memory.");
    ERR_clear_error();
    int result = SSL_connect(tls);
    while (result != 1 && exchange_records(stream, result))
        result = SSL_connect(tls);
    if (result == 1 && send_records(stream))
        return true;
    long verdict = SSL_get_verify_result(tls);
    if (verdict != X509_V_OK)
        return fail(error, "The certificate of %s is not trusted: %s.", host,
                    X509_verify_cert_error_string(verdict));
    const char *cause = ERR_reason_error_string(ERR_peek_last_error());
    return fail(error, "The TLS handshake with %s failed: %s.", host,
                cause ? cause : strerror(errno));
}

bool stream_ended(const struct stream *stream)
{
    return poll(&(struct pollfd){.fd = stream->socket, .events = POLLRDHUP}, 1, 0) > 0;
}

void stream_close(struct stream *stream)
{
    SSL_free(stream->tls);
    stream->tls = NULL;
    if (stream->socket >= 0)
        close(stream->socket);
    stream->socket = -1;
}
