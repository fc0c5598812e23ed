// A call in flight as the record holds it, with the test as its server.
#include "testing.h"

#include "base/file.h"
#include "plan/load/loader.h"
#include "run/engine.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    Arena arena;
    Engine *engine;
    Record *record;
    int listener, connection;
    size_t waiting_snapshots;
} Run;

static Plan *load(int port, Nanos timeout) {
    int file = memfd_create("plan", 0);
    dprintf(file,
            "tasks: [{name: t, steps: [{http: {method: POST, url: 'http://127.0.0.1:%d/a', "
            "body: ping}, assert: [status == 200]}]}]",
            port);
    char path[64];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    const LoadOptions options = {.paths = (const char *[]){path},
                                 .path_count = 1,
                                 .run_id = SLICE("run"),
                                 .default_timeout = timeout};
    Problems problems = {0};
    Plan *plan = loader_load(&options, &problems);
    assert_non_null(plan);
    problems_free(&problems);
    close(file);
    return plan;
}

static void start(Run *run, Nanos timeout) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    *run = (Run){.record = record_new(), .listener = socket(AF_INET, SOCK_STREAM, 0)};
    assert_int_equal(bind(run->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(run->listener, 1), 0);
    getsockname(run->listener, (struct sockaddr *)&address, &size);
    static const EngineOptions options = {.calls.jobs = 1,
                                          .keep = {.transcripts = true, .progress = true}};
    run->engine = engine_new(&options, &run->arena, &(Error){0});
    engine_start(run->engine, load(ntohs(address.sin_port), timeout));
    run->connection = accept(run->listener, NULL, NULL);
}

static bool take_event(Run *run) {
    Event event;
    Ring *events = engine_events(run->engine);
    if (!ring_wait(events, 0) || !ring_pop(events, &event, 1))
        return false;
    run->waiting_snapshots += event.kind == EVENT_PROGRESS && event.progress.snapshot &&
                              event.progress.activity == ACTIVITY_WAITING;
    record_apply(run->record, &event);
    return true;
}

static const Transcript *await(Run *run, Activity activity, size_t received) {
    for (;;) {
        assert_true(take_event(run));
        const Progress *progress = &run->record->runs[0].details->progress;
        if (progress->snapshot && progress->activity == activity &&
            transcript_response(progress->snapshot)->body.size == received)
            return progress->snapshot;
    }
}

static void answer(const Run *run, Slice bytes) {
    assert_true(file_write_all(run->connection, bytes));
}

static void finish(Run *run, State state) {
    while (take_event(run))
        continue;
    assert_int_equal(run->record->runs[0].now.state, state);
    engine_free(run->engine);
    record_free(run->record);
    close(run->connection);
    close(run->listener);
    arena_free(&run->arena);
}

TEST(a_call_shows_what_has_come_until_it_ends) {
    Run run;
    start(&run, 60 * SECOND);
    const Transcript *call = await(&run, ACTIVITY_WAITING, 0);
    assert_slice_equal(call->verb, "POST");
    assert_slice_equal(transcript_request(call)->body.bytes, "ping");
    assert_false(call->outcome.came);
    assert_in_range(call->timing.deadline - call->timing.started, 50 * SECOND, 60 * SECOND);

    answer(&run, SLICE("HTTP/1.1 200 OK\r\nContent-Length: 10000\r\n\r\npong"));
    call = await(&run, ACTIVITY_READING, 4);

    assert_int_equal(call->outcome.code, 200);
    assert_slice_equal(fields_find(transcript_response(call)->fields, SLICE("content-length")),
                       "10000");
    assert_slice_equal(transcript_response(call)->body.bytes, "pong");
    assert_true(body_is_partial(transcript_response(call)->body));

    answer(&run, arena_format(&run.arena, "%09995d", 0));
    call = await(&run, ACTIVITY_READING, 9999);
    assert_int_equal(transcript_response(call)->body.bytes.len, TRANSCRIPT_SMALL_BODY);

    answer(&run, SLICE("!"));
    while (run.record->requests == 0)
        assert_true(take_event(&run));
    assert_null(run.record->runs[0].details->progress.snapshot);
    finish(&run, STATE_PASSED);
}

TEST(whole_secrets_are_known_before_the_snapshot_that_holds_them) {
    Run run;
    start(&run, 60 * SECOND);
    const Slice body = SLICE("{\"token\":\"first-token-1234\",\"password\":\"usual-prefix-");
    answer(&run,
           arena_format(
               &run.arena,
               "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
               body.len + 3, body.data));
    await(&run, ACTIVITY_READING, body.len);
    assert_true(scrubber_finds(run.record->scrubber, SLICE(""), SLICE("first-token-1234")));
    assert_false(scrubber_finds(run.record->scrubber, SLICE(""), SLICE("usual-prefix-")));
    answer(&run, SLICE("9\"}"));
    finish(&run, STATE_PASSED);
}

TEST(a_call_that_stands_still_is_not_published_again) {
    Run run;
    start(&run, 400 * MILLISECOND);
    finish(&run, STATE_ERRORED);
    assert_in_range(run.waiting_snapshots, 0, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_shows_what_has_come_until_it_ends),
        cmocka_unit_test(whole_secrets_are_known_before_the_snapshot_that_holds_them),
        cmocka_unit_test(a_call_that_stands_still_is_not_published_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
