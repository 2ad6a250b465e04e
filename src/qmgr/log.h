/* Lines for the operator. Each starts with a stable id such as "CVY4001E", whose first digit is
 * the area: 1 log, 2 queue manager, 3 security, 4 cluster, 5 clients, 6 commands, 7 server.
 * Bytes that are not printable ASCII are escaped, so a name cannot forge a line. */
#pragma once

struct qmgr;

void qmgr_log(struct qmgr *qm, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For lines that others can cause at will. Past a burst for one id, lines are only counted, and
 * the count is logged later. */
void qmgr_log_limited(struct qmgr *qm, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void qmgr_log_free(struct qmgr *qm);
