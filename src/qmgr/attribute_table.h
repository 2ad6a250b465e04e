/* What is known of each attribute: its keyword, values, selector and effect. Commands describe
 * their own parameters and status columns with the same structure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "qmgr/attribute_id.h"
#include "qmgr/object_type.h"

enum value_kind {
    /* Held as a number */
    VALUE_INTEGER, /* from min to max, or one of the choices */
    VALUE_CHOICE,
    VALUE_FLAG, /* a choice that MQSC writes as a bare word, such as SHARE or NOSHARE */
    /* Held as text of at most `max` bytes */
    VALUE_TEXT,
    VALUE_NAME, /* an MQ name, or empty */
    /* Held as at most `items_max` items, each as above, joined by commas */
    VALUE_TEXT_LIST,
    VALUE_NAME_LIST,
    VALUE_CHOICE_LIST,
};

enum effect {
    EFFECT_ACTS,     /* Covey does what it says */
    EFFECT_STORED,   /* kept and displayed, and nothing more */
    EFFECT_REFUSED,  /* only the initial value is allowed, since ignoring another is unsafe */
    EFFECT_FIXED,    /* held with the object, and no command sets it */
    EFFECT_COMPUTED, /* not held: see inquire_value */
};

struct named_value {
    const char *word;
    int32_t value;
};

/* The value of a word that is valid MQSC, for something that Covey lacks. */
#define CHOICE_UNSUPPORTED INT32_MIN
#define CHOICES(...) ((const struct named_value[]){__VA_ARGS__, {0}})

#define TYPE_BIT(type) (UINT32_C(1) << (type))

struct attribute {
    const char *keyword;
    enum value_kind kind;
    enum effect effect;
    int32_t min;
    int32_t max;
    int32_t items_max; /* 0 for no limit */
    int32_t initial;
    const struct named_value *choices; /* ends with a NULL word */
    const char *initial_text;          /* NULL for empty */
    bool secret;                       /* only whether it is set is ever kept */

    /* For attributes of objects */
    enum attr id;
    uint32_t types;                    /* TYPE_BITs */
    int32_t selector;                  /* MQINQ's, or 0 */
    const char *refusal;               /* why it is EFFECT_REFUSED */
    const struct attribute *otherwise; /* the same keyword on other types of the class */
};

static inline bool attribute_is_number(const struct attribute *attribute)
{
    return attribute->kind <= VALUE_FLAG;
}

static inline bool attribute_is_list(const struct attribute *attribute)
{
    return attribute->kind >= VALUE_TEXT_LIST;
}

static inline const char *attribute_initial_text(const struct attribute *attribute)
{
    return attribute->initial_text ? attribute->initial_text : "";
}

/* NULL if the type does not have it. */
const struct attribute *attribute_of(enum object_type type, enum attr attr);
/* The word for a value, or NULL. */
const char *attribute_word(const struct attribute *attribute, int32_t value);
/* NULL if the word is not one of its choices. */
const struct named_value *attribute_choice(const struct attribute *attribute, const char *word);

/* Whether a value is of the attribute's kind and within its bounds, whatever the effect. */
bool attribute_allows_number(const struct attribute *attribute, int32_t value);
bool attribute_allows_text(const struct attribute *attribute, const char *text,
                           struct error *error);
/* Reads `number` or `text`, according to the kind. */
bool attribute_is_initial(const struct attribute *attribute, int32_t number, const char *text);
