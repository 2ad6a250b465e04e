/* The format of the files that covey unload writes. docs/operations.md describes it. */
#pragma once

#include "base/error.h"
#include "mq/descriptor.h"

struct message_file_label {
    struct mq_id id; /* random */
    mq_name qmgr;
    mq_name queue;
    int64_t written_ms;
    bool removing; /* the messages were to be taken off the queue */
};

/* A file that is being written. Each function appends the next bytes of it to `out`. */
struct message_file_writer {
    uint32_t seed;
    uint64_t count;
};

void message_file_begin(struct message_file_writer *file, struct writer *out,
                        const struct message_file_label *label);
/* All of a message's record but the data, which comes next. */
void message_file_add(struct message_file_writer *file, struct writer *out, const struct mqmd *md,
                      struct slice data);
void message_file_end(const struct message_file_writer *file, struct writer *out);
/* Follows the end, once the messages have left the queue. */
void message_file_mark_removed(const struct message_file_writer *file, struct writer *out);

struct message_file_reader {
    struct message_file_label label;
    struct slice bytes;
    size_t offset;
    uint32_t seed;
    uint64_t last_number;

    /* What has been found so far */
    uint64_t lost;       /* messages that are damaged or missing, where a later record shows it */
    uint64_t first_lost; /* the number of the first of them */
    size_t stray_bytes;  /* that belong to no record */
    size_t end_offset;   /* just after the end record; 0 if there is none */
    bool removed;
};

struct filed_message {
    uint64_t number; /* from 1 */
    struct slice record;
};

/* Reads the label. The error is a clause, such as "it is empty". */
bool message_file_open(struct message_file_reader *file, struct slice bytes, struct error *error);
/* The next whole message, passing over damage. False when there are no more. */
bool message_file_next(struct message_file_reader *file, struct filed_message *message);
/* The descriptor and data in a record that message_file_next gave. */
bool message_file_unpack(struct slice record, struct mqmd *md, struct slice *data);
