#include "log/log_format.h"

#include "record/listed_status.h"
#include "value/json.h"

// In the year 2116.
#define MAX_WALL_TIME ((uint64_t)1 << 62)

enum { MAX_STATUS = LISTED_END - 1, MAX_SIGNAL = 127 };

static const char *type_word(unsigned value) {
    static const char *const words[] = {"unknown",   "run",  "graph",    "summary",
                                        "rerun",     "task", "exchange", "shown",
                                        "assertion", "step", NULL};
    return words[value];
}

static const char *state_word(unsigned value) {
    return value < STATE_COUNT ? state_name(value) : NULL;
}

static const char *mode_word(unsigned value) {
    return value <= STEP_POLL ? step_mode_name(value) : NULL;
}

static const char *wait_word(unsigned value) {
    switch ((WaitKind)value) {
        LOG_CASE(WAIT_TASKS, "tasks");
        LOG_CASE(WAIT_HOLD, "hold");
        LOG_CASE(WAIT_SLOT, "slot");
        LOG_CASE(WAIT_COUNT, NULL);
    }
    return NULL;
}

static const char *cause_word(unsigned value) {
    switch ((Cause)value) {
        LOG_CASE(CAUSE_NONE, "none");
        LOG_CASE(CAUSE_NEEDS, "needs");
        LOG_CASE(CAUSE_FAIL_FAST, "fail_fast");
        LOG_CASE(CAUSE_INTERRUPTED, "interrupted");
        LOG_CASE(CAUSE_WHEN, "when");
        LOG_CASE(CAUSE_NO_RESULT, "no_result");
        LOG_CASE(CAUSE_NO_UPSTREAM, "no_upstream");
        LOG_CASE(CAUSE_NOT_MADE, "not_made");
        LOG_CASE(CAUSE_SKIP_TAG, "skip_tag");
        LOG_CASE(CAUSE_USER, "user");
        LOG_CASE(CAUSE_RESTART, "restart");
        LOG_CASE(CAUSE_NOT_RUN, "not_run");
        LOG_CASE(CAUSE_RECHECKED, "rechecked");
        LOG_CASE(CAUSE_UNFINISHED, "unfinished");
    }
    return NULL;
}

static const char *check_word(unsigned value) {
    switch ((CheckKind)value) {
        LOG_CASE(CHECK_ASSERT, "assert");
        LOG_CASE(CHECK_UNTIL, "until");
        LOG_CASE(CHECK_FAIL_IF, "fail_if");
        LOG_CASE(CHECK_CONTRACT, "openapi");
        LOG_CASE(CHECK_TODO, "todo");
        LOG_CASE(CHECK_SNAPSHOT, "snapshot");
        LOG_CASE(CHECK_IMPLIED, "implied");
    }
    return NULL;
}

static const char *outcome_word(unsigned value) {
    switch ((Outcome)value) {
        LOG_CASE(OUTCOME_HELD, "passed");
        LOG_CASE(OUTCOME_FAILED, "failed");
        LOG_CASE(OUTCOME_NOT_APPLICABLE, "not_applicable");
        LOG_CASE(OUTCOME_ERRORED, "errored");
    }
    return NULL;
}

// Takes away each task that nothing needs, until none is left or only cycles are.
static bool has_cycle(const Graph *graph) {
    uint32_t *dependants = MEMORY_ARRAY(uint32_t, graph->task_count);
    for (const GraphTask *task = graph->tasks; task < graph->tasks + graph->task_count; task++)
        for (uint32_t i = 0; i < task->need_count; i++)
            dependants[task->needs[i].task]++;
    VECTOR(uint32_t) taken = {0};
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (dependants[task] == 0)
            VECTOR_PUSH(&taken, task);
    for (size_t next = 0; next < taken.count; next++) {
        const GraphTask *task = &graph->tasks[taken.items[next]];
        for (uint32_t i = 0; i < task->need_count; i++)
            if (--dependants[task->needs[i].task] == 0)
                VECTOR_PUSH(&taken, task->needs[i].task);
    }
    bool is_cyclic = taken.count < graph->task_count;
    VECTOR_FREE(&taken);
    free(dependants);
    return is_cyclic;
}

static bool needs_no_row(const Graph *graph, const GraphTask *task) {
    for (uint32_t i = 0; i < task->need_count; i++)
        if (graph->tasks[task->needs[i].task].row_line)
            return false;
    return true;
}

static bool has_its_rows(const Graph *graph, uint32_t join) {
    const GraphTask *task = &graph->tasks[join];
    for (uint32_t i = 0; i < task->need_count; i++) {
        const GraphTask *row = &graph->tasks[task->needs[i].task];
        if (row != task + 1 + i || !row->row_line || row->is_join || row->file != task->file ||
            !needs_no_row(graph, row))
            return false;
    }
    return task->need_count > 0;
}

bool log_format_is_valid_graph(const Graph *graph) {
    for (uint32_t index = 0; index < graph->task_count; index++) {
        const GraphTask *task = &graph->tasks[index];
        if (task->row_line ||
            !(task->is_join ? has_its_rows(graph, index) : needs_no_row(graph, task)))
            return false;
        index += task->is_join ? task->need_count : 0;
    }
    return !has_cycle(graph);
}

static void code_file(LogCodec *log, GraphFile *file) {
    log_name(log, "name", &file->name);
    log_name(log, "path", &file->path);
    log_name(log, "location", &file->location);
}

static void code_operation(LogCodec *log, OperationOutline *operation) {
    log_name(log, "name", &operation->name);
    LOG_LIST(log, "responses", true, Slice, operation->responses, operation->response_count,
             log_name(log, NULL, item));
}

static void code_contract(LogCodec *log, ContractOutline *contract) {
    log_name(log, "path", &contract->path);
    LOG_OBJECTS(log, "operations", true, OperationOutline, contract->operations,
                contract->operation_count, code_operation(log, item));
    KnownDeviations *known = &contract->known;
    LOG_LIST(log, "known", false, Slice, known->names, known->count, log_text(log, NULL, item));
    log_flag(log, "selected", &known->is_partial);
}

static void code_need(LogCodec *log, GraphEdge *need, const Graph *graph) {
    LOG_INDEX(log, "task", need->task, 0, graph->task_count);
    log_text(log, "results", &need->results);
}

static void code_graph_step(LogCodec *log, GraphStep *step) {
    GraphStepDetails details = log->reads ? (GraphStepDetails){0} : *step->details;
    log_text(log, "name", &step->name);
    if (!log->reads)
        scrubber_write_url(log->scrubber, log_scratch(log), details.title);
    log_scrubbed(log, "title", &details.title);
    LOG_NUMBER(log, "line", step->line, INT32_MAX);
    LOG_OPTIONAL(log, "number", details.number, 0, INT32_MAX);
    LOG_OPTIONAL(log, "caller", details.caller, 0, INT32_MAX);
    if (log->reads || details.flow.len)
        log_name(log, "flow", &details.flow);
    if (log->reads || details.path.len)
        log_name(log, "path", &details.path);
    if (log->reads)
        step->details = ARENA_COPY_ARRAY(log_arena(log), &details, 1);
}

static void code_graph_task(LogCodec *log, GraphTask *task, const Graph *graph, bool is_stale) {
    GraphTaskDetails details = log->reads ? (GraphTaskDetails){0} : *task->details;
    log_name(log, "name", &task->name);
    LOG_INDEX(log, "file", task->file, 0, graph->file_count);
    LOG_NUMBER(log, "line", task->line, INT32_MAX);
    LOG_NUMBER(log, "ordinal", task->ordinal, INT32_MAX);
    log_fingerprint(log, "fingerprint", &task->fingerprint);
    log_flag(log, "stale", &is_stale);
    // The log has the task as it ran. A record sees that the plan has moved on by this difference.
    if (log->reads && is_stale)
        task->fingerprint = ~task->fingerprint;
    log_flag(log, "join", &task->is_join);
    if (log->reads || task->row_line)
        log_name(log, "row_path", &details.row_path);
    LOG_OPTIONAL(log, "row_line", task->row_line, 0, INT32_MAX);
    LOG_OBJECTS(log, "needs", false, GraphEdge, task->needs, task->need_count,
                code_need(log, item, graph));
    LOG_LIST(log, "holds", false, uint32_t, details.holds, details.hold_count,
             LOG_INDEX(log, NULL, *item, 0, graph->hold_count));
    LOG_LIST(log, "tags", false, Slice, details.tags, details.tag_count, log_text(log, NULL, item));
    if (log->reads)
        task->details = ARENA_COPY_ARRAY(log_arena(log), &details, 1);
    LOG_OBJECTS(log, "steps", true, GraphStep, task->steps, task->step_count,
                code_graph_step(log, item));
    log_check(log, "steps", (task->step_count == 0) == task->is_join);
    for (uint32_t i = 0; log->reads && i < task->step_count; i++) {
        const uint32_t caller = task->steps[i].details->caller;
        log_check(log, "caller", !caller || (caller > i + 1 && caller <= task->step_count));
    }
}

static void code_graph(LogCodec *log, Graph *graph, const Record *record) {
    // Shards must agree on it, so a secret that one of them learns late leaves it alone.
    if (log->reads)
        log_name(log, "run_id", &graph->run_id);
    else
        log_text(log, "run_id", &graph->run_id);
    log_flag(log, "run_id_given", &graph->run_id_is_given);
    Shard *shard = &graph->shard;
    LOG_NUMBER(log, "shard", shard->index, INT32_MAX);
    LOG_NUMBER(log, "shards", shard->count, INT32_MAX);
    log_check(log, shard->count ? "shard" : "shards",
              shard->index > 0 && shard->index <= shard->count);
    log_fingerprint(log, "fingerprint", &graph->fingerprint);
    LOG_NUMBER(log, "origin", graph->wall_origin, MAX_WALL_TIME);
    LOG_OBJECTS(log, "files", true, GraphFile, graph->files, graph->file_count,
                code_file(log, item));
    LOG_LIST(log, "holds", true, Slice, graph->holds, graph->hold_count, log_text(log, NULL, item));
    LOG_OBJECTS(log, "contracts", false, ContractOutline, graph->contracts.items,
                graph->contracts.count, code_contract(log, item));
    LOG_OBJECTS(log, "tasks", true, GraphTask, graph->tasks, graph->task_count,
                code_graph_task(log, item, graph, record && record->runs[index].is_stale));
    log_check(log, "files", graph->file_count > 0 || graph->task_count == 0);
    if (log->reads && !log->fault)
        log_check(log, "tasks", log_has(log, "tasks", true) && log_format_is_valid_graph(graph));
}

static void code_change(LogCodec *log, TaskChange *change) {
    LOG_KNOWN_WORD(log, "state", change->state, state_word);
    if (change->state == STATE_WAITING)
        LOG_WORD(log, "wait", change->wait, wait_word);
    if (change->state == STATE_WAITING && change->wait == WAIT_HOLD)
        LOG_INDEX(log, "hold", change->subject, 0, INT32_MAX);
    if (log->reads || change->cause != CAUSE_NONE)
        LOG_WORD(log, "cause", change->cause, cause_word);
    if (cause_names_task(change->cause))
        LOG_INDEX(log, "because", change->subject, 0, INT32_MAX);
    LOG_OPTIONAL(log, "requests", change->requests, 0, INT32_MAX);
    LOG_OPTIONAL(log, "stopped", change->stopped, 0, LOG_MAX_TIME);
}

static void code_path_step(LogCodec *log, Path *step) {
    if (log->reads ? log_next_kind(log) != VALUE_NUMBER : step->key.data != NULL)
        log_text(log, NULL, &step->key);
    else
        LOG_NUMBER(log, NULL, step->index, SIZE_MAX);
}

// The log has a path from its root, and memory from its end.
static void code_path(LogCodec *log, ExplanationLine *line) {
    size_t count = 0;
    for (const Path *step = line->path; step; step = step->parent)
        count++;
    Path *written = MEMORY_ARRAY(Path, count), *steps = written + count;
    for (const Path *step = line->path; step; step = step->parent)
        *--steps = *step;
    LOG_LIST(log, "path", true, Path, steps, count, item->parent = index ? item - 1 : NULL;
             code_path_step(log, item));
    if (log->reads && count && log_check(log, "path", count <= 2 * (size_t)JSON_MAX_DEPTH))
        line->path = &steps[count - 1];
    free(written);
}

static void code_piece(LogCodec *log, Piece *piece) {
    LOG_ASSIGN(log, piece->kind, log_has(log, "value", false) ? PIECE_VALUE : PIECE_WORDS);
    if (piece->kind == PIECE_WORDS) {
        log_text(log, "words", &piece->text);
        return;
    }
    if (!log->reads)
        scrubber_write_value(log->scrubber, log_scratch(log), piece->key, piece->text);
    log_scrubbed(log, "value", &piece->text);
}

static void code_explanation_line(LogCodec *log, ExplanationLine *line) {
    LOG_OBJECTS(log, "pieces", true, Piece, line->pieces, line->piece_count, code_piece(log, item));
    LOG_OPTIONAL(log, "response", line->response, -1, INT32_MAX);
    LOG_ASSIGN(log, line->in_body, log_has(log, "path", false));
    if (line->in_body)
        code_path(log, line);
}

static void code_verdict(LogCodec *log, Verdict *verdict) {
    Explanation *explanation = &verdict->explanation;
    Slice source = slice_trim(verdict->source);
    LOG_WORD(log, "kind", verdict->kind, check_word);
    LOG_NUMBER(log, "number", verdict->number, INT32_MAX);
    LOG_NUMBER(log, "line", verdict->line, INT32_MAX);
    log_text(log, "source", log->reads ? &verdict->source : &source);
    LOG_KNOWN_WORD(log, "verdict", explanation->outcome, outcome_word);
    LOG_OBJECTS(log, "explanation", true, ExplanationLine, explanation->lines,
                explanation->line_count, code_explanation_line(log, item));
}

static void code_visit(LogCodec *log, ContractVisit *visit) {
    LOG_NUMBER(log, "contract", visit->contract, INT32_MAX);
    LOG_ASSIGN(log, visit->is_matched, log_has(log, "operation", false));
    if (visit->is_matched)
        log_name(log, "operation", &visit->name);
    else
        log_text(log, "unmatched", &visit->name);
    if (log->reads || visit->response.len)
        log_name(log, "response", &visit->response);
    LOG_NUMBER(log, "requests", visit->count, INT32_MAX);
    log_check(log, "requests", visit->count > 0);
    LOG_LIST(log, "deviations", false, Slice, visit->deviations, visit->deviation_count,
             log_text(log, NULL, item));
}

static void code_renewed(LogCodec *log, Renewed *renewed) {
    log_name(log, "login", &renewed->login);
    LOG_NUMBER(log, "count", renewed->count, INT32_MAX);
}

static void code_latency(LogCodec *log, Latency *latency) {
    LOG_NUMBER(log, "responses", latency->responses, INT32_MAX);
    LOG_OPTIONAL(log, "unanswered", latency->unanswered, 0, INT32_MAX);
    LOG_NUMBER(log, "p50", latency->p50, LOG_MAX_TIME);
    LOG_NUMBER(log, "p95", latency->p95, LOG_MAX_TIME);
    LOG_NUMBER(log, "p99", latency->p99, LOG_MAX_TIME);
    LOG_NUMBER(log, "max", latency->max, LOG_MAX_TIME);
}

static void code_status_count(LogCodec *log, StatusCount *count) {
    LOG_NUMBER(log, "status", count->status, MAX_STATUS);
    LOG_NUMBER(log, "count", count->count, INT32_MAX);
}

static void code_figures(LogCodec *log, Figures *figures) {
    code_latency(log, &figures->latency);
    LOG_NUMBER(log, "span", figures->span, LOG_MAX_TIME);
    LOG_OPTIONAL(log, "late", figures->late, 0, LOG_MAX_TIME);
    LOG_OPTIONAL(log, "interval", figures->interval, 0, LOG_MAX_TIME);
    LOG_OBJECTS(log, "intervals", false, Latency, figures->intervals, figures->interval_count,
                code_latency(log, item));
    LOG_OBJECTS(log, "statuses", false, StatusCount, figures->statuses, figures->status_count,
                code_status_count(log, item));
    LOG_LIST(log, "kept", false, uint32_t, figures->kept, figures->kept_count,
             LOG_NUMBER(log, NULL, *item, INT32_MAX));
}

static void code_result(LogCodec *log, StepResult *result) {
    LOG_WORD(log, "state", result->state, state_word);
    log_check(log, "state", state_is_final(result->state));
    log_flag(log, "when", &result->is_when);
    LOG_WORD(log, "mode", result->mode, mode_word);
    LOG_NUMBER(log, "calls", result->calls, INT32_MAX);
    LOG_OPTIONAL(log, "retries", result->retries, 0, INT32_MAX);
    LOG_OPTIONAL(log, "cut_bodies", result->cut_bodies, 0, INT32_MAX);
    if (result->cut_bodies)
        LOG_OPTIONAL(log, "cut_at", result->body_cap, TRANSCRIPT_MAX_BODY, INT32_MAX);
    LOG_OBJECTS(log, "renewed", false, Renewed, result->renewed, result->renewed_count,
                code_renewed(log, item));
    LOG_OPTIONAL(log, "dropped_cookies", result->dropped_cookies, 0, INT32_MAX);
    LOG_OPTIONAL(log, "shown_call", result->shown_call, STEP_NO_CALL, INT32_MAX);
    log_text(log, "error", &result->error);
    LOG_OPTIONAL(log, "error_line", result->error_line, 0, INT32_MAX);
    LOG_OBJECTS(log, "results", false, ExplanationLine, result->results, result->result_count,
                code_explanation_line(log, item));
    LOG_OBJECTS(log, "visits", false, ContractVisit, result->visits.items, result->visits.count,
                code_visit(log, item));
    LOG_LIST(log, "statuses", false, uint16_t, result->statuses, result->status_count,
             LOG_NUMBER(log, NULL, *item, MAX_STATUS));
    if (log_enter_if(log, "figures", result->figures != NULL)) {
        if (log->reads)
            result->figures = ARENA_NEW(log->keep ? log->keep : &log->arena, Figures);
        if (result->figures)
            code_figures(log, result->figures);
        log_leave(log, VALUE_OBJECT);
    }
}

// For other readers. vero works these out again.
static void write_totals(LogCodec *log, const Totals *totals) {
    log_number(log, "tasks", totals->all, 0);
    for (State state = STATE_PASSED; state < STATE_COUNT; state++)
        log_number(log, state_name(state), totals->tasks[state], 0);
    log_number(log, "requests", totals->requests, 0);
}

static void write_task_identity(LogCodec *log, const LogLine *line, const Record *record) {
    GraphTask *task = &record->graph->tasks[line->task];
    log_name(log, "name", &task->name);
    log_number(log, "run", record->runs[line->task].number, 0);
    if (line->type == LINE_TASK)
        log_flag(log, "join", &task->is_join);
}

// There is a record only in writing.
static void code_line(LogCodec *log, LogLine *line, const Record *record) {
    LOG_NUMBER(log, "at", line->at, LOG_MAX_TIME);
    if (line->type >= LINE_RERUN)
        LOG_INDEX(log, "task", line->task, 0, INT32_MAX);
    if (line->type >= LINE_RERUN && record)
        write_task_identity(log, line, record);
    if (line->type >= LINE_EXCHANGE)
        LOG_INDEX(log, "step", line->step, 1, INT32_MAX);
    switch (line->type) {
    case LINE_RUN:
    case LINE_GRAPH:
        code_graph(log, line->graph, record);
        break;
    case LINE_SUMMARY:
        LOG_OPTIONAL(log, "signal", line->signal, 0, MAX_SIGNAL);
        if (record)
            write_totals(log, &record->totals);
        break;
    case LINE_TASK:
        code_change(log, &line->change);
        break;
    case LINE_EXCHANGE:
    case LINE_SHOWN:
        log_flag(log, "shown", &line->is_shown);
        log_format_transcript(log, line->transcript);
        break;
    case LINE_ASSERTION:
        code_verdict(log, line->verdict);
        break;
    case LINE_STEP:
        code_result(log, line->result);
        break;
    case LINE_RERUN:
    case LINE_UNKNOWN:
        break;
    }
}

void log_format_write(LogCodec *log, LogLine line, const Record *record) {
    buffer_append_byte(&log->out, '{');
    LOG_WORD(log, "type", line.type, type_word);
    if (line.type == LINE_RUN) {
        log_number(log, "format", LOG_FORMAT, 0);
        log_name(log, "vero", &SLICE(VERO_VERSION));
        log_number(log, "body_cap", log->body_cap, 0);
    }
    code_line(log, &line, record);
    buffer_append(&log->out, SLICE("}\n"));
}

LogLine log_format_read(LogCodec *log, Arena *step_arena) {
    LogLine line = {.change = {0}};
    log_check(log, "type", log_has(log, "type", true));
    LOG_WORD(log, "type", line.type, type_word);
    if (line.type == LINE_RUN || line.type == LINE_GRAPH) {
        Arena arena = {0};
        line.graph = ARENA_NEW(&arena, Graph);
        line.graph->arena = arena;
        log->keep = &line.graph->arena;
    } else if (line.type == LINE_EXCHANGE || line.type == LINE_SHOWN) {
        line.transcript = ARENA_NEW(&log->arena, Transcript);
    } else if (line.type == LINE_ASSERTION) {
        line.verdict = ARENA_NEW(&log->arena, Verdict);
        log->keep = step_arena;
    } else if (line.type == LINE_STEP) {
        line.result = ARENA_NEW(&log->arena, StepResult);
        log->keep = step_arena;
    }
    if (line.type != LINE_UNKNOWN)
        code_line(log, &line, NULL);
    return line;
}
