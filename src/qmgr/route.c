#include "qmgr/route.h"

#include <stdlib.h>

#include "base/text.h"
#include "qmgr/queue.h"
#include "qmgr/router.h"

struct route_key {
    char text[3 * sizeof(mq_name) + 2];
};

enum {
    BY_CLUSTER_CHANNEL = 1,
    RESCUE = 2,
    BY_ALIAS = 4,
};

static uint8_t kind_of(const struct address *address)
{
    return (address->by_cluster_channel ? BY_CLUSTER_CHANNEL : 0) | (address->rescue ? RESCUE : 0) |
           (address->by_alias ? BY_ALIAS : 0);
}

static struct route_key key_of(const struct address *address)
{
    struct route_key key;
    char *end = key.text;
    *end++ = (char)('0' + kind_of(address));
    /* One queue's rescues are next to each other. */
    end = stpcpy(end, address->rescue ? address->queue : address->via);
    *end++ = '\n';
    end = stpcpy(end, address->qmgr);
    *end++ = '\n';
    stpcpy(end, address->rescue ? address->via : address->queue);
    return key;
}

void address_write(struct writer *out, const struct address *address)
{
    write_u8(out, kind_of(address));
    write_text(out, address->via);
    write_text(out, address->qmgr);
    write_text(out, address->queue);
}

void address_read(struct reader *in, struct address *address)
{
    uint8_t kind = read_u8(in);
    address->by_cluster_channel = kind & BY_CLUSTER_CHANNEL;
    address->rescue = kind & RESCUE;
    address->by_alias = kind & BY_ALIAS;
    read_text(in, address->via, sizeof address->via);
    read_text(in, address->qmgr, sizeof address->qmgr);
    read_text(in, address->queue, sizeof address->queue);
}

struct route *route_find(const struct qmgr *qm, const struct address *address)
{
    return map_get(&qm->routes, key_of(address).text);
}

struct route *route_next_rescue(const struct qmgr *qm, const char *queue, const struct route *after)
{
    struct address before_all = {.by_cluster_channel = true, .rescue = true};
    TEXT_COPY(before_all.queue, queue);
    struct route *next =
        map_value(map_after(&qm->routes, key_of(after ? &after->address : &before_all).text));
    return next && next->address.rescue && text_equal(next->address.queue, queue) ? next : NULL;
}

struct route *route_get(struct qmgr *qm, const struct address *address)
{
    struct route_key key = key_of(address);
    struct route *route = map_get(&qm->routes, key.text);
    if (!route) {
        route = NEW(struct route);
        route->address = *address;
        map_add(&qm->routes, key.text, route);
    }
    route->references++;
    return route;
}

void route_release(struct qmgr *qm, struct route *route)
{
    if (--route->references > 0)
        return;
    if (qm->router)
        qm->router->route_dropped(qm->router, route);
    struct route_key key = key_of(&route->address);
    map_remove(&qm->routes, key.text);
    free(route);
}

static int compare_position(const void *key, const struct tree_node *node)
{
    return COMPARE(*(const position *)key,
                   entry_position(CONTAINER_OF(node, struct outbound, route_order)->entry));
}

void route_add(struct qmgr *qm, struct outbound *outbound)
{
    position place = entry_position(outbound->entry);
    tree_insert(&outbound->route->available, &outbound->route_order, &place, compare_position);
    outbound->route->available_count++;
    outbound->route->movable_count += outbound->entry->binding == BINDING_NOT_FIXED;
    if (qm->router)
        qm->router->route_changed(qm->router, outbound->route);
}

void route_remove(struct qmgr *qm, struct outbound *outbound)
{
    position place = entry_position(outbound->entry);
    tree_remove(&outbound->route->available, &place, compare_position);
    outbound->route->available_count--;
    outbound->route->movable_count -= outbound->entry->binding == BINDING_NOT_FIXED;
    if (qm->router)
        qm->router->route_changed(qm->router, outbound->route);
}

struct entry *route_next(const struct route *route, position after)
{
    struct tree_node *node = tree_after(&route->available, &after, compare_position);
    return node ? CONTAINER_OF(node, struct outbound, route_order)->entry : NULL;
}

void route_move(struct qmgr *qm, struct entry *entry, struct queue *xmitq,
                const struct address *address)
{
    queue_hold(entry, ENTRY_PUT);
    queue_transfer(entry, xmitq);
    entry_set_route(qm, entry, route_get(qm, address));
    queue_offer(entry);
    entry_save(qm, entry);
}

void route_leave_by(struct qmgr *qm, struct entry *entry, const struct address *address)
{
    queue_hold(entry, ENTRY_PUT);
    entry_set_route(qm, entry, route_get(qm, address));
    queue_offer(entry);
    /* A restart may forget any other, but the rest of a group must follow its first part. */
    if (entry->id_hashes[ID_GROUP])
        entry_save(qm, entry);
}

void route_recall(struct qmgr *qm, struct entry *entry)
{
    queue_hold(entry, ENTRY_PUT);
    entry_set_route(qm, entry, NULL);
    entry->leads_group = false;
    queue_offer(entry);
    entry_save(qm, entry);
}
