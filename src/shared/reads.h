/* Reads bodies from the database, into the queue manager's cache. */
#pragma once

#include "shared/group.h"

void reads_start(struct sharing *sharing, struct entry *entry);
/* A get in the queue's order has claimed this entry. Those that follow should not have to wait. */
void reads_note_claim(struct group *group, const struct entry *claimed);
/* Reads those, once the claims have been sent and there is nothing else to do. */
void reads_look_ahead(struct group *group);
/* Whether the bodies ahead of a new entry would push its own out of the cache before its turn. */
bool reads_would_evict(const struct entry *entry);
/* For another member's put: reads its body at once if a get here is likely to want it soon. */
void reads_expect(struct group *group, struct entry *entry);
/* After each round. A body that did not come belongs to a message that the journal has removed by
 * now, or else the database has been damaged. */
void reads_check_missing(struct group *group);
void reads_run_ended(struct group *group);
