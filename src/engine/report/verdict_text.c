#include "report/verdict_text.h"

#include "base/text.h"

enum { MAX_VALUE_SIZE = 120 };

const char *verdict_text_kind(CheckKind kind) {
    static const char *const names[] = {[CHECK_ASSERT] = "assert",
                                        [CHECK_UNTIL] = "until",
                                        [CHECK_CONTRACT] = "openapi",
                                        [CHECK_IMPLIED] = "implied",
                                        [CHECK_TODO] = "todo"};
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

const char *verdict_text_outcome(Outcome outcome) {
    return outcomes[outcome].word;
}

void verdict_text_print(Printer *printer, const Verdict *verdict) {
    Outcome outcome = verdict->explanation.outcome;
    printer_text(printer, slice_trim(verdict->source));
    printer_words(printer, "    ");
    printer_styled(printer, outcomes[outcome].style, outcomes[outcome].word);
}

static void print_value(Printer *printer, const Piece *piece) {
    Buffer *scrubbed = printer_scratch(printer);
    scrubber_write_value(printer->scrubber, scrubbed, piece->key, piece->text);
    Slice shown = printer_cut(buffer_slice(scrubbed), MAX_VALUE_SIZE);
    text_write_visible(printer->out, shown);
    if (shown.len < scrubbed->len)
        printer_words(printer, "…");
}

void verdict_text_print_line(Printer *printer, const ExplanationLine *line) {
    for (const Piece *piece = line->pieces; piece < line->pieces + line->piece_count; piece++) {
        if (piece->kind == PIECE_VALUE)
            print_value(printer, piece);
        else
            printer_text(printer, piece->text);
    }
}
