/* What a queue manager asks of the machine that it runs on, real or simulated. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct host {
    /* One line of printable ASCII for the error log, without the time or a newline. */
    void (*log)(struct host *host, const char *line);
    /* Bytes that nobody can guess. */
    void (*random)(struct host *host, void *out, size_t length);
    /* The log cannot be written. The host ends the queue manager without another turn. */
    void (*fatal)(struct host *host, const char *cause);
    /* Starts accepting connections, and returns a token for stop_listening, or NULL. An empty
     * address means all of them. */
    void *(*listen)(struct host *host, const char *address, int port, int backlog,
                    struct error *error);
    void (*stop_listening)(struct host *host, void *token);
    /* Reads the certificates again; on failure the old ones stay. NULL if it has none. */
    bool (*refresh_certificates)(struct host *host, struct error *error);
    /* For a start's own commands: waits for something to happen, and takes a turn in which nobody
     * is served. May be NULL. */
    void (*pause)(struct host *host);
    /* Whether a flush may still wait for more to share it. With true, another turn follows in about
     * the time that a flush takes, or sooner. May be NULL. */
    bool (*linger)(struct host *host, bool some_are_expected);
    /* How other machines can reach this one, for a cluster-receiver with no CONNAME. */
    const char *name;
    /* NULL where there are none. */
    struct user_directory *users;
};
