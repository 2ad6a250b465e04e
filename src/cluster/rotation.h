/* The places that a name can be sent to, and whose turn it is. */
#pragma once

#include "cluster/state.h"

/* The step that ruled a candidate out, in the order that they are applied. */
enum verdict {
    VERDICT_IN,
    VERDICT_NOT_OFFERED,
    VERDICT_NO_CONSUMER,
    VERDICT_CHANNEL_RANK,
    VERDICT_QUEUE_RANK,
    VERDICT_PUT_DISABLED,
    VERDICT_LOCAL_WINS,
    VERDICT_SUSPENDED,
    VERDICT_CHANNEL_STATE,
    VERDICT_NETWORK_PRIORITY,
    VERDICT_CHANNEL_PRIORITY,
    VERDICT_QUEUE_PRIORITY,
    VERDICT_CHANNEL_LIMIT,
};

struct candidate {
    const struct fact *instance; /* NULL when a member was asked for by name */
    const struct fact *member;
    bool local;
    enum verdict verdict;
    int64_t score; /* in the step that is being applied */

    /* The rotation, which outlasts changes to the facts. */
    mq_channel_name channel;
    uint64_t last_chosen;
    int32_t credit;
    int32_t weight_in_play; /* 0 if it was not a finalist last time */
};

/* Each name has a rotation of its own, so that traffic for other queues cannot skew its split. */
struct rotation {
    uint64_t generation;
    size_t count;
    struct candidate *candidates;
};

/* Up to date with the repository, and valid until the next call. It may have no candidates. */
struct rotation *rotation_for(struct cluster *cluster, enum name_kind kind, const char *name);
/* Chooses among those with VERDICT_IN, of which there must be one, in proportion to CLWLWGHT. */
struct candidate *rotation_take_turn(struct cluster *cluster, struct rotation *rotation);
/* Whose turn it is, without taking it. */
struct candidate *rotation_next(const struct rotation *rotation);
void rotations_free(struct cluster *cluster);
