/* The headers that a queue manager puts in front of a message's data. Each function that adds one
 * rewrites `message` and returns the blob that owns its new data. */
#pragma once

#include "mq/message.h"
#include "mq/reasons.h"

#define MQFMT_DEAD_LETTER_HEADER "MQDEAD"
#define MQFMT_MD_EXTENSION "MQHMDE"

/* MQXQH: how a message looks on a transmission queue. */
struct blob *message_add_xqh(struct message *message, const char *queue, const char *qmgr);
/* MQDLH: why it was not delivered, and where it was going. */
struct blob *message_add_dlh(struct message *message, enum reason reason, const char *queue,
                             const char *qmgr, const struct origin_context *mover);
/* MQMDE: the version 2 fields, for a getter whose descriptor is version 1. NULL, with nothing
 * changed, if they all have their defaults. */
struct blob *message_add_mde(struct message *message);

/* Replaces the message with the one behind its MQXQH, which keeps the outer version 2 fields.
 * False, with the message unchanged, unless it starts with a valid one. */
bool message_strip_xqh(struct message *message, mq_name queue, mq_name qmgr);
/* Moves an MQMDE into the descriptor, unless that has version 2 fields of its own. False if the
 * format announces one that is not valid. */
bool message_strip_mde(struct message *message);
/* How much of the data is a chain of MQ headers. */
size_t message_headers_length(const struct message *message);
