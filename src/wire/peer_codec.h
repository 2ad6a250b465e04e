/* The peer protocol's frames as bytes: a 32-bit length of what follows, a type, and fields. */
#pragma once

#include "cluster/frame.h"

enum {
    PEER_FRAME_MAX = 64 * 1024 - 8
};

enum peer_decoding {
    PEER_DECODED,
    PEER_INCOMPLETE,
    PEER_MALFORMED,
};

void peer_frame_write(struct writer *out, const struct frame *frame);
/* The frame's slices point into `input`. */
enum peer_decoding peer_frame_read(struct slice input, struct frame *frame, size_t *length);
