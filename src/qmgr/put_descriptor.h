/* What a put checks and fills in of the message descriptor. */
#pragma once

#include "qmgr/connection.h"

enum reason descriptor_check(const struct mqmd *md, size_t data_length);
/* Ids, character set and context. `open_options` are those of the handle. */
enum reason descriptor_fill(const struct mqi_call *call, int32_t open_options, struct mqmd *md);
/* Group id, sequence number and offset. Moves `order` on as if the put had succeeded. */
enum reason descriptor_order(struct mqi_call *call, struct logical_order *order,
                             struct message *message);
/* The reply-to names as they are stored, which the caller's descriptor does not get. */
void descriptor_resolve_reply(const struct qmgr *qm, struct mqmd *md);
/* Whether it asks for reports, and the connection could open its reply-to queue for output. */
bool descriptor_may_report(const struct mqi_connection *connection, const struct mqmd *md);
