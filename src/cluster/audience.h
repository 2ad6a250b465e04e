/* Which partners hear of which facts. A change costs a full repository work for each partner that
 * asked for it, however many others there are. */
#pragma once

#include "cluster/footing.h"

/* Passes a new fact to all who should hear it, except its source. */
void audience_announce(struct cluster *cluster, const struct fact *fact,
                       const struct session *source);
/* Sends all that the partner should hold of one cluster, apart from what it subscribes to. */
void audience_brief(struct exchange *exchange, const struct footing *footing);
/* Sends what is held of the name, and from now on every change to it. */
void audience_subscribe(struct exchange *exchange, const struct subscription *wish);
void audience_unsubscribe(struct exchange *exchange, const struct subscription *wish);
/* The partner has forgotten the members that it was told of. */
void audience_start_over(struct exchange *exchange);
void audience_leave(struct exchange *exchange);
