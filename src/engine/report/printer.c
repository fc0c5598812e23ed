#include "report/printer.h"

#include "base/text.h"

enum { LEFT_COLUMNS = 66, MIN_GAP = 2, MAX_MARKER_SIZE = 80 };

void printer_free(Printer *printer) {
    buffer_free(&printer->scratch);
}

void printer_count(Printer *printer, uint64_t count, const char *one, const char *many) {
    buffer_append_unsigned(printer->out, count);
    buffer_append_byte(printer->out, ' ');
    printer_words(printer, count == 1 ? one : many);
}

Buffer *printer_scratch(Printer *printer) {
    buffer_clear(&printer->scratch);
    return &printer->scratch;
}

void printer_text(Printer *printer, Slice text) {
    scrubber_write_text(printer->scrubber, printer_scratch(printer), text);
    text_write_visible(printer->out, buffer_slice(&printer->scratch));
}

void printer_url(Printer *printer, Slice url) {
    scrubber_write_url(printer->scrubber, printer_scratch(printer), url);
    text_write_visible(printer->out, buffer_slice(&printer->scratch));
}

void printer_header_value(Printer *printer, Field header) {
    scrubber_write_header(printer->scrubber, printer_scratch(printer), header);
    text_write_visible(printer->out, buffer_slice(&printer->scratch));
}

Slice printer_cut(Slice scrubbed, size_t max) {
    Slice kept = text_cut(scrubbed, max);
    Slice ahead = slice_take(slice_skip(scrubbed, kept.len), MAX_MARKER_SIZE);
    size_t closing = slice_find(ahead, SLICE("»"));
    if (closing < slice_find(ahead, SLICE("«")))
        kept.len += closing + SLICE("»").len;
    return kept;
}

void printer_style(Printer *printer, Style style) {
    static const char *const sequences[STYLE_COUNT] = {
        [STYLE_PLAIN] = "\x1b[0m",      [STYLE_PASSED] = "\x1b[32m",  [STYLE_FAILED] = "\x1b[1;31m",
        [STYLE_ERRORED] = "\x1b[1;35m", [STYLE_SKIPPED] = "\x1b[33m", [STYLE_HEADING] = "\x1b[1m",
        [STYLE_ASIDE] = "\x1b[2m",
    };
    if (printer->color)
        printer_words(printer, sequences[style]);
}

void printer_styled(Printer *printer, Style style, const char *words) {
    printer_style(printer, style);
    printer_words(printer, words);
    printer_style(printer, STYLE_PLAIN);
}

// The only escape characters in a line are those of printer_style.
static size_t line_width(Slice line) {
    size_t width = 0;
    while (line.len) {
        width += text_width(slice_split(&line, '\x1b'));
        slice_split(&line, 'm');
    }
    return width;
}

void printer_right_column(Printer *printer) {
    size_t width = line_width(slice_after_last(buffer_slice(printer->out), '\n'));
    buffer_append_repeated(printer->out, ' ',
                           width + MIN_GAP < LEFT_COLUMNS ? LEFT_COLUMNS - width : MIN_GAP);
}
