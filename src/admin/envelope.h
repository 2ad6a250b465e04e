/* The header in front of a dead letter (MQDLH), or of a message that was got from a transmission
 * queue (MQXQH). Both say where the message was going. */
#pragma once

#include "mq/descriptor.h"

enum {
    ENVELOPE_LENGTH_MAX = 4 + 4 + 2 * MQ_NAME_LENGTH + MQMD_LENGTH_1
};

struct envelope {
    bool dead_letter;
    int32_t reason; /* 0 in an MQXQH */
    mq_name queue;
    mq_name qmgr; /* may be empty */
};

/* Takes the header off the data, in either byte order, and has the descriptor describe what is
 * left. False, with neither changed, unless there is a valid header. */
bool envelope_open(struct mqmd *md, struct slice *data, struct envelope *envelope);
