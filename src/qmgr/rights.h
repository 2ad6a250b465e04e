/* What can be allowed, and to which kinds of object. */
#pragma once

#include "base/writer.h"

/* The MQI's MQZAO_ bits. */
enum {
    RIGHT_CONNECT = 0x1,
    RIGHT_BROWSE = 0x2,
    RIGHT_GET = 0x4,
    RIGHT_PUT = 0x8,
    RIGHT_INQUIRE = 0x10,
    RIGHT_SET = 0x20,
    RIGHT_PASS_IDENTITY = 0x40,
    RIGHT_PASS_ALL = 0x80,
    RIGHT_SET_IDENTITY = 0x100,
    RIGHT_SET_ALL = 0x200,
    RIGHT_ALTERNATE_USER = 0x400,
    RIGHT_PUBLISH = 0x800,
    RIGHT_SUBSCRIBE = 0x1000,
    RIGHT_RESUME = 0x2000,
    RIGHT_CREATE = 0x10000,
    RIGHT_DELETE = 0x20000,
    RIGHT_DISPLAY = 0x40000,
    RIGHT_CHANGE = 0x80000,
    RIGHT_CLEAR = 0x100000,
    RIGHT_CONTROL = 0x200000,
    RIGHT_CONTROL_EXTENDED = 0x400000,
    RIGHT_SYSTEM = 0x2000000,
};

/* These numbers are stored. */
enum profile_type {
    PROFILE_QMGR = 1,
    PROFILE_QUEUE = 2,
    PROFILE_RQMNAME = 3,
    PROFILE_NAMELIST = 4,
    PROFILE_AUTHINFO = 5,
    PROFILE_CHANNEL = 6,
    PROFILE_CLNTCONN = 7,
    PROFILE_COMMINFO = 8,
    PROFILE_LISTENER = 9,
    PROFILE_PROCESS = 10,
    PROFILE_SERVICE = 11,
    PROFILE_TOPIC = 12,
    PROFILE_TYPE_END,
};

const char *profile_type_name(enum profile_type type);
/* The rights that an MQSC word such as PUT or ALLMQI stands for, on that type of object. */
bool rights_parse(const char *word, enum profile_type type, uint32_t *rights);
/* Their MQSC words, joined by commas, or NONE. */
void rights_write(struct writer *out, uint32_t rights);
