#include "cluster/recall.h"

#include "cluster/sender.h"
#include "qmgr/queue.h"

/* Merely not knowing of a member, as after a refresh, does not say that it has gone. */
static bool has_left(const struct repository *repository, const char *channel)
{
    struct key prefix = key_join(channel, NULL);
    return map_next_within(&repository->by_channel, &prefix, NULL) &&
           !repository_channel_owner(repository, channel);
}

/* With the messages of the channel's other lanes among them. */
static const struct list *doubts_of(const struct lane *lane)
{
    static const struct list none;
    return lane->in_flight > 0 ? &lane->outlet->sender->ledger.in_doubt : &none;
}

/* A lane delivers in order, so a group is untouched when its first message is still here and none
 * is in doubt. The rest of any other must follow, unless the target has left the cluster. */
bool recall(struct cluster *cluster, struct route *route)
{
    struct lane *lane = route->lane;
    bool for_good = has_left(&cluster->repository, route->address.via);
    if (lane->recalled && !for_good)
        return false;
    struct map in_doubt = {0};
    LIST_EACH (entry, doubts_of(lane), struct entry, held) {
        if (entry->outbound->route == route && entry->id_hashes[ID_GROUP])
            set_add(&in_doubt, key_of_number(entry->id_hashes[ID_GROUP]).text);
    }
    struct map untouched = {0};
    uint32_t count_before = route->available_count;
    position after = 0;
    for (struct entry *entry; (entry = route_next(route, after));) {
        struct number_key group = key_of_number(entry->id_hashes[ID_GROUP]);
        after = entry_position(entry);
        if (set_has(&in_doubt, group.text))
            continue;
        if (entry->leads_group)
            set_add(&untouched, group.text);
        if (for_good || !entry->id_hashes[ID_GROUP] || set_has(&untouched, group.text))
            route_recall(cluster->qm, entry);
    }
    set_clear(&untouched);
    set_clear(&in_doubt);
    lane->recalled = true;
    return route->available_count < count_before;
}

uint32_t route_load(const struct route *route)
{
    return route->available_count + route->lane->in_flight;
}

bool route_carries_bound(const struct route *route)
{
    LIST_EACH (entry, doubts_of(route->lane), struct entry, held) {
        if (entry->outbound->route == route && entry->binding == BINDING_ON_OPEN)
            return true;
    }
    for (const struct entry *entry = route_next(route, 0); entry;
         entry = route_next(route, entry_position(entry))) {
        if (entry->binding == BINDING_ON_OPEN)
            return true;
    }
    return false;
}
