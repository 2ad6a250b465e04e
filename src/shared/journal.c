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

struct row {
    int64_t seq;
    int64_t previous;
    enum row_kind kind;
    int64_t run;
    bool barrier;
    struct slice events;
    struct slice claimed;
    struct slice taken;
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

static bool apply_batch(struct group *group, const struct row *row, const struct batch *own)
{
    enum wish wish = WISH_NONE;
    bool won = false;
    bool valid = journal_apply_events(group, row->events, row->previous, own, &wish);
    struct reader ids = numbers_of(row->claimed);
    for (int64_t id = 0; valid && numbers_next(&ids, &id); won = true)
        valid = mirror_claim(group, (uint64_t)id, row->run);
    ids = numbers_of(row->taken);
    for (int64_t id = 0; valid && numbers_next(&ids, &id); won = true)
        valid = (own ? mirror_take : mirror_remove)(group, (uint64_t)id);
    turns_hear(group, row->run, wish, won);
    if (row->barrier)
        lease_renew_soon(group);
    return valid;
}

static void apply_membership(struct group *group, const struct row *row)
{
    if (row->kind == ROW_JOIN) {
        mirror_join(group, row->events, row->run);
    } else if (row->run == group->run) {
        group_fail(group, "another member has fenced this one");
    } else {
        mirror_fence(group, row->run);
        facts_end_run(group, row->run);
    }
}

static void apply_row(struct group *group, const struct row *row, const struct batch *batch,
                      struct journal_news *news)
{
    bool own = row->kind == ROW_BATCH && row->run == group->run;
    if (row->previous != group->seen) {
        group_fail(group, "the journal has moved on without this member");
        return;
    }
    group->seen = row->seq;
    if (row->kind != ROW_BATCH)
        apply_membership(group, row);
    else if (!apply_batch(group, row, own ? batch : NULL))
        group_fail(group, "the journal has a row that this member cannot follow");
    *(own ? &news->own_claims : &news->others_claims) +=
        numbers_count(row->claimed) + numbers_count(row->taken);
    news->own_row |= own;
    news->others_rows |= !own;
}

static struct row row_read(const PGresult *rows, int number)
{
    return (struct row){
        .seq = cell_number(rows, number, SEQ),
        .previous = cell_number(rows, number, PREVIOUS),
        .kind = (enum row_kind)cell_number(rows, number, KIND),
        .run = cell_number(rows, number, RUN),
        .barrier = cell_flag(rows, number, BARRIER),
        .events = cell_bytes(rows, number, EVENTS),
        .claimed = cell_bytes(rows, number, CLAIMED),
        .taken = cell_bytes(rows, number, TAKEN),
    };
}

static struct row row_appended(const struct group *group, const struct batch *batch)
{
    return (struct row){
        .seq = batch_seq(batch, group->seen),
        .previous = group->seen,
        .kind = ROW_BATCH,
        .run = group->run,
        .events = writer_slice(&batch->events),
        .claimed = writer_slice(&batch->arrays[CLAIMS].out),
        .taken = writer_slice(&batch->arrays[TAKES].out),
    };
}

bool journal_needs_flush(const struct group *group, const PGresult *rows, const struct batch *batch)
{
    int last = batch->appended ? -1 : PQntuples(rows) - 1;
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
    for (int number = 0; number < PQntuples(rows) && group_online(group); number++) {
        struct row row = batch->appended ? row_appended(group, batch) : row_read(rows, number);
        apply_row(group, &row, batch, &news);
    }
    return news;
}
