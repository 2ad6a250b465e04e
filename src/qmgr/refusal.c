#include "qmgr/refusal.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "qmgr/log.h"

#define REMEDY " To allow it, run: "

/* Blanks and quotes are escaped with the rest, so that a name cannot pass for advice. */
static void write_name(struct writer *out, const char *name)
{
    write_u8(out, '\'');
    for (const char *at = name; *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("._-/%@:*", *at))
            write_u8(out, *at);
        else
            write_format(out, "\\x%02X", (unsigned char)*at);
    }
    write_u8(out, '\'');
}

static void write_who(struct writer *out, const char *kind, const struct identity *identity)
{
    write_format(out, "%s ", kind);
    write_name(out, identity->user);
    if (!identity->channel[0] && !identity->address[0]) {
        write_format(out, " on the local socket");
        return;
    }
    write_format(out, " from %s on channel ", identity->address);
    write_name(out, identity->channel);
}

static void emit(struct qmgr *qm, const char *id, struct writer *line)
{
    qmgr_log_limited(qm, id, "%s", writer_text(line));
    writer_free(line);
}

void refusal_log(struct qmgr *qm, const char *id, const struct identity *identity,
                 const char *format, ...)
{
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    struct writer line = {0};
    write_who(&line, "Refused", identity);
    write_format(&line, ": %s", cause);
    emit(qm, id, &line);
}

/* Whether MQSC would read the name back as it is, from a line of the log. */
static bool can_name_principal(const char *user)
{
    for (const char *at = user; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-/%@:'\\$", *at))
            return false;
    return user[0] && !user_administers(user);
}

static void write_grant(struct writer *out, const char *user, enum profile_type type,
                        const char *name, uint32_t rights)
{
    /* IBM's client inquires of the queue manager as part of connecting. */
    if (type == PROFILE_QMGR && (rights & RIGHT_CONNECT))
        rights |= RIGHT_INQUIRE;
    write_format(out, "SET AUTHREC ");
    if (type != PROFILE_QMGR)
        write_format(out, "PROFILE('%s') ", name);
    write_format(out, "OBJTYPE(%s) PRINCIPAL('", profile_type_name(type));
    for (const char *at = user; *at; at++)
        write_repeated(out, *at, *at == '\'' ? 2 : 1);
    write_format(out, "') AUTHADD(");
    rights_write(out, rights);
    write_u8(out, ')');
}

void refusal_of_authority(struct qmgr *qm, const struct identity *identity, enum profile_type type,
                          const char *name, uint32_t wanted, uint32_t held)
{
    if (type == PROFILE_QMGR)
        name = qm->name;
    struct writer line = {0};
    write_who(&line, "Refused user", identity);
    write_format(&line, ": it lacks ");
    rights_write(&line, wanted & ~held);
    write_format(&line, " on %s ", profile_type_name(type));
    write_name(&line, name);
    write_u8(&line, '.');
    if (can_name_principal(identity->user) && mq_name_valid(name, MQ_NAME_LENGTH)) {
        write_format(&line, REMEDY);
        /* A new record hides the generic one that applies now, so it repeats that one's rights. */
        write_grant(&line, identity->user, type, name, wanted | held);
    }
    emit(qm, "CVY3001E", &line);
}

void refusal_of_peer_put(struct qmgr *qm, const struct identity *identity, const char *queue)
{
    struct writer line = {0};
    write_format(&line, "Refused a message from %s on channel ", identity->address);
    write_name(&line, identity->channel);
    write_format(&line, " for queue ");
    write_name(&line, queue);
    write_format(&line, ": another queue manager reaches only application queues and the "
                        "dead-letter queue. To choose what it reaches, give the channel an "
                        "MCAUSER of its own, with authority records.");
    emit(qm, "CVY3002E", &line);
}

static void write_rule(struct writer *out, const struct chlauth_rule *rule)
{
    write_format(out, "the %s rule of channel profile '%s'", chlauth_type_name(rule->type),
                 rule->profile);
    if (rule->address[0])
        write_format(out, " for address '%s'", rule->address);
}

static void write_password_setting(struct writer *out, const struct qmgr *qm,
                                   const struct verdict *verdict)
{
    if (verdict->rule && verdict->rule->check != PASSWORD_IGNORED)
        write_rule(out, verdict->rule);
    else
        write_format(out, "CONNAUTH(%s)", qmgr_text(qm, ATTR_CONNAUTH));
}

void refusal_write_cause(struct writer *out, const struct qmgr *qm, const struct verdict *verdict)
{
    switch (verdict->refusal) {
    case REFUSAL_ADDRESS_BLOCKED:
    case REFUSAL_NO_ACCESS:
        write_rule(out, verdict->rule);
        write_format(out, " gives it no access.");
        break;
    case REFUSAL_USER_BLOCKED:
        write_rule(out, verdict->rule);
        write_format(out, " blocks the user that it would run as.");
        break;
    case REFUSAL_NO_USER:
        write_format(out, "neither the channel's MCAUSER nor a rule gives it a user to run as%s.",
                     verdict->user[0] ? "" : ", and a name alone is not believed");
        if (!verdict_rules_enabled(qm))
            write_format(out, " No rule applies while CHLAUTH is DISABLED.");
        break;
    case REFUSAL_ADMINISTRATOR_NEEDS_PASSWORD:
        write_format(out, "it would run as an administrator, and that needs a password.");
        break;
    case REFUSAL_PASSWORD_MISSING:
        write_password_setting(out, qm, verdict);
        write_format(out, " requires a password, and this version of Covey cannot check any.");
        break;
    case REFUSAL_PASSWORD_UNCHECKED:
        write_format(out, "it sent a password, and this version of Covey cannot check any. "
                          "Connect without one.");
        break;
    case REFUSAL_CONNAUTH_MISSING:
        write_format(out, "CONNAUTH names AUTHINFO(%s), which is not defined. Define it.",
                     qmgr_text(qm, ATTR_CONNAUTH));
        break;
    case REFUSAL_NONE:
        break;
    }
}

/* Turning the rules on would let in whomever such a rule names. */
static bool has_dormant_grant(const struct qmgr *qm)
{
    if (verdict_rules_enabled(qm))
        return false;
    for (const struct chlauth_rule *rule = NULL; (rule = chlauth_next(qm, rule));)
        if (rule->user[0])
            return true;
    return false;
}

/* Whether a rule for just this channel and address would decide, with nothing against it. A rule
 * that singles out the address, user or queue manager is taken to be meant. */
static bool mapping_would_admit(const struct qmgr *qm, const struct chlauth_question *question,
                                const struct verdict *verdict, const char *user)
{
    bool only_lacks_user =
        verdict->refusal == REFUSAL_NO_ACCESS || verdict->refusal == REFUSAL_NO_USER ||
        verdict->refusal == REFUSAL_ADMINISTRATOR_NEEDS_PASSWORD ||
        (verdict->refusal == REFUSAL_USER_BLOCKED && user_administers(verdict->user));
    const struct chlauth_rule *rule = chlauth_map(qm, question).rule;
    return only_lacks_user && mq_name_valid(question->channel, MQ_CHANNEL_NAME_LENGTH) &&
           (!rule || rule->type == CHLAUTH_ADDRESSMAP) &&
           !chlauth_block_address(qm, &question->address).rule &&
           (question->qmgr || !chlauth_block_user(qm, question->channel, user).rule);
}

/* A client is offered a user made from its address. The name that it gave may be one that has
 * rights already, which the new rule would hand to everyone at that address. */
static void write_remedy(struct writer *out, const struct qmgr *qm, const char *address_and_zone,
                         const struct chlauth_question *question, const struct verdict *verdict)
{
    chlauth_item address;
    mq_user user;
    text_copy(address, strcspn(address_and_zone, "%") + 1, address_and_zone);
    text_format(user, sizeof user, "app@%s", address);
    if (!mapping_would_admit(qm, question, verdict, user) || has_dormant_grant(qm) ||
        (question->qmgr && text_equal(verdict->user, NO_ACCESS_USER)))
        return;

    write_format(out, REMEDY);
    if (!verdict_rules_enabled(qm))
        write_format(out, "ALTER QMGR CHLAUTH(ENABLED); ");
    write_format(out, "SET CHLAUTH('%s') ", question->channel);
    if (question->qmgr) {
        write_format(out, "TYPE(QMGRMAP) QMNAME('%s') ADDRESS('%s') USERSRC(CHANNEL)",
                     question->qmgr, address);
        return;
    }
    write_format(out, "TYPE(ADDRESSMAP) ADDRESS('%s') USERSRC(MAP) MCAUSER('%s') ACTION(REPLACE); ",
                 address, user);
    write_grant(out, user, PROFILE_QMGR, "", RIGHT_CONNECT);
}

void refusal_of_connection(struct qmgr *qm, const struct identity *identity,
                           const struct chlauth_question *question, const struct verdict *verdict)
{
    /* An id each, so that a flood of one kind does not silence the others. */
    static const char *const ids[] = {
        [REFUSAL_NONE] = "CVY3010W",
        [REFUSAL_ADDRESS_BLOCKED] = "CVY3011E",
        [REFUSAL_NO_ACCESS] = "CVY3012E",
        [REFUSAL_USER_BLOCKED] = "CVY3013E",
        [REFUSAL_NO_USER] = "CVY3014E",
        [REFUSAL_ADMINISTRATOR_NEEDS_PASSWORD] = "CVY3015E",
        [REFUSAL_PASSWORD_MISSING] = "CVY3016E",
        [REFUSAL_PASSWORD_UNCHECKED] = "CVY3017E",
        [REFUSAL_CONNAUTH_MISSING] = "CVY3018E",
    };
    if (!verdict->refusal && !verdict->warning)
        return;
    struct writer line = {0};
    write_format(&line, verdict->refusal ? "Refused " : "But for WARN(YES), would have refused ");
    write_who(&line, question->qmgr ? "queue manager" : "client", identity);
    write_format(&line, ": ");
    if (verdict->refusal) {
        refusal_write_cause(&line, qm, verdict);
    } else {
        write_rule(&line, verdict->warning);
        write_format(&line, " matches it.");
    }
    if (!question->qmgr || mq_name_valid(question->qmgr, MQ_NAME_LENGTH))
        write_remedy(&line, qm, identity->address, question, verdict);
    emit(qm, ids[verdict->refusal], &line);
}
