/* Rescue for one queue. rescue.c decides when it runs, and rescuer.c what it moves. */
#pragma once

#include "cluster/workload.h"

enum rescue_scope {
    SCOPE_NONE,
    SCOPE_UNBOUND,
    SCOPE_ALL,
};

struct rescuer {
    struct cluster *cluster;
    mq_name queue;
    bool draining;
    bool open;
    struct timer linger; /* pending while a consumer that has gone still counts */
    struct timer work;

    position examined_to;
    uint64_t situation; /* when it changes, what was passed over is examined again */
    uint32_t window;    /* how many may be leaving; it grows while the target takes them */

    uint64_t turns;
    struct map pins; /* which channel each handle's messages take */
    /* Every bound message that is leaving has its pin. If not, as after a restart, no other leaves
     * until those are settled, since it might overtake one. */
    bool pins_complete;
    struct map passed_over; /* messages, groups and handles that stay, so that others can pass */
    struct timer second_chance;
};

enum rescue_scope rescuer_scope(const struct rescuer *rescuer, const struct object *queue);
void rescuer_work_soon(struct rescuer *rescuer);
void rescuer_free(struct rescuer *rescuer);
