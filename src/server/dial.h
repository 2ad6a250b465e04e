/* Makes a TCP connection to the first address of a CONNAME that answers. */
#pragma once

#include "server/loop.h"

/* Takes `fd`, a non-blocking socket, or is told the cause with an `fd` of -1. */
typedef void dial_done(void *context, int fd, const char *cause);

struct dial;

/* Calls `done` once, from a timer of the loop, by when the dial has been freed. */
struct dial *dial_start(struct loop *loop, const char *conn_name, dial_done *done, void *context);
/* Frees a dial that is not done. Accepts NULL. */
void dial_cancel(struct dial *dial);
