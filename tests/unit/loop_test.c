#include "testing.h"

#include "loop/loop.h"

typedef struct {
    Timer timer;
    Timers *timers;
    unsigned fired;
} Counter;

static void count(Timer *timer) {
    ((Counter *)timer)->fired++;
}

static void count_and_ask_again(Timer *timer) {
    count(timer);
    timers_set(((Counter *)timer)->timers, timer, TIMER_SOON);
}

TEST(a_timer_that_is_always_due_keeps_no_deadline_from_firing) {
    Timers timers = {0};
    Counter flood = {.timer.fire = count_and_ask_again, .timers = &timers};
    Counter deadline = {.timer.fire = count};
    timers_set(&timers, &flood.timer, TIMER_SOON);
    timers_set(&timers, &deadline.timer, 5);
    timers_fire_due(&timers, 10);
    assert_int_equal(deadline.fired, 1);
    assert_int_equal(flood.fired, 1);
    timers_fire_due(&timers, 20);
    assert_int_equal(flood.fired, 2);
    timers_free(&timers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timer_that_is_always_due_keeps_no_deadline_from_firing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
