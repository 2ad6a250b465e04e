#include "shared/journal.h"

#include "base/text.h"
#include "shared/facts.h"
#include "shared/lease.h"
#include "shared/mirror.h"
#include "shared/turns.h"

enum column {
    SEQ,
    PREVIOUS,
    KIND,
    RUN,
    BATCH,
    BARRIER,
    FIRST_OFFERED,
    EVENTS,
    CLAIMED,
    TAKEN,
    UNFLUSHED,
};

enum row_kind {
    ROW_BATCH,
    ROW_JOIN,
    ROW_FENCE,
};

static uint32_t read_backouts(struct reader *in)
{
    uint64_t backouts = read_varint(in);
    return (uint32_t)MIN(backouts, INT32_MAX);
}

static bool apply_put(struct group *group, struct reader *in, uint64_t new_id, struct blob *body)
{
    struct stored_message message;
    message.id = read_varint(in);
    message.queue = (int64_t)read_u64(in);
    message.holder = (int64_t)read_varint(in);
    message.backouts = read_backouts(in);
    message.description = read_counted(in);
    message.id = message.id ? message.id : new_id;
    return !in->failed && mirror_add(group, &message, body);
}

static bool apply_holder(struct group *group, struct reader *in)
{
    uint64_t id = read_varint(in);
    int64_t holder = (int64_t)read_varint(in);
    uint32_t backouts = read_backouts(in);
    return !in->failed && holder <= 0 && mirror_set_holder(group, id, holder, backouts);
}

static bool apply_fact(struct group *group, struct reader *in)
{
    char key[FACT_KEY_SIZE];
    read_text(in, key, sizeof key);
    int64_t owner = (int64_t)read_varint(in);
    struct slice value = read_counted(in);
    return !in->failed && facts_apply(group, key, owner, value);
}

bool journal_apply_events(struct group *group, struct slice events, int64_t previous,
                          const struct batch *own, enum wish *wish)
{
    struct reader in = reader_of(events);
    uint32_t puts = 0;
    bool valid = true;
    while (valid && in.rest.length > 0) {
        switch (read_u8(&in)) {
        case EVENT_PUT: {
            struct blob *body = own && puts < own->body_count ? own->bodies[puts] : NULL;
            valid = apply_put(group, &in, (uint64_t)previous + ++puts, body);
            break;
        }
        case EVENT_HOLDER:
            valid = apply_holder(group, &in);
            break;
        case EVENT_REMOVAL:
            valid = mirror_remove(group, read_varint(&in));
            break;
        case EVENT_FACT:
            valid = apply_fact(group, &in);
            break;
        case EVENT_WISH:
            *wish = (enum wish)read_u8(&in);
            valid = *wish <= WISH_TO_BE_ALONE;
            break;
        default:
            valid = false;
        }
    }
    return valid && !in.failed;
}

static bool apply_batch(struct group *group, const PGresult *rows, int row, const struct batch *own)
{
    int64_t run = cell_number(rows, row, RUN);
    enum wish wish = WISH_NONE;
    bool won = false;
    bool valid = journal_apply_events(group, cell_bytes(rows, row, EVENTS),
                                      cell_number(rows, row, PREVIOUS), own, &wish);
    struct reader ids = numbers_of(cell_bytes(rows, row, CLAIMED));
    for (int64_t id = 0; valid && numbers_next(&ids, &id); won = true)
        valid = mirror_claim(group, (uint64_t)id, run);
    ids = numbers_of(cell_bytes(rows, row, TAKEN));
    for (int64_t id = 0; valid && numbers_next(&ids, &id); won = true)
        valid = (own ? mirror_take : mirror_remove)(group, (uint64_t)id);
    turns_hear(group, run, wish, won);
    if (cell_flag(rows, row, BARRIER))
        lease_renew_soon(group);
    return valid;
}

static void apply_membership(struct group *group, const PGresult *rows, int row)
{
    int64_t run = cell_number(rows, row, RUN);
    if (cell_number(rows, row, KIND) == ROW_JOIN) {
        mirror_join(group, cell_bytes(rows, row, EVENTS), run);
    } else if (run == group->run) {
        group_fail(group, "another member has fenced this one");
    } else {
        mirror_fence(group, run);
        facts_end_run(group, run);
    }
}

bool journal_needs_flush(const struct group *group, const PGresult *rows, const struct batch *batch)
{
    int last = PQntuples(rows) - 1;
    /* The batch's own row comes last, and a durable commit of that covers the rest. */
    if (batch->durable && last >= 0 && cell_number(rows, last, KIND) == ROW_BATCH &&
        cell_number(rows, last, RUN) == group->run)
        return cell_flag(rows, last, UNFLUSHED);
    for (int row = 0; row <= last; row++) {
        if (cell_flag(rows, row, UNFLUSHED))
            return true;
    }
    return false;
}

struct journal_news journal_apply(struct group *group, const PGresult *rows, struct batch *batch)
{
    struct journal_news news = {0};
    for (int row = 0; row < PQntuples(rows) && group_online(group); row++) {
        bool is_batch = cell_number(rows, row, KIND) == ROW_BATCH;
        bool own = is_batch && cell_number(rows, row, RUN) == group->run;
        if (cell_number(rows, row, PREVIOUS) != group->seen) {
            group_fail(group, "the journal has moved on without this member");
            break;
        }
        group->seen = cell_number(rows, row, SEQ);
        if (!is_batch)
            apply_membership(group, rows, row);
        else if (!apply_batch(group, rows, row, own ? batch : NULL))
            group_fail(group, "the journal has a row that this member cannot follow");
        *(own ? &news.own_claims : &news.others_claims) +=
            numbers_count(cell_bytes(rows, row, CLAIMED)) +
            numbers_count(cell_bytes(rows, row, TAKEN));
        news.own_row |= own;
        news.others_rows |= !own;
    }
    return news;
}
