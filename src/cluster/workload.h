/* The workload choice: which instance of a queue, by which channel. */
#pragma once

#include "cluster/rotation.h"

enum reason workload_choose(struct router *router, const struct placement_request *request,
                            struct placement *placement);
const struct attributes *workload_describe_queue(struct router *router, const char *name);
bool workload_knows_qmgr(struct router *router, const char *name);

struct preview {
    const struct rotation
        *rotation;                /* with each candidate's verdict; valid until the next choice */
    const struct candidate *next; /* NULL if there is none */
};

/* What workload_choose would do now. It takes no turn. */
struct preview workload_preview(struct cluster *cluster, const struct placement_request *request);
/* Another place for a message that is not fixed. False unless there is one that can take messages
 * now. */
bool workload_choose_again(struct cluster *cluster, const struct address *stuck, uint64_t affinity,
                           struct placement *placement);
/* The channel with the highest score is an affinity's place, so most keep theirs when one goes. */
uint64_t affinity_score(uint64_t affinity, const char *channel);

struct rescue_target {
    struct address address;
    bool preferred; /* the workload choice would use it now */
    bool refusing;
    uint32_t length_max; /* as far as the cluster knows */
};

struct rescue_targets {
    struct rescue_target *list;
    size_t count;
    size_t preferred;
};

/* The other instances that can be reached, take puts, are not suspended and, unless `draining`,
 * have a consumer. */
struct rescue_targets workload_rescue_targets(struct cluster *cluster, const char *queue,
                                              bool draining);
void rescue_targets_free(struct rescue_targets *targets);
