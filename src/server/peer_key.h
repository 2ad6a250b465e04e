/* peer.key: one key on each line, as 64 hexadecimal digits. Lines that start with # are comments.
 */
#pragma once

#include <stdint.h>

#include "server/home.h"

enum {
    PEER_KEY_BYTES = 32,
    PEER_KEY_ID_LENGTH = 16,
    PEER_KEYS_MAX = 16,
};

struct peer_key {
    uint8_t secret[PEER_KEY_BYTES];
    char id[PEER_KEY_ID_LENGTH + 1]; /* names the key in public, and tells nothing of it */
};

struct peer_keys {
    struct peer_key keys[PEER_KEYS_MAX]; /* the first is offered, and all are accepted */
    size_t count;
    char path[432]; /* for messages */
};

/* Reads the queue manager's own file if it has one, and else the home's, which it makes if it is
 * missing. The caller wipes the keys after use, whatever the result. */
bool peer_keys_load(struct peer_keys *keys, const struct qm_directory *directory,
                    struct error *error);
void peer_keys_wipe(struct peer_keys *keys);
