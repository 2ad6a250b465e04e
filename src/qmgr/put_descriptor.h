/* What a put checks and fills in of the message descriptor. */
#pragma once

#include "qmgr/connection.h"

enum reason descriptor_check(const struct mqmd *md, size_t data_length);
/* Ids, character set and context. `open_options` are those of the handle. */
enum reason descriptor_fill(const struct mqi_call *call, int32_t open_options, struct mqmd *md);
/* Group id, sequence number and offset. Moves `order` on as if the put had succeeded. */
enum reason descriptor_order(struct mqi_call *call, struct put_order *order, struct mqmd *md);
/* The reply-to names as they are stored, which the caller's descriptor does not get. */
void descriptor_resolve_reply(const struct qmgr *qm, struct mqmd *md);
/* Sets the date and time to now. */
void origin_stamp(const struct qmgr *qm, struct origin_context *origin);
