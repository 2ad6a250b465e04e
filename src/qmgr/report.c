#include "qmgr/report.h"

#include "base/text.h"
#include "mq/headers.h"
#include "qmgr/delivery.h"
#include "qmgr/expiry.h"
#include "qmgr/log.h"
#include "qmgr/waiting_reports.h"

enum {
    SOME_DATA_LENGTH = 100,
    /* What an expiry report has in place of the time that its original had left. */
    EXPIRY_REPORT_TENTHS = 600,
};

static bool is_system_queue(const char *name)
{
    return text_starts_with(name, "SYSTEM.");
}

static enum reason send(struct qmgr *qm, struct unit *unit, const struct mqmd *address,
                        const struct message *report, int64_t expires_ms)
{
    struct destination destination;
    struct placement placement;
    enum reason reason =
        resolve_at_once(qm, address->reply_to_queue, address->reply_to_qmgr, &destination);
    if (reason != MQRC_NONE)
        return reason;
    if (is_system_queue(address->reply_to_queue) || is_system_queue(destination.queue))
        return MQRC_NOT_AUTHORIZED;
    reason = delivery_choose(qm, &destination, (struct choice_terms){0}, &placement);
    if (reason != MQRC_NONE)
        return reason;
    return delivery_put(qm, unit, &destination, &placement, report, expires_ms);
}

enum reason report_dispatch(struct qmgr *qm, struct unit *unit, const struct message *addressed,
                            int64_t expires_ms)
{
    const struct mqmd *address = &addressed->md;
    /* Without the cluster, as the queue manager starts or ends, names resolve wrongly. */
    if (!qm->router)
        return MQRC_Q_MGR_STOPPING;
    if (!*address->reply_to_queue)
        return MQRC_MISSING_REPLY_TO_Q;
    struct message report = {.md = addressed->md, .data = addressed->data};
    report.md.reply_to_queue[0] = '\0';
    TEXT_COPY(report.md.reply_to_qmgr, qm->name);
    enum reason reason =
        addressed->may_report ? send(qm, unit, address, &report, expires_ms) : MQRC_NOT_AUTHORIZED;
    if (reason == MQRC_NONE || delivery_only_delayed(reason))
        return reason;
    if (report.md.report & MQRO_DISCARD_MSG)
        return MQRC_NONE;
    if (!delivery_dead_letter(qm, unit, &report, expires_ms, reason, address->reply_to_queue,
                              address->reply_to_qmgr))
        return reason;
    qmgr_log_limited(
        qm, "CVY2041W",
        "A report for %s on %s was put on the dead-letter queue %s, with reason %d (%s).",
        address->reply_to_queue, address->reply_to_qmgr, qmgr_text(qm, ATTR_DEADQ), (int)reason,
        reason_name(reason));
    return MQRC_NONE;
}

/* The two bits above each kind's own ask for some data, and for all of it. */
static struct slice data_for(const struct message *original, int32_t kind)
{
    struct slice data = original->data;
    if (original->md.report & kind << 2)
        return data;
    size_t length =
        original->md.report & kind << 1 ? message_headers_length(original) + SOME_DATA_LENGTH : 0;
    return slice_of(data.bytes, MIN(data.length, length));
}

static struct mqmd descriptor_for(struct qmgr *qm, const struct message *original, int32_t feedback)
{
    int32_t options = original->md.report;
    struct mqmd md = original->md;
    md.type = MQMT_REPORT;
    md.feedback = feedback;
    md.report = options & MQRO_PASS_DISCARD_AND_EXPIRY ? options & MQRO_DISCARD_MSG : 0;
    md.origin = origin_of_qmgr(qm);
    if (!(options & MQRO_PASS_CORREL_ID))
        md.correlation_id = original->md.message_id;
    if (!(options & MQRO_PASS_MSG_ID))
        qmgr_new_id(qm, &md.message_id);
    if (md.original_length == MQOL_UNDEFINED)
        md.original_length = (int32_t)original->data.length;
    return md;
}

static enum reason add_report(struct qmgr *qm, struct unit *unit, const struct message *original,
                              int32_t kind, int32_t feedback, int64_t expires_ms)
{
    if (!(original->md.report & kind) || !*original->md.reply_to_queue)
        return MQRC_NONE;
    struct message report = {
        .md = descriptor_for(qm, original, feedback),
        .data = data_for(original, kind),
        .may_report = original->may_report,
    };
    if (!(original->md.report & MQRO_PASS_DISCARD_AND_EXPIRY))
        expires_ms = NEVER;
    enum reason reason = report_dispatch(qm, unit, &report, expires_ms);
    return reason == MQRC_NONE ? reason
                               : waiting_reports_add(qm, unit, &report, expires_ms, reason);
}

/* Such a message has not arrived, and whoever gets it is not its addressee. */
static bool is_in_envelope(const struct message *message)
{
    return text_equal(message->md.format, MQFMT_DEAD_LETTER_HEADER) ||
           text_equal(message->md.format, MQFMT_XMIT_Q_HEADER);
}

void report_add_marks(struct message *message)
{
    struct mqmd *md = &message->md;
    md->report &= ~(MARK_MAY_NOT_REPORT | MARK_HAS_ARRIVED);
    if (asks_for_reports(md) && !message->may_report)
        md->report |= MARK_MAY_NOT_REPORT;
    if ((md->report & MQRO_COA) && (message->has_arrived || !is_in_envelope(message)))
        md->report |= MARK_HAS_ARRIVED;
}

void report_take_marks(struct message *message)
{
    struct mqmd *md = &message->md;
    message->may_report = asks_for_reports(md) && !(md->report & MARK_MAY_NOT_REPORT);
    message->has_arrived = md->report & MARK_HAS_ARRIVED;
    md->report &= ~(MARK_MAY_NOT_REPORT | MARK_HAS_ARRIVED);
}

enum reason report_arrival(struct qmgr *qm, struct unit *unit, const struct message *original,
                           int64_t expires_ms)
{
    return original->has_arrived || is_in_envelope(original)
               ? MQRC_NONE
               : add_report(qm, unit, original, MQRO_COA, MQFB_COA, expires_ms);
}

enum reason report_delivery(struct qmgr *qm, struct unit *unit, const struct message *original,
                            int64_t expires_ms)
{
    return is_in_envelope(original)
               ? MQRC_NONE
               : add_report(qm, unit, original, MQRO_COD, MQFB_COD, expires_ms);
}

enum reason report_expiry(struct qmgr *qm, struct unit *unit, const struct message *original)
{
    return add_report(qm, unit, original, MQRO_EXPIRATION, MQFB_EXPIRATION,
                      expiry_deadline(qm, EXPIRY_REPORT_TENTHS));
}

enum reason report_exception(struct qmgr *qm, struct unit *unit, const struct message *original,
                             int64_t expires_ms, enum reason cause)
{
    return add_report(qm, unit, original, MQRO_EXCEPTION, cause, expires_ms);
}
