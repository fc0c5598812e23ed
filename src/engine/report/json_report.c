// The summary, coverage, tasks, steps and verdicts as JSON.
#include "report/json_report.h"

#include "record/coverage.h"
#include "record/listed_status.h"
#include "report/step_text.h"
#include "report/text_report.h"
#include "report/transcript_text.h"
#include "value/json.h"

// What is no longer JSON, because it was cut or a number in it is hidden, becomes a string.
static void add_value(JsonNode values, const Piece *piece) {
    Printer *printer = values.tree->printer;
    scrubber_write_value(printer->scrubber, printer_scratch(printer), piece->key, piece->text);
    Slice text = buffer_slice(&printer->scratch);
    bool is_json = json_parse(text, &values.tree->arena, NULL, &(Error){0});
    json_tree_scrubbed(values, NULL, text, is_json ? TEXT_AS_JSON : TEXT_AS_STRING);
}

static void add_line(JsonNode object, const ExplanationLine *line) {
    Printer *printer = object.tree->printer;
    Buffer *out = printer->out, text = {0};
    printer->out = &text;
    step_text_print_explanation(printer, line);
    printer->out = out;
    json_tree_scrubbed(object, "text", buffer_slice(&text), TEXT_AS_STRING);
    buffer_free(&text);
    JsonNode values = json_tree_list(object, "values");
    for (uint32_t i = 0; i < line->piece_count; i++)
        if (line->pieces[i].kind == PIECE_VALUE)
            add_value(values, &line->pieces[i]);
}

void json_report_add_verdict(JsonNode object, const Verdict *verdict) {
    json_tree_word(object, "kind", step_text_check_name(verdict->kind));
    json_tree_count(object, "number", verdict->number);
    json_tree_count(object, "line", verdict->line);
    json_tree_text(object, "source", slice_trim(verdict->source));
    json_tree_word(object, "outcome", step_text_outcome_name(verdict->explanation.outcome));
}

static void add_explained_verdict(JsonNode object, const Verdict *verdict) {
    json_report_add_verdict(object, verdict);
    JsonNode lines = json_tree_list(object, "explanation");
    for (size_t i = 0; i < verdict->explanation.line_count; i++)
        add_line(json_tree_object(lines, NULL), &verdict->explanation.lines[i]);
}

static void add_code(JsonNode parent, const char *key, int code, bool came) {
    if (came)
        json_tree_count(parent, key, (uint64_t)code);
    else
        json_tree_null(parent, key);
}

static void add_listed_status(JsonNode parent, const char *key, unsigned status) {
    const int code = listed_status_code(status);
    if (code < 0 && status != LISTED_NO_RESPONSE)
        json_tree_word(parent, key, status == LISTED_OK ? "ok" : "error");
    else
        add_code(parent, key, code, code >= 0);
}

static void add_optional(JsonNode parent, const char *key, Slice text) {
    if (text.len)
        json_tree_text(parent, key, text);
    else
        json_tree_null(parent, key);
}

static void add_target(JsonNode object, const char *key, const Transcript *transcript) {
    Printer *printer = object.tree->printer;
    scrubber_write_url(printer->scrubber, printer_scratch(printer), transcript->target);
    json_tree_scrubbed(object, key, buffer_slice(&printer->scratch), TEXT_AS_STRING);
}

static void add_timing(JsonNode object, const Timing *timing) {
    if (timing->connects)
        json_tree_boolean(object, "reusedConnection", timing->reused);
    JsonNode phases = json_tree_object(object, "timingMs");
    for (Phase phase = timing->connects ? 0 : PHASE_TOTAL; phase < PHASE_COUNT; phase++)
        json_tree_duration(phases, phase_name(phase), timing->phases[phase]);
}

static void add_exchange(JsonNode object, const Transcript *transcript) {
    json_tree_name(object, "method", transcript->verb);
    add_target(object, "url", transcript);
    add_code(object, "status", transcript->outcome.code, transcript->outcome.came);
    json_tree_count(object, "bodyBytes", transcript_response(transcript)->body.size);
    add_timing(object, &transcript->timing);
}

void json_report_add_part(JsonNode object, const Part *part) {
    json_tree_word(object, "direction", part->direction == DIRECTION_SENT ? "sent" : "received");
    add_optional(object, "label", part->label);
    json_tree_duration(object, "atMs", part->at);
    json_tree_fields(object, "fields", part->fields);
    json_tree_count(object, "bodyBytes", part->body.size);
}

void json_report_add_call(JsonNode object, const Transcript *transcript) {
    json_tree_name(object, "kind", transcript->kind);
    json_tree_name(object, "verb", transcript->verb);
    add_target(object, "target", transcript);
    add_code(object, "code", transcript->outcome.code, transcript->outcome.came);
    add_optional(object, "reason", transcript->outcome.reason);
    add_timing(object, &transcript->timing);
}

static void add_transcript(JsonNode object, const Transcript *transcript) {
    json_report_add_call(object, transcript);
    json_tree_fields(object, "notes", transcript->notes);
    JsonNode parts = json_tree_list(object, "parts");
    for (size_t i = 0; i < transcript->part_count; i++)
        json_report_add_part(json_tree_object(parts, NULL), &transcript->parts[i]);
}

static void add_backgrounds(JsonNode object, const StepResult *result) {
    const size_t count = step_result_count_backgrounds(result);
    if (count == 0)
        return;
    Printer *printer = object.tree->printer;
    JsonNode list = json_tree_list(object, "background");
    for (size_t i = 0; i < count; i++) {
        const Transcript *command = result->shown[i];
        JsonNode item = json_tree_object(list, NULL);
        add_transcript(item, command);
        scrubber_write_body(printer->scrubber, printer_scratch(printer),
                            transcript_text_body(command, transcript_response(command), NULL),
                            SIZE_MAX);
        json_tree_scrubbed(item, "output", buffer_slice(&printer->scratch), TEXT_AS_STRING);
    }
}

static void add_renewed(JsonNode object, const Renewed *renewed, size_t count) {
    if (count == 0)
        return;
    JsonNode list = json_tree_list(object, "renewed");
    for (size_t i = 0; i < count; i++) {
        JsonNode item = json_tree_object(list, NULL);
        json_tree_name(item, "login", renewed[i].login);
        json_tree_count(item, "count", renewed[i].count);
    }
}

static void add_latency(JsonNode object, const Latency *latency) {
    json_tree_count(object, "responses", latency->responses);
    json_tree_count(object, "unanswered", latency->unanswered);
    json_tree_duration(object, "p50Ms", latency->responses ? latency->p50 : -1);
    json_tree_duration(object, "p95Ms", latency->responses ? latency->p95 : -1);
    json_tree_duration(object, "p99Ms", latency->responses ? latency->p99 : -1);
    json_tree_duration(object, "maxMs", latency->responses ? latency->max : -1);
}

void json_report_add_figures(JsonNode object, const StepResult *result) {
    const Figures *figures = result->figures;
    Buffer rate = {0};
    figures_write_rate(&rate, result->calls, figures->span);
    json_tree_raw(object, "rate", buffer_slice(&rate));
    buffer_free(&rate);
    add_latency(object, &figures->latency);
    if (!figures_are_of_load(figures))
        return;
    json_tree_duration(object, "lateMs", figures->late);
    json_tree_count(object, "kept", figures->kept_count);
    JsonNode statuses = json_tree_list(object, "statuses");
    for (size_t i = 0; i < figures->status_count; i++) {
        JsonNode item = json_tree_object(statuses, NULL);
        add_listed_status(item, "status", figures->statuses[i].status);
        json_tree_count(item, "count", figures->statuses[i].count);
    }
    json_tree_duration(object, "intervalMs", figures->interval);
    JsonNode intervals = json_tree_list(object, "intervals");
    for (size_t i = 0; i < figures->interval_count; i++)
        add_latency(json_tree_object(intervals, NULL), &figures->intervals[i]);
}

static void add_counts(JsonNode object, const StepResult *result) {
    json_tree_word(object, "mode", step_mode_name(result->mode));
    json_tree_count(object, "calls", result->calls);
    json_tree_count(object, "retries", result->retries);
    add_renewed(object, result->renewed, result->renewed_count);
    if (result->cut_bodies)
        json_tree_count(object, "cutBodies", result->cut_bodies);
    if (result->dropped_cookies)
        json_tree_count(object, "droppedCookies", result->dropped_cookies);
}

static void add_calls(JsonNode object, const StepResult *result) {
    JsonNode statuses = json_tree_list(object, "statuses");
    for (size_t i = 0; step_mode_repeats(result->mode) && i < result->status_count; i++)
        add_listed_status(statuses, NULL, result->statuses[i]);
    if (result->figures)
        json_report_add_figures(json_tree_object(object, "figures"), result);
    const Transcript *shown = result->shown_count ? result->shown[result->shown_count - 1] : NULL;
    if (shown && transcript_is_http(shown)) {
        add_exchange(json_tree_object(object, "exchange"), shown);
        return;
    }
    json_tree_null(object, "exchange");
    if (shown)
        add_transcript(json_tree_object(object, "transcript"), shown);
}

void json_report_add_step(JsonNode object, const GraphTask *task, const StepResult *result) {
    const GraphStep *step = &task->steps[result->step];
    json_tree_count(object, "number", result->is_when ? 0 : result->step + 1);
    add_optional(object, "name", result->is_when ? SLICE("when") : step->name);
    json_tree_count(object, "line", result->is_when ? result->error_line : step->line);
    if (!result->is_when && (step->details->caller || step->details->number))
        json_tree_word(object, "written_as", graph_step_number(task, result->step).text);
    if (!result->is_when && step->details->caller)
        json_tree_name(object, "flow", task->steps[step->details->caller - 1].details->flow);
    if (!result->is_when && step->details->path.len)
        json_tree_name(object, "file", step->details->path);
    json_tree_word(object, "state", state_name(result->state));
    add_optional(object, "error", result->error);
    add_counts(object, result);
}

static void add_whole_step(JsonNode object, const GraphTask *task, const StepResult *result) {
    json_report_add_step(object, task, result);
    add_calls(object, result);
    add_backgrounds(object, result);
    JsonNode verdicts = json_tree_list(object, "verdicts");
    for (size_t i = 0; i < result->verdict_count; i++)
        add_explained_verdict(json_tree_object(verdicts, NULL), &result->verdicts[i]);
}

// An entry is a task's steps, with a tree for each.
static void hear(Report *report, Printer *printer, const Record *record, const Event *event) {
    if (event->kind != EVENT_TASK || !state_is_final(event->change.state))
        return;
    const TaskRun *run = &record->runs[event->task];
    for (size_t i = 0; i < run->details->steps.count; i++) {
        JsonTree tree;
        printer_words(printer, i ? "," : "");
        add_whole_step(json_tree_start(&tree, printer), &record->graph->tasks[event->task],
                       run->details->steps.items[i]);
        json_tree_print(&tree, 0);
    }
    report_commit(report, run, event->at);
}

static void add_identity(JsonNode object, const Graph *graph, const GraphTask *task) {
    json_tree_name(object, "name", task->name);
    json_tree_name(object, "plan", graph->files[task->file].name);
    json_tree_name(object, "file", graph->files[task->file].path);
    json_tree_count(object, "line", task->line);
    if (task->row_line) {
        json_tree_name(object, "rowFile", task->details->row_path);
        json_tree_count(object, "rowLine", task->row_line);
    }
    JsonNode needs = json_tree_list(object, "needs");
    for (uint32_t i = 0; i < task->need_count; i++)
        json_tree_name(needs, NULL, graph->tasks[task->needs[i].task].name);
}

void json_report_add_task_run(JsonNode object, const Graph *graph, const TaskRun *run) {
    State state = run->now.state;
    json_tree_word(object, "state", state_is_final(state) ? state_name(state) : "unfinished");
    if (run->now.cause == CAUSE_NONE) {
        json_tree_null(object, "reason");
    } else {
        Buffer *cause = printer_scratch(object.tree->printer);
        text_report_print_cause(&(Printer){.out = cause}, graph, run->now);
        json_tree_name(object, "reason", buffer_slice(cause));
    }
    json_tree_count(object, "run", run->number);
    json_tree_boolean(object, "stale", run->is_stale);
    json_tree_count(object, "requests", run->now.requests);
    json_tree_duration(object, "startMs", run->started_at);
    bool ran = run->started_at >= 0 && run->ended_at >= 0;
    json_tree_duration(object, "durationMs", ran ? report_task_duration(run) : -1);
}

static void print_task(Report *report, Printer *printer, const Record *record, uint32_t task,
                       const SpoolEntry *steps) {
    JsonTree tree;
    JsonNode object = json_tree_start(&tree, printer);
    add_identity(object, record->graph, &record->graph->tasks[task]);
    json_report_add_task_run(object, record->graph, &record->runs[task]);
    json_tree_list(object, "steps");
    json_tree_print(&tree, strlen("]}"));
    if (steps) {
        Scrubber *late;
        Slice entry = report_read_entry(report, steps, &late);
        json_tree_finish(late, printer->out, entry);
    }
    printer_words(printer, "]}");
}

static void add_operation(JsonNode object, const CoveredOperation *operation) {
    json_tree_name(object, "contract", operation->contract->path);
    json_tree_name(object, "operation", operation->outline->name);
    json_tree_count(object, "requests", operation->requests);
    JsonNode tested = json_tree_list(object, "tested");
    JsonNode untested = json_tree_list(object, "untested");
    for (uint32_t i = 0; i < operation->outline->response_count; i++)
        json_tree_name(operation->responses[i] ? tested : untested, NULL,
                       operation->outline->responses[i]);
}

static void add_drift(JsonNode object, const Record *record) {
    const ContractOutlines contracts = record->graph->contracts;
    size_t listed = 0, met = 0;
    for (uint32_t i = 0; i < contracts.count; i++)
        listed += contracts.items[i].known.count;
    if (!listed)
        return;
    JsonNode gone = json_tree_list(object, "goneDeviations");
    for (uint32_t i = 0; i < contracts.count; i++) {
        Drift drift = coverage_drift(record, i);
        met += drift.met;
        for (size_t k = 0; k < drift.gone.count; k++)
            json_tree_name(gone, NULL, drift.gone.items[k]);
        drift_free(&drift);
    }
    json_tree_count(object, "knownDeviations", met);
}

static void add_coverage(JsonNode object, const Record *record) {
    Coverage coverage = coverage_measure(record, record->scrubber);
    json_tree_count(object, "operations", coverage.operations.count);
    json_tree_count(object, "testedOperations", coverage.tested_operations);
    json_tree_count(object, "responses", coverage.responses);
    json_tree_count(object, "testedResponses", coverage.tested_responses);
    json_tree_count(object, "unmatchedRequests", coverage.unmatched_requests);
    JsonNode operations = json_tree_list(object, "byOperation");
    for (size_t i = 0; i < coverage.operations.count; i++)
        add_operation(json_tree_object(operations, NULL), &coverage.operations.items[i]);
    JsonNode unmatched = json_tree_list(object, "unmatched");
    for (size_t i = 0; i < coverage.unmatched.count; i++) {
        JsonNode request = json_tree_object(unmatched, NULL);
        json_tree_name(request, "request", coverage.unmatched.items[i].name);
        json_tree_count(request, "requests", coverage.unmatched.items[i].requests);
    }
    add_drift(object, record);
    coverage_free(&coverage);
}

static void add_summary(JsonNode object, const Totals *totals) {
    json_tree_count(object, "tasks", totals->all);
    for (State state = STATE_PASSED; state < STATE_COUNT; state++)
        json_tree_count(object, state_name(state), totals->tasks[state]);
    json_tree_count(object, "unfinished",
                    totals->tasks[STATE_WAITING] + totals->tasks[STATE_RUNNING]);
    json_tree_count(object, "requests", totals->requests);
}

void json_report_add_run(JsonNode object, const Report *report, const Record *record) {
    RunOutcome outcome = report_outcome(record);
    json_tree_count(object, "format", 1);
    json_tree_word(object, "vero", VERO_VERSION);
    json_tree_name(object, "runId", record->graph->run_id);
    json_tree_boolean(object, "passed", outcome == RUN_PASSED);
    json_tree_word(object, "outcome", report_outcome_name(outcome));
    json_tree_date(object, "started", report->started);
    json_tree_duration(object, "durationMs", record->elapsed);
    add_summary(json_tree_object(object, "summary"), &record->totals);
    if (record->graph->contracts.count)
        add_coverage(json_tree_object(object, "coverage"), record);
    else
        json_tree_null(object, "coverage");
}

static void write_json(Report *report, Printer *printer, const Record *record) {
    JsonTree tree;
    JsonNode object = json_tree_start(&tree, printer);
    json_report_add_run(object, report, record);
    json_tree_list(object, "tasks");
    json_tree_print(&tree, strlen("]}"));
    const SpoolEntry **steps = report_index_entries(report, record);
    for (uint32_t task = 0, written = 0; task < record->graph->task_count; task++) {
        if (record->graph->tasks[task].is_join)
            continue;
        printer_words(printer, written++ ? ",\n" : "\n");
        print_task(report, printer, record, task, steps[record->runs[task].id]);
        report_flush(report, printer);
    }
    free(steps);
    printer_words(printer, "\n]}\n");
}

const ReportFormat json_report = {
    {.passed_steps = true, .passed_calls = true, .passed_values = true},
    hear,
    write_json,
    "{\"format\":1,\"vero\":"};
