#include "qmgr/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "qmgr/qmgr.h"

enum {
    LINE_LENGTH_MAX = 2000,
    BURST_LINES = 50,
    BURST_MS = 10 * 1000,
};

struct log_limit {
    struct qmgr *qm;
    char id[12];
    unsigned lines;
    struct timer burst_end;
};

__attribute__((format(printf, 3, 0))) static void log_line(struct qmgr *qm, const char *id,
                                                           const char *format, va_list arguments)
{
    char text[LINE_LENGTH_MAX];
    vsnprintf(text, sizeof text, format, arguments);
    struct writer line = {0};
    write_format(&line, "%s: ", id);
    write_printable(&line, slice_of_text(text));
    qm->host->log(qm->host, writer_text(&line));
    writer_free(&line);
}

void qmgr_log(struct qmgr *qm, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(qm, id, format, arguments);
    va_end(arguments);
}

static void end_burst(struct timer *timer)
{
    struct log_limit *limit = CONTAINER_OF(timer, struct log_limit, burst_end);
    if (limit->lines > BURST_LINES)
        qmgr_log(limit->qm, "CVY2001W", "%u more %s lines were left out.",
                 limit->lines - BURST_LINES, limit->id);
    limit->lines = 0;
}

void qmgr_log_limited(struct qmgr *qm, const char *id, const char *format, ...)
{
    struct log_limit *limit = map_get(&qm->log_limits, id);
    if (!limit) {
        limit = NEW(struct log_limit);
        limit->qm = qm;
        TEXT_COPY(limit->id, id);
        map_add(&qm->log_limits, id, limit);
    }
    if (limit->lines++ == 0)
        timer_start(qm->scheduler, &limit->burst_end, BURST_MS, end_burst);
    if (limit->lines > BURST_LINES)
        return;
    va_list arguments;
    va_start(arguments, format);
    log_line(qm, id, format, arguments);
    va_end(arguments);
}

void qmgr_log_free(struct qmgr *qm)
{
    for (struct log_limit *limit; (limit = map_take_first(&qm->log_limits));) {
        timer_stop(&limit->burst_end);
        free(limit);
    }
}
