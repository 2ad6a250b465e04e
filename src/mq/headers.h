/* The headers that a queue manager puts in front of a message's data. Each function rewrites
 * `message` and returns the blob that owns its new data. */
#pragma once

#include "mq/message.h"
#include "mq/reasons.h"

#define MQFMT_DEAD_LETTER_HEADER "MQDEAD"

/* MQXQH: how a message looks on a transmission queue. */
struct blob *message_add_xqh(struct message *message, const char *queue, const char *qmgr);
/* MQDLH: why it was not delivered, and where it was going. */
struct blob *message_add_dlh(struct message *message, enum reason reason, const char *queue,
                             const char *qmgr, const struct origin_context *mover);
