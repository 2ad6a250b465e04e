/* Keeps this queue manager's own facts in step with its definitions. */
#pragma once

#include "cluster/state.h"

bool publication_open(struct cluster *cluster, struct error *error);
void publication_free(struct cluster *cluster);
void publication_object_changed(struct router *router, enum object_class class, const char *name);
/* Issues every own fact again. */
void publication_renew(struct cluster *cluster);
/* Another member holds this of ours, from before a restart or a restore. If it is not the truth,
 * issues the truth with a higher number. Takes the fact. */
void publication_correct(struct cluster *cluster, struct fact *held);

/* Adds the clusters that CLUSTER or CLUSNL names to a set. */
void clusters_of(const struct qmgr *qm, const struct attributes *attributes, struct map *set);
