/* The reports that a queue manager makes: arrival, delivery, expiry and exception.
 *
 * A report carries bytes that the original's sender chose to a queue that the sender named, so it
 * goes there only if the sender could have put to that queue: see message.may_report. It has no
 * putter, and never goes to a SYSTEM queue. One that cannot be delivered goes to the dead-letter
 * queue, or else waits: see waiting_reports.h. */
#pragma once

#include "qmgr/unit.h"

static inline bool asks_for_reports(const struct mqmd *md)
{
    return (md->report & (MQRO_COA | MQRO_COD | MQRO_EXPIRATION | MQRO_EXCEPTION)) != 0;
}

/* Each adds at most one put to the unit, and none unless the message asks for that report. They
 * fail only if the report can neither go nor wait, and then what caused it must not happen.
 * `expires_ms` is the original's. */
enum reason report_arrival(struct qmgr *qm, struct unit *unit, const struct message *original,
                           int64_t expires_ms);
enum reason report_delivery(struct qmgr *qm, struct unit *unit, const struct message *original,
                            int64_t expires_ms);
enum reason report_expiry(struct qmgr *qm, struct unit *unit, const struct message *original);
enum reason report_exception(struct qmgr *qm, struct unit *unit, const struct message *original,
                             int64_t expires_ms, enum reason cause);

/* For OPTION_MOVING. A get marks its descriptor, and a put takes the marks off again. */
void report_add_marks(struct message *message);
void report_take_marks(struct message *message);

/* Sends a report to the queue in its reply-to fields, or disposes of it as undeliverable. If it
 * must wait instead, this gives the reason. */
enum reason report_dispatch(struct qmgr *qm, struct unit *unit, const struct message *addressed,
                            int64_t expires_ms);
