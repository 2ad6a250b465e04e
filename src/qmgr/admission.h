/* Who may connect, and as whom. A refusal writes one log line with its cause. */
#pragma once

#include "mq/reasons.h"
#include "qmgr/identity.h"
#include "qmgr/qmgr.h"

struct applicant {
    /* On the queue manager's own socket the kernel vouches for `user`, and there is no channel. */
    bool local;
    bool owner; /* local, and the queue manager's owner or root */
    const char *channel;
    const char *address; /* numeric */
    const char *user;    /* as the client asserts it; may be empty */
    bool has_password;
};

/* Applies the channel's definition, CHLAUTH, CONNAUTH and connect authority. */
enum reason admit_client(struct qmgr *qm, const struct applicant *applicant,
                         struct identity *identity);
/* For a queue manager that has proved that it holds the peer key. The user stays empty unless the
 * channel's MCAUSER or a rule gives one. */
enum reason admit_peer(struct qmgr *qm, const char *channel, const char *address,
                       const char *remote_qmgr, struct identity *identity);
/* Whether an admitted peer may put to that queue. `qmgr` may be empty. */
bool peer_may_put(struct qmgr *qm, const struct identity *identity, const char *queue,
                  const char *qmgr);

/* Loads the rules and authority records, or for a new queue manager makes the default ones. */
bool security_open(struct qmgr *qm, bool create, struct error *error);
/* Works after a security_open that failed or never ran. */
void security_free(struct qmgr *qm);
