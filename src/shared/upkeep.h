/* The database's work that no client waits for: tidy() in schema.sql, and vacuuming. Autovacuum
 * comes once a minute, and by then a busy queue has written gigabytes of pages that hold nothing.
 * Reclaiming them sooner keeps the table within the database's buffers. */
#pragma once

#include "shared/group.h"

void upkeep_run_began(struct group *group);
/* A batch of this member's has left so many rows to be changed or deleted. */
void upkeep_count(struct group *group, uint32_t changes);
void upkeep_run_ended(struct group *group);
