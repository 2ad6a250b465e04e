#include "qmgr/verdict.h"

#include "base/text.h"
#include "qmgr/identity.h"

bool verdict_rules_enabled(const struct qmgr *qm)
{
    return qmgr_int(qm, ATTR_CHLAUTH) != MQCHLA_DISABLED;
}

bool verdict_password_check(const struct qmgr *qm, enum password_check *check)
{
    const char *name = qmgr_text(qm, ATTR_CONNAUTH);
    const struct object *authinfo = object_find_type(qm, OBJECT_IDPWOS, name);
    switch (authinfo ? attr_int(authinfo->attributes, ATTR_CHCKCLNT) : MQCHK_NONE) {
    case MQCHK_NONE:
        *check = PASSWORD_IGNORED;
        break;
    case MQCHK_OPTIONAL:
        *check = PASSWORD_OPTIONAL;
        break;
    case MQCHK_REQUIRED_ADMIN:
        *check = PASSWORD_FOR_ADMINISTRATORS;
        break;
    default:
        *check = PASSWORD_REQUIRED;
    }
    return authinfo || !name[0];
}

static enum refusal judge_password(enum password_check check, bool has_password)
{
    if (has_password)
        return check == PASSWORD_IGNORED ? REFUSAL_NONE : REFUSAL_PASSWORD_UNCHECKED;
    return check == PASSWORD_REQUIRED ? REFUSAL_PASSWORD_MISSING : REFUSAL_NONE;
}

static const struct chlauth_rule *take(struct verdict *verdict, struct chlauth_answer answer)
{
    if (answer.warning)
        verdict->warning = answer.warning;
    if (answer.rule)
        verdict->rule = answer.rule;
    return answer.rule;
}

static enum refusal apply_maps(const struct qmgr *qm, const struct chlauth_question *question,
                               struct verdict *verdict)
{
    if (!verdict_rules_enabled(qm))
        return REFUSAL_NONE;
    if (take(verdict, chlauth_block_address(qm, &question->address)))
        return REFUSAL_ADDRESS_BLOCKED;
    const struct chlauth_rule *rule = take(verdict, chlauth_map(qm, question));
    if (rule && rule->source == USER_SOURCE_MAP)
        TEXT_COPY(verdict->user, rule->user);
    return rule && rule->source == USER_SOURCE_NOACCESS ? REFUSAL_NO_ACCESS : REFUSAL_NONE;
}

static enum refusal decide_client(const struct qmgr *qm, struct chlauth_question *question,
                                  bool has_password, struct verdict *verdict)
{
    enum password_check check;
    if (!verdict_password_check(qm, &check))
        return REFUSAL_CONNAUTH_MISSING;
    question->user_believed = check <= PASSWORD_OPTIONAL;
    if (!verdict->user[0] && question->user_believed)
        TEXT_COPY(verdict->user, question->client_user);

    enum refusal by_rule = apply_maps(qm, question, verdict);
    if (verdict->rule)
        check = MAX(check, verdict->rule->check);
    /* The password comes first, since no new rule would help a client that fails here. */
    enum refusal by_password = judge_password(check, has_password);
    if (by_password || by_rule)
        return by_password ? by_password : by_rule;

    if (!verdict->user[0] || text_equal(verdict->user, NO_ACCESS_USER))
        return REFUSAL_NO_USER;
    if (verdict_rules_enabled(qm) &&
        take(verdict, chlauth_block_user(qm, question->channel, verdict->user)))
        return REFUSAL_USER_BLOCKED;
    if (user_administers(verdict->user) && check >= PASSWORD_FOR_ADMINISTRATORS)
        return REFUSAL_ADMINISTRATOR_NEEDS_PASSWORD;
    return REFUSAL_NONE;
}

static struct verdict by_channel_alone(const struct object *channel)
{
    struct verdict verdict = {0};
    if (attributes_have(channel->attributes, ATTR_MCAUSER))
        TEXT_COPY(verdict.user, attr_text(channel->attributes, ATTR_MCAUSER));
    return verdict;
}

struct verdict verdict_for_client(const struct qmgr *qm, struct chlauth_question *question,
                                  const struct object *channel, bool has_password)
{
    struct verdict verdict = by_channel_alone(channel);
    verdict.refusal = decide_client(qm, question, has_password, &verdict);
    return verdict;
}

struct verdict verdict_for_peer(const struct qmgr *qm, const struct chlauth_question *question,
                                const struct object *channel)
{
    struct verdict verdict = by_channel_alone(channel);
    verdict.refusal = apply_maps(qm, question, &verdict);
    if (!verdict.refusal && text_equal(verdict.user, NO_ACCESS_USER))
        verdict.refusal = REFUSAL_NO_USER;
    return verdict;
}
