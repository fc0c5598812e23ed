#include "testing.h"

#include "report/text_report.h"

static Record *record;
static TextReport report;

static const GraphFile files[] = {{.name = {"orders", 6}, .path = {"orders.yaml", 11}}};
static const GraphStepDetails step_details;
static const GraphTaskDetails task_details;
static const GraphStep steps[] = {{.details = &step_details, .line = 7},
                                  {{"place it", 8}, &step_details, .line = 12}};
static GraphTask tasks[] = {
    {.name = {"login", 5}, .steps = steps, .step_count = 2, .details = &task_details},
    {.name = {"注文", 6}, .steps = steps, .step_count = 2, .details = &task_details},
};

static void start(TextOptions options) {
    record = record_new();
    report = text_report_make(options);
    record_listen(record, &report.listener);
    Arena arena = {0};
    Graph *graph = ARENA_NEW(&arena, Graph);
    *graph = (Graph){arena, files, tasks, .file_count = 1, .task_count = COUNT_OF(tasks)};
    record_apply(record, &(Event){.kind = EVENT_GRAPH, .graph = graph});
}

static int tear_down(void **state __attribute__((unused))) {
    record_free(record);
    text_report_free(&report);
    return 0;
}

static void change(uint32_t task, Nanos at, TaskChange to) {
    record_apply(record, &(Event){.kind = EVENT_TASK, .task = task, .at = at, .change = to});
}

static void pass(uint32_t task) {
    change(task, MILLISECOND, (TaskChange){.state = STATE_RUNNING});
    change(task, 3100 * MICROSECOND, (TaskChange){.state = STATE_PASSED, .requests = 1});
}

static void end(int signal) {
    record_apply(record, &(Event){.kind = EVENT_END, .at = 312 * MILLISECOND, .signal = signal});
}

static void end_task_with(StepResult *result, State state) {
    result->state = state;
    change(0, 0, (TaskChange){.state = STATE_RUNNING});
    record_apply(record, &(Event){.kind = EVENT_STEP, .step = result});
    change(0, MILLISECOND, (TaskChange){.state = state, .requests = 3});
}

static Slice output(void) {
    return buffer_slice(&report.pending);
}

static Transcript *exchange_with(int status, Slice body) {
    Transcript *transcript = transcript_new("http");
    transcript->verb = SLICE("GET");
    transcript->target = SLICE("http://h/");
    transcript->outcome = (CallOutcome){status != 0, status, SLICE("HTTP/1.1"), SLICE("Why")};
    transcript->timing.connects = true;
    transcript_add_part(transcript, DIRECTION_SENT);
    transcript_add_part(transcript, DIRECTION_RECEIVED)->body =
        (Body){.bytes = body, .size = body.len};
    transcript->timing.phases[PHASE_TOTAL] = MILLISECOND / 2;
    return transcript;
}

static StepResult *showing(Transcript *const *transcripts, size_t count) {
    StepResult *result = step_result_new(0);
    step_result_show(result, transcripts, count);
    for (size_t i = 0; i < count; i++)
        transcript_release(transcripts[i]);
    return result;
}

static void assert_shows(const char *expected) {
    if (!slice_contains(output(), slice_of(expected)))
        fail_msg("no \"%s\" in \"%.*s\"", expected, SLICE_ARG(output()));
}

TEST(the_right_column_is_placed_by_display_width) {
    start((TextOptions){.verbosity = VERBOSITY_NORMAL});
    pass(1);
    change(0, 0, (TaskChange){.state = STATE_SKIPPED, .cause = CAUSE_FAIL_FAST, .subject = 1});
    end(0);
    assert_slice_equal(
        output(),
        "PASS  注文                                                        2.1ms\n"
        "SKIP  login                                                       --fail-fast after 注文\n"
        "\n"
        "summary  2 tasks: 1 passed, 0 failed, 0 errored, 1 skipped; 1 request; 312ms\n");
    assert_true(record_passed(record));
}

TEST(colour_does_not_move_the_right_column) {
    start((TextOptions){.verbosity = VERBOSITY_NORMAL, .color = true});
    pass(0);
    assert_slice_equal(
        output(), "\x1b[32mPASS\x1b[0m  login"
                  "                                                       \x1b[2m2.1ms\x1b[0m\n");
}

TEST(a_cancelled_task_is_counted_and_fails_the_run) {
    start((TextOptions){.verbosity = VERBOSITY_NORMAL});
    pass(1);
    change(0, 0, (TaskChange){.state = STATE_CANCELLED, .cause = CAUSE_INTERRUPTED});
    end(2);
    assert_shows("CANCEL login                                                      interrupted\n");
    assert_shows(" 0 skipped, 1 cancelled; ");
    assert_false(record_passed(record));
}

TEST(a_run_in_which_every_task_is_skipped_does_not_pass) {
    start((TextOptions){.verbosity = VERBOSITY_QUIET});
    change(0, 0, (TaskChange){.state = STATE_SKIPPED});
    change(1, 0, (TaskChange){.state = STATE_SKIPPED});
    end(0);
    assert_slice_equal(
        output(),
        "summary  2 tasks: 0 passed, 0 failed, 0 errored, 2 skipped; 0 requests; 312ms\n");
    assert_false(record_passed(record));
}

TEST(a_task_is_ready_when_it_first_waits) {
    start((TextOptions){.verbosity = VERBOSITY_QUIET});
    change(0, 5, (TaskChange){.state = STATE_WAITING, .wait = WAIT_HOLD});
    change(0, 6, (TaskChange){.state = STATE_WAITING, .wait = WAIT_SLOT});
    change(0, 7, (TaskChange){.state = STATE_RUNNING});
    assert_int_equal(record->runs[0].ready_at, 5);
    assert_int_equal(record->runs[0].started_at, 7);
    assert_int_equal(record->runs[0].ended_at, -1);
    assert_int_equal(record->totals.tasks[STATE_WAITING], 1);
}

TEST(a_step_that_sent_nothing_shows_only_its_error) {
    start((TextOptions){.verbosity = VERBOSITY_QUIET});
    StepResult *result = step_result_new(1);
    result->error = SLICE("bad \x1b[2J");
    end_task_with(result, STATE_ERRORED);
    assert_slice_equal(
        output(),
        "ERROR login › step 2 place it                                     orders.yaml:12\n"
        "\n"
        "  error   bad \\x1b[2J\n"
        "\n");
}

TEST(retries_hops_and_a_deadline_are_told_in_order) {
    start((TextOptions){.verbosity = VERBOSITY_QUIET});
    const Field location = {SLICE("Location"), SLICE("/next?token=x")};
    Transcript *call[] = {exchange_with(503, SLICE("")), exchange_with(302, SLICE("")),
                          exchange_with(0, SLICE(""))};
    call[0]->role = ROLE_RETRIED;
    call[1]->role = ROLE_REDIRECT;
    call[1]->parts[1].fields = (Fields){&location, 1};
    call[2]->failure = (Failure){FAILURE_DEADLINE, ACTIVITY_WAITING, SLICE("too late")};
    StepResult *result = showing(call, COUNT_OF(call));
    result->retries = 1;
    result->error = call[2]->failure.words;
    end_task_with(result, STATE_ERRORED);
    end(0);
    assert_slice_equal(
        output(),
        "ERROR login › step 1                                              orders.yaml:7\n"
        "\n"
        "  retried GET http://h/ 503 Why\n"
        "  redirect GET http://h/ 302 /next?token=«secret»\n"
        "  GET http://h/                                                   no response\n"
        "\n"
        "  error   too late\n"
        "\n"
        "  timing  dns n/a  connect n/a  tls n/a  ttfb n/a  total 0.5ms  (new connection)"
        "  deadline hit waiting for first byte\n"
        "\n"
        "summary  2 tasks: 0 passed, 0 failed, 1 errored, 0 skipped; 3 requests; 312ms\n"
        "retried  login › step 1 (1 retry)\n");
}

TEST(headers_are_sorted_and_joined_and_each_body_line_is_marked) {
    start((TextOptions){.verbosity = VERBOSITY_QUIET});
    const Field headers[] = {
        {SLICE("X-B"), SLICE("2")}, {SLICE("A"), SLICE("")}, {SLICE("x-b"), SLICE("1")}};
    Transcript *transcript = exchange_with(200, SLICE("one\r\n\n\ttwo\a\n"));
    transcript->parts[1].fields = (Fields){headers, COUNT_OF(headers)};
    transcript->parts[1].decoded = true;
    transcript->parts[1].wire_size = 9;
    end_task_with(showing(&transcript, 1), STATE_FAILED);
    assert_shows("    < a:\n    < x-b: 2, 1\n    < one\n    <\n    < \\ttwo\\x07\n"
                 "    (gzip: 9 bytes on the wire, 12 decoded)\n\n");
}

TEST(files_and_binary_bodies_are_shown_by_size_and_hash) {
    start((TextOptions){.verbosity = VERBOSITY_QUIET});
    const BodyFile file = {SLICE("a.bin"), SLICE("beef"), 2, 3, SLICE("plans/a.bin")};
    Transcript *transcript = exchange_with(200, SLICE("\xff"));
    transcript->parts[0].body = (Body){.bytes = SLICE("<\n\0\1\2\n>"), .size = 7};
    transcript->parts[0].files = &file;
    transcript->parts[0].file_count = 1;
    end_task_with(showing(&transcript, 1), STATE_FAILED);
    assert_shows("    > <\n    > «file a.bin, 3 bytes, sha256 beef»\n    > >\n"
                 "    < «binary, 1 bytes, sha256 "
                 "a8100ae6aa1940d0b663bb31cd466142ebbdbd5187131b92d93818987832eb89»\n");
}

TEST(a_long_repeat_is_counted_by_status) {
    start((TextOptions){.verbosity = VERBOSITY_QUIET});
    StepResult *result = step_result_new(0);
    uint16_t *statuses = ARENA_ARRAY(&result->arena, uint16_t, 100000);
    for (size_t i = 2; i < 100000; i++)
        statuses[i] = 200;
    result->mode = STEP_PARALLEL;
    result->statuses = statuses;
    result->status_count = result->calls = 100000;
    end_task_with(result, STATE_ERRORED);
    assert_shows("\n  responses  ---×2 200×99998  (parallel, counted by status, 100000 sent)\n");
}

#define CASE(name) cmocka_unit_test_teardown(name, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_right_column_is_placed_by_display_width),
        CASE(colour_does_not_move_the_right_column),
        CASE(a_cancelled_task_is_counted_and_fails_the_run),
        CASE(a_run_in_which_every_task_is_skipped_does_not_pass),
        CASE(a_task_is_ready_when_it_first_waits),
        CASE(a_step_that_sent_nothing_shows_only_its_error),
        CASE(retries_hops_and_a_deadline_are_told_in_order),
        CASE(headers_are_sorted_and_joined_and_each_body_line_is_marked),
        CASE(files_and_binary_bodies_are_shown_by_size_and_hash),
        CASE(a_long_repeat_is_counted_by_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
