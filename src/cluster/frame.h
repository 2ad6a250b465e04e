/* What two queue managers say to each other. docs/peer-protocol.md has the rules, and
 * wire/peer_codec.c the bytes. Slices are borrowed for the length of one call. */
#pragma once

#include "qmgr/router.h"

enum {
    PEER_PROTOCOL_VERSION = 1,
    PEER_CHUNK_MAX = 48 * 1024,
    PEER_BATCH_MESSAGES_MAX = 500,
    /* The most that may await their answers. */
    PEER_WINDOW_BATCHES = 128,
    PEER_WINDOW_MESSAGES = 4000,
};

/* What an answer may say of a message that was not refused. A refusal is its reason code. */
enum answer_code {
    ANSWER_DEAD_LETTERED = 0,
    ANSWER_CONSUMERS_BEHIND = 1,
};

/* These numbers travel. */
enum frame_type {
    FRAME_HELLO = 1,
    FRAME_WELCOME,
    FRAME_GOODBYE,
    FRAME_PING,
    FRAME_PONG,
    FRAME_BUSY,
    FRAME_MESSAGE,
    FRAME_MORE,
    FRAME_BATCH_END,
    FRAME_BATCH_ANSWER,
    FRAME_ROLES,
    FRAME_FACT,
    FRAME_SUBSCRIBE,
    FRAME_UNSUBSCRIBE,
    FRAME_SUBSCRIBED,
    FRAME_UNREACHABLE,
    FRAME_TYPE_END,
};

/* Persistent messages are numbered in the log. The others are numbered in memory, from 1 on each
 * connection, so that they need no flush. */
enum stream {
    STREAM_VOLATILE,
    STREAM_DURABLE,
    STREAM_COUNT,
};

/* How far a stream has got. The tag is random, and new on each connection, so that two histories
 * which reach the same number can be told apart. */
struct mark {
    uint64_t sequence;
    uint64_t tag;
};

struct introduction {
    mq_name qmgr;
    mq_name qmid;
    uint64_t run_id;
};

struct hello {
    uint32_t version;
    struct introduction from;
    mq_channel_name channel;
    bool cluster_channel;
    mq_name expected_qmgr; /* empty if the sender does not know whom it will reach */
    uint32_t heartbeat_s;
    bool ping; /* it only asks whether it would be let in: the answer is a GOODBYE with no cause */
};

struct stream_report {
    struct mark position;
    uint64_t settled;      /* refusals up to here have been forgotten */
    struct slice refusals; /* pairs of varints: sequence number, reason */
};

struct welcome {
    struct introduction from;
    struct stream_report streams[STREAM_COUNT];
    uint32_t message_length_max;
    uint32_t batch_messages_max;
    uint32_t put_retries;
    uint32_t put_retry_ms;
};

struct goodbye {
    /* From a receiver: it has answered every batch that it took on this connection. */
    bool nothing_else_taken;
    bool lasting; /* someone must change something before another try can work */
    char cause[200];
};

struct message_start {
    bool persistent;
    /* An earlier message for this destination is unanswered: if it was refused, refuse this too. */
    bool follows;
    bool last_try; /* dead-letter it rather than refuse it, if that can be done */
    bool rescued;
    uint32_t backout_count; /* of one that is rescued */
    mq_name qmgr;
    mq_name queue;
    uint64_t expires_in_ms; /* 0 for never */
    uint32_t length;        /* of the encoded message */
};

struct batch_end {
    uint64_t tag;
    uint64_t last_sequence[STREAM_COUNT];
    uint64_t settled[STREAM_COUNT]; /* the sender will not ask about these again */
    bool reset;                     /* take this position, whatever the old one was */
};

struct subscription {
    mq_name cluster;
    enum name_kind kind;
    mq_name name;
};

struct unreachable {
    mq_channel_name channel;
    char cause[200];
};

struct frame {
    enum frame_type type;
    union {
        struct hello hello;
        struct welcome welcome;
        struct goodbye goodbye;
        struct message_start message;
        struct batch_end batch_end;
        struct subscription subscription;
        struct unreachable unreachable;
    };
    /* MESSAGE and MORE: a piece of the message. BATCH_ANSWER: pairs of varints for the messages
     * that were not delivered: place in the batch, and reason (0 if it was dead-lettered).
     * ROLES: see exchange.c. FACT: see fact.h. */
    struct slice bytes;
};
