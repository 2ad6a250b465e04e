/* Prints what verify finds, in the operator's terms. */
#pragma once

#include "base/map.h"
#include "store/array.h"
#include "store/findings.h"

struct damaged_message {
    uint64_t queue_id;
    char *text;
};

struct damage_list {
    struct findings findings;
    struct map queue_names; /* by id, in decimal */
    ARRAY_OF(struct damaged_message) messages;
};

void damage_list_start(struct damage_list *list);
/* Messages are printed here, since only now are their queues' names known. It frees the list,
 * but for its counts. */
void damage_list_finish(struct damage_list *list);
