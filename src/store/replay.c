#include "store/replay.h"

#include <inttypes.h>

bool replay_meet_damage(struct replay *replay)
{
    if (replay->tolerate)
        replay->tolerate(replay->context, replay->error->text);
    else
        replay->damaged = true;
    return replay->tolerate != NULL;
}

static bool meet_missing(struct replay *replay, uint64_t segment)
{
    fail(replay->error, "log file %s is missing", file_name(FILE_SEGMENT, segment).text);
    return replay_meet_damage(replay);
}

static bool meet_stop(struct replay *replay, const struct scan *scan)
{
    scan_fail(scan, replay->error);
    return replay_meet_damage(replay);
}

static void close_scan(struct replay *replay, struct scan *scan)
{
    replay->bytes_read += scan->bytes_read;
    scan_close(scan);
}

/* A segment's first frame was flushed before the file got its name, so it is never torn. Nor is
 * a frame that another follows. */
static void drop_last_if_torn(struct replay *replay, struct scan *scan, const struct frame *before)
{
    if (before->sequence == 0 || replay->torn_end || scan_bodies_are_whole(scan, &replay->last))
        return;
    replay->torn_end = replay_end(replay);
    replay->last = *before;
}

static bool find_end_in(struct replay *replay, struct scan *scan)
{
    struct frame before = {0};
    struct frame frame;
    struct slice records;
    struct remains remains;
    for (uint64_t retried_at = UINT64_MAX;;) {
        while (scan_next(scan, &frame, &records)) {
            before = replay->last;
            replay->last = frame;
        }
        remains = scan_remains(scan);
        if (!remains.later_frames)
            break;
        if (retried_at != scan->offset) {
            /* Under a backup the log grows, and that frame may be whole by now. */
            retried_at = scan->offset;
            scan_close(scan);
        } else if (!replay->tolerate || !scan_skip_damage(scan)) {
            break;
        }
    }
    if (scan->newer_version && (!replay->tolerate || replay->last.sequence == 0))
        return fail(replay->error,
                    "log file %s has format %" PRIu32 ", which is newer than this Covey reads (%d)."
                    " Use the version of Covey that wrote it",
                    scan->name.text, scan->newer_version, LOG_VERSION);
    if (remains.later_frames || replay->last.sequence == 0)
        return meet_stop(replay, scan);
    replay->torn_end = remains.end;
    drop_last_if_torn(replay, scan, &before);
    return !scan->error || meet_stop(replay, scan);
}

bool replay_find_end(struct replay *replay)
{
    const struct inventory *inventory = replay->inventory;
    uint64_t indexed = inventory_highest(inventory, FILE_INDEX);
    uint64_t newest = MAX(inventory_highest(inventory, FILE_NEWEST), indexed ? indexed + 1 : 0);
    if (newest > inventory_highest(inventory, FILE_SEGMENT) && !meet_missing(replay, newest))
        return false;
    for (size_t i = inventory->files[FILE_SEGMENT].count; i > 0; i--) {
        struct scan scan =
            scan_open(replay->disk, FILE_SEGMENT, &inventory->files[FILE_SEGMENT].at[i - 1], 0);
        bool ok = find_end_in(replay, &scan);
        close_scan(replay, &scan);
        if (!ok || replay->last.sequence > 0)
            return ok;
    }
    return fail(replay->error, "no log is there to read. Restore a backup");
}

/* How far the changes have been played. */
struct progress {
    struct replay *replay;
    uint64_t next_sequence; /* 0 at the start, and after damage that has been told of */
    struct scan stop;       /* where the next frame should have been */
    uint32_t batch_segment; /* where the current batch begins */
    struct writer batch;    /* the records of its frames so far */
};

static bool apply_records(struct progress *progress, struct slice records)
{
    struct replay *replay = progress->replay;
    progress->batch.length = 0;
    for (struct reader in = reader_of(records); in.rest.length > 0;) {
        struct change change;
        if (change_read(&in, &change) &&
            replay->apply(replay->context, &change, progress->batch_segment))
            continue;
        fail(replay->error,
             "log file %s has a record that cannot be understood, before offset %" PRIu64,
             progress->stop.name.text, progress->stop.offset);
        return replay_meet_damage(replay);
    }
    return true;
}

/* The end of the current batch may be in the gap, so what there is of it counts. */
static void pass_gap(struct progress *progress)
{
    apply_records(progress, writer_slice(&progress->batch));
    progress->next_sequence = 0;
}

static bool play_frame(struct progress *progress, const struct scan *scan,
                       const struct frame *frame, struct slice records)
{
    struct replay *replay = progress->replay;
    if (progress->next_sequence && frame->sequence != progress->next_sequence) {
        if (!meet_stop(replay, &progress->stop))
            return false;
        pass_gap(progress);
    }
    progress->next_sequence = frame->sequence + 1;
    progress->stop = *scan;
    if (replay->newest_frame && frame->segment == replay->last.segment)
        replay->newest_frame(replay->context, frame, records);
    if (frame->flags & FRAME_FIRST) {
        progress->batch.length = 0; /* of a batch that a crash left unfinished */
        progress->batch_segment = frame->segment;
    }
    if (progress->batch.length > 0 || !(frame->flags & FRAME_LAST)) {
        write_slice(&progress->batch, records);
        records = writer_slice(&progress->batch);
    }
    return !(frame->flags & FRAME_LAST) || apply_records(progress, records);
}

/* Tries every position. A batch is sealed before it is known whether it starts a new segment. */
static void rescue_records(struct progress *progress, struct slice bytes, uint32_t segment)
{
    struct replay *replay = progress->replay;
    uint32_t sealed_in[] = {segment, segment - 1, progress->batch_segment,
                            progress->batch_segment - 1};
    size_t guesses = progress->batch.length > 0 ? 4 : 2;
    pass_gap(progress);
    for (size_t at = 0, step; at < bytes.length; at += step) {
        struct reader in = reader_of(slice_of(bytes.bytes + at, bytes.length - at));
        struct change change;
        step = 1;
        if (!change_read(&in, &change))
            continue;
        for (size_t i = 0; i < guesses && step == 1; i++)
            if (change_is_whole(slice_of(bytes.bytes + at, change.record_bytes),
                                change_seed(replay->last.epoch, sealed_in[i])))
                step = change.record_bytes;
        if (step > 1)
            replay->apply(replay->context, &change, segment);
    }
}

/* Returns whether more frames follow in this file. */
static bool pass_damage(struct progress *progress, struct scan *scan)
{
    struct scan stop = *scan;
    bool more = scan_skip_damage(scan);
    uint64_t end = more ? scan->offset : scan->is_index ? scan->size : scan_remains(scan).end;
    if (end > stop.offset || stop.offset == 0) {
        meet_stop(progress->replay, &stop);
        rescue_records(progress, scan_view(scan, stop.offset, MAX(end, stop.offset) - stop.offset),
                       scan->segment);
    }
    scan->error = 0;
    return more;
}

static bool reached_end(const struct progress *progress)
{
    return progress->next_sequence == progress->replay->last.sequence + 1;
}

static bool play_file(struct progress *progress, struct scan *scan)
{
    struct replay *replay = progress->replay;
    struct frame frame;
    struct slice records;
    while (!reached_end(progress)) {
        if (scan_next(scan, &frame, &records)) {
            if (!play_frame(progress, scan, &frame, records))
                return false;
        } else if (!replay->tolerate) {
            /* If frames are missing at the end, the next file's first will show it. */
            return (scan->offset > 0 && !scan->error) || meet_stop(replay, scan);
        } else if (!pass_damage(progress, scan)) {
            break;
        }
    }
    return true;
}

static bool index_is_whole(struct scan *scan)
{
    struct frame frame;
    struct slice records;
    while (scan_next(scan, &frame, &records))
        continue;
    bool whole = scan->offset > 0 && scan->offset == scan->size;
    scan->offset = 0;
    return whole;
}

static bool play_segment(struct progress *progress, uint32_t number)
{
    struct replay *replay = progress->replay;
    const struct listed_file *segment = inventory_find(replay->inventory, FILE_SEGMENT, number);
    const struct listed_file *index = inventory_find(replay->inventory, FILE_INDEX, number);
    struct scan scan = scan_open(replay->disk, index ? FILE_INDEX : FILE_SEGMENT,
                                 index ? index : segment, replay->last.epoch);
    if (index && segment && !index_is_whole(&scan)) {
        if (replay->index_ignored)
            replay->index_ignored(replay->context, number);
        close_scan(replay, &scan);
        scan = scan_open(replay->disk, FILE_SEGMENT, segment, replay->last.epoch);
    }
    bool ok = play_file(progress, &scan);
    close_scan(replay, &scan);
    return ok;
}

bool replay_changes(struct replay *replay)
{
    struct progress progress = {.replay = replay, .batch_segment = replay->last.window};
    bool ok = true;
    for (uint32_t number = replay->last.window; ok && number <= replay->last.segment; number++) {
        uint32_t present = inventory_segment_after(replay->inventory, number - 1);
        if (present != number) {
            ok = meet_missing(replay, number);
            if (ok)
                pass_gap(&progress);
            number = present;
        }
        ok = ok && play_segment(&progress, number);
    }
    if (ok && progress.next_sequence && !reached_end(&progress))
        ok = meet_stop(replay, &progress.stop);
    writer_free(&progress.batch);
    return ok;
}
