#include "scratch_arena.h"

#include "base/system.h"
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
    ring_push(events, &event, 0);
    wakeup_wait(feed_wakeup(feed), WAKEUP_FOREVER);
    uint32_t number = feed_lock(feed)->runs[0].number;
    feed_unlock(feed);
    return number;
}

TEST(a_rerun_shows_only_with_its_graph) {
    Record *record = record_new();
    Ring *events = ring_new();
    Feed *feed = feed_start(record, events);
    assert_int_equal(run_after(feed, events, graph_of_one_task()), 1);
    assert_int_equal(run_after(feed, events, (Event){.kind = EVENT_RERUN}), 1);
    Event graph = graph_of_one_task();
    ring_push(events, &graph, 0);
    ring_close(events);
    feed_free(feed);
    assert_int_equal(record->runs[0].number, 2);
    ring_free(events);
    record_free(record);
}

enum { FLOOD = 5 * RING_CAPACITY };

static void *flood(void *ring) {
    for (uint32_t i = 0; i < FLOOD; i++)
        ring_push(ring, &(Event){.task = i}, 1);
    ring_close(ring);
    return NULL;
}

TEST(a_full_ring_holds_its_writer_and_loses_nothing) {
    Ring *ring = ring_new();
    pthread_t writer = thread_start(flood, ring);
    while (ring_weight(ring) < RING_CAPACITY)
        sched_yield();
    uint32_t next = 0;
    while (ring_wait(ring, 0)) {
        Event events[7];
        size_t count = ring_pop(ring, events, 1 + next % COUNT_OF(events));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(events[i].task, next++);
    }
    assert_int_equal(next, FLOOD);
    pthread_join(writer, NULL);
    ring_free(ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rerun_shows_only_with_its_graph),
        cmocka_unit_test(a_full_ring_holds_its_writer_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
