#include "cluster/ledger.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "qmgr/queue.h"

enum {
    STARTED = 1,
    RESETTING = 2,
    UNVERIFIED = 4,
};

void ledger_save(struct ledger *ledger)
{
    struct writer out = {0};
    write_text(&out, ledger->channel);
    write_u8(&out, (ledger->started ? STARTED : 0) | (ledger->resetting ? RESETTING : 0) |
                       (ledger->unverified ? UNVERIFIED : 0));
    write_varint(&out, ledger->next_after_reset);
    write_text(&out, ledger->xmitq);
    write_text(&out, ledger->partner ? ledger->partner->qmid : "");
    write_u64(&out, ledger->tag);
    MAP_EACH (known, &ledger->positions, struct partner_position) {
        write_text(&out, known->qmid);
        write_varint(&out, known->confirmed.sequence);
        write_u64(&out, known->confirmed.tag);
    }
    record_save(ledger->cluster->qm, &ledger->record, RECORD_SENDER, writer_slice(&out));
    writer_free(&out);
}

static struct partner_position *position_with(struct ledger *ledger, const char *qmid)
{
    struct partner_position *known = map_get(&ledger->positions, qmid);
    if (!known) {
        known = NEW(struct partner_position);
        TEXT_COPY(known->qmid, qmid);
        map_add(&ledger->positions, qmid, known);
    }
    return known;
}

bool ledger_read(struct ledger *ledger, struct reader *in)
{
    mq_name qmid;
    uint8_t flags = read_u8(in);
    ledger->started = flags & STARTED;
    ledger->resetting = flags & RESETTING;
    ledger->unverified = flags & UNVERIFIED;
    ledger->next_after_reset = read_varint(in);
    read_text(in, ledger->xmitq, sizeof ledger->xmitq);
    read_text(in, qmid, sizeof qmid);
    ledger->partner = *qmid ? position_with(ledger, qmid) : NULL;
    ledger->tag = read_u64(in);
    while (!in->failed && in->rest.length > 0) {
        read_text(in, qmid, sizeof qmid);
        struct partner_position *known = position_with(ledger, qmid);
        known->confirmed.sequence = read_varint(in);
        known->confirmed.tag = read_u64(in);
    }
    ledger->last_sequence[STREAM_DURABLE] =
        ledger->partner ? ledger->partner->confirmed.sequence : 0;
    return !in->failed;
}

static enum stream stream_of(const struct entry *entry)
{
    return entry->persistent ? STREAM_DURABLE : STREAM_VOLATILE;
}

static struct lane *lane_of(const struct ledger *ledger, const struct entry *entry)
{
    return lane_for(ledger->cluster, entry->outbound->route);
}

void ledger_recover(struct ledger *ledger, struct entry *entry)
{
    list_append(&ledger->in_doubt, &entry->held);
    ledger->in_doubt_count++;
    ledger->last_sequence[stream_of(entry)] = entry->outbound->sequence;
    lane_sent(lane_of(ledger, entry));
}

void ledger_number(struct ledger *ledger, struct entry *entry)
{
    queue_hold(entry, ENTRY_NUMBERED);
    entry->outbound->sequence = ledger->last_sequence[stream_of(entry)] + 1;
    ledger_recover(ledger, entry);
    entry_save(ledger->cluster->qm, entry);
}

/* Takes a message out of doubt: off the queue, or back in its place. */
static void land(struct ledger *ledger, struct entry *entry, bool delivered)
{
    struct lane *lane = lane_of(ledger, entry);
    ledger->in_doubt_count--;
    lane_landed(lane);
    if (delivered) {
        ledger->cluster->counters.rescued += !entry->is_outbound;
        queue_discard(entry);
        return;
    }
    entry->outbound->sequence = 0;
    queue_offer(entry);
    entry_save(ledger->cluster->qm, entry);
}

struct entry *ledger_oldest_in_doubt(const struct ledger *ledger)
{
    return LIST_FIRST_ITEM(&ledger->in_doubt, struct entry, held);
}

static void settle(struct ledger *ledger, struct entry *entry, enum reason refusal,
                   bool dead_lettered, int64_t retry_ms)
{
    struct lane *lane = lane_of(ledger, entry);
    uint64_t sequence = entry->outbound->sequence;
    if (!entry->persistent)
        ledger->settled_volatile = sequence;
    else if (ledger->partner)
        ledger->partner->confirmed = (struct mark){sequence, ledger->tag};
    if (refusal == MQRC_NONE) {
        lane_accepted(lane, dead_lettered);
    } else {
        ledger->cluster->counters.refused++;
        lane_refused(lane, entry, refusal, retry_ms);
    }
    land(ledger, entry, refusal == MQRC_NONE);
}

void ledger_settle_next(struct ledger *ledger, enum reason refusal, bool dead_lettered,
                        int64_t retry_ms)
{
    settle(ledger, ledger_oldest_in_doubt(ledger), refusal, dead_lettered, retry_ms);
}

static void restart_numbering(struct ledger *ledger)
{
    ledger->last_sequence[STREAM_DURABLE] =
        ledger->partner ? ledger->partner->confirmed.sequence : 0;
    ledger->last_sequence[STREAM_VOLATILE] = ledger->settled_volatile = 0;
    ledger_save(ledger);
}

void ledger_resolve(struct ledger *ledger, bool delivered)
{
    for (struct entry *entry; (entry = ledger_oldest_in_doubt(ledger));) {
        if (delivered)
            settle(ledger, entry, MQRC_NONE, false, 0);
        else
            land(ledger, entry, false);
    }
    restart_numbering(ledger);
}

void ledger_take_back(struct ledger *ledger, uint32_t count)
{
    for (; count > 0; count--) {
        struct entry *newest = CONTAINER_OF(ledger->in_doubt.ends.previous, struct entry, held);
        ledger->last_sequence[stream_of(newest)]--;
        land(ledger, newest, false);
    }
}

/* The reason that a report gives for refusing a message, or MQRC_NONE. Ask in rising order. */
static enum reason refusal_in(struct reader *refusals, uint64_t sequence)
{
    while (!refusals->failed && refusals->rest.length > 0) {
        struct reader ahead = *refusals;
        uint64_t refused = read_varint(&ahead);
        uint64_t reason = read_varint(&ahead);
        if (refused > sequence)
            break;
        *refusals = ahead;
        if (refused == sequence)
            return reason > 0 && reason <= INT16_MAX ? (enum reason)reason : MQRC_UNEXPECTED_ERROR;
    }
    return MQRC_NONE;
}

static uint32_t persistent_in_doubt(const struct ledger *ledger)
{
    uint32_t count = 0;
    LIST_EACH (entry, &ledger->in_doubt, struct entry, held)
        count += entry->persistent;
    return count;
}

static bool check_position(struct ledger *ledger, const struct welcome *welcome,
                           struct error *error)
{
    const struct stream_report *report = &welcome->streams[STREAM_DURABLE];
    const struct partner_position *known = map_get(&ledger->positions, welcome->from.qmid);
    struct mark confirmed = known ? known->confirmed : (struct mark){0};
    struct mark theirs = report->position;
    uint32_t doubts = persistent_in_doubt(ledger);
    if (doubts > 0 && (!known || known != ledger->partner))
        return fail(error,
                    "%" PRIu32 " messages are in doubt with %s, and %s has taken its place. Find "
                    "out whether they arrived, then run RESOLVE CHANNEL('%s') with ACTION(COMMIT) "
                    "if so or ACTION(BACKOUT) if not, and START CHANNEL",
                    doubts, ledger->partner ? ledger->partner->qmid : "an unknown partner",
                    welcome->from.qmid, ledger->channel);

    bool at_confirmed = theirs.sequence == confirmed.sequence && theirs.tag == confirmed.tag;
    bool within_doubt = doubts > 0 && theirs.tag == ledger->tag &&
                        theirs.sequence > confirmed.sequence &&
                        theirs.sequence <= ledger->last_sequence[STREAM_DURABLE] &&
                        report->settled <= confirmed.sequence;
    if (at_confirmed || within_doubt || (ledger->resetting && doubts == 0))
        return true;
    return fail(
        error,
        "the ends disagree on what has been sent (number %" PRIu64 " here, %" PRIu64
        " on %s), as after a restore. Nothing has been discarded. Check the waiting "
        "messages against what %s has had, then run %sRESET CHANNEL('%s') and START CHANNEL",
        confirmed.sequence, theirs.sequence, welcome->from.qmgr, welcome->from.qmgr,
        doubts > 0 ? "RESOLVE CHANNEL, " : "", ledger->channel);
}

static void settle_from_reports(struct ledger *ledger, const struct welcome *welcome)
{
    struct reader refusals[STREAM_COUNT];
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        refusals[stream] = reader_of(welcome->streams[stream].refusals);

    for (struct entry *entry; (entry = ledger_oldest_in_doubt(ledger));) {
        enum stream stream = stream_of(entry);
        struct mark theirs = welcome->streams[stream].position;
        uint64_t sequence = entry->outbound->sequence;
        ledger->cluster->counters.doubts_settled++;
        /* A restarted partner has lost its non-persistent messages, and its memory of them. To
         * send one again could double it. */
        if (stream == STREAM_VOLATILE && welcome->from.run_id != ledger->partner_run_id)
            land(ledger, entry, true);
        else if (theirs.tag == ledger->tag && sequence <= theirs.sequence)
            settle(ledger, entry, refusal_in(&refusals[stream], sequence), false,
                   welcome->put_retry_ms);
        else
            land(ledger, entry, false);
    }
}

bool ledger_reconcile(struct ledger *ledger, const struct welcome *welcome, struct error *error)
{
    struct qmgr *qm = ledger->cluster->qm;
    if (!check_position(ledger, welcome, error))
        return false;
    settle_from_reports(ledger, welcome);
    ledger->partner = position_with(ledger, welcome->from.qmid);
    ledger->partner_run_id = welcome->from.run_id;
    qm->host->random(qm->host, &ledger->tag, sizeof ledger->tag);
    if (ledger->resetting)
        ledger->partner->confirmed = (struct mark){ledger->next_after_reset - 1, ledger->tag};
    ledger->unverified = false;
    restart_numbering(ledger);
    return true;
}

struct batch_end ledger_batch_end(const struct ledger *ledger)
{
    return (struct batch_end){
        .tag = ledger->tag,
        .last_sequence = {ledger->last_sequence[STREAM_VOLATILE],
                          ledger->last_sequence[STREAM_DURABLE]},
        .settled = {ledger->settled_volatile, ledger->partner->confirmed.sequence},
        .reset = ledger->resetting,
    };
}

void ledger_free(struct ledger *ledger)
{
    /* Back to where recovery left them, so that the queue manager frees them. */
    list_move_all(&ledger->cluster->qm->recovered_in_doubt, &ledger->in_doubt);
    while (ledger->positions.count > 0)
        free(map_take_first(&ledger->positions));
}
