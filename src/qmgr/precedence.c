#include "qmgr/precedence.h"

#include "base/text.h"
#include "qmgr/connection.h"
#include "qmgr/queue.h"

enum {
    HOLD_MS_MAX = 4,
    SAVED_MS_MAX = 250,
    SPELL_GAP_MS = 50,
    AT_WORK_MS = 10, /* since the last get */
    LEAD_MAX = 256,  /* that consumers of an old backlog can gain */
    GONE_MS = 1000,
    PERIOD_MS = 128,
    EASED_MS = 2,
};

static int64_t now_of(const struct queue *queue)
{
    return queue->qm->scheduler->now_ms;
}

static struct precedence *aged(struct queue *queue)
{
    struct precedence *state = &queue->precedence;
    int64_t period = now_of(queue) / PERIOD_MS;
    int64_t halvings = MIN(period - state->period, 31);
    state->arrivals >>= halvings;
    state->gets >>= halvings;
    state->period = period;
    return state;
}

static void release(struct mqi_call *call)
{
    list_remove(&call->deferral.node);
    timer_soon(call->connection->qm->scheduler, &call->finish, call->finish.action);
}

static void release_all(struct precedence *state)
{
    LIST_EACH (call, &state->held, struct mqi_call, deferral.node)
        release(call);
}

void precedence_note_arrival(struct queue *queue)
{
    struct precedence *state = aged(queue);
    state->arrivals++;
    /* What came while nobody was consuming is a backlog, and not a sign of falling behind. */
    bool consumed = queue->status.input_handles > 0 && now_of(queue) - state->got_ms < GONE_MS;
    state->owed = consumed ? MIN(state->owed + 1, queue->status.depth) : 0;
}

void precedence_note_get(const struct entry *entry)
{
    struct queue *queue = entry->queue;
    /* One that picks its messages may not want the backlog at all. */
    if (queue_next(queue, 0) != entry) {
        precedence_note_hunger(queue);
        return;
    }
    struct precedence *state = aged(queue);
    state->gets++;
    state->got_ms = now_of(queue);
    state->owed -= state->owed > -LEAD_MAX;
    struct mqi_call *first = LIST_FIRST_ITEM(&state->held, struct mqi_call, deferral.node);
    if (state->owed <= 0)
        release_all(state);
    else if (first && !precedence_is_behind(queue, first->deferral.count))
        release(first);
}

void precedence_note_hunger(struct queue *queue)
{
    queue->precedence.owed = 0;
    release_all(&queue->precedence);
}

bool precedence_is_behind(struct queue *queue, uint32_t fresh)
{
    const struct precedence *state = aged(queue);
    return state->owed / MAX(queue->status.input_handles, 1) >= MAX(fresh, 1) &&
           now_of(queue) - state->got_ms <= AT_WORK_MS && state->gets >= state->arrivals / 2;
}

void precedence_ease(const struct entry *entry)
{
    struct precedence *state = &entry->queue->precedence;
    TEXT_COPY(state->eased_queue, entry->outbound->route->address.queue);
    state->asked_ms = now_of(entry->queue);
}

void precedence_free(struct queue *queue)
{
    release_all(&queue->precedence);
    LIST_EACH (call, &queue->precedence.committing, struct mqi_call, deferral.node)
        list_remove(&call->deferral.node);
}

void precedence_follow(struct mqi_call *call, const struct unit *unit)
{
    /* A unit with gets is some queue's consumer. */
    if (!unit->persistent || unit->shared || list_empty(&unit->puts) || !list_empty(&unit->gets))
        return;
    const struct entry *last = CONTAINER_OF(unit->puts.ends.previous, struct entry, held);
    struct queue *queue = last->queue;
    if (last->is_outbound &&
        !text_equal(queue->precedence.eased_queue, last->outbound->route->address.queue))
        return;
    call->deferral.queue = queue;
    call->deferral.count = unit->count;
    list_append(&queue->precedence.committing, &call->deferral.node);
}

static bool consumes(const struct mqi_connection *connection, const struct queue *queue)
{
    for (size_t slot = 0; slot < connection->handle_slots; slot++) {
        const struct handle *handle = connection->handles[slot];
        if (handle && handle->queue == queue && (handle->options & MQOO_ANY_INPUT))
            return true;
    }
    return false;
}

/* Nothing says when they have caught up, so each word from there holds producers briefly. */
static int64_t eased_for_ms(struct queue *queue)
{
    struct precedence *state = &queue->precedence;
    if (now_of(queue) - state->asked_ms <= AT_WORK_MS)
        state->eased_until_ms = now_of(queue) + EASED_MS;
    state->asked_ms = 0;
    return state->eased_until_ms - now_of(queue);
}

static int64_t wanted_hold_ms(const struct mqi_call *call)
{
    struct queue *queue = call->deferral.queue;
    if (queue_transmits(queue))
        return eased_for_ms(queue);
    return precedence_is_behind(queue, call->deferral.count) && !consumes(call->connection, queue)
               ? HOLD_MS_MAX
               : 0;
}

/* What it saves up carries consumers through a bad moment. A pause earns little, and a long one
 * ends the spell, so a burst is not paid for by the quiet before it. */
static void count_running(struct patience *patience, int64_t now_ms)
{
    int64_t ran_ms = now_ms - patience->counted_to_ms;
    int64_t saved_ms = ran_ms > SPELL_GAP_MS ? 0 : patience->left_ms;
    *patience = (struct patience){MIN(saved_ms + MIN(ran_ms, HOLD_MS_MAX), SAVED_MS_MAX), now_ms};
}

bool precedence_holds(struct mqi_call *call, timer_action *finish)
{
    struct patience *patience = &call->connection->patience;
    struct scheduler *scheduler = call->connection->qm->scheduler;
    bool follows = list_linked(&call->deferral.node);
    list_remove(&call->deferral.node);
    if (call->deferral.held) {
        patience->left_ms -= scheduler->now_ms - patience->counted_to_ms;
        patience->counted_to_ms = scheduler->now_ms;
        call->deferral.held = false;
        return false;
    }
    if (!follows)
        return false;
    count_running(patience, scheduler->now_ms);
    int64_t hold_ms = MIN(wanted_hold_ms(call), patience->left_ms);
    if (hold_ms <= 0)
        return false;
    call->deferral.held = true;
    list_append(&call->deferral.queue->precedence.held, &call->deferral.node);
    timer_start(scheduler, &call->finish, hold_ms, finish);
    return true;
}
