#include "report/json_report.h"

#include "report/coverage_report.h"
#include "report/json_field.h"
#include "report/json_rescrub.h"
#include "report/json_step.h"
#include "report/task_text.h"

static void hear(Report *report, Printer *printer, const Record *record, const Event *event) {
    if (event->kind != EVENT_TASK || !state_is_final(event->change.state))
        return;
    const TaskRun *run = &record->runs[event->task];
    printer_words(printer, "[");
    for (size_t i = 0; i < run->steps.count; i++) {
        const StepResult *result = run->steps.items[i];
        json_step_print(printer, &record->graph->tasks[event->task].steps[result->step], result);
    }
    printer_words(printer, "]");
    spool_commit(&report->spool, run, event->at);
}

static const char *state_word(State state) {
    return state_is_final(state) ? state_name(state) : "unfinished";
}

static void print_reason(Printer *printer, const Graph *graph, TaskChange now) {
    if (now.cause == CAUSE_NONE) {
        json_field(printer, "reason", "null");
        return;
    }
    task_text_print_cause(&(Printer){.out = printer_scratch(printer)}, graph, now);
    json_field_string(printer, "reason", buffer_slice(&printer->scratch));
}

static void print_identity(Printer *printer, const Graph *graph, uint32_t index) {
    const GraphTask *task = &graph->tasks[index];
    json_field_string(printer, "name", task->name);
    json_field_string(printer, "plan", graph->files[task->file].name);
    json_field_string(printer, "file", graph->files[task->file].path);
    json_field_count(printer, "line", task->line);
    if (task->row_line) {
        json_field_string(printer, "rowFile", task->row_path);
        json_field_count(printer, "rowLine", task->row_line);
    }
    json_field(printer, "needs", "[");
    for (uint32_t i = 0; i < task->need_count; i++)
        json_field_string(printer, NULL, graph->tasks[task->needs[i].task].name);
    printer_words(printer, "]");
}

static void print_run(Printer *printer, const Graph *graph, const TaskRun *run) {
    bool ran = run->started_at >= 0 && run->ended_at >= 0;
    json_field_word(printer, "state", state_word(run->now.state));
    print_reason(printer, graph, run->now);
    json_field_count(printer, "run", run->number);
    json_field_boolean(printer, "stale", run->is_stale);
    json_field_count(printer, "requests", run->now.requests);
    json_field_duration(printer, "startMs", run->started_at, "null");
    json_field_duration(printer, "durationMs", ran ? report_task_duration(run) : -1, "null");
}

static void print_tasks(Report *report, Printer *printer, const Record *record) {
    const SpoolEntry **steps = spool_index(&report->spool, record);
    json_field(printer, "tasks", "[");
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        if (record->graph->tasks[task].is_join)
            continue;
        const TaskRun *run = &record->runs[task];
        json_field_line(printer);
        print_identity(printer, record->graph, task);
        print_run(printer, record->graph, run);
        json_field(printer, "steps", steps[run->id] ? "" : "[]");
        if (steps[run->id])
            report_read_entry(report, steps[run->id], json_rescrub_steps, printer->out);
        printer_words(printer, "}");
        report_flush(report, printer);
    }
    printer_words(printer, "\n]");
    free(steps);
}

static void print_summary(Printer *printer, const Record *record) {
    const uint32_t *tasks = record->totals.tasks;
    json_field(printer, "summary", "{");
    json_field_count(printer, "tasks", record->totals.all);
    for (State state = STATE_PASSED; state < STATE_COUNT; state++)
        json_field_count(printer, state_name(state), tasks[state]);
    json_field_count(printer, "unfinished", tasks[STATE_WAITING] + tasks[STATE_RUNNING]);
    json_field_count(printer, "requests", record->totals.requests);
    printer_words(printer, "}");
}

static void write_json(Report *report, Printer *printer, const Record *record) {
    RunOutcome outcome = report_outcome(record);
    printer_words(printer, json_report.opening);
    printer_words(printer, "\"" VERO_VERSION "\"");
    json_field_string(printer, "runId", record->graph->run_id);
    json_field_boolean(printer, "passed", outcome == RUN_PASSED);
    json_field_word(printer, "outcome", report_outcome_name(outcome));
    json_field_date(printer, "started", report->started);
    json_field_duration(printer, "durationMs", record->elapsed, "null");
    print_summary(printer, record);
    coverage_report_json(printer, record);
    print_tasks(report, printer, record);
    printer_words(printer, "}\n");
}

const ReportFormat json_report = {
    {.passed_steps = true, .passed_calls = true, .passed_values = true},
    hear,
    write_json,
    "{\"format\":1,\"vero\":"};
