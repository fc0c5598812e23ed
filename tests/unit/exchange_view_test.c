// The exchange screen with calls that are not HTTP.
#include "exchange_testing.h"

#include "tui/term/curses_library.h"
#include "tui/view.h"

static Transcript *call;
static Scene scene;
static View *view;
static Buffer screen_text;

// A record of one task that passed, with one call.
static int open_view(void **state __attribute__((unused))) {
    static GraphFile file;
    static const GraphStepDetails step_details;
    static const GraphTaskDetails task_details;
    static GraphStep step = {.details = &step_details};
    static GraphTask task;
    static Graph graph = {.files = &file, .tasks = &task, .file_count = 1, .task_count = 1};
    static KeptTranscript kept;
    static const RunDetails run_details = {.transcripts = {.items = &kept, .count = 1}};
    static TaskRun run;
    static Record record;
    call = kept.transcript = transcript_new("exec");
    call->verb = SLICE("exec");
    call->target = SLICE("make test");
    call->outcome.came = true;
    call->timing.phases[PHASE_TOTAL] = 1500 * MILLISECOND;
    task = (GraphTask){
        .name = SLICE("build"), .steps = &step, .step_count = 1, .details = &task_details};
    run = (TaskRun){.now.state = STATE_PASSED, .details = &run_details};
    record = (Record){.graph = &graph, .runs = &run, .scrubber = scrubber_new()};
    scrubber_add(record.scrubber, SLICE("pin"), SLICE("48151623"));
    scene_init(&scene, &record);
    view = exchange_view_new(&scene);
    return 0;
}

static int close_view(void **state __attribute__((unused))) {
    view->type->free(view);
    scrubber_free(scene.record->scrubber);
    scene_free(&scene);
    transcript_release(call);
    buffer_free(&screen_text);
    return 0;
}

static void add_part(Direction direction, const char *label, const char *body) {
    Part *part = transcript_add_part(call, direction);
    part->label = slice_of(label);
    part->has_body = true;
    part->body = body_copy(slice_of(body), &call->arena);
}

static bool shows(const char *text) {
    erase();
    view->type->draw(view, (Rect){0, 0, *curses.COLS, *curses.LINES});
    buffer_clear(&screen_text);
    for (int y = 0; y < *curses.LINES; y++) {
        char row[1024];
        mvinnstr(y, 0, row, sizeof row - 1);
        buffer_append_text(&screen_text, row);
    }
    return slice_contains(buffer_slice(&screen_text), slice_of(text));
}

static void a_call_without_parts_shows_no_body_and_no_phases(void **state __attribute__((unused))) {
    assert_true(shows("exec make test") && shows(" ok ") && shows("timing  total 1.5s"));
    assert_false(shows("response") || shows("Response") || shows("dns"));
}

static void the_cursor_reaches_each_part(void **state __attribute__((unused))) {
    add_part(DIRECTION_SENT, "stdin", "yes please");
    add_part(DIRECTION_RECEIVED, "stdout", "all built");
    add_part(DIRECTION_RECEIVED, "stderr", "bad pin 48151623");
    transcript_add_note(call, SLICE("folder"), SLICE("/srv"));
    assert_true(shows("> stdin  10 B") && shows("< stderr  16 B") && shows("folder: /srv"));
    assert_true(shows("ms  yes please") && shows("ms  all built") && !shows("48151623"));
    view->type->act(view, ACTION_DOWN);
    assert_true(shows("stdin   10 B"));
    view->type->act(view, ACTION_DOWN);
    assert_true(shows("stdout   9 B") && !shows("stdin   10 B"));
    view->type->act(view, ACTION_DOWN);
    assert_true(shows("stderr   16 B") && shows("bad pin «secret") && !shows("48151623"));

    view->type->act(view, ACTION_OPEN);
    Buffer path = {0};
    assert_true(view->type->copy(view, ACTION_COPY_PATH, &path));
    assert_true(slice_is(buffer_slice(&path), "stderr"));
    buffer_free(&path);
}

#define VIEW_TEST(test) cmocka_unit_test_setup_teardown(test, open_view, close_view)

int main(void) {
    setenv("LC_ALL", "C.UTF-8", 1);
    cell_use_locale();
    FILE *nowhere = fopen("/dev/null", "r+");
    if (!curses_open(&(Arena){0}, &(Error){0}))
        return 1;
    SCREEN *screen = newterm("vt100", nowhere, nowhere);
    resizeterm(24, 80);
    theme_use(NULL);
    const struct CMUnitTest tests[] = {
        VIEW_TEST(a_call_without_parts_shows_no_body_and_no_phases),
        VIEW_TEST(the_cursor_reaches_each_part),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    endwin();
    delscreen(screen);
    fclose(nowhere);
    return failures;
}
