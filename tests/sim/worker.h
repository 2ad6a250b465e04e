/* A simulated application. It gets, puts or does both in units of work, tells the audit all that it
 * learns, and connects again whenever it is cut off. */
#pragma once

#include "sim/sim.h"

/* One consumer for each instance of a queue, so that order can be seen, and some producers.
 * Once the run is calm they only consume. */
void workers_begin(struct sim *sim);
void workers_read_held_queues(struct sim *sim);
/* Whether none has a unit of work open. */
bool workers_at_rest(const struct sim *sim);
void workers_free(struct sim *sim);
