/* The clusters in which this queue manager has asked not to be chosen. */
#pragma once

#include "cluster/state.h"

bool suspensions_open(struct cluster *cluster, struct error *error);
void suspensions_free(struct cluster *cluster);
bool suspended_in(const struct cluster *cluster, const char *name);
bool draining_in(const struct cluster *cluster, const char *name);
/* Whether MODE(FORCE) has closed this cluster-receiver. */
bool suspension_closes(const struct cluster *cluster, const struct object *channel);
