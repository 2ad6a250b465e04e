#include "mq/message.h"

#include "base/check.h"
#include "base/memory.h"

/* The descriptor's fields in stored order. Most are small or empty, so numbers are varints and
 * trailing zeros are left off the rest. */
static const size_t number_fields[] = {
    offsetof(struct mqmd, report),
    offsetof(struct mqmd, type),
    offsetof(struct mqmd, expiry),
    offsetof(struct mqmd, feedback),
    offsetof(struct mqmd, encoding),
    offsetof(struct mqmd, ccsid),
    offsetof(struct mqmd, priority),
    offsetof(struct mqmd, persistence),
    offsetof(struct mqmd, origin.application_type),
    offsetof(struct mqmd, sequence_number),
    offsetof(struct mqmd, offset),
    offsetof(struct mqmd, flags),
    offsetof(struct mqmd, original_length),
};

enum {
    BY_ADMINISTRATOR = 1,
    MAY_REPORT = 2,
    HAS_ARRIVED = 4,
};

struct field {
    size_t offset;
    size_t size;
};

#define FIELD(member)                                                                              \
    {                                                                                              \
        offsetof(struct mqmd, member), sizeof mqmd_default.member                                  \
    }

static const struct field text_fields[] = {
    FIELD(format),
    FIELD(reply_to_queue),
    FIELD(reply_to_qmgr),
    FIELD(identity.user),
    FIELD(identity.application_data),
    FIELD(origin.application_name),
    FIELD(origin.date),
    FIELD(origin.time),
    FIELD(origin.application_data),
};

static const struct field byte_fields[] = {
    FIELD(message_id),
    FIELD(correlation_id),
    FIELD(group_id),
    FIELD(identity.accounting_token),
};

static void write_descriptor(struct writer *out, const struct mqmd *md)
{
    const uint8_t *base = (const uint8_t *)md;
    for (size_t i = 0; i < ARRAY_LENGTH(number_fields); i++) {
        uint32_t number;
        memcpy(&number, base + number_fields[i], sizeof number);
        write_varint(out, number + 1U); /* so that -1 takes one byte */
    }
    for (size_t i = 0; i < ARRAY_LENGTH(text_fields); i++)
        write_text(out, (const char *)base + text_fields[i].offset);
    for (size_t i = 0; i < ARRAY_LENGTH(byte_fields); i++) {
        struct slice bytes = slice_of(base + byte_fields[i].offset, byte_fields[i].size);
        while (bytes.length > 0 && bytes.bytes[bytes.length - 1] == 0)
            bytes.length--;
        write_counted(out, bytes);
    }
}

static void read_descriptor(struct reader *in, struct mqmd *md)
{
    uint8_t *base = (uint8_t *)md;
    for (size_t i = 0; i < ARRAY_LENGTH(number_fields); i++) {
        uint32_t number = (uint32_t)read_varint(in) - 1U;
        memcpy(base + number_fields[i], &number, sizeof number);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(text_fields); i++)
        read_text(in, (char *)base + text_fields[i].offset, text_fields[i].size);
    for (size_t i = 0; i < ARRAY_LENGTH(byte_fields); i++) {
        struct slice bytes = read_counted(in);
        if (bytes.length > byte_fields[i].size)
            in->failed = true;
        else
            memcpy(base + byte_fields[i].offset, bytes.bytes, bytes.length);
    }
}

struct blob *message_encode(const struct message *message)
{
    uint8_t space[MESSAGE_HEADER_MAX];
    struct writer header = {.bytes = space, .capacity = sizeof space};
    write_descriptor(&header, &message->md);
    write_text(&header, message->putter);
    write_u8(&header, (message->putter_is_administrator ? BY_ADMINISTRATOR : 0) |
                          (message->may_report ? MAY_REPORT : 0) |
                          (message->has_arrived ? HAS_ARRIVED : 0));
    write_u8(&header, (uint8_t)message->binding);
    write_varint(&header, message->binding_id);
    write_u8(&header, message->hops);
    REQUIRE(header.bytes == space);

    struct blob *blob = blob_new(header.length + message->data.length);
    memcpy(blob->bytes, space, header.length);
    if (message->data.length > 0)
        memcpy(blob->bytes + header.length, message->data.bytes, message->data.length);
    return blob;
}

bool message_decode(struct slice bytes, struct message *message)
{
    struct reader in = reader_of(bytes);
    *message = (struct message){0};
    read_descriptor(&in, &message->md);
    read_text(&in, message->putter, sizeof message->putter);
    uint8_t standing = read_u8(&in);
    message->putter_is_administrator = standing & BY_ADMINISTRATOR;
    message->may_report = standing & MAY_REPORT;
    message->has_arrived = standing & HAS_ARRIVED;
    uint8_t binding = read_u8(&in);
    message->binding = binding < BINDING_COUNT ? (enum binding)binding : BINDING_NAMED;
    message->binding_id = read_varint(&in);
    message->hops = read_u8(&in);
    message->data = in.rest;
    return !in.failed && binding < BINDING_COUNT;
}
