#pragma once

#include "mq/names.h"

/* Whom the queue manager takes a connection to be. */
struct identity {
    mq_user user;
    bool administrator;
    mq_channel_name channel; /* empty on this machine's socket */
    char address[46];        /* likewise */
};
