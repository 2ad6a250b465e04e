/* Gets from a shared queue. A get searches the mirror, and claims what it finds. Whatever it
 * answers rests on a round that began after the get did, so it sees all that was committed by then;
 * but it makes a guess first, so that one round is enough for most. */
#pragma once

#include "shared/batch.h"

bool claims_may_search(struct sharing *sharing, struct handle *handle);
bool claims_may_answer(struct sharing *sharing, struct handle *handle);
bool claims_may_take(struct sharing *sharing, struct handle *handle, const struct found *found,
                     const struct piece *pieces, uint32_t count, bool keeps);
void claims_get_ended(struct sharing *sharing, struct handle *handle);
bool claims_expire(struct sharing *sharing, struct entry *entry, const struct blob *body);

/* To a batch that is otherwise made: see spares.h. */
void claims_add_spares(struct group *group, struct batch *batch);
/* After each round: gets that waited for one go on. If `outdated`, those whose claims have not been
 * sent search again. */
void claims_review(struct group *group, bool outdated);
