/* TLS between queue managers: version 1.3, with the peer key as an external pre-shared key and an
 * ephemeral key exchange. It turns bytes into bytes and touches no socket. The key file is read at
 * each handshake, so that keys can change with no restart. */
#pragma once

#include "base/writer.h"
#include "server/home.h"

enum {
    TLS_FIRST_BYTE = 0x16
};

struct peer_tls;
struct tls_session;

/* OpenSSL is not set up until the first session, which saves time and memory if none comes. */
struct peer_tls *peer_tls_new(const struct qm_directory *directory);
void peer_tls_free(struct peer_tls *tls);

/* The session appends what is to be sent to `sealed`, which must outlive it. NULL on failure. */
struct tls_session *tls_session_new(struct peer_tls *tls, bool dialling, struct writer *sealed,
                                    struct error *error);
/* Accepts NULL. */
void tls_session_free(struct tls_session *session);

/* Takes all of `input`, and appends what it held to `plain`. A dialling session begins with a call
 * that has no input. False ends the session. */
bool tls_receive(struct tls_session *session, struct slice input, struct writer *plain,
                 struct error *error);
/* Whether the handshake is over, and has proved that the other end holds the key. Until then
 * nothing is received, and nothing may be sent. */
bool tls_proved(const struct tls_session *session);
bool tls_send(struct tls_session *session, struct slice plain, struct error *error);
