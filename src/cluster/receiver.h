/* Receiving channels: one for each connection that another queue manager has opened. */
#pragma once

#include "cluster/state.h"

/* Ends, in good order, those that may no longer run. */
void receivers_review(struct cluster *cluster);
void receivers_free(struct cluster *cluster);
