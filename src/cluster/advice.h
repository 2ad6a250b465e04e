/* Names common mistakes in a cluster's set-up, in the log, as they show. */
#pragma once

#include "cluster/state.h"

void advise_on_partner(const struct session *session, const char *cluster, bool full_here,
                       bool full_there);
void advise_nothing_shared(const struct session *session);
void advise_on_newcomer(struct cluster *cluster, const struct fact *member);
void advise_on_being_unreachable(const struct session *session, const struct unreachable *report);
