/* Where a message stands in its group, or a segment in its message. */
#pragma once

#include "mq/descriptor.h"
#include "mq/options.h"

#define MQMF_IN_GROUP (MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP)
#define MQMF_IS_SEGMENT (MQMF_SEGMENT | MQMF_LAST_SEGMENT)

enum {
    PART_NUMBER_MAX = 999999999,
    /* The offset of the place that follows a group's last part, and that no part can have. */
    OFFSET_PAST_THE_END = INT32_MAX,
};

struct group_place {
    struct mq_id id;
    int32_t sequence_number;
    int32_t offset;
};

struct part {
    struct group_place place;
    int32_t length; /* how far the next segment's offset is from this one's */
    uint8_t flags;  /* MQMF_ */
};

static inline bool is_part(const struct mqmd *md)
{
    return (md->flags & (MQMF_IN_GROUP | MQMF_IS_SEGMENT)) != 0;
}

/* Brings whatever a peer or a file may say within range. */
struct part part_of(const struct mqmd *md, size_t data_length);
void part_write(struct writer *out, const struct part *part);
struct part part_read(struct reader *in);

static inline bool part_ends_message(const struct part *part)
{
    return (part->flags & MQMF_IS_SEGMENT) != MQMF_SEGMENT;
}

static inline bool part_ends_group(const struct part *part)
{
    return part_ends_message(part) && (part->flags & MQMF_IN_GROUP) != MQMF_MSG_IN_GROUP;
}

/* Always later than the part's own place. */
struct group_place part_successor(const struct part *part);
int group_place_compare(const struct group_place *a, const struct group_place *b);
