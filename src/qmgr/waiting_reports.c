#include "qmgr/waiting_reports.h"

#include <stdlib.h>

#include "base/text.h"
#include "qmgr/body_cache.h"
#include "qmgr/expiry.h"
#include "qmgr/log.h"
#include "qmgr/queue.h"
#include "qmgr/report.h"

enum {
    REPORTS_PER_TURN = 200,
    FIRST_GAP_MS = 10,
    LONGEST_GAP_MS = 10 * 1000,
    DEEP = 999999999,
};

struct waiting_reports {
    struct queue *queue;
    struct timer next_round;
    struct waiter waiter;
    bool in_round;
    position tried_to;
    int64_t gap_ms;
};

static struct object *holding_queue(struct qmgr *qm)
{
    if (!object_find(qm, CLASS_QUEUE, WAITING_REPORTS_QUEUE)) {
        struct attributes *attributes = attributes_new(OBJECT_QLOCAL);
        attr_set_text(attributes, ATTR_DESCR, "Reports that cannot be delivered yet");
        attr_set_int(attributes, ATTR_MAXDEPTH, DEEP);
        attr_set_int(attributes, ATTR_MAXMSGL, MQ_MESSAGE_LENGTH_MAX);
        object_define(qm, WAITING_REPORTS_QUEUE, attributes, false);
    }
    return object_find_type(qm, OBJECT_QLOCAL, WAITING_REPORTS_QUEUE);
}

enum reason waiting_reports_add(struct qmgr *qm, struct unit *unit, const struct message *addressed,
                                int64_t expires_ms, enum reason obstacle)
{
    const struct mqmd *md = &addressed->md;
    struct object *holder = holding_queue(qm);
    enum reason reason =
        holder ? unit_put(qm, unit, &(struct target){holder->queue, NULL}, addressed, expires_ms)
               : MQRC_Q_TYPE_ERROR;
    if (reason != MQRC_NONE)
        qmgr_log_limited(qm, "CVY2043E",
                         "A report for %s on %s can neither be delivered nor wait on %s: %s. What "
                         "would cause it is refused until that is put right.",
                         md->reply_to_queue, md->reply_to_qmgr, WAITING_REPORTS_QUEUE,
                         reason_name(reason));
    else if (obstacle != MQRC_CLUSTER_RESOLUTION_ERROR)
        qmgr_log_limited(qm, "CVY2042W",
                         "A report for %s on %s cannot be delivered: %s. It waits on %s until it "
                         "can be, or until DEADQ names a queue that takes it.",
                         md->reply_to_queue, md->reply_to_qmgr, reason_name(obstacle),
                         WAITING_REPORTS_QUEUE);
    return reason;
}

/* False if its body must be read first. */
static bool try_again(struct qmgr *qm, struct entry *entry)
{
    if (entry_expired(qm, entry))
        return expiry_drop(entry) != EXPIRY_LATER;
    struct blob *body = body_of(qm, entry, true);
    if (!body)
        return false;
    struct message report;
    struct unit unit = {0};
    message_decode(blob_slice(body), &report);
    if (report_dispatch(qm, &unit, &report, entry->expires_ms) == MQRC_NONE) {
        unit_get(qm, &unit, entry);
        unit_commit(qm, &unit);
    }
    return true;
}

static void start_round(struct timer *timer)
{
    struct waiting_reports *waiting = CONTAINER_OF(timer, struct waiting_reports, next_round);
    waiting->in_round = true;
    waiting->tried_to = 0;
    waiting->waiter.retry(&waiting->waiter);
}

static void plan_round(struct waiting_reports *waiting)
{
    struct scheduler *scheduler = waiting->queue->qm->scheduler;
    /* A round reads every report, so the more there are the rarer it is. */
    int64_t delay_ms = waiting->gap_ms + waiting->queue->status.depth;
    if (!timer_pending(&waiting->next_round) ||
        scheduler->now_ms + delay_ms < waiting->next_round.due_ms)
        timer_start(scheduler, &waiting->next_round, delay_ms, start_round);
}

static void go_on(struct waiter *waiter)
{
    struct waiting_reports *waiting = CONTAINER_OF(waiter, struct waiting_reports, waiter);
    struct queue *queue = waiting->queue;
    if (queue->qm->closing)
        return;
    for (int done = 0; done < REPORTS_PER_TURN; done++) {
        struct entry *entry = queue_next(queue, waiting->tried_to);
        if (!entry) {
            waiting->in_round = false;
            waiting->gap_ms = MIN(2 * waiting->gap_ms, LONGEST_GAP_MS);
            if (queue->available.root)
                plan_round(waiting);
            return;
        }
        position place = entry_position(entry);
        if (!try_again(queue->qm, entry)) {
            waiters_suspend(queue, waiter);
            return;
        }
        waiting->tried_to = place;
    }
    waiters_yield(queue, waiter);
}

void waiting_reports_attach(struct queue *queue)
{
    if (!text_equal(queue->object->name, WAITING_REPORTS_QUEUE))
        return;
    queue->waiting_reports = NEW(struct waiting_reports);
    queue->waiting_reports->queue = queue;
    queue->waiting_reports->waiter.retry = go_on;
}

void waiting_reports_notice(struct queue *queue)
{
    queue->waiting_reports->gap_ms = FIRST_GAP_MS;
    if (!queue->waiting_reports->in_round)
        plan_round(queue->waiting_reports);
}

void waiting_reports_free(struct queue *queue)
{
    if (queue->waiting_reports)
        timer_stop(&queue->waiting_reports->next_round);
    free(queue->waiting_reports);
}
