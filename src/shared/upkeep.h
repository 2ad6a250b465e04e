/* The database's work that no client waits for: tidy() in schema.sql, and vacuuming. Autovacuum
 * comes once a minute, and by then a busy queue has written gigabytes of pages that hold nothing.
 * Vacuuming pages while they are still in the database's buffers, whether newly filled or newly
 * emptied, saves reading and writing each of them again. */
#pragma once

#include "shared/group.h"

void upkeep_run_began(struct group *group);
/* A batch of this member's has added so many rows, and left so many to be changed or deleted. */
void upkeep_count(struct group *group, uint32_t puts, uint32_t changes);
void upkeep_run_ended(struct group *group);
