#include "qmgr/admission.h"

#include "base/text.h"
#include "qmgr/channel.h"
#include "qmgr/refusal.h"

static const char *optional_text(const struct object *channel, enum attr attr)
{
    return attributes_have(channel->attributes, attr) ? attr_text(channel->attributes, attr) : "";
}

/* A setting whose protection Covey cannot give, or NULL. */
static const char *unhonoured_setting(const struct object *channel)
{
    if (optional_text(channel, ATTR_SCYEXIT)[0])
        return "SCYEXIT";
    return optional_text(channel, ATTR_SSLCIPH)[0] ? "SSLCIPH" : NULL;
}

static bool receives_from_peers(enum object_type type)
{
    return type == OBJECT_CLUSRCVR || type == OBJECT_RCVR || type == OBJECT_RQSTR;
}

/* Until it is admitted, `identity` holds the name that the other end gave. */
static enum reason check_channel(struct qmgr *qm, const struct object *channel, bool peer,
                                 const struct identity *identity)
{
    if (!channel) {
        refusal_log(qm, "CVY3020E", identity, "there is no such channel.");
        return MQRC_UNKNOWN_CHANNEL_NAME;
    }
    if (peer ? !receives_from_peers(channel->type) : channel->type != OBJECT_SVRCONN) {
        refusal_log(qm, "CVY3021E", identity, "the channel's CHLTYPE is for something else.");
        return MQRC_CHANNEL_CONFIG_ERROR;
    }
    if (channel_is_stopped(qm, channel->name)) {
        refusal_log(qm, "CVY3022E", identity,
                    "the channel is stopped. To allow it, run: START CHANNEL('%s')", channel->name);
        return MQRC_CHANNEL_NOT_AVAILABLE;
    }
    const char *setting = unhonoured_setting(channel);
    if (setting) {
        refusal_log(qm, "CVY3023E", identity,
                    "the channel has %s, which this version of Covey cannot honour.", setting);
        return MQRC_NOT_AUTHORIZED;
    }
    return MQRC_NONE;
}

static enum reason admit_remote(struct qmgr *qm, struct chlauth_question *question,
                                const char *address, bool has_password, struct identity *identity)
{
    *identity = (struct identity){0};
    TEXT_COPY(identity->user, question->qmgr ? question->qmgr : question->client_user);
    TEXT_COPY(identity->channel, question->channel);
    TEXT_COPY(identity->address, address);
    if (!address_parse(address, &question->address)) {
        refusal_log(qm, "CVY3024E", identity, "no rule can be checked against that address.");
        return MQRC_NOT_AUTHORIZED;
    }

    const struct object *channel = object_find(qm, CLASS_CHANNEL, question->channel);
    enum reason reason = check_channel(qm, channel, question->qmgr != NULL, identity);
    if (reason != MQRC_NONE)
        return reason;

    const char *channel_user = optional_text(channel, ATTR_MCAUSER);
    struct verdict verdict = question->qmgr
                                 ? verdict_for_peer(qm, question, channel_user)
                                 : verdict_for_client(qm, question, channel_user, has_password);
    refusal_of_connection(qm, identity, question, &verdict);
    if (verdict.refusal)
        return MQRC_NOT_AUTHORIZED;
    TEXT_COPY(identity->user, verdict.user);
    return MQRC_NONE;
}

/* The owner can rewrite the files anyway, so no setting locks the owner out. */
static enum reason admit_local(struct qmgr *qm, const struct applicant *applicant,
                               struct identity *identity)
{
    *identity = (struct identity){.administrator = applicant->owner};
    TEXT_COPY(identity->user, applicant->user);
    if (applicant->owner)
        return MQRC_NONE;

    enum password_check check;
    struct verdict verdict = {.refusal = REFUSAL_CONNAUTH_MISSING};
    if (verdict_password_check(qm, ATTR_CHCKLOCL, &check))
        verdict.refusal = verdict_on_password(check, applicant->has_password);
    if (!verdict.refusal && check == PASSWORD_FOR_ADMINISTRATORS &&
        user_administers(applicant->user))
        verdict.refusal = REFUSAL_ADMINISTRATOR_NEEDS_PASSWORD;
    refusal_of_connection(qm, identity, NULL, &verdict);
    return verdict.refusal ? MQRC_NOT_AUTHORIZED : MQRC_NONE;
}

enum reason admit_client(struct qmgr *qm, const struct applicant *applicant,
                         struct identity *identity)
{
    struct chlauth_question question = {.channel = applicant->channel,
                                        .client_user = applicant->user};
    enum reason reason = applicant->local ? admit_local(qm, applicant, identity)
                                          : admit_remote(qm, &question, applicant->address,
                                                         applicant->has_password, identity);
    if (reason == MQRC_NONE) {
        identity->administrator |= user_administers(identity->user);
        if (authority_check(qm, identity, PROFILE_QMGR, qm->name, RIGHT_CONNECT))
            return MQRC_NONE;
        reason = MQRC_NOT_AUTHORIZED;
    }
    *identity = (struct identity){0};
    return reason;
}

enum reason admit_peer(struct qmgr *qm, const char *channel, const char *address,
                       const char *remote_qmgr, struct identity *identity)
{
    struct chlauth_question question = {.channel = channel, .qmgr = remote_qmgr};
    enum reason reason = admit_remote(qm, &question, address, false, identity);
    if (reason != MQRC_NONE)
        *identity = (struct identity){0};
    return reason;
}

static bool is_application_queue(const struct qmgr *qm, const char *name)
{
    const struct object *local = object_find_type(qm, OBJECT_QLOCAL, name);
    return !text_starts_with(name, "SYSTEM.") &&
           !(local && attr_int(local->attributes, ATTR_USAGE) == MQUS_TRANSMISSION);
}

/* Holders of one key can pose as each other, so MCAUSER('mqm') makes no peer an administrator. */
bool peer_may_put(struct qmgr *qm, const struct identity *identity, const char *queue)
{
    if (identity->user[0] && !user_administers(identity->user))
        return authority_check(qm, identity, PROFILE_QUEUE, queue, RIGHT_PUT);
    if (is_application_queue(qm, queue) || text_equal(queue, qmgr_text(qm, ATTR_DEADQ)))
        return true;
    refusal_of_peer_put(qm, identity, queue);
    return false;
}

bool security_open(struct qmgr *qm, bool create, struct error *error)
{
    return chlauth_open(qm, create, error) && authority_open(qm, error);
}

void security_free(struct qmgr *qm)
{
    authority_free(qm);
    chlauth_free(qm);
}
