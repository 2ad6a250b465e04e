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
