/* What an offline tool has to say about a log. */
#pragma once

#include "base/slice.h"

struct whole_item {
    uint64_t id;
    struct slice description;
    bool has_body;
    struct slice body;
    uint32_t body_checksum; /* as it was first stored, so that damage stays damage */
};

enum finding_kind {
    FINDING_LOST_RECORDS, /* saves and removals may be missing; the log does not open */
    FINDING_DAMAGED_BODY, /* of a live item */
    FINDING_OTHER_DAMAGE, /* which by itself loses nothing */
    FINDING_KIND_COUNT,
};

struct findings {
    void *context;
    /* Both are optional. `item` is NULL but for a damaged body. */
    void (*found)(void *context, enum finding_kind kind, const char *text,
                  const struct whole_item *item);
    void (*whole)(void *context, const struct whole_item *item);

    uint64_t counts[FINDING_KIND_COUNT];
    uint64_t whole_items;
    uint64_t whole_bodies;
    uint64_t body_bytes;
    bool closed_cleanly;
    bool torn;
};

static inline void findings_add(struct findings *findings, enum finding_kind kind, const char *text,
                                const struct whole_item *item)
{
    findings->counts[kind]++;
    if (findings->found)
        findings->found(findings->context, kind, text, item);
}

static inline void findings_count_whole(struct findings *findings, const struct whole_item *item)
{
    findings->whole_items++;
    findings->whole_bodies += item->has_body;
    findings->body_bytes += item->body.length;
    if (findings->whole)
        findings->whole(findings->context, item);
}

static inline bool findings_clean(const struct findings *findings)
{
    return slice_is_zero(slice_of(findings->counts, sizeof findings->counts));
}
