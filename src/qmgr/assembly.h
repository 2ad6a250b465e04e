/* Gathers the segments of one message for a get. They stay available while their bodies are read,
 * so a get that is abandoned or overtaken has changed nothing. Empty when zeroed. */
#pragma once

#include "mq/reasons.h"
#include "qmgr/entry.h"

struct piece {
    position place;
    struct entry *entry; /* valid only in the turn that the gathering ends */
    struct blob *body;
};

struct assembly {
    struct piece *pieces;
    uint32_t count;
    uint32_t loaded;
    enum reason reason; /* why it failed; or, as a warning, why it ends before the last segment */
};

enum assembly_outcome {
    ASSEMBLY_DONE,
    ASSEMBLY_LATER,   /* a body is on its way */
    ASSEMBLY_CHANGED, /* a segment has gone: look for a message again */
    ASSEMBLY_EXPIRED, /* a segment has expired and cannot be dropped yet: pass this message over */
    ASSEMBLY_FAILED,
};

/* `first` must start a message that is whole. Call again, for it or another, to go on. */
enum assembly_outcome assembly_gather(struct assembly *assembly, struct entry *first);
/* Describes the whole message, and returns the blob that owns its data. */
struct blob *assembly_join(const struct assembly *assembly, struct message *message);
void assembly_clear(struct assembly *assembly);
