/* The workload choice: which instance of a queue, by which channel. */
#pragma once

#include "cluster/state.h"

enum reason workload_choose(struct router *router, const struct placement_request *request,
                            struct placement *placement);
const struct attributes *workload_describe_queue(struct router *router, const char *name);
bool workload_knows_qmgr(struct router *router, const char *name);
/* Another remote place for a message that is not fixed. False unless there is one that can take
 * messages now. */
bool workload_choose_again(struct cluster *cluster, const struct address *stuck,
                           struct placement *placement);
