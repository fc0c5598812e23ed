#include "report/step_text.h"

#include "base/text.h"
#include "record/listed_status.h"
#include "report/transcript_text.h"

const char *step_text_check_name(CheckKind kind) {
    static const char *const names[] = {
        [CHECK_ASSERT] = "assert",    [CHECK_UNTIL] = "until",     [CHECK_FAIL_IF] = "failIf",
        [CHECK_CONTRACT] = "openapi", [CHECK_IMPLIED] = "implied", [CHECK_TODO] = "todo",
        [CHECK_SNAPSHOT] = "snapshot"};
    return names[kind];
}

static const struct {
    const char *word;
    Style style;
} outcomes[] = {
    [OUTCOME_HELD] = {"passed", STYLE_PASSED},
    [OUTCOME_FAILED] = {"failed", STYLE_FAILED},
    [OUTCOME_NOT_APPLICABLE] = {"n/a", STYLE_FAILED},
    [OUTCOME_ERRORED] = {"errored", STYLE_ERRORED},
};

const char *step_text_outcome_name(Outcome outcome) {
    return outcomes[outcome].word;
}

// "status == 200    failed"
static void print_source(Printer *printer, const Verdict *verdict) {
    Outcome outcome = verdict->explanation.outcome;
    printer_text(printer, slice_trim(verdict->source));
    printer_words(printer, "    ");
    printer_styled(printer, outcomes[outcome].style,
                   verdict->kind == CHECK_FAIL_IF ? "held" : outcomes[outcome].word);
}

void step_text_print_value(Printer *printer, const Piece *piece, size_t most) {
    Buffer *scrubbed = printer_scratch(printer);
    scrubber_write_value(printer->scrubber, scrubbed, piece->key, piece->text);
    Slice shown = printer_cut(buffer_slice(scrubbed), most);
    text_write_visible(printer->out, shown);
    printer_words(printer, shown.len < scrubbed->len ? "…" : "");
}

void step_text_print_explanation(Printer *printer, const ExplanationLine *line) {
    for (const Piece *piece = line->pieces; piece < line->pieces + line->piece_count; piece++) {
        if (piece->kind == PIECE_VALUE)
            step_text_print_value(printer, piece, STEP_TEXT_VALUE_SIZE);
        else
            printer_text(printer, piece->text);
    }
}

enum { MAX_LISTED_STATUSES = 200, LABEL_WIDTH = 8 };

void step_text_print_place(Printer *printer, Slice path, uint32_t line) {
    printer_style(printer, STYLE_ASIDE);
    text_write_visible(printer->out, path);
    printer_words(printer, ":");
    buffer_append_unsigned(printer->out, line);
    printer_style(printer, STYLE_PLAIN);
}

static void print_label(Printer *printer, const char *label) {
    printer_words(printer, "  ");
    printer_words(printer, label);
    const size_t len = strlen(label);
    buffer_append_repeated(printer->out, ' ', len < LABEL_WIDTH ? LABEL_WIDTH - len : 1);
}

static void print_status(Printer *printer, unsigned status) {
    printer_words(printer, " ");
    listed_status_write(printer->out, status);
}

static void print_status_counts(Printer *printer, const StepResult *result) {
    uint32_t counts[LISTED_END] = {0};
    for (size_t i = 0; i < result->status_count; i++)
        counts[result->statuses[i] % LISTED_END]++;
    for (unsigned status = 0; status < LISTED_END; status++) {
        if (counts[status] == 0)
            continue;
        print_status(printer, status);
        printer_words(printer, "×");
        buffer_append_unsigned(printer->out, counts[status]);
    }
}

void step_text_print_figures(Printer *printer, const StepResult *result) {
    const Latency *latency = &result->figures->latency;
    const struct {
        const char *label;
        Nanos time;
    } times[] = {{"  p50 ", latency->p50},
                 {"  p95 ", latency->p95},
                 {"  p99 ", latency->p99},
                 {"  max ", latency->max}};
    printer_count(printer, result->calls, "request", "requests");
    printer_words(printer, " at ");
    figures_write_rate(printer->out, result->calls, result->figures->span);
    printer_words(printer, "/s");
    for (size_t i = 0; latency->responses && i < COUNT_OF(times); i++) {
        printer_words(printer, times[i].label);
        clock_write_measured(printer->out, times[i].time);
    }
    if (latency->unanswered)
        buffer_format(printer->out, "  %u got no response", latency->unanswered);
}

static void print_load_statuses(Printer *printer, const StepResult *result) {
    const Figures *figures = result->figures;
    for (size_t i = 0; i < figures->status_count; i++) {
        print_status(printer, figures->statuses[i].status);
        buffer_format(printer->out, "×%u", figures->statuses[i].count);
    }
    buffer_format(printer->out, "  (counted by status, %u sent", result->calls);
    if (figures->kept_count < result->calls)
        buffer_format(printer->out, ", a sample of %zu kept", figures->kept_count);
    printer_words(printer, ")");
}

void step_text_print_statuses(Printer *printer, const StepResult *result) {
    if (figures_are_of_load(result->figures)) {
        print_load_statuses(printer, result);
        return;
    }
    bool serial = result->mode == STEP_SERIAL;
    const char *order = serial ? "in send order, " : "in completion order, ";
    if (result->status_count > MAX_LISTED_STATUSES) {
        print_status_counts(printer, result);
        order = "counted by status, ";
    } else {
        for (size_t i = 0; i < result->status_count; i++)
            print_status(printer, result->statuses[i]);
    }
    printer_words(printer, serial ? "  (serial, " : "  (parallel, ");
    printer_words(printer, order);
    buffer_append_unsigned(printer->out, result->calls);
    printer_words(printer, " sent)");
}

static void print_responses(Printer *printer, const StepResult *result) {
    printer_words(printer, "  responses ");
    step_text_print_statuses(printer, result);
    printer_words(printer, "\n\n");
}

static bool gave_up_polling(const StepResult *result) {
    return result->mode == STEP_POLL && result->state == STATE_FAILED && result->error.len;
}

static void print_polls(Printer *printer, const StepResult *result) {
    printer_words(printer, "  waitFor  ");
    printer_count(printer, result->calls, "poll", "polls");
    if (gave_up_polling(result)) {
        printer_words(printer, "; ");
        printer_text(printer, result->error);
    }
    printer_words(printer, "\n\n");
}

static void print_call(Printer *printer, const StepResult *result) {
    for (size_t i = step_result_count_backgrounds(result); i + 1 < result->shown_count; i++) {
        printer_words(printer, "  ");
        transcript_text_print_passed_over(printer, result->shown[i]);
        printer_words(printer, "\n");
    }
    transcript_text_print(printer, result->shown[result->shown_count - 1]);
    printer_words(printer, "\n");
}

static void print_error(Printer *printer, Slice words) {
    print_label(printer, "error");
    printer_text(printer, words);
    printer_words(printer, "\n\n");
}

static void print_verdict(Printer *printer, const Verdict *verdict) {
    print_label(printer, step_text_check_name(verdict->kind));
    print_source(printer, verdict);
    printer_words(printer, "\n");
    for (size_t i = 0; i < verdict->explanation.line_count; i++) {
        print_label(printer, "");
        step_text_print_explanation(printer, &verdict->explanation.lines[i]);
        printer_words(printer, "\n");
    }
}

static void print_verdicts(Printer *printer, const StepResult *result, Slice path, bool all) {
    bool paragraph_open = false;
    for (size_t i = 0; i < result->verdict_count; i++) {
        const Verdict *verdict = &result->verdicts[i];
        bool held = verdict->explanation.outcome == OUTCOME_HELD;
        if (held && !all)
            continue;
        print_verdict(printer, verdict);
        paragraph_open = held;
        if (!held) {
            print_label(printer, "");
            step_text_print_place(printer, path, verdict->line);
            printer_words(printer, "\n\n");
        }
    }
    for (size_t i = 0; all && i < result->result_count; i++) {
        print_label(printer, "result");
        step_text_print_explanation(printer, &result->results[i]);
        printer_words(printer, "\n");
        paragraph_open = true;
    }
    if (paragraph_open)
        printer_words(printer, "\n");
}

void step_text_print(Printer *printer, const StepResult *result, Slice path, bool all_verdicts) {
    const Transcript *answer = result->shown_count ? result->shown[result->shown_count - 1] : NULL;
    if (figures_are_of_load(result->figures)) {
        printer_words(printer, "  load       ");
        step_text_print_figures(printer, result);
        printer_words(printer, "\n");
    }
    if ((result->status_count || result->figures) && step_mode_repeats(result->mode))
        print_responses(printer, result);
    if (result->calls && result->mode == STEP_POLL)
        print_polls(printer, result);
    if (answer)
        print_call(printer, result);
    if (result->error.len && !gave_up_polling(result))
        print_error(printer, result->error);
    print_verdicts(printer, result, path, all_verdicts);
    if (answer) {
        print_label(printer, "timing");
        transcript_text_print_timing(printer, answer);
        printer_words(printer, "\n\n");
    }
    for (size_t i = 0; i < step_result_count_backgrounds(result); i++) {
        transcript_text_print(printer, result->shown[i]);
        printer_words(printer, "\n");
    }
}
