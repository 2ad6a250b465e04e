#include "shared/upkeep.h"

enum {
    TIDY_MS = 1000,
    CHANGES_PER_TIDY = 4000,
    ROWS_PER_VACUUM = 15000,
    /* For when vacuums are slow: the index is huge, or a long transaction makes them futile. With
     * a long rest, pages leave the buffers first, and then one slow vacuum makes the next slow. */
    REST_PER_VACUUM = 2,
    REST_MS_MAX = 60 * 1000,
};

static void tidy(struct timer *timer);

static void rest(struct group *group, bool has_more)
{
    group->upkeep.busy = false;
    has_more |= group->upkeep.untidied >= CHANGES_PER_TIDY;
    timer_start(group->qm->scheduler, &group->upkeep.next, has_more ? 1 : TIDY_MS, tidy);
}

static void vacuumed(struct group *group, const PGresult *result)
{
    (void)result;
    int64_t now_ms = group->qm->scheduler->now_ms;
    int64_t work_ms = now_ms - group->upkeep.vacuum_began_ms;
    group->upkeep.next_vacuum_ms = now_ms + MIN(REST_PER_VACUUM * work_ms, REST_MS_MAX);
    rest(group, false);
}

static void tidied(struct group *group, const PGresult *result)
{
    int64_t now_ms = group->qm->scheduler->now_ms;
    bool has_more = cell_flag(result, 0, 0);
    uint64_t rows = MAX(group->upkeep.unvacuumed, group->upkeep.unvacuumed_puts);
    if (has_more || rows < ROWS_PER_VACUUM || now_ms < group->upkeep.next_vacuum_ms) {
        rest(group, has_more);
        return;
    }
    group->upkeep.unvacuumed = group->upkeep.unvacuumed_puts = 0;
    group->upkeep.vacuum_began_ms = now_ms;
    group_send(group, SQL_VACUUM, NULL, vacuumed);
}

static void tidy(struct timer *timer)
{
    struct group *group = CONTAINER_OF(timer, struct group, upkeep.next);
    group->upkeep.busy = true;
    group->upkeep.unvacuumed += group->upkeep.untidied;
    group->upkeep.untidied = 0;
    group_send(group, SQL_TIDY, NULL, tidied);
}

void upkeep_run_began(struct group *group)
{
    rest(group, false);
}

void upkeep_count(struct group *group, uint32_t puts, uint32_t changes)
{
    group->upkeep.unvacuumed_puts += puts;
    group->upkeep.untidied += changes;
    if (!group->upkeep.busy && group->upkeep.untidied >= CHANGES_PER_TIDY)
        timer_start(group->qm->scheduler, &group->upkeep.next, 0, tidy);
}

void upkeep_run_ended(struct group *group)
{
    timer_stop(&group->upkeep.next);
}
