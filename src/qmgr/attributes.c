/* Only the values that differ from the table's initial ones take memory. They are packed in order
 * of id, and a bitmap says which are there and so where each one is. */
#include "qmgr/attributes.h"

#include <stdlib.h>

#include "base/check.h"
#include "base/memory.h"
#include "base/text.h"

#define SECRET_MASK "********"

enum {
    BITMAP_WORDS = (ATTR_COUNT + 63) / 64
};

union value {
    int32_t number;
    char *text;
};

struct attributes {
    enum object_type type;
    uint32_t count;
    uint64_t changed[BITMAP_WORDS];
    union value *values;
};

static uint64_t bit_of(enum attr attr)
{
    return UINT64_C(1) << (attr % 64);
}

static bool is_changed(const struct attributes *attributes, enum attr attr)
{
    return attributes->changed[attr / 64] & bit_of(attr);
}

static size_t place_of(const struct attributes *attributes, enum attr attr)
{
    int place = __builtin_popcountll(attributes->changed[attr / 64] & (bit_of(attr) - 1));
    for (size_t word = 0; word < attr / 64; word++)
        place += __builtin_popcountll(attributes->changed[word]);
    return (size_t)place;
}

/* NULL unless objects of the type hold a value for it. */
static const struct attribute *held_row(enum object_type type, enum attr attr)
{
    const struct attribute *row = attribute_of(type, attr);
    return row && row->effect != EFFECT_COMPUTED ? row : NULL;
}

static const struct attribute *required_row(const struct attributes *attributes, enum attr attr,
                                            bool number)
{
    const struct attribute *row = held_row(attributes->type, attr);
    REQUIRE(row && attribute_is_number(row) == number);
    return row;
}

static void reset(struct attributes *attributes, const struct attribute *row)
{
    if (!is_changed(attributes, row->id))
        return;
    size_t place = place_of(attributes, row->id);
    union value *value = &attributes->values[place];
    if (!attribute_is_number(row))
        free(value->text);
    memmove(value, value + 1, (--attributes->count - place) * sizeof *value);
    attributes->changed[row->id / 64] &= ~bit_of(row->id);
}

static void insert(struct attributes *attributes, enum attr attr, union value value)
{
    size_t place = place_of(attributes, attr);
    union value *values = memory_resize(attributes->values, (attributes->count + 1) * sizeof value);
    memmove(values + place + 1, values + place, (attributes->count++ - place) * sizeof value);
    values[place] = value;
    attributes->values = values;
    attributes->changed[attr / 64] |= bit_of(attr);
}

struct attributes *attributes_new(enum object_type type)
{
    struct attributes *attributes = NEW(struct attributes);
    attributes->type = type;
    return attributes;
}

struct attributes *attributes_copy(const struct attributes *from)
{
    return attributes_convert(from, from->type);
}

struct attributes *attributes_convert(const struct attributes *from, enum object_type type)
{
    struct attributes *to = attributes_new(type);
    for (enum attr attr = 0; attr < ATTR_COUNT; attr++) {
        const struct attribute *row = held_row(type, attr);
        if (!row || !held_row(from->type, attr))
            continue;
        if (!attribute_is_number(row))
            attr_set_text(to, attr, attr_text(from, attr));
        else if (attribute_allows_number(row, attr_int(from, attr)))
            attr_set_int(to, attr, attr_int(from, attr));
    }
    return to;
}

void attributes_free(struct attributes *attributes)
{
    if (!attributes)
        return;
    for (enum attr attr = 0; attributes->count > 0; attr++)
        if (is_changed(attributes, attr))
            reset(attributes, attribute_of(attributes->type, attr));
    free(attributes->values);
    free(attributes);
}

enum object_type attributes_type(const struct attributes *attributes)
{
    return attributes->type;
}

bool attributes_have(const struct attributes *attributes, enum attr attr)
{
    return held_row(attributes->type, attr) != NULL;
}

int32_t attr_int(const struct attributes *attributes, enum attr attr)
{
    const struct attribute *row = required_row(attributes, attr, true);
    return is_changed(attributes, attr) ? attributes->values[place_of(attributes, attr)].number
                                        : row->initial;
}

const char *attr_text(const struct attributes *attributes, enum attr attr)
{
    const struct attribute *row = required_row(attributes, attr, false);
    return is_changed(attributes, attr) ? attributes->values[place_of(attributes, attr)].text
                                        : attribute_initial_text(row);
}

void attr_set_int(struct attributes *attributes, enum attr attr, int32_t value)
{
    const struct attribute *row = required_row(attributes, attr, true);
    reset(attributes, row);
    if (value != row->initial)
        insert(attributes, attr, (union value){.number = value});
}

void attr_set_text(struct attributes *attributes, enum attr attr, const char *text)
{
    const struct attribute *row = required_row(attributes, attr, false);
    /* Nothing acts on a secret, and one that is not kept cannot leak. */
    if (row->secret && *text)
        text = SECRET_MASK;
    /* Copied first, because `text` may be the present value. */
    char *copy = attribute_is_initial(row, 0, text) ? NULL : memory_copy_text(text);
    reset(attributes, row);
    if (copy)
        insert(attributes, attr, (union value){.text = copy});
}

/* The type, each value after its tag in order of id, and a zero. A tag is twice the id, plus one
 * for text. Initial values are written too, so that a later version may change them. */
void attributes_write(struct writer *out, const struct attributes *attributes)
{
    write_u8(out, (uint8_t)attributes->type);
    for (enum attr attr = 0; attr < ATTR_COUNT; attr++) {
        const struct attribute *row = held_row(attributes->type, attr);
        if (!row)
            continue;
        write_varint(out, (uint64_t)attr << 1 | !attribute_is_number(row));
        if (attribute_is_number(row))
            write_varint(out, (uint32_t)attr_int(attributes, attr));
        else
            write_text(out, attr_text(attributes, attr));
    }
    write_varint(out, 0);
}

static bool is_honoured(const struct attribute *row, int32_t number, const char *text)
{
    return row->effect != EFFECT_REFUSED || attribute_is_initial(row, number, text);
}

static bool adopt_number(struct attributes *attributes, const struct attribute *row, uint64_t bits)
{
    int32_t number = (int32_t)(uint32_t)bits;
    if (bits > UINT32_MAX || !attribute_is_number(row) || !attribute_allows_number(row, number) ||
        !is_honoured(row, number, ""))
        return false;
    attr_set_int(attributes, row->id, number);
    return true;
}

static bool adopt_text(struct attributes *attributes, const struct attribute *row,
                       struct slice bytes)
{
    struct writer copy = {0};
    write_slice(&copy, bytes);
    const char *text = writer_text(&copy);
    struct error error;
    bool allowed = !attribute_is_number(row) && strlen(text) == bytes.length &&
                   attribute_allows_text(row, text, &error) && is_honoured(row, 0, text);
    if (allowed)
        attr_set_text(attributes, row->id, text);
    writer_free(&copy);
    return allowed;
}

static bool read_value(struct reader *in, struct attributes *attributes, uint64_t tag)
{
    uint64_t id = tag >> 1;
    const struct attribute *row =
        id < ATTR_COUNT ? held_row(attributes->type, (enum attr)id) : NULL;
    if (tag & 1) {
        struct slice bytes = read_counted(in);
        return !row || adopt_text(attributes, row, bytes);
    }
    uint64_t bits = read_varint(in);
    return !row || adopt_number(attributes, row, bits);
}

struct attributes *attributes_read(struct reader *in)
{
    uint8_t type = read_u8(in);
    if (type >= OBJECT_TYPE_COUNT) {
        in->failed = true;
        return NULL;
    }
    struct attributes *attributes = attributes_new((enum object_type)type);
    for (uint64_t tag = read_varint(in); tag != 0 && !in->failed; tag = read_varint(in))
        if (!read_value(in, attributes, tag))
            in->failed = true;
    if (in->failed) {
        attributes_free(attributes);
        return NULL;
    }
    return attributes;
}
