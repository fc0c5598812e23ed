#include "report/json_step.h"

#include "report/json_field.h"
#include "report/verdict_text.h"
#include "value/json.h"

// What is no longer JSON, because it was cut or a number in it is hidden, becomes a string.
static void print_value(Printer *printer, const Piece *piece) {
    scrubber_write_value(printer->scrubber, printer_scratch(printer), piece->key, piece->text);
    Slice text = buffer_slice(&printer->scratch);
    Arena arena = {0};
    Error error;
    if (json_parse(text, &arena, NULL, &error)) {
        json_field(printer, NULL, "");
        buffer_append(printer->out, text);
    } else {
        json_field_string(printer, NULL, text);
    }
    arena_free(&arena);
}

static void print_line(Printer *printer, const ExplanationLine *line) {
    Buffer *out = printer->out;
    Buffer text = {0};
    printer->out = &text;
    verdict_text_print_line(printer, line);
    printer->out = out;
    json_field(printer, NULL, "{");
    json_field_string(printer, "text", buffer_slice(&text));
    buffer_free(&text);
    json_field(printer, "values", "[");
    for (const Piece *piece = line->pieces; piece < line->pieces + line->piece_count; piece++) {
        if (piece->kind == PIECE_VALUE)
            print_value(printer, piece);
    }
    printer_words(printer, "]}");
}

static void print_verdict(Printer *printer, const Verdict *verdict) {
    json_field(printer, NULL, "{");
    json_field_word(printer, "kind", verdict_text_kind(verdict->kind));
    json_field_count(printer, "number", verdict->number);
    json_field_count(printer, "line", verdict->line);
    json_field_text(printer, "source", slice_trim(verdict->source));
    json_field_word(printer, "outcome", verdict_text_outcome(verdict->explanation.outcome));
    json_field(printer, "explanation", "[");
    for (size_t i = 0; i < verdict->explanation.line_count; i++)
        print_line(printer, &verdict->explanation.lines[i]);
    printer_words(printer, "]}");
}

static void print_status(Printer *printer, const char *name, int status) {
    if (status)
        json_field_count(printer, name, (uint64_t)status);
    else
        json_field(printer, name, "null");
}

static void print_exchange(Printer *printer, const Transcript *transcript) {
    json_field(printer, "exchange", "{");
    json_field_string(printer, "method", transcript->verb);
    scrubber_write_url(printer->scrubber, printer_scratch(printer), transcript->target);
    json_field_string(printer, "url", buffer_slice(&printer->scratch));
    print_status(printer, "status", transcript->outcome.code);
    json_field_count(printer, "bodyBytes", transcript_response(transcript)->body.size);
    json_field_boolean(printer, "reusedConnection", transcript->timing.reused);
    json_field(printer, "timingMs", "{");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        json_field_duration(printer, phase_name(phase), transcript->timing.phases[phase], "null");
    printer_words(printer, "}}");
}

static void print_optional(Printer *printer, const char *name, Slice text) {
    if (text.len)
        json_field_text(printer, name, text);
    else
        json_field(printer, name, "null");
}

static void print_calls(Printer *printer, const StepResult *result) {
    json_field_word(printer, "mode", step_mode_name(result->mode));
    json_field_count(printer, "calls", result->calls);
    json_field_count(printer, "retries", result->retries);
    if (result->cut_bodies)
        json_field_count(printer, "cutBodies", result->cut_bodies);
    if (result->dropped_cookies)
        json_field_count(printer, "droppedCookies", result->dropped_cookies);
    json_field(printer, "statuses", "[");
    bool repeats = step_mode_repeats(result->mode);
    for (size_t i = 0; repeats && i < result->status_count; i++)
        print_status(printer, NULL, result->statuses[i]);
    printer_words(printer, "]");
    if (result->shown_count)
        print_exchange(printer, result->shown[result->shown_count - 1]);
    else
        json_field(printer, "exchange", "null");
}

void json_step_print(Printer *printer, const GraphStep *step, const StepResult *result) {
    json_field(printer, NULL, "{");
    json_field_count(printer, "number", result->is_when ? 0 : result->step + 1);
    print_optional(printer, "name", result->is_when ? SLICE("when") : step->name);
    json_field_count(printer, "line", result->is_when ? result->error_line : step->line);
    json_field_word(printer, "state", state_name(result->state));
    print_optional(printer, "error", result->error);
    print_calls(printer, result);
    json_field(printer, "verdicts", "[");
    for (size_t i = 0; i < result->verdict_count; i++)
        print_verdict(printer, &result->verdicts[i]);
    printer_words(printer, "]}");
}
