/* The attribute values of one object. attribute_table.h says which attributes each type has. */
#pragma once

#include "base/reader.h"
#include "base/writer.h"
#include "mq/attribute_values.h"
#include "qmgr/attribute_table.h"

struct attributes;

/* With the table's initial values. */
struct attributes *attributes_new(enum object_type type);
struct attributes *attributes_copy(const struct attributes *from);
/* A new set of another type, with the values that the two types have in common. */
struct attributes *attributes_convert(const struct attributes *from, enum object_type type);
/* Accepts NULL. */
void attributes_free(struct attributes *attributes);
enum object_type attributes_type(const struct attributes *attributes);
bool attributes_have(const struct attributes *attributes, enum attr attr);

/* The type must have the attribute. Enumerations hold the MQI's constants. Text has no padding,
 * and a list is its items joined by commas. */
int32_t attr_int(const struct attributes *attributes, enum attr attr);
const char *attr_text(const struct attributes *attributes, enum attr attr);
void attr_set_int(struct attributes *attributes, enum attr attr, int32_t value);
void attr_set_text(struct attributes *attributes, enum attr attr, const char *text);

/* For the log and for peers. Equal values give equal bytes, and the encoding does not depend on
 * the order of the table. */
void attributes_write(struct writer *out, const struct attributes *attributes);
/* Skips attributes that it does not know. NULL, with the reader failed, if a value is not one
 * that the table allows. */
struct attributes *attributes_read(struct reader *in);
