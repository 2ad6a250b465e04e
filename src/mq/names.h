/* MQ's names and sizes. In memory a name is a C string without its padding. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    MQ_NAME_LENGTH = 48,
    MQ_CHANNEL_NAME_LENGTH = 20,
    MQ_CONN_NAME_LENGTH = 264,
    MQ_USER_LENGTH = 64,
    MQ_ID_LENGTH = 24,
    MQ_TOKEN_LENGTH = 16,
    MQ_PRIORITY_MAX = 9,
    MQ_MESSAGE_LENGTH_MAX = 100 * 1024 * 1024,
    MQ_DEFAULT_PORT = 1414,
};

typedef char mq_name[MQ_NAME_LENGTH + 1];
typedef char mq_channel_name[MQ_CHANNEL_NAME_LENGTH + 1];
typedef char mq_conn_name[MQ_CONN_NAME_LENGTH + 1];
typedef char mq_user[MQ_USER_LENGTH + 1];

/* From 1 to `longest` letters, digits and . / _ % */
bool mq_name_valid(const char *name, size_t longest);

struct mq_address {
    mq_conn_name host;
    int port;
};

/* Reads the next `host` or `host(port)` of a comma-separated CONNAME, and moves *rest past it.
 * False at the end, and at a mistake, which leaves *rest not empty. */
bool mq_conn_name_next(const char **rest, struct mq_address *address);
