/* Runs a script as runmqsc does: it takes the bytes, and gives the report and the exit status. */
#pragma once

#include "admin/mqsc.h"
#include "admin/mqsc_statement.h"

enum mqsc_status {
    MQSC_STATUS_OK = 0,
    MQSC_STATUS_SOME_FAILED = 10,
    MQSC_STATUS_NOT_RUN = 20,
};

/* The caller zeroes it and sets the first four fields. */
struct mqsc_session {
    void *context;
    /* Runs a command that has no mistake in it, and appends its report. */
    enum mqsc_outcome (*execute)(void *context, const char *command, struct writer *report);
    void (*print)(void *context, struct slice text);
    bool echo;

    bool ended;          /* it wants no more input */
    bool abandoned;      /* before its end; the caller may set these two */
    const char *problem; /* with the input as a whole */
    struct statement statement;
    struct writer line;
    bool after_return;
    size_t line_number;
    size_t commands;
    size_t syntax_errors;
    size_t failures;
};

/* The bytes may be cut anywhere. */
void mqsc_session_feed(struct mqsc_session *session, struct slice bytes);
/* Runs a last line that has no line end, prints the totals and frees the session's memory. */
enum mqsc_status mqsc_session_finish(struct mqsc_session *session);
