#include "store/verify.h"

#include <inttypes.h>

#include "base/map.h"
#include "store/survey.h"

struct check {
    struct findings *findings;
    struct survey survey;
    struct map told; /* texts, so that each is told once */
    struct builder *salvaged;
};

static void tell_once(struct check *check, enum finding_kind kind, const char *text)
{
    if (map_get(&check->told, text))
        return;
    map_add(&check->told, text, check);
    findings_add(check->findings, kind, text, NULL);
}

static void tell_lost(void *context, const char *damage)
{
    tell_once(context, FINDING_LOST_RECORDS, damage);
}

static bool take_item(void *context, const struct whole_item *item, const char *damage,
                      struct error *error)
{
    struct check *check = context;
    if (damage) {
        findings_add(check->findings, FINDING_DAMAGED_BODY, damage, item);
        return true;
    }
    findings_count_whole(check->findings, item);
    return !check->salvaged || builder_add(check->salvaged, item, error);
}

static bool check_items(struct check *check, struct disk *disk, struct error *error)
{
    check->survey =
        (struct survey){.disk = disk, .context = check, .tolerate = tell_lost, .visit = take_item};
    bool ok = survey_run(&check->survey, error);
    check->findings->torn = check->survey.torn;
    check->findings->closed_cleanly = check->survey.last.flags & FRAME_CLOSED;
    return ok;
}

static bool frame_ends_well(struct scan *scan, const struct frame *frame)
{
    uint64_t zeros = frame_padding_offset(frame);
    uint64_t trailer = frame_trailer_offset(frame);
    return slice_is_zero(scan_view(scan, zeros, trailer - zeros)) &&
           frame_read_trailer(scan_view(scan, trailer, FRAME_TRAILER_BYTES), frame->epoch) ==
               frame->sequence;
}

static void check_file(struct check *check, struct scan *scan)
{
    struct error text;
    struct frame frame = {0};
    struct slice records;
    for (bool more = true; more;) {
        if (scan_next(scan, &frame, &records)) {
            more = frame.sequence != check->survey.last.sequence;
            /* A crash can tear the very end of a last frame that is whole in all that counts. */
            if (scan->is_index ||
                (scan_bodies_are_whole(scan, &frame) && (frame_ends_well(scan, &frame) || !more)))
                continue;
            fail(&text, "log file %s has damaged bodies or padding in the frame at offset %" PRIu32,
                 scan->name.text, frame.offset);
        } else {
            bool ended = scan->is_index ? scan->offset == scan->size : scan_remains(scan).end == 0;
            if (ended && scan->offset > 0 && !scan->error)
                return;
            scan_fail(scan, &text);
            more = scan_skip_damage(scan);
        }
        tell_once(check, FINDING_OTHER_DAMAGE, text.text);
        scan->error = 0;
    }
}

static bool check_files(struct check *check, struct disk *disk, struct error *error)
{
    struct inventory inventory;
    bool ok = inventory_take(&inventory, disk, error);
    for (enum file_kind kind = FILE_SEGMENT; ok && kind <= FILE_INDEX; kind++) {
        for (size_t i = 0; i < inventory.files[kind].count; i++) {
            struct scan scan =
                scan_open(disk, kind, &inventory.files[kind].at[i], check->survey.last.epoch);
            check_file(check, &scan);
            scan_close(&scan);
        }
    }
    inventory_free(&inventory);
    return ok;
}

static void forget_texts(struct check *check)
{
    while (map_take_first(&check->told))
        continue;
}

bool log_verify(struct disk *disk, struct findings *findings, struct error *error)
{
    struct check check = {.findings = findings};
    bool ok = check_items(&check, disk, error) && check_files(&check, disk, error);
    forget_texts(&check);
    return ok;
}

bool log_salvage(struct disk *from, struct disk *to, uint64_t run_id, struct findings *findings,
                 struct error *error)
{
    struct builder builder = builder_start(to, run_id, 0, true);
    struct check check = {.findings = findings, .salvaged = &builder};
    bool ok = check_items(&check, from, error) &&
              builder_finish(&builder, check.survey.last.next_id, error);
    builder_free(&builder);
    forget_texts(&check);
    return ok;
}
