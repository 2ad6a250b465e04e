/* Messages that are being rescued by a route which has failed, or is no longer wanted. */
#pragma once

#include "cluster/outlet.h"

/* Shows again, on their queue, those that are not in doubt and need not follow a part of their
 * group. Returns whether there were any. The caller holds a reference to the route. */
bool recall(struct cluster *cluster, struct route *route);
/* How many wait for it or are in doubt on it. */
uint32_t route_load(const struct route *route);
/* Whether any of those was bound on open. */
bool route_carries_bound(const struct route *route);
