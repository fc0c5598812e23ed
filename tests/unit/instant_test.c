#include "testing.h"

#include "base/clock.h"

enum { ROUNDS = 5000 };

static uint64_t draw(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed >> 16;
}

// From the year 400 to about 9600, so that any duration may be added.
static Instant draw_instant(uint64_t *seed) {
    static const uint32_t precisions[] = {1, 1000, 1000000, 1000000000};
    uint32_t precision = precisions[draw(seed) % COUNT_OF(precisions)];
    int64_t seconds = (int64_t)(draw(seed) % 290000000000) - 49500000000;
    return (Instant){seconds, (uint32_t)(draw(seed) % SECOND) / precision * precision};
}

static void what_is_written_reads_back_and_no_part_of_it_does(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        Instant instant = draw_instant(&seed), read;
        Buffer text = {0};
        instant_write(&text, instant);
        assert_true(instant_parse(buffer_slice(&text), &read));
        assert_int_equal(instant_compare(read, instant), 0);
        assert_false(instant_parse(slice_take(buffer_slice(&text), draw(&seed) % text.len), &read));
        buffer_free(&text);
    }
}

static void subtracting_undoes_adding(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        Instant start = draw_instant(&seed), sum;
        Nanos duration = (Nanos)(draw(&seed) << draw(&seed) % 15) * (round % 2 ? 1 : -1), back = 0;
        assert_true(instant_add(start, duration, &sum));
        assert_true(sum.nanos < SECOND);
        assert_int_equal(instant_compare(sum, start), (duration > 0) - (duration < 0));
        assert_true(instant_subtract(sum, start, &back));
        assert_int_equal(back, duration);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_and_no_part_of_it_does),
        cmocka_unit_test(subtracting_undoes_adding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
