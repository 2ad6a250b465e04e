#include "qmgr/arrival.h"

#include "base/text.h"
#include "mq/headers.h"
#include "qmgr/admission.h"
#include "qmgr/log.h"
#include "qmgr/put_descriptor.h"
#include "qmgr/queue.h"

static enum reason put_by_name(struct qmgr *qm, struct unit *unit, const struct arrival *arrival)
{
    struct resolution request = {.queue = arrival->queue, .qmgr = arrival->qmgr};
    struct destination destination;
    enum reason reason = resolve(qm, &request, &destination);
    /* The sender tries again later, by when the answer has come. */
    if (reason == MQRC_CALL_IN_PROGRESS) {
        request.out_of_time = true;
        reason = resolve(qm, &request, &destination);
    }
    if (reason != MQRC_NONE)
        return reason;
    if (!peer_may_put(qm, arrival->peer, arrival->queue))
        return MQRC_NOT_AUTHORIZED;
    if (destination.named && destination.named != destination.local &&
        attr_int(destination.named->attributes, ATTR_PUT) == MQQA_PUT_INHIBITED)
        return MQRC_PUT_INHIBITED;

    struct placement placement;
    reason = destination_choose(qm, &destination, NULL, arrival->from_cluster_channel, &placement);
    if (reason != MQRC_NONE)
        return reason;
    struct target target = placement_target(&placement);
    return unit_put(qm, unit, &target, &arrival->message, arrival->expires_ms);
}

enum reason arrival_deliver(struct qmgr *qm, struct unit *unit, struct arrival *arrival)
{
    /* Another queue manager's word gives nobody authority here. */
    arrival->message.putter[0] = '\0';
    arrival->message.putter_is_administrator = false;
    return put_by_name(qm, unit, arrival);
}

bool arrival_dead_letter(struct qmgr *qm, struct unit *unit, const struct arrival *arrival,
                         enum reason reason, bool use_dead_letter_queue)
{
    if (arrival->message.md.report & MQRO_DISCARD_MSG)
        return true;
    struct arrival letter = *arrival;
    letter.queue = qmgr_text(qm, ATTR_DEADQ);
    letter.qmgr = "";
    if (!use_dead_letter_queue || !*letter.queue)
        return false;

    struct origin_context mover = {.application_type = MQAT_QMGR};
    TEXT_COPY(mover.application_name, qm->name);
    origin_stamp(qm, &mover);
    struct blob *storage =
        message_add_dlh(&letter.message, reason, arrival->queue, arrival->qmgr, &mover);
    bool placed = put_by_name(qm, unit, &letter) == MQRC_NONE;
    blob_release(storage);
    if (placed)
        qmgr_log_limited(qm, "CVY2040W",
                         "Channel %s: a message for %s on %s was put on the dead-letter queue %s, "
                         "with reason %d (%s).",
                         arrival->peer->channel, arrival->queue, arrival->qmgr, letter.queue,
                         (int)reason, reason_name(reason));
    return placed;
}
