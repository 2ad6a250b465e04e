#include "server/peer_tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>

#include "base/check.h"
#include "base/memory.h"
#include "base/text.h"
#include "server/peer_key.h"

/* A pre-shared key belongs to one hash, so there is one cipher suite. */
#define CIPHER_SUITE "TLS_AES_128_GCM_SHA256"
#define CIPHER_SUITE_CODE ((const uint8_t[]){0x13, 0x01})
/* The key's identity in the handshake is this, then its id. */
#define IDENTITY_PREFIX "covey-peer:"
#define SHARE_THE_KEY "Give both queue managers the same " PEER_KEY_FILE

struct peer_tls {
    const struct qm_directory *directory;
    SSL_CTX *context;
    BIO_METHOD *plumbing;
};

struct tls_session {
    SSL *ssl;
    struct slice input;
    struct writer *sealed;
    struct peer_keys *keys; /* until the handshake is over */
    bool key_chosen;
    bool proved;
    char identity[sizeof IDENTITY_PREFIX + PEER_KEY_ID_LENGTH]; /* offered, by either end */
};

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

static int choose_key(SSL *ssl, const struct peer_key *key, SSL_SESSION **chosen)
{
    SSL_SESSION *secret = SSL_SESSION_new();
    if (!secret || !SSL_SESSION_set1_master_key(secret, key->secret, sizeof key->secret) ||
        !SSL_SESSION_set_cipher(secret, SSL_CIPHER_find(ssl, CIPHER_SUITE_CODE)) ||
        !SSL_SESSION_set_protocol_version(secret, TLS1_3_VERSION)) {
        SSL_SESSION_free(secret);
        return 0;
    }
    ((struct tls_session *)SSL_get_app_data(ssl))->key_chosen = true;
    *chosen = secret;
    return 1;
}

static int offer_key(SSL *ssl, const EVP_MD *hash, const uint8_t **identity, size_t *length,
                     SSL_SESSION **chosen)
{
    (void)hash;
    struct tls_session *session = SSL_get_app_data(ssl);
    const struct peer_key *key = &session->keys->keys[0];
    text_format(session->identity, sizeof session->identity, IDENTITY_PREFIX "%s", key->id);
    *identity = (const uint8_t *)session->identity;
    *length = strlen(session->identity);
    return choose_key(ssl, key, chosen);
}

static const char *offered_id(const struct tls_session *session)
{
    return session->identity + strlen(IDENTITY_PREFIX);
}

static int find_key(SSL *ssl, const uint8_t *identity, size_t length, SSL_SESSION **chosen)
{
    struct tls_session *session = SSL_get_app_data(ssl);
    *chosen = NULL;
    if (length != sizeof session->identity - 1 ||
        memcmp(identity, IDENTITY_PREFIX, strlen(IDENTITY_PREFIX)) != 0)
        return 1;
    memcpy(session->identity, identity, length);
    for (size_t i = 0; i < session->keys->count; i++) {
        if (text_equal(offered_id(session), session->keys->keys[i].id))
            return choose_key(ssl, &session->keys->keys[i], chosen);
    }
    return 1;
}

static const char *last_cause(void)
{
    const char *cause = ERR_reason_error_string(ERR_peek_error());
    return cause ? cause : "the other end closed it";
}

/* There is no certificate, trusted authority or ticket, so only the key can end a handshake well.
 */
static bool configure(SSL_CTX *context)
{
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_psk_use_session_callback(context, offer_key);
    SSL_CTX_set_psk_find_session_callback(context, find_key);
    return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
           SSL_CTX_set_ciphersuites(context, CIPHER_SUITE) && SSL_CTX_set_num_tickets(context, 0);
}

static bool set_up(struct peer_tls *tls)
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

struct peer_tls *peer_tls_new(const struct qm_directory *directory)
{
    struct peer_tls *tls = NEW(struct peer_tls);
    tls->directory = directory;
    return tls;
}

void peer_tls_free(struct peer_tls *tls)
{
    SSL_CTX_free(tls->context);
    BIO_meth_free(tls->plumbing);
    free(tls);
}

static bool attach_ssl(struct tls_session *session, struct peer_tls *tls, bool dialling,
                       struct error *error)
{
    ERR_clear_error();
    session->ssl = set_up(tls) ? SSL_new(tls->context) : NULL;
    BIO *bio = session->ssl ? BIO_new(tls->plumbing) : NULL;
    if (!bio)
        return fail(error, "OpenSSL cannot be set up: %s", last_cause());
    BIO_set_data(bio, session);
    BIO_set_init(bio, 1);
    SSL_set_bio(session->ssl, bio, bio);
    SSL_set_app_data(session->ssl, session);
    if (dialling) {
        SSL_set_verify(session->ssl, SSL_VERIFY_PEER, NULL);
        SSL_set_connect_state(session->ssl);
    } else {
        SSL_set_accept_state(session->ssl);
    }
    return true;
}

struct tls_session *tls_session_new(struct peer_tls *tls, bool dialling, struct writer *sealed,
                                    struct error *error)
{
    struct tls_session *session = NEW(struct tls_session);
    session->sealed = sealed;
    session->keys = NEW(struct peer_keys);
    if (peer_keys_load(session->keys, tls->directory, error) &&
        attach_ssl(session, tls, dialling, error))
        return session;
    tls_session_free(session);
    return NULL;
}

static void forget_keys(struct tls_session *session)
{
    if (session->keys)
        peer_keys_wipe(session->keys);
    free(session->keys);
    session->keys = NULL;
}

void tls_session_free(struct tls_session *session)
{
    if (!session)
        return;
    SSL_free(session->ssl);
    forget_keys(session);
    free(session);
}

static bool explain_refusal(const struct tls_session *session, struct error *error)
{
    const char *path = session->keys->path;
    if (!SSL_is_server(session->ssl)) {
        /* A queue manager that lacks the key looks for a certificate, and has none. */
        int reason = ERR_GET_REASON(ERR_peek_error());
        if (reason == SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE)
            return fail(error, "it does not accept the peer key %s, from %s. " SHARE_THE_KEY,
                        offered_id(session), path);
        return fail(error, "it does not answer as a Covey queue manager (TLS: %s). Check CONNAME",
                    last_cause());
    }
    if (session->key_chosen)
        return fail(error, "it named the peer key %s but did not prove that it holds it (TLS: %s)",
                    offered_id(session), last_cause());
    if (session->identity[0])
        return fail(error, "it offered the peer key %s, which is not in %s. " SHARE_THE_KEY,
                    offered_id(session), path);
    return fail(error, "it began TLS without a peer key, so it is not a Covey queue manager. "
                       "Clients must connect without TLS");
}

static bool used_key_and_exchange(const struct tls_session *session)
{
    EVP_PKEY *ephemeral = NULL;
    bool exchanged = SSL_get_peer_tmp_key(session->ssl, &ephemeral) == 1;
    EVP_PKEY_free(ephemeral);
    return exchanged && session->key_chosen && SSL_session_reused(session->ssl) &&
           SSL_version(session->ssl) == TLS1_3_VERSION;
}

static bool shake_hands(struct tls_session *session, struct error *error)
{
    int result = SSL_do_handshake(session->ssl);
    if (result != 1)
        return SSL_get_error(session->ssl, result) == SSL_ERROR_WANT_READ ||
               explain_refusal(session, error);
    if (!used_key_and_exchange(session))
        return fail(error, "its TLS handshake did not use the peer key");
    session->proved = true;
    forget_keys(session);
    return true;
}

static bool decrypt(struct tls_session *session, struct writer *plain, struct error *error)
{
    size_t length = 0;
    while (SSL_read_ex(session->ssl, writer_reserve(plain, SSL3_RT_MAX_PLAIN_LENGTH),
                       SSL3_RT_MAX_PLAIN_LENGTH, &length))
        plain->length += length;
    return SSL_get_error(session->ssl, 0) == SSL_ERROR_WANT_READ ||
           fail(error, "TLS ended: %s", last_cause());
}

bool tls_receive(struct tls_session *session, struct slice input, struct writer *plain,
                 struct error *error)
{
    ERR_clear_error();
    session->input = input;
    bool alive = (session->proved || shake_hands(session, error)) &&
                 (!session->proved || decrypt(session, plain, error));
    session->input = (struct slice){0};
    return alive;
}

bool tls_proved(const struct tls_session *session)
{
    return session->proved;
}

bool tls_send(struct tls_session *session, struct slice plain, struct error *error)
{
    REQUIRE(session->proved);
    ERR_clear_error();
    size_t sent = 0;
    return SSL_write_ex(session->ssl, plain.bytes, plain.length, &sent) ||
           fail(error, "TLS ended: %s", last_cause());
}
