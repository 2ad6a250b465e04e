#include "qmgr/admission.h"

#include "base/text.h"
#include "qmgr/access.h"
#include "qmgr/channel.h"
#include "qmgr/refusal.h"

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
    return MQRC_NONE;
}

static enum reason admit_remote(struct qmgr *qm, struct chlauth_question *question,
                                const char *address, bool has_password, struct identity *identity)
{
    TEXT_COPY(identity->user, question->qmgr ? question->qmgr : question->client_user);
    TEXT_COPY(identity->channel, question->channel);
    TEXT_COPY(identity->address, address);
    if (!address_parse(address, &question->address)) {
        refusal_log(qm, "CVY3023E", identity, "no rule can be checked against that address.");
        return MQRC_NOT_AUTHORIZED;
    }

    const struct object *channel = object_find(qm, CLASS_CHANNEL, question->channel);
    enum reason reason = check_channel(qm, channel, question->qmgr != NULL, identity);
    if (reason != MQRC_NONE)
        return reason;

    struct verdict verdict = question->qmgr
                                 ? verdict_for_peer(qm, question, channel)
                                 : verdict_for_client(qm, question, channel, has_password);
    refusal_of_connection(qm, identity, question, &verdict);
    if (verdict.refusal)
        return MQRC_NOT_AUTHORIZED;
    TEXT_COPY(identity->user, verdict.user);
    return MQRC_NONE;
}

enum reason admit_client(struct qmgr *qm, const struct applicant *applicant,
                         struct identity *identity)
{
    struct identity found = {0};
    if (applicant->local) {
        TEXT_COPY(found.user, applicant->user);
    } else {
        struct chlauth_question question = {.channel = applicant->channel,
                                            .client_user = applicant->user};
        enum reason reason =
            admit_remote(qm, &question, applicant->address, applicant->has_password, &found);
        if (reason != MQRC_NONE)
            return reason;
    }
    found.administrator = (applicant->local && applicant->owner) || user_administers(found.user);
    if (!authority_check(qm, &found, PROFILE_QMGR, qm->name, RIGHT_CONNECT))
        return MQRC_NOT_AUTHORIZED;
    *identity = found;
    return MQRC_NONE;
}

enum reason admit_peer(struct qmgr *qm, const char *channel, const char *address,
                       const char *remote_qmgr, struct identity *identity)
{
    struct identity found = {0};
    struct chlauth_question question = {.channel = channel, .qmgr = remote_qmgr};
    enum reason reason = admit_remote(qm, &question, address, false, &found);
    if (reason == MQRC_NONE)
        *identity = found;
    return reason;
}

static bool is_application_queue(const struct qmgr *qm, const char *name)
{
    const struct object *local = object_find_type(qm, OBJECT_QLOCAL, name);
    return !text_starts_with(name, "SYSTEM.") &&
           !(local && attr_int(local->attributes, ATTR_USAGE) == MQUS_TRANSMISSION);
}

/* Holders of one key can pose as each other, so MCAUSER('mqm') makes no peer an administrator. */
bool peer_may_put(struct qmgr *qm, const struct identity *identity, const char *queue,
                  const char *qmgr)
{
    if (identity->user[0] && !user_administers(identity->user))
        return access_to_put(qm, identity, queue, qmgr);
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
