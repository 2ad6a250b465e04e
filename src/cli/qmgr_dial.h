/* The two ways in which a command reaches a queue manager. */
#pragma once

#include "client/stream.h"
#include "mq/names.h"

#define SERVER_EXAMPLE "'APP.SVRCONN/TCP/mq.example(1414)'"

/* What the variable MQSERVER holds: CHANNEL/TCP/HOST(PORT),... */
struct server_route {
    mq_channel_name channel;
    const char *addresses;
};

/* False unless `text` has a channel and an address. It must outlive the route. */
bool server_route_read(struct server_route *route, const char *text);
/* Tries each address in turn, and leaves the stream with a deadline for logging in. */
bool dial_server(struct stream *stream, const struct server_route *route,
                 struct mq_address *reached, struct error *error);
/* No other thread may be using a relative path. */
bool dial_home(struct stream *stream, const char *qmgr, struct error *error);
