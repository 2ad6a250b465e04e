/* The receiving end's side of exactly-once: it commits its position, and the numbers that it
 * refused, in the same batch of the log as the messages. */
#pragma once

#include "cluster/state.h"
#include "qmgr/arrival.h"

struct stream_position {
    struct mark mark;
    uint64_t settled;
    struct writer refusals;
};

/* For one sending queue manager and channel. Only the durable stream is in the log. */
struct receiver_position {
    mq_name qmid;
    mq_channel_name channel;
    struct stream_position streams[STREAM_COUNT];
    struct record *record;
};

/* The batch that is arriving on one connection. */
struct receipt {
    struct qmgr *qm;
    struct receiver_position *position;
    const struct identity *peer;
    bool from_cluster_channel;
    bool use_dead_letter_queue;
    uint32_t message_length_max;

    struct unit unit;
    uint32_t count;
    uint64_t taken[STREAM_COUNT];
    uint64_t volatile_before;
    struct writer refusals[STREAM_COUNT];
    struct writer exceptions; /* for the answer */
    struct message_start start;
    struct writer partial;
    bool in_message;
    struct map blocked; /* destinations with a recent refusal */
    uint64_t batch_number;
};

bool receiver_positions_open(struct cluster *cluster, struct error *error);
void receiver_positions_free(struct cluster *cluster);
/* NULL if there are too many. */
struct receiver_position *receiver_position_for(struct cluster *cluster, const char *qmid,
                                                const char *channel);
void receiver_position_report(const struct receiver_position *known, struct welcome *welcome);

/* These give false for a frame that breaks the protocol. */
bool receipt_take(struct receipt *receipt, const struct frame *frame);
/* Commits the batch, and moves its exceptions to `answer`. *flush says whether the answer must wait
 * for store_sync; set beforehand, it keeps these messages behind an earlier batch. */
bool receipt_commit(struct receipt *receipt, const struct batch_end *end, struct writer *answer,
                    bool *flush);
/* Backs out the batch that was arriving. Harmless on a zeroed receipt. */
void receipt_end(struct receipt *receipt);
