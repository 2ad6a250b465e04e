/* Members that get from one queue all ask for the messages at its head, and most would lose. But a
 * get that asks for nothing in particular is as well served by the next message. So a batch names
 * the following ones as spares, and the database gives it one of those for each that has gone. */
#pragma once

#include "qmgr/search.h"
#include "shared/group.h"

/* The gets in one batch that any of its spares would do for. Empty when zeroed. */
struct pool {
    struct queue *queue;
    bool keeps;
    bool persistent;
    size_t room; /* in the smallest of their buffers */
};

/* For a get that has found one message. False if it is particular, or unlike the others. */
bool pool_admits(struct pool *pool, const struct handle *handle, const struct found *found,
                 bool keeps);
/* The first message of the pool's queue, if it is certain that each of the gets could have it. */
bool pool_find_spare(const struct pool *pool, struct found *found);

/* After each round, with the number of messages that other members claimed since the last. */
void spares_note_rivals(struct group *group, uint32_t claims);
