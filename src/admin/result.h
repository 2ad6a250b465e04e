/* What a command has to say: a reason code, messages and rows of values. A listener turns those
 * into MQSC's text, or into whatever else asked. */
#pragma once

#include <stddef.h>

#include "mq/reasons.h"
#include "qmgr/attribute_table.h"

struct command;

/* PCF's reason codes. The MQI's are used too. */
enum {
    MQRCCF_CFH_TYPE_ERROR = 3001,
    MQRCCF_CFH_LENGTH_ERROR = 3002,
    MQRCCF_CFH_COMMAND_ERROR = 3007,
    MQRCCF_COMMAND_FAILED = 3008,
    MQRCCF_STRUCTURE_TYPE_ERROR = 3013,
    MQRCCF_PARM_COUNT_TOO_SMALL = 3019,
    MQRCCF_MD_FORMAT_ERROR = 3023,
    MQRCCF_ESCAPE_TYPE_ERROR = 3054,
    MQRCCF_CHL_STATUS_NOT_FOUND = 3065,
    MQRCCF_PARM_SYNTAX_ERROR = 3097,
    MQRCCF_NONE_FOUND = 3200,
    MQRCCF_LISTENER_RUNNING = 3249,
    MQRCCF_LSTR_STATUS_NOT_FOUND = 3250,
    MQRCCF_LISTENER_STOPPED = 3234,
    MQRCCF_CHLAUTH_ALREADY_EXISTS = 3337,
    MQRCCF_CHLAUTH_NOT_FOUND = 3338,
    MQRCCF_OBJECT_ALREADY_EXISTS = 4001,
    MQRCCF_OBJECT_WRONG_TYPE = 4002,
    MQRCCF_LIKE_OBJECT_WRONG_TYPE = 4003,
    MQRCCF_OBJECT_OPEN = 4004,
    MQRCCF_ATTR_VALUE_ERROR = 4005,
    MQRCCF_LISTENER_NOT_STARTED = 4020,
    MQRCCF_CHANNEL_INDOUBT = 4025,
    MQRCCF_CHANNEL_IN_USE = 4031,
    MQRCCF_CHANNEL_NOT_FOUND = 4032,
    MQRCCF_CHANNEL_NOT_ACTIVE = 4064,
};

struct cell {
    const struct attribute *column;
    bool identifying;
    int32_t number;
    const char *text; /* NULL for a number */
};

struct result_listener {
    void (*message)(struct result_listener *listener, const char *id, const char *text);
    /* The heading is a message, such as "AMQ8409I" and "Display Queue details." */
    void (*row)(struct result_listener *listener, const char *id, const char *heading,
                const struct cell *cells, size_t count);
};

enum {
    ROW_CELLS_MAX = 128
};

struct result {
    const struct command *command;
    struct result_listener *listener;
    int32_t reason; /* 0 until the command fails */
    size_t rows;    /* those that passed the filter */

    struct cell cells[ROW_CELLS_MAX];
    size_t cell_count;
};

/* A line such as "AMQ8006I", "IBM MQ queue created." Control characters are escaped. */
void result_say(struct result *result, const char *id, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The same, and the command has failed. Returns false. */
bool result_fail(struct result *result, int32_t reason, const char *id, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* A DISPLAY adds every cell of a row, in the order to show them, and then ends the row. Text must
 * last until then. Identifying cells are always shown; the others are shown if asked for. */
void row_key_int(struct result *result, const struct attribute *column, int32_t number);
void row_key_text(struct result *result, const struct attribute *column, const char *text);
void row_int(struct result *result, const struct attribute *column, int32_t number);
void row_text(struct result *result, const struct attribute *column, const char *text);
void row_end(struct result *result, const char *id, const char *heading);
