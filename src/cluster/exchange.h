/* Repository traffic on one session, in both directions.
 *
 * Nothing is queued for a partner that is away. Whenever a session starts, or either end's role
 * changes, each end sends all that the other should hold, and after that every change. Facts are
 * idempotent, so that repairs whatever was missed. */
#pragma once

#include "cluster/state.h"

void exchange_begin(struct session *session);
/* Harmless if it never began. */
void exchange_end(struct session *session);
/* False if the frame is not one that the partner may send. */
bool exchange_receive(struct session *session, const struct frame *frame);
/* Whether the partner has had, and answered, all that the start of the session called for. */
bool exchange_in_step(const struct session *session);
void exchange_pong(struct session *session);

/* Puts a newer fact in the repository, and passes it to all who should hear, except its source. */
void exchange_adopt(struct cluster *cluster, struct fact *fact, const struct session *source);
void exchange_roles_changed(struct cluster *cluster);
/* Asks every partner to send everything again. */
void exchange_start_over(struct cluster *cluster);
/* Tells the connected full repositories of an interest, or of its end. */
void exchange_subscribe(struct cluster *cluster, enum name_kind kind, const char *name,
                        bool wanted);
/* Whether a full repository is connected that would answer a subscription. */
bool exchange_has_repository(const struct cluster *cluster);
/* A full repository that cannot reach a member tells it so, once, on the member's own channel. */
void exchange_report_unreachable(struct cluster *cluster, const struct unreachable *report);
