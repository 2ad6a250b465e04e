#include "cli/bench_histogram.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/tree.h"
#include "unit/unit.h"

enum {
    VALUES_MAX = 3000
};

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(ranks_of_merged_histograms_are_those_of_the_sorted_values_to_within_a_step)
{
    static uint64_t values[VALUES_MAX];
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random random = {seed};
        struct histogram *parts = memory_zeroed(3, sizeof *parts);
        size_t count = 1 + random_below(&random, VALUES_MAX);
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t shift = random_below(&random, 64);
            sum += values[i] = random_next(&random) >> shift;
            histogram_add(&parts[random_below(&random, 3)], values[i]);
        }
        histogram_merge(&parts[0], &parts[1]);
        histogram_merge(&parts[0], &parts[2]);
        qsort(values, count, sizeof *values, ascending);
        assert_int_equal(parts[0].count, count);
        assert_int_equal(parts[0].sum, sum);
        assert_int_equal(histogram_rank(parts, 1000), values[count - 1]);
        size_t place = 0;
        for (unsigned thousandths = 1; thousandths < 1000; thousandths += 37) {
            while ((place + 1) * 1000 < count * thousandths)
                place++;
            uint64_t given = histogram_rank(parts, thousandths);
            assert_true(given >= values[place] && given - values[place] <= values[place] / 128);
        }
        free(parts);
    }
}

TEST(the_extremes_have_buckets)
{
    struct histogram *histogram = NEW(struct histogram);
    assert_int_equal(histogram_rank(histogram, 500), 0);
    histogram_add(histogram, 0);
    histogram_add(histogram, UINT64_MAX);
    assert_int_equal(histogram_rank(histogram, 500), 0);
    assert_int_equal(histogram_rank(histogram, 501), UINT64_MAX);
    free(histogram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            ranks_of_merged_histograms_are_those_of_the_sorted_values_to_within_a_step),
        cmocka_unit_test(the_extremes_have_buckets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
