#include "log/log_step.h"

#include "log/log_contract.h"
#include "value/json.h"

enum { MAX_STATUS = 999 };

static void write_path(LogLine *line, const Path *path) {
    if (!path)
        return;
    write_path(line, path->parent);
    if (path->key.data)
        log_line_text(line, NULL, path->key);
    else
        log_line_number(line, NULL, path->index);
}

static const Path *read_path(LogField list, Arena *arena) {
    uint32_t count = log_field_length(list);
    if (count == 0 || !log_field_check(list, count <= 2 * JSON_MAX_DEPTH))
        return NULL;
    Path *steps = ARENA_ARRAY(arena, Path, count);
    for (uint32_t i = 0; i < count; i++) {
        LogField step = log_field_item(list, i);
        steps[i].parent = i ? &steps[i - 1] : NULL;
        if (step.value.kind == VALUE_NUMBER)
            steps[i].index = log_field_number(step, SIZE_MAX);
        else
            steps[i].key = log_field_copy(step, arena);
    }
    return &steps[count - 1];
}

static void write_piece(LogLine *line, const Piece *piece) {
    log_line_open(line, NULL, '{');
    if (piece->kind == PIECE_VALUE) {
        scrubber_write_value(line->scrubber, log_line_scratch(line), piece->key, piece->text);
        log_line_scrubbed(line, "value");
    } else {
        log_line_text(line, "words", piece->text);
    }
    log_line_close(line, '}');
}

static Piece read_piece(LogField fields, Arena *arena) {
    LogField value = log_field(fields, "value");
    if (log_field_is_there(value))
        return (Piece){.kind = PIECE_VALUE, .text = log_field_copy(value, arena)};
    return (Piece){.kind = PIECE_WORDS, .text = log_field_copy(log_field(fields, "words"), arena)};
}

static void write_explanation_line(LogLine *line, const ExplanationLine *explained) {
    log_line_open(line, NULL, '{');
    log_line_open(line, "pieces", '[');
    for (uint32_t i = 0; i < explained->piece_count; i++)
        write_piece(line, &explained->pieces[i]);
    log_line_close(line, ']');
    if (explained->response >= 0)
        log_line_number(line, "response", (uint64_t)explained->response);
    if (explained->in_body) {
        log_line_open(line, "path", '[');
        write_path(line, explained->path);
        log_line_close(line, ']');
    }
    log_line_close(line, '}');
}

static ExplanationLine read_explanation_line(LogField fields, Arena *arena) {
    LogField list = log_field(fields, "pieces"), path = log_field(fields, "path");
    LogField response = log_field(fields, "response");
    uint32_t count = log_field_length(list);
    Piece *pieces = ARENA_ARRAY(arena, Piece, count);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = read_piece(log_field_item(list, i), arena);
    return (ExplanationLine){
        .pieces = pieces,
        .piece_count = count,
        .in_body = log_field_is_there(path),
        .path = read_path(path, arena),
        .response = log_field_is_there(response) ? (int32_t)log_field_count(response) : -1};
}

void log_step_write_verdict(LogLine *line, const Verdict *verdict) {
    log_line_name(line, "kind", log_names_check, verdict->kind);
    log_line_number(line, "number", verdict->number);
    log_line_number(line, "line", verdict->line);
    log_line_text(line, "source", slice_trim(verdict->source));
    log_line_name(line, "verdict", log_names_outcome, verdict->explanation.outcome);
    log_line_open(line, "explanation", '[');
    for (size_t i = 0; i < verdict->explanation.line_count; i++)
        write_explanation_line(line, &verdict->explanation.lines[i]);
    log_line_close(line, ']');
}

Verdict log_step_read_verdict(LogField line, Arena *arena) {
    LogField list = log_field(line, "explanation"), word = log_field(line, "verdict");
    uint32_t count = log_field_length(list);
    ExplanationLine *lines = ARENA_ARRAY(arena, ExplanationLine, count);
    for (uint32_t i = 0; i < count; i++)
        lines[i] = read_explanation_line(log_field_item(list, i), arena);
    Outcome outcome = log_field_name(word, log_names_outcome);
    log_field_check(word, slice_is(log_field_text(word), log_names_outcome(outcome)));
    return (Verdict){.kind = log_field_name(log_field(line, "kind"), log_names_check),
                     .number = log_field_count(log_field(line, "number")),
                     .line = log_field_count(log_field(line, "line")),
                     .source = log_field_copy(log_field(line, "source"), arena),
                     .explanation = {outcome, lines, count}};
}

void log_step_write(LogLine *line, const StepResult *result) {
    log_line_name(line, "state", log_names_state, result->state);
    log_line_flag(line, "when", result->is_when);
    log_line_name(line, "mode", log_names_mode, result->mode);
    log_line_number(line, "calls", result->calls);
    log_line_count(line, "retries", result->retries);
    log_line_count(line, "cut_bodies", result->cut_bodies);
    log_line_count(line, "dropped_cookies", result->dropped_cookies);
    if (result->shown_call != STEP_NO_CALL)
        log_line_number(line, "shown_call", result->shown_call);
    log_line_text(line, "error", result->error);
    log_line_count(line, "error_line", result->error_line);
    log_contract_write_visits(line, result->visits);
    if (result->status_count == 0)
        return;
    log_line_open(line, "statuses", '[');
    for (size_t i = 0; i < result->status_count; i++)
        log_line_number(line, NULL, result->statuses[i]);
    log_line_close(line, ']');
}

static void read_statuses(LogField list, StepResult *result) {
    result->status_count = log_field_length(list);
    uint16_t *statuses = ARENA_ARRAY(&result->arena, uint16_t, result->status_count);
    for (uint32_t i = 0; i < result->status_count; i++)
        statuses[i] = (uint16_t)log_field_number(log_field_item(list, i), MAX_STATUS);
    result->statuses = statuses;
}

void log_step_read(LogField line, StepResult *result) {
    LogField state = log_field(line, "state"), shown_call = log_field(line, "shown_call");
    result->state = log_field_name(state, log_names_state);
    log_field_check(state, state_is_final(result->state));
    result->is_when = log_field_flag(log_field(line, "when"));
    result->mode = log_field_name(log_field(line, "mode"), log_names_mode);
    result->calls = log_field_count(log_field(line, "calls"));
    result->retries = log_field_count(log_field(line, "retries"));
    result->cut_bodies = log_field_count(log_field(line, "cut_bodies"));
    result->dropped_cookies = log_field_count(log_field(line, "dropped_cookies"));
    if (log_field_is_there(shown_call))
        result->shown_call = log_field_count(shown_call);
    result->error = log_field_copy(log_field(line, "error"), &result->arena);
    result->error_line = log_field_count(log_field(line, "error_line"));
    result->visits = log_contract_read_visits(line, &result->arena);
    read_statuses(log_field(line, "statuses"), result);
}
