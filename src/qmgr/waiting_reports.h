/* Reports that can go neither to their queue nor to the dead-letter queue yet. They wait on a local
 * queue, which is defined when it is first needed, with their destination in their reply-to fields.
 * While it holds any they are tried again, soon at first and then less often. */
#pragma once

#include "qmgr/unit.h"

#define WAITING_REPORTS_QUEUE "SYSTEM.PENDING.REPORT.QUEUE"

enum reason waiting_reports_add(struct qmgr *qm, struct unit *unit, const struct message *addressed,
                                int64_t expires_ms, enum reason obstacle);

/* For queue.c. The first and the last take any queue. */
void waiting_reports_attach(struct queue *queue);
void waiting_reports_notice(struct queue *queue);
void waiting_reports_free(struct queue *queue);
