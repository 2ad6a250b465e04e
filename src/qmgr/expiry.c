#include "qmgr/expiry.h"

#include "mq/options.h"
#include "qmgr/queue.h"

enum {
    ENTRIES_PER_TURN = 5000,
    SWEEP_GAP_MS = 5000,
    /* A deep queue is swept less often, so that sweeping stays a small share of the time. */
    ENTRIES_PER_GAP_MS = 10,
    /* Timers run on the monotonic clock, and the wall clock may jump ahead of them. */
    SWEEP_GAP_MAX_MS = 300 * 1000,
};

static void sweep(struct timer *timer);

static void plan_sweep(struct queue *queue)
{
    struct scheduler *scheduler = queue->qm->scheduler;
    int64_t gap_ms = SWEEP_GAP_MS + queue->status.depth / ENTRIES_PER_GAP_MS;
    int64_t due_in_ms = MIN(queue->earliest_expiry_ms - scheduler->wall_ms, SWEEP_GAP_MAX_MS);
    int64_t delay_ms = MAX(due_in_ms, gap_ms);
    if (!timer_pending(&queue->sweep) || scheduler->now_ms + delay_ms < queue->sweep.due_ms)
        timer_start(scheduler, &queue->sweep, delay_ms, sweep);
}

static void sweep(struct timer *timer)
{
    struct queue *queue = CONTAINER_OF(timer, struct queue, sweep);
    if (queue->qm->closing)
        return;
    if (queue->swept_to == 0) {
        if (queue->available.root && queue->earliest_expiry_ms > queue->qm->scheduler->wall_ms) {
            plan_sweep(queue);
            return;
        }
        queue->earliest_expiry_ms = NEVER;
    }
    for (int done = 0; done < ENTRIES_PER_TURN; done++) {
        struct entry *entry = queue_next(queue, queue->swept_to);
        if (!entry) {
            queue->swept_to = 0;
            if (queue->earliest_expiry_ms != NEVER)
                plan_sweep(queue);
            return;
        }
        queue->swept_to = entry_position(entry);
        if (entry_expired(queue->qm, entry))
            queue_discard(entry);
        else
            queue->earliest_expiry_ms = MIN(queue->earliest_expiry_ms, entry->expires_ms);
    }
    timer_start(queue->qm->scheduler, timer, 0, sweep);
}

void expiry_watch(struct queue *queue, const struct entry *entry)
{
    if (entry->expires_ms >= queue->earliest_expiry_ms)
        return;
    queue->earliest_expiry_ms = entry->expires_ms;
    plan_sweep(queue);
}

int64_t expiry_deadline(const struct qmgr *qm, int32_t tenths)
{
    return tenths == MQEI_UNLIMITED ? NEVER : qm->scheduler->wall_ms + (int64_t)tenths * 100;
}

int32_t expiry_remaining(const struct qmgr *qm, const struct entry *entry)
{
    if (entry->expires_ms == NEVER)
        return MQEI_UNLIMITED;
    int64_t tenths = (entry->expires_ms - qm->scheduler->wall_ms - 1) / 100 + 1;
    return (int32_t)MAX(1, MIN(tenths, INT32_MAX));
}
