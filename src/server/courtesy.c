#include "server/courtesy.h"

#include <sched.h>

#include "base/memory.h"

enum {
    WINDOW_MS = 20,
    TURNS_PER_MS_TO_BEGIN = 5,
    TURNS_PER_MS_TO_GO_ON = 2,
    TURNS_PER_CROWDED_ONE = 16,
    /* After a spell that ends sooner than this, the rest before the next one doubles. */
    GOOD_SPELL_MS = 200,
    REST_MS_MIN = 100,
    REST_MS_MAX = 10 * 1000,
};

static bool is_wanted(const struct courtesy *courtesy, int64_t now_ms)
{
    int64_t turns_per_ms = courtesy->turns / (now_ms - courtesy->window_ms);
    if (courtesy->on)
        return turns_per_ms >= TURNS_PER_MS_TO_GO_ON;
    return turns_per_ms >= TURNS_PER_MS_TO_BEGIN &&
           courtesy->crowded_turns >= courtesy->turns / TURNS_PER_CROWDED_ONE &&
           now_ms - courtesy->changed_ms >= courtesy->rest_ms;
}

static void change(struct courtesy *courtesy, int64_t now_ms)
{
    bool brief = now_ms - courtesy->changed_ms < GOOD_SPELL_MS;
    if (courtesy->on)
        courtesy->rest_ms = brief ? MIN(2 * courtesy->rest_ms + REST_MS_MIN, REST_MS_MAX) : 0;
    if (sched_getscheduler(0) == (courtesy->on ? SCHED_BATCH : SCHED_OTHER))
        courtesy->on ^= sched_setscheduler(0, courtesy->on ? SCHED_OTHER : SCHED_BATCH,
                                           &(struct sched_param){0}) == 0;
    else
        courtesy->on = false;
    courtesy->changed_ms = now_ms;
}

void courtesy_note_turn(struct courtesy *courtesy, int64_t now_ms, size_t links_heard)
{
    courtesy->turns += links_heard > 0;
    courtesy->crowded_turns += links_heard > 1;
    if (now_ms - courtesy->window_ms < WINDOW_MS)
        return;
    if (is_wanted(courtesy, now_ms) != courtesy->on)
        change(courtesy, now_ms);
    courtesy->window_ms = now_ms;
    courtesy->turns = courtesy->crowded_turns = 0;
}
