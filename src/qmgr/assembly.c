#include "qmgr/assembly.h"

#include <stdlib.h>

#include "qmgr/body_cache.h"
#include "qmgr/expiry.h"
#include "qmgr/groups.h"
#include "qmgr/queue.h"

void assembly_clear(struct assembly *assembly)
{
    for (uint32_t i = 0; i < assembly->loaded; i++)
        blob_release(assembly->pieces[i].body);
    free(assembly->pieces);
    *assembly = (struct assembly){0};
}

/* Lists the segments. Their number and length are bounded before any is read. */
static enum reason plan(struct assembly *assembly, struct entry *entry)
{
    uint32_t most = (uint32_t)qmgr_int(entry->queue->qm, ATTR_MAXUMSGS);
    for (;;) {
        const struct part *part = entry_part(entry);
        uint32_t count = assembly->count++;
        if (part->place.offset + part->length > MQ_MESSAGE_LENGTH_MAX)
            return MQRC_DATA_LENGTH_ERROR;
        if (count == most)
            return MQRC_SYNCPOINT_LIMIT_REACHED;
        /* Doubles at each power of two. */
        if ((count & (count - 1)) == 0)
            assembly->pieces =
                memory_resize(assembly->pieces, MAX(1, 2 * (size_t)count) * sizeof(struct piece));
        assembly->pieces[count] = (struct piece){.place = entry_position(entry)};
        if (part_ends_message(part))
            return MQRC_NONE;
        struct group_place next = part_successor(part);
        entry = groups_find(entry->queue, &next);
    }
}

static enum assembly_outcome locate(struct queue *queue, struct piece *piece)
{
    piece->entry = queue_at(queue, piece->place);
    if (!piece->entry)
        return ASSEMBLY_CHANGED;
    if (!entry_expired(queue->qm, piece->entry))
        return ASSEMBLY_DONE;
    enum expiry_outcome outcome = expiry_drop(piece->entry);
    if (outcome == EXPIRY_LATER)
        return ASSEMBLY_LATER;
    return outcome == EXPIRY_DROPPED ? ASSEMBLY_CHANGED : ASSEMBLY_EXPIRED;
}

static enum reason mismatch(const struct blob *first_body, const struct blob *body)
{
    struct message first;
    struct message later;
    message_decode(blob_slice(first_body), &first);
    message_decode(blob_slice(body), &later);
    if (later.md.ccsid != first.md.ccsid)
        return MQRC_INCONSISTENT_CCSIDS;
    return later.md.encoding != first.md.encoding ? MQRC_INCONSISTENT_ENCODINGS : MQRC_NONE;
}

static enum assembly_outcome load(struct assembly *assembly, struct queue *queue)
{
    enum assembly_outcome outcome = ASSEMBLY_DONE;
    while (assembly->loaded < assembly->count) {
        struct piece *piece = &assembly->pieces[assembly->loaded];
        outcome = locate(queue, piece);
        if (outcome != ASSEMBLY_DONE)
            return outcome;
        struct blob *body = body_of(queue->qm, piece->entry, true);
        if (!body)
            return ASSEMBLY_LATER;
        if (assembly->loaded > 0)
            assembly->reason = mismatch(assembly->pieces[0].body, body);
        if (assembly->reason != MQRC_NONE) {
            assembly->count = assembly->loaded;
            break;
        }
        piece->body = blob_share(body);
        assembly->loaded++;
    }
    /* Turns may have passed since the first of them were found. */
    for (uint32_t i = 0; i < assembly->count && outcome == ASSEMBLY_DONE; i++)
        outcome = locate(queue, &assembly->pieces[i]);
    return outcome;
}

enum assembly_outcome assembly_gather(struct assembly *assembly, struct entry *first)
{
    if (assembly->count == 0 || assembly->pieces[0].place != entry_position(first)) {
        assembly_clear(assembly);
        assembly->reason = plan(assembly, first);
        if (assembly->reason != MQRC_NONE)
            return ASSEMBLY_FAILED;
    }
    enum assembly_outcome outcome = load(assembly, first->queue);
    if (outcome == ASSEMBLY_CHANGED || outcome == ASSEMBLY_EXPIRED)
        assembly_clear(assembly);
    return outcome;
}

struct blob *assembly_join(const struct assembly *assembly, struct message *message)
{
    const struct part *last = entry_part(assembly->pieces[assembly->count - 1].entry);
    struct blob *data = blob_new((size_t)last->place.offset + (size_t)last->length);
    /* Backwards, so that the descriptor that is left is the first segment's. */
    for (uint32_t i = assembly->count; i-- > 0;) {
        const struct part *part = entry_part(assembly->pieces[i].entry);
        message_decode(blob_slice(assembly->pieces[i].body), message);
        size_t length = MIN(message->data.length, (size_t)part->length);
        memcpy(data->bytes + part->place.offset, message->data.bytes, length);
        memset(data->bytes + part->place.offset + length, 0, (size_t)part->length - length);
    }
    struct mqmd *md = &message->md;
    message->data = blob_slice(data);
    md->flags = (md->flags & ~(MQMF_IN_GROUP | MQMF_IS_SEGMENT)) |
                (last->flags & (part_ends_message(last) ? MQMF_IN_GROUP : ~0));
    md->original_length = part_ends_message(last) ? MQOL_UNDEFINED : (int32_t)data->length;
    return data;
}
