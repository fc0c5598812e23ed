#include "record/regraph.h"

// A run is shown with the steps that it ran, whatever the plan says now.
static void keep_old_steps(GraphTask *task, const GraphTask *old, Arena *arena) {
    GraphStep *steps = ARENA_COPY_ARRAY(arena, old->steps, old->step_count);
    for (uint32_t i = 0; i < old->step_count; i++) {
        steps[i].name = arena_copy(arena, steps[i].name);
        steps[i].line += task->line - old->line;
    }
    task->steps = steps;
    task->step_count = old->step_count;
    task->fingerprint = old->fingerprint;
}

static void follow_lines(StepResult *result, uint32_t shift) {
    for (size_t i = 0; i < result->verdict_count; i++)
        result->verdicts[i].line += shift;
    result->error_line += result->error_line ? shift : 0;
}

static void carry_over(TaskRun *run, GraphTask *task, const GraphTask *old, Graph *graph,
                       const uint32_t *successors) {
    run->is_stale = run->started_at >= 0 &&
                    (task->fingerprint != old->fingerprint || task->step_count != old->step_count);
    run->has_stale_requests = run->is_stale && (task->fingerprint ^ old->fingerprint) >> 32;
    if (run->is_stale)
        keep_old_steps(task, old, &graph->arena);
    for (size_t i = 0; i < run->steps.count; i++) {
        uint32_t step = run->steps.items[i]->step;
        follow_lines(run->steps.items[i], task->steps[step].line - old->steps[step].line);
    }
    if (run->now.state == STATE_WAITING)
        run->now.wait = WAIT_TASKS;
    if (cause_names_task(run->now.cause)) {
        run->now.subject = successors[run->now.subject];
        if (run->now.subject == GRAPH_NO_TASK)
            run->now = (TaskChange){.state = run->now.state};
    }
}

static void move_retried(Record *record, const uint32_t *successors) {
    size_t kept = 0;
    for (size_t i = 0; i < record->retried.count; i++) {
        Retried retried = record->retried.items[i];
        if (retried.run != record->runs[retried.task].number)
            continue;
        retried.task = successors[retried.task];
        if (retried.task != GRAPH_NO_TASK)
            record->retried.items[kept++] = retried;
    }
    record->retried.count = kept;
}

static void move_finished(Record *record, const uint32_t *successors) {
    size_t kept = 0;
    for (size_t i = 0; i < record->finished.count; i++) {
        uint32_t old = record->finished.items[i];
        if (successors[old] != GRAPH_NO_TASK && state_is_final(record->runs[old].now.state))
            record->finished.items[kept++] = successors[old];
    }
    record->finished.count = kept;
}

static void move_runs(Record *record, Graph *graph, TaskRun *runs) {
    uint32_t *successors = graph_match(record->graph, graph);
    move_retried(record, successors);
    move_finished(record, successors);
    for (uint32_t old = 0; old < record->graph->task_count; old++) {
        uint32_t task = successors[old];
        if (task == GRAPH_NO_TASK) {
            task_run_empty(&record->runs[old]);
            continue;
        }
        runs[task] = record->runs[old];
        carry_over(&runs[task], &graph->tasks[task], &record->graph->tasks[old], graph, successors);
    }
    free(successors);
}

void regraph(Record *record, Graph *graph) {
    TaskRun *runs = MEMORY_ARRAY(TaskRun, graph->task_count);
    if (record->graph)
        move_runs(record, graph, runs);
    free(record->runs);
    graph_free(record->graph);
    record->runs = runs;
    record->graph = graph;
    record->graph_count++;
    record->totals = (Totals){0};
    record->transcripts = record->held_back = 0;
    for (TaskRun *run = runs; run < runs + graph->task_count; run++) {
        if (run->number == 0) {
            *run = task_run_make(record->id_count++, 1);
            run->asked_at = record->graph_count > 1 ? record->elapsed : 0;
        }
        run->is_held_back = false;
        if (graph->tasks[run - runs].is_join)
            continue;
        record->totals.all++;
        record->totals.tasks[run->now.state]++;
        record->totals.requests += run->now.requests;
        record->transcripts += run->transcripts_heard;
    }
    body_budget_recount(record);
}
