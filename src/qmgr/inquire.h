/* MQINQ's answers, from the attribute table. */
#pragma once

#include "qmgr/object.h"

enum {
    INQUIRE_SELECTORS_MAX = 256
};

struct inquiry {
    size_t selector_count;
    int32_t selectors[INQUIRE_SELECTORS_MAX];
    /* The answer: integers in selector order, and text at each attribute's full width. The caller
     * frees `characters`, and fits both to what the application has room for. */
    size_t integer_count;
    int32_t integers[INQUIRE_SELECTORS_MAX];
    struct writer characters;
};

/* `object` is NULL for a queue that is only known from the cluster. MQRC_SELECTOR_NOT_FOR_TYPE is
 * a warning, and the answer is filled all the same. */
enum reason inquire_attributes(const struct qmgr *qm, const char *name, const struct object *object,
                               const struct attributes *attributes, struct inquiry *inquiry);

struct attribute_value {
    int32_t number;
    const char *text; /* NULL for a number; it may point to `room` */
    char room[12 + 1];
};

/* The value of any of an object's attributes, held or computed. */
void inquire_value(const struct qmgr *qm, const struct object *object,
                   const struct attribute *attribute, struct attribute_value *value);
/* MQQT_LOCAL and the like. */
int32_t queue_type_of(enum object_type type);

/* How attributes and status spell a moment, in UTC. */
#define DATE_FORMAT "%Y-%m-%d"
#define TIME_FORMAT "%H.%M.%S"
