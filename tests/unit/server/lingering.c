/* How long a flush may wait for company. */
#include "server/lingering.h"

#include "unit/unit.h"

static void a_stall_of_the_disk_does_not_make_later_flushes_wait_long(void **state)
{
    (void)state;
    struct loop loop;
    struct lingering lingering;
    struct error error;
    assert_true(loop_open(&loop, &error) && lingering_open(&lingering, &loop, &error));
    /* An end that is still to come keeps this test's own speed out of it. */
    struct commit_times times = {.usual_us = 60000000, .last_end_us = clock_us() + 60000000};
    assert_true(lingering_goes_on(&lingering, times, true));
    assert_false(lingering_goes_on(&lingering, times, false));
    times.last_end_us = clock_us() - 20000;
    assert_false(lingering_goes_on(&lingering, times, true));
    lingering_close(&lingering);
    loop_close(&loop);
}

static void a_crowd_that_never_stops_speaking_does_not_put_a_flush_off(void **state)
{
    (void)state;
    struct lingering lingering = {0};
    int turns = 0;
    do
        lingering_begin_turn(&lingering, 100);
    while (lingering_goes_on(&lingering, (struct commit_times){0}, true) && ++turns < 100);
    assert_in_range(turns, 1, 3);
    assert_false(lingering.looks_again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stall_of_the_disk_does_not_make_later_flushes_wait_long),
        cmocka_unit_test(a_crowd_that_never_stops_speaking_does_not_put_a_flush_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
