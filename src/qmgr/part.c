#include "qmgr/part.h"

#include "base/memory.h"
#include "base/tree.h"

static int32_t within(int64_t value, int32_t least)
{
    return (int32_t)MAX(least, MIN(value, PART_NUMBER_MAX));
}

static struct part normalised(struct part part)
{
    part.place.sequence_number =
        part.flags & MQMF_IN_GROUP ? within(part.place.sequence_number, 1) : 1;
    part.place.offset = part.flags & MQMF_IS_SEGMENT ? within(part.place.offset, 0) : 0;
    part.length = within(part.length, !part_ends_message(&part));
    return part;
}

struct part part_of(const struct mqmd *md, size_t data_length)
{
    /* A report stands in for a whole segment, however little of it it carries. */
    bool stands_in = md->type == MQMT_REPORT && (md->flags & MQMF_IS_SEGMENT) == MQMF_SEGMENT;
    return normalised((struct part){
        .place = {md->group_id, md->sequence_number, md->offset},
        .length = MAX(within((int64_t)data_length, 0), stands_in ? md->original_length : 0),
        .flags = (uint8_t)(md->flags & (MQMF_IN_GROUP | MQMF_IS_SEGMENT)),
    });
}

void part_write(struct writer *out, const struct part *part)
{
    write_bytes(out, part->place.id.bytes, sizeof part->place.id.bytes);
    write_varint(out, (uint64_t)part->place.sequence_number);
    write_varint(out, (uint64_t)part->place.offset);
    write_varint(out, (uint64_t)part->length);
    write_u8(out, part->flags);
}

struct part part_read(struct reader *in)
{
    struct part part;
    read_bytes(in, part.place.id.bytes, sizeof part.place.id.bytes);
    part.place.sequence_number = (int32_t)read_varint(in);
    part.place.offset = (int32_t)read_varint(in);
    part.length = (int32_t)read_varint(in);
    part.flags = read_u8(in);
    return normalised(part);
}

struct group_place part_successor(const struct part *part)
{
    struct group_place next = part->place;
    if (part_ends_group(part)) {
        next.offset = OFFSET_PAST_THE_END;
    } else if (part_ends_message(part)) {
        next.sequence_number++;
        next.offset = 0;
    } else {
        next.offset += part->length;
    }
    return next;
}

int group_place_compare(const struct group_place *a, const struct group_place *b)
{
    int by_id = memcmp(a->id.bytes, b->id.bytes, sizeof a->id.bytes);
    if (by_id != 0)
        return by_id;
    return a->sequence_number != b->sequence_number
               ? COMPARE(a->sequence_number, b->sequence_number)
               : COMPARE(a->offset, b->offset);
}
