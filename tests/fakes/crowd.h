/* A large simulated cluster. Each member hosts queues of its own, and uses the next member's. */
#pragma once

#include "fakes/members.h"

struct crowd {
    struct world *world;
    size_t count;
    size_t queues_each;
    struct machine **members; /* the first two are the full repositories */
};

/* Every member has its definitions, and has yet to meet any other. */
struct crowd crowd_define(size_t count, size_t queues_each);
/* Starts them all at once, and runs until both full repositories know everything. */
void crowd_form(struct crowd *crowd);
/* Runs until a message from each member has reached the next. */
void crowd_use(struct crowd *crowd);

/* The most that any partial repository has needed since the start. */
struct crowd_cost {
    size_t facts;
    uint64_t bytes;
};

struct crowd_cost crowd_cost(const struct crowd *crowd);
void crowd_free(struct crowd *crowd);
