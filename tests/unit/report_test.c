#include "testing.h"

#include "report/report.h"
#include "value/json.h"

enum { JUNIT, HAR, JSON, REPORT_COUNT };

static Record *record;
static Report *reports[REPORT_COUNT];

static int set_up(void **state __attribute__((unused))) {
    const ReportFormat *formats[] = {&junit_report, &har_report, &json_report};
    record = record_new();
    for (size_t i = 0; i < REPORT_COUNT; i++) {
        reports[i] = report_new(formats[i]);
        record_listen(record, &reports[i]->listener);
    }
    return 0;
}

static int tear_down(void **state __attribute__((unused))) {
    record_free(record);
    for (size_t i = 0; i < REPORT_COUNT; i++)
        report_free(reports[i]);
    return 0;
}

// `names` has a comma between tasks. One whose name starts with "login" yields a secret.
static void load(Slice names) {
    static const GraphFile file = {.name = {"p", 1}, .path = {"p.yaml", 6}};
    static const GraphStepDetails step_details;
    static const GraphTaskDetails task_details;
    static const GraphStep step = {.details = &step_details, .line = 7};
    Arena arena = {0};
    Graph *graph = ARENA_NEW(&arena, Graph);
    GraphTask *tasks = ARENA_ARRAY(&arena, GraphTask, names.len);
    *graph = (Graph){arena, &file, tasks, .file_count = 1};
    while (names.len) {
        Slice name = slice_split(&names, ',');
        tasks[graph->task_count++] =
            (GraphTask){name, .steps = &step, .step_count = 1, .details = &task_details,
                        .yields_secret = slice_starts_with(name, SLICE("login"))};
    }
    record_apply(record, &(Event){.kind = EVENT_GRAPH, .graph = graph});
}

static void change(uint32_t task, State state) {
    record_apply(record, &(Event){.kind = EVENT_TASK, .task = task, .change = {.state = state}});
}

static void start(uint32_t task, const char *url) {
    change(task, STATE_RUNNING);
    Transcript *transcript = transcript_new("http");
    transcript->verb = SLICE("GET");
    transcript->target = slice_of(url);
    transcript_add_part(transcript, DIRECTION_SENT);
    record_apply(record, &(Event){.kind = EVENT_TRANSCRIPT, .task = task, .sent = {0, transcript}});
}

// Every report then holds `url`, unless the task passed.
static void run(uint32_t task, const char *url, State state) {
    start(task, url);
    StepResult *result = step_result_new(0);
    result->state = state;
    result->error = slice_of(url);
    record_apply(record, &(Event){.kind = EVENT_STEP, .task = task, .step = result});
    change(task, state);
}

static void end(int signal) {
    record_apply(record, &(Event){.kind = EVENT_END, .signal = signal});
}

static bool holds(size_t report, const char *wanted) {
    char *text;
    size_t len;
    FILE *out = open_memstream(&text, &len);
    assert_true(report_write(reports[report], record, out));
    fclose(out);
    Arena arena = {0};
    Error error;
    assert_true(report == JUNIT || json_parse((Slice){text, len}, &arena, NULL, &error));
    bool found = strstr(text, wanted);
    arena_free(&arena);
    free(text);
    return found;
}

TEST(the_latest_run_wins_and_a_removed_task_vanishes) {
    load(SLICE("gone,again,kept"));
    run(0, "http://gone/", STATE_ERRORED);
    run(1, "http://first/", STATE_ERRORED);
    run(2, "http://kept/", STATE_ERRORED);
    end(0);
    for (size_t i = 0; i < REPORT_COUNT; i++)
        assert_true(holds(i, "http://gone/") && holds(i, "http://first/"));

    record_apply(record, &(Event){.kind = EVENT_RERUN, .task = 1});
    load(SLICE("kept,new,again"));
    run(2, "http://second/", STATE_ERRORED);
    change(1, STATE_SKIPPED);
    end(0);
    for (size_t i = 0; i < REPORT_COUNT; i++) {
        assert_true(holds(i, "http://kept/") && holds(i, "http://second/"));
        assert_false(holds(i, "gone") || holds(i, "http://first/"));
    }
}

TEST(a_run_with_no_end_is_no_pass_though_every_task_passed) {
    load(SLICE("a"));
    run(0, "http://a/", STATE_PASSED);
    assert_true(holds(JUNIT, "<error type=\"unfinished\""));
    assert_true(holds(HAR, "\"_outcome\":\"unfinished\""));
    assert_true(holds(JSON, "\"passed\":false,\"outcome\":\"unfinished\""));
    end(0);
    assert_false(holds(JUNIT, "<error"));
    assert_true(holds(JSON, "\"passed\":true,\"outcome\":\"passed\""));
}

TEST(nor_is_one_that_was_interrupted_between_tasks) {
    load(SLICE("a,b"));
    run(0, "http://a/", STATE_PASSED);
    change(1, STATE_SKIPPED);
    end(2);
    assert_true(holds(JUNIT, "<error type=\"interrupted\""));
}

TEST(nor_is_one_that_skipped_everything) {
    load(SLICE("a"));
    change(0, STATE_SKIPPED);
    end(0);
    assert_true(holds(JUNIT, "<error type=\"failed\" message=\"no task passed\""));
}

TEST(a_task_that_may_yield_a_secret_shows_nothing_before_its_end) {
    load(SLICE("login,other"));
    start(0, "http://login/");
    start(1, "http://other/");
    assert_true(holds(HAR, "http://other/"));
    assert_false(holds(HAR, "http://login/"));
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_latest_run_wins_and_a_removed_task_vanishes),
        CASE(a_run_with_no_end_is_no_pass_though_every_task_passed),
        CASE(nor_is_one_that_was_interrupted_between_tasks),
        CASE(nor_is_one_that_skipped_everything),
        CASE(a_task_that_may_yield_a_secret_shows_nothing_before_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
