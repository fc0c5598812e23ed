// A plan loads with a sound graph, or is refused in words that are safe for a terminal.
#include "fuzz.h"
#include "loading.h"

#include "base/text.h"
#include "report/diagram.h"
#include "run/publisher.h"

static void require_sound(const Plan *plan) {
    for (uint32_t i = 0; i < plan->task_count; i++) {
        const Task *task = &plan->tasks[i];
        FUZZ_REQUIRE(task->file < plan->file_count);
        FUZZ_REQUIRE(task->is_join == (task->step_count == 0));
        for (uint32_t j = 0; j < task->need_count; j++)
            FUZZ_REQUIRE(task->needs[j].task < plan->task_count && task->needs[j].task != i);
        for (uint32_t j = 0; j < task->details->hold_count; j++)
            FUZZ_REQUIRE(task->details->holds[j] < plan->hold_count);
        for (uint32_t j = 0; j < task->step_count; j++)
            FUZZ_REQUIRE(task->steps[j].kind &&
                         (task->steps[j].spec || task->steps[j].details->call));
    }
}

static void draw(const Plan *plan) {
    Graph *graph = plan_graph_make(plan, true);
    Buffer drawing = {0};
    diagram_write(&drawing, graph, DIAGRAM_DOT);
    diagram_write(&drawing, graph, DIAGRAM_MERMAID);
    buffer_free(&drawing);
    graph_free(graph);
}

void fuzz_one(Slice input, Arena *arena) {
    Problems problems = {0};
    Plan *plan = loading_plan(input, input.len % 2, &problems, arena);
    if (plan) {
        require_sound(plan);
        draw(plan);
    }
    Buffer written = {0};
    problems_write(&written, &problems);
    Slice words = buffer_finish(&written, arena);
    FUZZ_REQUIRE(plan || words.len);
    FUZZ_REQUIRE(text_is_utf8(words) && !slice_contains(words, SLICE("\x1b")));
    plan_free(plan);
    problems_free(&problems);
}
