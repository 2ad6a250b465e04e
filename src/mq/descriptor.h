/* The message descriptor, MQMD. Text fields are C strings without their padding. */
#pragma once

#include "base/reader.h"
#include "base/writer.h"
#include "mq/names.h"

struct mq_id {
    uint8_t bytes[MQ_ID_LENGTH];
};

/* Who a message is from. */
struct identity_context {
    char user[12 + 1];
    uint8_t accounting_token[32];
    char application_data[32 + 1];
};

/* Which program put it, and when. */
struct origin_context {
    int32_t application_type;
    char application_name[28 + 1];
    char date[8 + 1];
    char time[8 + 1];
    char application_data[4 + 1];
};

struct mqmd {
    int32_t report;
    int32_t type;
    int32_t expiry; /* tenths of a second */
    int32_t feedback;
    int32_t encoding;
    int32_t ccsid;
    char format[8 + 1];
    int32_t priority;
    int32_t persistence;
    struct mq_id message_id;
    struct mq_id correlation_id;
    int32_t backout_count;
    mq_name reply_to_queue;
    mq_name reply_to_qmgr;
    struct identity_context identity;
    struct origin_context origin;
    struct mq_id group_id;
    int32_t sequence_number;
    int32_t offset;
    int32_t flags;
    int32_t original_length;
};

enum {
    MQMD_LENGTH_1 = 324,
    MQMD_LENGTH_2 = 364,
};

extern const struct mqmd mqmd_default;

static inline bool mq_id_is_none(const struct mq_id *id)
{
    return slice_is_zero(slice_of(id->bytes, sizeof id->bytes));
}

static inline bool mq_id_equal(const struct mq_id *a, const struct mq_id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

/* The MQI's layout. Returns the version, 1 or 2; anything else fails the reader. */
int32_t mqmd_read(struct reader *in, struct mqmd *md);
void mqmd_write(struct writer *out, const struct mqmd *md, int32_t version);
