#include "qmgr/queue.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/check.h"
#include "qmgr/expiry.h"
#include "qmgr/groups.h"
#include "qmgr/log.h"
#include "qmgr/replay.h"
#include "qmgr/retained.h"
#include "qmgr/router.h"
#include "qmgr/sharing.h"
#include "qmgr/waiting_reports.h"

static struct entry *entry_of(const struct tree_node *node)
{
    return node ? CONTAINER_OF(node, struct entry, order) : NULL;
}

static int compare_position(const void *key, const struct tree_node *node)
{
    return COMPARE(*(const position *)key, entry_position(CONTAINER_OF(node, struct entry, order)));
}

struct entry *queue_next(const struct queue *queue, position after)
{
    return entry_of(tree_after(&queue->available, &after, compare_position));
}

struct entry *queue_at(const struct queue *queue, position place)
{
    return entry_of(tree_find(&queue->available, &place, compare_position));
}

struct queue *queue_new(struct qmgr *qm, struct object *object)
{
    struct queue *queue = NEW(struct queue);
    queue->qm = qm;
    queue->object = object;
    queue->id = object->record ? object->record->item.id : 0;
    queue->is_shared = attr_int(object->attributes, ATTR_QSGDISP) == MQQSGD_SHARED;
    queue->earliest_expiry_ms = NEVER;
    queue->marks.reset_ms = qm->scheduler->now_ms;
    queue->retains = strcmp(object->name, RETAINED_QUEUE) == 0;
    waiting_reports_attach(queue);
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        queue->indexes[kind] = (struct id_index){.queue = queue, .kind = (enum id_kind)kind};
    return queue;
}

bool queue_transmits(const struct queue *queue)
{
    return queue->object && attr_int(queue->object->attributes, ATTR_USAGE) == MQUS_TRANSMISSION;
}

/* As in IBM MQ, depth rises at the put and falls at the get, without waiting for the commit. */
static void count(const struct entry *entry, int step)
{
    struct queue_status *status = &entry->queue->status;
    enum entry_state state = entry->state;
    if (state == ENTRY_PUT || state == ENTRY_AVAILABLE || state == ENTRY_LEAVING ||
        state == ENTRY_NUMBERED || state == ENTRY_DELAYED)
        status->depth += (uint32_t)step;
    if (entry->outbound && !entry->is_outbound &&
        (state == ENTRY_LEAVING || state == ENTRY_NUMBERED))
        status->leaving += (uint32_t)step;
    if (state == ENTRY_DAMAGED)
        status->damaged += (uint32_t)step;
    else if (state != ENTRY_AVAILABLE && state != ENTRY_DELAYED)
        status->uncommitted += (uint32_t)step;
}

static void tell_watcher(struct queue *queue)
{
    if (queue->watched && queue->qm->router)
        queue->qm->router->queue_changed(queue->qm->router, queue);
}

void queue_loaded(struct queue *queue)
{
    waiters_resume(queue);
    if (queue->retains)
        replays_resume(queue->qm);
    tell_watcher(queue);
}

static void enter_order(struct entry *entry)
{
    struct queue *queue = entry->queue;
    position place = entry_position(entry);
    tree_insert(&queue->available, &entry->order, &place, compare_position);
    queue->offers++;
    queue->first_offered = queue->first_offered ? MIN(queue->first_offered, place) : place;

    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        id_index_add(&queue->indexes[kind], entry);
    groups_add(queue, entry);
    trigger_offered(entry);
    if (!entry->was_offered)
        precedence_note_arrival(queue);
    entry->was_offered = true;
    if (entry->is_outbound)
        route_add(queue->qm, entry->outbound);
    expiry_watch(queue, entry);
    if (queue->waiting_reports)
        waiting_reports_notice(queue);
    waiters_notice(queue, entry);
    tell_watcher(queue);
}

static void leave_order(struct entry *entry)
{
    struct queue *queue = entry->queue;
    position place = entry_position(entry);
    tree_remove(&queue->available, &place, compare_position);
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        id_index_remove(&queue->indexes[kind], entry);
    groups_remove(queue, entry);
    trigger_withdrawn(entry);
    marks_forget(entry);
    if (entry->is_outbound)
        route_remove(queue->qm, entry->outbound);
    /* Its body may be on the way for a get, or a rescue, that must now look for another. */
    queue_loaded(queue);
}

static void enter_state(struct entry *entry)
{
    count(entry, 1);
    if (entry->queue->retains)
        retained_notice(entry);
    if (entry->state == ENTRY_AVAILABLE) {
        enter_order(entry);
    } else if (entry->state == ENTRY_LEAVING) {
        list_append(&entry->queue->leaving, &entry->held);
        route_add(entry->queue->qm, entry->outbound);
        expiry_watch(entry->queue, entry);
    } else if (entry->state == ENTRY_DAMAGED) {
        list_append(&entry->queue->damaged, &entry->held);
    } else if (entry->state == ENTRY_DELAYED) {
        delay_add(entry);
    }
}

static void leave_state(struct entry *entry)
{
    if (entry->state == ENTRY_AVAILABLE)
        leave_order(entry);
    else if (entry->state == ENTRY_DELAYED)
        delay_remove(entry);
    else
        list_remove(&entry->held);
    if (entry->state == ENTRY_LEAVING)
        route_remove(entry->queue->qm, entry->outbound);
    count(entry, -1);
}

void queue_join(struct queue *queue, struct entry *entry)
{
    entry->queue = queue;
    enter_state(entry);
}

static void set_state(struct entry *entry, enum entry_state state)
{
    leave_state(entry);
    entry->state = (uint8_t)state;
    enter_state(entry);
}

void queue_offer(struct entry *entry)
{
    REQUIRE(!entry_is_offered(entry));
    if (!entry->queue->object) {
        queue_discard(entry);
        return;
    }
    struct sharing *sharing = entry->queue->qm->sharing;
    if (entry->is_shared && !sharing->may_offer(sharing, entry))
        return;
    if (delay_pending(entry->queue->qm, entry))
        set_state(entry, ENTRY_DELAYED);
    else
        set_state(entry, entry->outbound && !entry->is_outbound ? ENTRY_LEAVING : ENTRY_AVAILABLE);
}

void queue_hold(struct entry *entry, enum entry_state state)
{
    REQUIRE(entry_is_offered(entry));
    set_state(entry, state);
}

void queue_seize(struct entry *entry, enum entry_state state)
{
    set_state(entry, state);
}

void queue_transfer(struct entry *entry, struct queue *to)
{
    REQUIRE(entry->state != ENTRY_AVAILABLE);
    count(entry, -1);
    queue_join(to, entry);
}

static void release_entry(struct entry *entry, bool from_log)
{
    struct queue *queue = entry->queue;
    leave_state(entry);
    if (from_log && entry->state == ENTRY_NUMBERED)
        queue_note_get(queue);
    if (from_log && queue->retains)
        retained_forget(entry);
    if (entry->is_shared)
        queue->qm->sharing->entry_ended(queue->qm->sharing, entry);
    else if (from_log && (entry->persistent || store_has_body(&entry->item)))
        store_remove(queue->qm->store, &entry->item);
    entry_free(queue->qm, entry);
    queue_free_if_unused(queue);
}

void queue_discard(struct entry *entry)
{
    release_entry(entry, true);
}

void queue_forget(struct entry *entry)
{
    release_entry(entry, false);
}

void queue_set_aside(struct entry *entry)
{
    struct queue *queue = entry->queue;
    qmgr_log_limited(queue->qm, "CVY2010E",
                     "Queue %s: the stored body of message %" PRIu64 " is damaged. The message is "
                     "set aside and will not be delivered. Check the disk, then stop the queue "
                     "manager and run covey verify.",
                     queue->object->name, entry->item.id);
    queue_hold(entry, ENTRY_DAMAGED);
    if (!entry->is_outbound)
        entry_set_route(queue->qm, entry, NULL);
    entry_save(queue->qm, entry);
}

bool queue_has_unsettled(const struct queue *queue)
{
    uint32_t unsent = 0;
    LIST_EACH (entry, &queue->leaving, struct entry, held)
        unsent++;
    return queue->status.uncommitted > unsent;
}

void queue_purge(struct queue *queue)
{
    LIST_EACH (entry, &queue->leaving, struct entry, held)
        queue_discard(entry);
    for (struct entry *entry; (entry = entry_of(tree_first(&queue->available)));)
        queue_discard(entry);
    for (struct entry *entry; (entry = delay_first(queue));)
        queue_discard(entry);
    LIST_EACH (entry, &queue->damaged, struct entry, held)
        queue_discard(entry);
}

void queue_delete(struct queue *queue)
{
    queue_purge(queue);
    queue->object = NULL;
    waiters_wake_all(queue);
    queue_free_if_unused(queue);
}

void queue_free_if_unused(struct queue *queue)
{
    if (!queue->object && list_empty(&queue->handles) && queue->status.uncommitted == 0)
        queue_free(queue);
}

void queue_free(struct queue *queue)
{
    timer_stop(&queue->sweep);
    timer_stop(&queue->trigger.check);
    timer_stop(&queue->marks.announce);
    delays_free(queue);
    precedence_free(queue);
    timer_stop(&queue->waiters.serve);
    timer_stop(&queue->waiters.next_turn);
    waiting_reports_free(queue);
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        id_index_free(&queue->indexes[kind]);
    groups_free(queue);
    for (struct entry *entry; (entry = entry_of(tree_take_first(&queue->available)));)
        entry_free(queue->qm, entry);
    LIST_EACH (entry, &queue->damaged, struct entry, held)
        entry_free(queue->qm, entry);
    LIST_EACH (entry, &queue->leaving, struct entry, held)
        entry_free(queue->qm, entry);
    free(queue);
}
