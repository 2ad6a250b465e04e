/* Name lookup on a thread of its own, since getaddrinfo may take many seconds. */
#pragma once

#include <netdb.h>

#include "base/error.h"
#include "mq/names.h"

struct lookup;

/* NULL if it cannot be started. */
struct lookup *lookup_start(const struct mq_address *address, struct error *error);
/* Becomes readable when the lookup has ended. */
int lookup_fd(const struct lookup *lookup);
/* Once it has ended: addresses that last as long as the lookup, or NULL. */
const struct addrinfo *lookup_result(const struct lookup *lookup, struct error *error);
/* At any moment. Accepts NULL. */
void lookup_release(struct lookup *lookup);
