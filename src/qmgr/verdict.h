/* What the rules and settings say about a connection on a channel. Deciding changes nothing and
 * logs nothing, so DISPLAY CHLAUTH MATCH(RUNCHECK) can ask too. */
#pragma once

#include "qmgr/chlauth.h"
#include "qmgr/object.h"

enum refusal {
    REFUSAL_NONE,
    REFUSAL_ADDRESS_BLOCKED,
    REFUSAL_NO_ACCESS,
    REFUSAL_USER_BLOCKED,
    REFUSAL_NO_USER,
    REFUSAL_ADMINISTRATOR_NEEDS_PASSWORD,
    REFUSAL_PASSWORD_MISSING,
    REFUSAL_PASSWORD_UNCHECKED,
    REFUSAL_CONNAUTH_MISSING,
};

struct verdict {
    enum refusal refusal;
    const struct chlauth_rule *rule;    /* the one that refused or mapped, or NULL */
    const struct chlauth_rule *warning; /* a WARN(YES) rule that would have refused, or NULL */
    mq_user user;                       /* whom it runs as; for a peer, perhaps nobody */
};

bool verdict_rules_enabled(const struct qmgr *qm);
/* CHCKCLNT of the object that CONNAUTH names. False if it names one that does not exist. */
bool verdict_password_check(const struct qmgr *qm, enum password_check *check);

/* It sets question->user_believed. */
struct verdict verdict_for_client(const struct qmgr *qm, struct chlauth_question *question,
                                  const struct object *channel, bool has_password);
struct verdict verdict_for_peer(const struct qmgr *qm, const struct chlauth_question *question,
                                const struct object *channel);
