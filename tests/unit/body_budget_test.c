#include "testing.h"

#include "record/record.h"

enum { TASK_COUNT = 4, BODY_SIZE = 100, BODIES_KEPT = 3 };

static Record *record;

static int set_up(void **state __attribute__((unused))) {
    static GraphTask tasks[TASK_COUNT];
    record = record_new();
    record_retain(record, (size_t)BODIES_KEPT * BODY_SIZE);
    Arena arena = {0};
    Graph *graph = ARENA_NEW(&arena, Graph);
    *graph = (Graph){.arena = arena, .tasks = tasks, .task_count = TASK_COUNT};
    record_apply(record, &(Event){.kind = EVENT_GRAPH, .graph = graph});
    return 0;
}

static int tear_down(void **state __attribute__((unused))) {
    record_free(record);
    return 0;
}

static void change(uint32_t task, State state) {
    record_apply(record, &(Event){.kind = EVENT_TASK, .task = task, .change = {.state = state}});
}

static void receive(uint32_t task, size_t size) {
    static const char bytes[(BODIES_KEPT + 1) * BODY_SIZE];
    Transcript *transcript = transcript_new("http");
    transcript->outcome = (CallOutcome){.came = true, .code = 200};
    transcript_add_part(transcript, DIRECTION_RECEIVED)->body =
        (Body){.bytes = {bytes, size}, .size = size};
    change(task, STATE_RUNNING);
    record_apply(record, &(Event){.kind = EVENT_TRANSCRIPT, .task = task, .sent = {0, transcript}});
}

static void run(uint32_t task, State state) {
    receive(task, BODY_SIZE);
    change(task, state);
}

// A word for each task: K for a body that is kept, and - for one that is gone.
static void assert_kept(const char *expected) {
    Buffer kept = {0};
    for (const TaskRun *task = record->runs; task < record->runs + TASK_COUNT; task++) {
        for (size_t i = 0; i < task->details->transcripts.count; i++)
            buffer_append_byte(
                &kept,
                transcript_response(task->details->transcripts.items[i].transcript)->body.bytes.len
                    ? 'K'
                    : '-');
        buffer_append_byte(&kept, ' ');
    }
    assert_slice_equal(slice_trim(buffer_slice(&kept)), expected);
    buffer_free(&kept);
}

TEST(bodies_that_fill_the_budget_exactly_are_all_kept) {
    for (uint32_t task = 0; task < BODIES_KEPT; task++)
        run(task, STATE_PASSED);
    assert_kept("K K K");
    assert_int_equal(record->budget.dropped, 0);
}

TEST(passed_tasks_lose_theirs_first_then_running_ones_and_failed_ones_last) {
    run(0, STATE_FAILED);
    run(1, STATE_PASSED);
    run(2, STATE_PASSED);
    receive(3, BODY_SIZE);
    assert_kept("K - K K");
    receive(3, BODY_SIZE);
    assert_kept("K - - KK");
    receive(3, BODY_SIZE);
    assert_kept("K - - -KK");
    assert_int_equal(record->budget.dropped, 3);
    assert_int_equal(record->budget.used, BODIES_KEPT * BODY_SIZE);
}

TEST(a_body_past_the_whole_budget_goes_and_leaves_its_size_and_status) {
    receive(0, BODIES_KEPT * BODY_SIZE + 1);
    assert_kept("-");
    const Part *response =
        transcript_response(record->runs[0].details->transcripts.items[0].transcript);
    assert_int_equal(response->body.size, BODIES_KEPT * BODY_SIZE + 1);
    assert_int_equal(record->runs[0].details->transcripts.items[0].transcript->outcome.code, 200);
}

TEST(a_task_that_has_lost_every_body_can_lose_a_later_one) {
    receive(0, BODIES_KEPT * BODY_SIZE + 1);
    for (int i = 0; i <= BODIES_KEPT; i++)
        receive(0, BODY_SIZE);
    assert_kept("--KKK");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(bodies_that_fill_the_budget_exactly_are_all_kept),
        CASE(passed_tasks_lose_theirs_first_then_running_ones_and_failed_ones_last),
        CASE(a_body_past_the_whole_budget_goes_and_leaves_its_size_and_status),
        CASE(a_task_that_has_lost_every_body_can_lose_a_later_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
