/* Which transmission queue holds a cluster channel's messages. A change applies to new messages at
 * once: a lane spans queues, so those already waiting keep their order and need not be moved. */
#pragma once

#include "cluster/state.h"

/* NULL if the queue that it should be is unusable. It may define one, for DEFCLXQ(CHANNEL). */
struct queue *transmission_queue_for(struct cluster *cluster, const char *channel);
/* After a queue has been defined, changed or deleted. */
void transmission_queue_changed(struct cluster *cluster, const char *name);
