/* A queue manager as a process: the node, with a real disk, network, clock and signals. */
#pragma once

#include <signal.h>

#include "qmgr/qmgr.h"
#include "server/error_log.h"

/* How `covey stop` asks. SIGINT and SIGHUP quiesce too, and a second SIGINT hurries the stop. */
enum {
    SIGNAL_QUIESCE = SIGTERM,
    SIGNAL_IMMEDIATE = SIGQUIT,
    SIGNAL_RECONNECT = SIGUSR1,
};

/* Tells whoever started the queue manager how that went. */
struct start_report {
    /* Something is amiss that only a running queue manager can put right, or can do without. */
    void (*warn)(struct start_report *report, const char *warning);
    void (*ready)(struct start_report *report);
    /* It could not start, or the process is about to end because the log cannot be written. */
    void (*failed)(struct start_report *report, const char *cause);
};

/* Locks the directory, and serves until a signal stops the queue manager. It takes over the
 * process's signals for good. False after `failed`. */
bool server_run(struct qm_directory *directory, enum log_streams streams,
                struct start_report *report);

/* These two take a locked directory, and neither listen nor connect. */
bool server_create(struct qm_directory *directory, struct error *error);
/* Recovers the queue manager, shows it to `inspect`, and closes it. */
bool server_inspect(struct qm_directory *directory,
                    void (*inspect)(const struct qmgr *qm, void *context), void *context,
                    struct error *error);
