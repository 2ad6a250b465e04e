#include "shared/spares.h"

#include "mq/headers.h"
#include "qmgr/body_cache.h"
#include "qmgr/expiry.h"
#include "qmgr/presentation.h"
#include "shared/mirror.h"

#define PLAIN_OPTIONS                                                                              \
    (MQGMO_WAIT | MQGMO_SYNCPOINT | MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT |           \
     MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_CONVERT | MQGMO_FAIL_IF_QUIESCING | MQGMO_COMPLETE_MSG |   \
     ANY_PROPERTY_OPTION)
#define MATCH_IDS (MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID | MQMO_MATCH_GROUP_ID)

enum {
    SPARES_MAX = 128,
    /* What a get with a short descriptor may find in front of the data. */
    EXTENSION_LENGTH = 72,
};

bool pool_admits(struct pool *pool, const struct handle *handle, const struct found *found,
                 bool keeps)
{
    const struct mqi_call *call = handle->get.call;
    if (call->options & ~PLAIN_OPTIONS || call->match_options & ~MATCH_IDS || found->wanted_hash ||
        found->assembled || handle->view.selector)
        return false;
    /* Persistence can decide whether a get is under syncpoint. */
    bool persistent = found->piece.entry->persistent;
    if (!pool->queue)
        *pool = (struct pool){handle->queue, keeps, persistent, SIZE_MAX};
    if (pool->queue != handle->queue || pool->keeps != keeps || pool->persistent != persistent)
        return false;
    size_t extension = call->short_descriptor ? EXTENSION_LENGTH : 0;
    pool->room = MIN(pool->room, MAX(call->buffer_length, extension) - extension);
    return true;
}

bool pool_find_spare(const struct pool *pool, struct found *found)
{
    struct qmgr *qm = pool->queue->qm;
    struct entry *entry = queue_next(pool->queue, 0);
    if (!entry || entry->shared.tenure != TENURE_LISTED || entry->has_part ||
        entry->shared.parcel_key || entry->persistent != pool->persistent ||
        entry_expired(qm, entry))
        return false;
    *found = (struct found){.piece = {entry_position(entry), entry, body_of(qm, entry, true)}};
    /* A report that cannot be put would fail the get, after the message had been taken. */
    return found->piece.body && message_decode(blob_slice(found->piece.body), &found->message) &&
           found->message.data.length <= pool->room && !(found->message.md.report & MQRO_COD);
}

void spares_note_rivals(struct group *group, uint32_t claims)
{
    uint32_t enough = claims ? MIN(2 * claims + 4, SPARES_MAX) : 0;
    group->spares_wanted = MAX(enough, group->spares_wanted * 7 / 8);
}
