/* Clusters of simulated machines, set up as an administrator would. A member's cluster-receiver is
 * TO.name, on port 1414. */
#pragma once

#include "fakes/application.h"

/* A new queue manager that listens, and is in no cluster. */
struct machine *member_listening(struct world *world, const char *name);
void member_listen(struct machine *machine);
/* `clusters` is CLUSTER(name) or CLUSNL(name), and may go on with other attributes. */
void member_define_receiver(struct machine *machine, const char *clusters);
void member_define_sender(struct machine *machine, const struct machine *to, const char *clusters);
/* A new partial repository. */
struct machine *member_new(struct machine *repository, const char *name, const char *cluster);
/* Makes them the full repositories of the cluster. */
void members_found(struct machine *first, struct machine *second, const char *cluster);

/* The disk that a backup taken now would restore to. */
struct sim_disk *member_back_up(struct machine *machine);
/* Kills the queue manager and starts it from that disk, which it takes. */
void member_restore(struct machine *machine, struct sim_disk *disk);

size_t member_fact_count(const struct machine *machine);
