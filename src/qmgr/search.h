/* Finds the message that a get asks for. */
#pragma once

#include "qmgr/connection.h"

#define ANY_BROWSE (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR)
#define UNDER_CURSOR (MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR)

enum search_outcome {
    SEARCH_FOUND,
    SEARCH_NONE,
    SEARCH_LATER, /* a body or an index is on its way */
};

struct found {
    struct entry *entry;
    struct blob *body; /* borrowed for this turn */
    struct message message;
    uint64_t wanted_hash; /* with SEARCH_NONE: an id that an arrival must have, or 0 */
};

/* For the handle's pending get. It discards the expired messages that it meets. */
enum search_outcome search(struct handle *handle, struct found *found);
void token_write(const struct qmgr *qm, const struct entry *entry, uint8_t token[MQ_TOKEN_LENGTH]);
