#include "scratch_arena.h"

#include "record/feed.h"

static Event graph_of_one_task(void) {
    Arena own = {0};
    Graph *graph = ARENA_NEW(&own, Graph);
    *graph = (Graph){.files = ARENA_NEW(&own, GraphFile),
                     .tasks = ARENA_NEW(&own, GraphTask),
                     .file_count = 1,
                     .task_count = 1};
    graph->arena = own;
    return (Event){.kind = EVENT_GRAPH, .graph = graph};
}

// The number of the task's run, once the feed has taken the event.
static uint32_t run_after(Feed *feed, Ring *events, Event event) {
    ring_push(events, &event);
    bell_wait(feed_bell(feed), BELL_FOREVER);
    uint32_t number = feed_lock(feed)->runs[0].number;
    feed_unlock(feed);
    return number;
}

TEST(a_rerun_shows_only_with_its_graph) {
    Record *record = record_new();
    Ring *events = ring_new(sizeof(Event));
    Bell end = bell_open();
    Feed *feed = feed_start(record, events, end);
    assert_int_equal(run_after(feed, events, graph_of_one_task()), 1);
    assert_int_equal(run_after(feed, events, (Event){.kind = EVENT_RERUN}), 1);
    Event graph = graph_of_one_task();
    ring_push(events, &graph);
    bell_ring(end);
    feed_free(feed);
    assert_int_equal(record->runs[0].number, 2);
    bell_close(end);
    ring_free(events);
    record_free(record);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_rerun_shows_only_with_its_graph)};
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
