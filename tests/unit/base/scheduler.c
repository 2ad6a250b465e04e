#include "unit/unit.h"

#include "base/random.h"
#include "base/scheduler.h"

enum {
    TIMERS = 30
};

struct world;

struct alarm {
    struct timer timer;
    struct world *world;
    int64_t due_ms; /* NEVER when it should not ring */
    int started;
    int rings;
};

struct world {
    struct scheduler scheduler;
    struct alarm alarms[TIMERS];
};

static struct alarm *alarm_of(struct timer *timer)
{
    return CONTAINER_OF(timer, struct alarm, timer);
}

static struct alarm *earliest(struct world *world)
{
    struct alarm *best = world->alarms;
    for (struct alarm *alarm = best; alarm < world->alarms + TIMERS; alarm++)
        if (alarm->due_ms < best->due_ms ||
            (alarm->due_ms == best->due_ms && alarm->started < best->started))
            best = alarm;
    return best;
}

static void ring_in_order(struct timer *timer)
{
    struct alarm *alarm = alarm_of(timer);
    assert_ptr_equal(alarm, earliest(alarm->world));
    assert_true(alarm->due_ms <= alarm->world->scheduler.now_ms);
    alarm->due_ms = NEVER;
}

TEST(timers_fire_once_when_due_and_in_the_order_started)
{
    struct random random = {1};
    struct world world = {0};
    struct scheduler *scheduler = &world.scheduler;
    for (size_t i = 0; i < TIMERS; i++)
        world.alarms[i] = (struct alarm){.world = &world, .due_ms = NEVER};

    for (int step = 0; step < 20000; step++) {
        struct alarm *alarm = &world.alarms[random_below(&random, TIMERS)];
        int64_t delay_ms = (int64_t)random_below(&random, 12) - 2;
        uint64_t choice = random_below(&random, 10);
        assert_int_equal(timer_pending(&alarm->timer), alarm->due_ms != NEVER);
        if (choice == 0) {
            timer_stop(&alarm->timer);
            alarm->due_ms = NEVER;
        } else if (choice == 1) {
            scheduler->now_ms += (int64_t)random_below(&random, 5);
            scheduler_run(scheduler);
            assert_true(earliest(&world)->due_ms > scheduler->now_ms);
        } else {
            timer_start(scheduler, &alarm->timer, delay_ms, ring_in_order);
            alarm->due_ms = scheduler->now_ms + MAX(delay_ms, 0);
            alarm->started = step;
        }
        assert_int_equal(scheduler_next_ms(scheduler), earliest(&world)->due_ms);
    }
}

static void yield(struct timer *timer)
{
    alarm_of(timer)->rings++;
    timer_start(&alarm_of(timer)->world->scheduler, timer, 0, yield);
}

TEST(a_timer_that_restarts_itself_waits_for_the_next_run)
{
    struct world world = {0};
    struct alarm alarm = {.world = &world};
    timer_start(&world.scheduler, &alarm.timer, 0, yield);
    for (int run = 1; run <= 3; run++) {
        scheduler_run(&world.scheduler);
        assert_int_equal(alarm.rings, run);
    }
}

static void repeat_thrice(struct timer *timer)
{
    if (++alarm_of(timer)->rings < 3)
        timer_soon(&alarm_of(timer)->world->scheduler, timer, repeat_thrice);
}

TEST(work_asked_for_soon_is_done_in_the_same_run)
{
    struct world world = {.scheduler.now_ms = 7};
    struct alarm alarm = {.world = &world};
    timer_start(&world.scheduler, &alarm.timer, 100, yield);
    timer_soon(&world.scheduler, &alarm.timer, repeat_thrice);
    timer_soon(&world.scheduler, &alarm.timer, repeat_thrice);
    assert_int_equal(scheduler_next_ms(&world.scheduler), 7);
    scheduler_run(&world.scheduler);
    assert_int_equal(alarm.rings, 3);
    assert_int_equal(scheduler_next_ms(&world.scheduler), NEVER);

    timer_soon(&world.scheduler, &alarm.timer, repeat_thrice);
    timer_stop(&alarm.timer);
    scheduler_run(&world.scheduler);
    assert_int_equal(alarm.rings, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_once_when_due_and_in_the_order_started),
        cmocka_unit_test(a_timer_that_restarts_itself_waits_for_the_next_run),
        cmocka_unit_test(work_asked_for_soon_is_done_in_the_same_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
