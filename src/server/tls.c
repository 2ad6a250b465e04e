#include <openssl/err.h>
#include <stdlib.h>

#include "base/check.h"
#include "base/memory.h"
#include "server/tls_state.h"

static int take_input(BIO *bio, char *out, size_t size, size_t *taken)
{
    struct slice *input = &((struct tls_session *)BIO_get_data(bio))->input;
    BIO_clear_retry_flags(bio);
    *taken = MIN(size, input->length);
    if (*taken == 0) {
        BIO_set_retry_read(bio);
        return 0;
    }
    memcpy(out, input->bytes, *taken);
    *input = slice_of(input->bytes + *taken, input->length - *taken);
    return 1;
}

static int keep_output(BIO *bio, const char *bytes, size_t length, size_t *kept)
{
    write_bytes(((struct tls_session *)BIO_get_data(bio))->sealed, bytes, length);
    *kept = length;
    return 1;
}

static long control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

const char *tls_last_cause(void)
{
    const char *cause = ERR_reason_error_string(ERR_peek_error());
    return cause ? cause : "the other end closed it";
}

struct reader tls_hello_extension(SSL *ssl, unsigned type)
{
    const uint8_t *bytes = NULL;
    size_t length = 0;
    bool present = SSL_client_hello_get0_ext(ssl, type, &bytes, &length);
    return (struct reader){present ? slice_of(bytes, length) : slice_of("", 0), .big_endian = true};
}

/* It comes again when the caller is asked for another key share, and in a renegotiation. */
static int take_hello(SSL *ssl, int *alert, void *context)
{
    (void)context;
    struct tls_session *session = SSL_get_app_data(ssl);
    struct handshake *handshake = session->handshake;
    if (!handshake || handshake->greeted)
        return SSL_CLIENT_HELLO_SUCCESS;
    handshake->greeted = true;
    struct error error;
    if (by_key_is_offered(ssl) ? by_key_prepare(session, &error)
                               : by_certificate_prepare(session, &error))
        return SSL_CLIENT_HELLO_SUCCESS;
    handshake->refusal = error;
    *alert = SSL_AD_HANDSHAKE_FAILURE;
    return SSL_CLIENT_HELLO_ERROR;
}

/* A caller that is only warned would hang, or could go on asking without reading the answers. */
static void notice_alert(const SSL *ssl, int where, int alert)
{
    if (where == SSL_CB_WRITE_ALERT && (alert & UINT8_MAX) == SSL_AD_NO_RENEGOTIATION)
        ((struct tls_session *)SSL_get_app_data(ssl))->broken = true;
}

/* No session is ever resumed, so each connection is judged by the certificates of its time. */
static bool configure(SSL_CTX *context)
{
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_CLEANSE_PLAINTEXT);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_client_hello_cb(context, take_hello, NULL);
    SSL_CTX_set_info_callback(context, notice_alert);
    by_key_configure(context);
    by_certificate_configure(context);
    return SSL_CTX_set_num_tickets(context, 0);
}

static bool set_up(struct tls *tls)
{
    if (tls->context)
        return true;
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    BIO_METHOD *plumbing = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "covey link");
    if (!context || !configure(context) || !plumbing) {
        SSL_CTX_free(context);
        BIO_meth_free(plumbing);
        return false;
    }
    BIO_meth_set_read_ex(plumbing, take_input);
    BIO_meth_set_write_ex(plumbing, keep_output);
    BIO_meth_set_ctrl(plumbing, control);
    tls->context = context;
    tls->plumbing = plumbing;
    return true;
}

struct tls *tls_new(const struct qm_directory *directory, struct certificate_source *certificates)
{
    struct tls *tls = NEW(struct tls);
    tls->directory = directory;
    tls->certificates = certificates;
    return tls;
}

void tls_free(struct tls *tls)
{
    SSL_CTX_free(tls->context);
    BIO_meth_free(tls->plumbing);
    free(tls);
}

static struct tls_session *session_new(struct tls *tls, struct writer *sealed, struct error *error)
{
    struct tls_session *session = NEW(struct tls_session);
    session->tls = tls;
    session->sealed = sealed;
    session->handshake = NEW(struct handshake);
    session->facts = (struct tls_facts){.subject = "", .issuer = "", .serial = "", .label = ""};
    ERR_clear_error();
    session->ssl = set_up(tls) ? SSL_new(tls->context) : NULL;
    BIO *bio = session->ssl ? BIO_new(tls->plumbing) : NULL;
    if (!bio) {
        fail(error, "OpenSSL cannot be set up: %s", tls_last_cause());
        tls_session_free(session);
        return NULL;
    }
    BIO_set_data(bio, session);
    BIO_set_init(bio, 1);
    SSL_set_bio(session->ssl, bio, bio);
    SSL_set_app_data(session->ssl, session);
    return session;
}

static void forget_handshake(struct tls_session *session)
{
    if (session->handshake)
        by_key_forget(session->handshake);
    free(session->handshake);
    session->handshake = NULL;
}

void tls_session_free(struct tls_session *session)
{
    if (!session)
        return;
    SSL_free(session->ssl);
    forget_handshake(session);
    by_certificate_forget(session);
    free(session);
}

static bool shake_hands(struct tls_session *session, struct error *error)
{
    int result = SSL_do_handshake(session->ssl);
    bool by_key = session->facts.by_peer_key;
    if (result != 1 && SSL_get_error(session->ssl, result) == SSL_ERROR_WANT_READ)
        return true;
    if (session->handshake->refusal.text[0])
        return fail(error, "%s", session->handshake->refusal.text);
    if (result != 1 && by_key)
        return by_key_explain(session, error);
    if (result != 1)
        return fail(error, "the TLS handshake failed: %s%s", tls_last_cause(),
                    by_certificate_advice());
    session->facts.version = (uint16_t)SSL_version(session->ssl);
    session->facts.suite = SSL_CIPHER_get_protocol_id(SSL_get_current_cipher(session->ssl));
    if (!(by_key ? by_key_conclude(session, error) : by_certificate_conclude(session, error)))
        return false;
    forget_handshake(session);
    return true;
}

struct tls_session *tls_accept(struct tls *tls, struct writer *sealed, struct error *error)
{
    struct tls_session *session = session_new(tls, sealed, error);
    if (session)
        SSL_set_accept_state(session->ssl);
    return session;
}

struct tls_session *tls_dial(struct tls *tls, const struct tls_terms *terms, struct writer *sealed,
                             struct error *error)
{
    struct tls_session *session = session_new(tls, sealed, error);
    if (!session)
        return NULL;
    session->handshake->terms = *terms;
    SSL_set_connect_state(session->ssl);
    SSL_set_options(session->ssl, SSL_OP_NO_RENEGOTIATION);
    bool prepared = terms->cipher_spec[0] ? by_certificate_prepare(session, error)
                                          : tls_terms_judge(terms, NULL, error) == TLS_ACCEPTABLE &&
                                                by_key_prepare(session, error);
    if (prepared && shake_hands(session, error))
        return session;
    tls_session_free(session);
    return NULL;
}

/* A renegotiation may change the keys, and nothing that the channel was judged by. */
static bool is_unchanged(const struct tls_session *session)
{
    SSL *ssl = session->ssl;
    return session->facts.version == TLS_VERSION_1_3 || !SSL_is_init_finished(ssl) ||
           (SSL_CIPHER_get_protocol_id(SSL_get_current_cipher(ssl)) == session->facts.suite &&
            !SSL_get0_peer_certificate(ssl) == !session->shown);
}

/* Looking costs far less than clearing. */
static void clear_errors(void)
{
    if (ERR_peek_error())
        ERR_clear_error();
}

static bool decrypt(struct tls_session *session, struct writer *plain, struct error *error)
{
    int outcome = SSL_ERROR_NONE;
    while (outcome == SSL_ERROR_NONE) {
        size_t length = 0;
        if (!SSL_read_ex(session->ssl, writer_reserve(plain, SSL3_RT_MAX_PLAIN_LENGTH),
                         SSL3_RT_MAX_PLAIN_LENGTH, &length))
            outcome = SSL_get_error(session->ssl, 0);
        /* To find nothing, OpenSSL would allocate a buffer and wipe all of it. */
        else if (session->input.length == 0 && !SSL_has_pending(session->ssl))
            outcome = SSL_ERROR_WANT_READ;
        plain->length += length;
    }
    if (outcome != SSL_ERROR_WANT_READ && outcome != SSL_ERROR_ZERO_RETURN)
        return fail(error, "TLS ended: %s%s", tls_last_cause(), by_certificate_advice());
    if (session->broken)
        return fail(error, "it began a renegotiation that had not been agreed");
    return is_unchanged(session) || fail(error, "it changed its cipher or its certificate");
}

bool tls_receive(struct tls_session *session, struct slice input, struct writer *plain,
                 struct error *error)
{
    clear_errors();
    session->input = input;
    session->broken = (session->handshake && !shake_hands(session, error)) ||
                      (!session->handshake && !decrypt(session, plain, error));
    session->input = (struct slice){0};
    return !session->broken;
}

const struct tls_facts *tls_established(const struct tls_session *session)
{
    return session->handshake ? NULL : &session->facts;
}

bool tls_with_peer(const struct tls_session *session)
{
    return !session->handshake && session->with_peer;
}

bool tls_input_ended(const struct tls_session *session)
{
    return SSL_get_shutdown(session->ssl) & SSL_RECEIVED_SHUTDOWN;
}

/* Under TLS 1.3 a new key needs no answer from the other end, so writing can go on. */
bool tls_can_send(const struct tls_session *session)
{
    return !session->handshake && !session->broken &&
           (session->facts.version == TLS_VERSION_1_3 || SSL_is_init_finished(session->ssl));
}

bool tls_send(struct tls_session *session, struct slice plain, struct error *error)
{
    REQUIRE(tls_can_send(session));
    clear_errors();
    size_t sent = 0;
    session->broken = !SSL_write_ex(session->ssl, plain.bytes, plain.length, &sent);
    return !session->broken || fail(error, "TLS ended: %s", tls_last_cause());
}

void tls_end_output(struct tls_session *session)
{
    if (tls_can_send(session))
        SSL_shutdown(session->ssl);
}

void tls_allow_renegotiation(struct tls_session *session, bool allowed)
{
    if (allowed)
        SSL_set_options(session->ssl, SSL_OP_ALLOW_CLIENT_RENEGOTIATION);
    else
        SSL_clear_options(session->ssl, SSL_OP_ALLOW_CLIENT_RENEGOTIATION);
}
