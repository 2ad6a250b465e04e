/* Runs the text of one MQSC command. mqsc_session.h runs scripts. */
#pragma once

#include "base/writer.h"

struct admin;
struct sequel;

enum mqsc_outcome {
    MQSC_DONE,
    MQSC_FAILED,
    MQSC_SYNTAX_ERROR,
    MQSC_UNANSWERED, /* only from across a connection: it may or may not have run */
};

/* Appends what runmqsc would print to `report`, which may be NULL. Changes are durable only after
 * store_sync. With no `admin` it only checks the command. One that must wait for an answer, such as
 * PING CHANNEL, fails. */
enum mqsc_outcome mqsc_run(const struct admin *admin, const char *text, struct writer *report);

/* The same outcome, as PCF tells it. */
struct mqsc_codes {
    int32_t command;
    int32_t reason;
    struct sequel *sequel; /* if set, the caller waits for it, concludes it and frees it */
};

struct mqsc_codes mqsc_run_escape(const struct admin *admin, struct slice text,
                                  struct writer *report);
/* Gives the reason code. */
int32_t mqsc_conclude(struct sequel *sequel, struct writer *report);
enum mqsc_outcome mqsc_outcome_of(int32_t reason);
