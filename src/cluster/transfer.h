/* The sending end's batches on one connection: takes messages from the outlet, has them numbered,
 * and sends them once that is durable. Several batches may await their answers. */
#pragma once

#include "cluster/ledger.h"

struct transfer {
    struct session *session;
    struct ledger *ledger;
    struct outlet *outlet;
    struct channel_instance *status;
    /* Called when a batch starts to leave, and so an answer is due. */
    void (*sending)(struct transfer *transfer);

    uint32_t batch_messages_max;
    size_t batch_bytes_max;
    uint32_t message_length_max;
    uint32_t put_retries;
    uint32_t put_retry_ms;
    bool use_dead_letter_queue;

    struct list batches;
    uint32_t batch_count;
    uint32_t message_count;
    size_t bytes_held;
    bool answered;
    int64_t quickest_answer_ms; /* 0 until then */
    uint32_t steps_left;
    struct timer more;
};

/* Makes batches while there are messages and the window has room. */
void transfer_fill(struct transfer *transfer);
/* Sends what is ready, while the line takes it. */
void transfer_write(struct transfer *transfer);
/* False if it is no answer to the oldest batch. */
bool transfer_answer(struct transfer *transfer, struct slice exceptions);
bool transfer_awaits_answer(const struct transfer *transfer);
/* Forgets the batches. Their messages stay in doubt, except those that never left. */
void transfer_end(struct transfer *transfer);
