#include "report/printer.h"

#include "base/text.h"

#include <time.h>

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

static void print_thousandths(Printer *printer, uint64_t count) {
    const char digits[] = {'.', (char)('0' + count / 100 % 10), (char)('0' + count / 10 % 10),
                           (char)('0' + count % 10)};
    buffer_append(printer->out, (Slice){digits, sizeof digits});
}

void printer_duration(Printer *printer, Nanos duration, Nanos unit) {
    uint64_t thousandths = duration > 0 ? (uint64_t)(duration / (unit / 1000)) : 0;
    buffer_append_unsigned(printer->out, thousandths / 1000);
    print_thousandths(printer, thousandths);
}

void printer_date(Printer *printer, Nanos wall) {
    time_t seconds = wall / SECOND;
    struct tm parts;
    char text[sizeof "2027-01-02T04:44:36"];
    size_t len = strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &parts));
    buffer_append(printer->out, (Slice){text, len});
    print_thousandths(printer, (uint64_t)(wall / MILLISECOND));
    printer_words(printer, "Z");
}

bool printer_hide_late(Scrubber *late, Buffer *out, Slice scrubbed, bool is_cut) {
    size_t before = out->len;
    bool is_elided = slice_ends_with(scrubbed, SLICE("…"));
    Slice text = slice_take(scrubbed, scrubbed.len - (is_elided ? SLICE("…").len : 0));
    // A «marker» is passed over, since its words may be a secret too.
    for (size_t start; (start = slice_find(text, SLICE("«secret"))) != SLICE_NOT_FOUND;) {
        size_t closing = slice_find(slice_skip(text, start), SLICE("»"));
        if (closing == SLICE_NOT_FOUND)
            break;
        size_t end = start + closing + SLICE("»").len;
        scrubber_write_known(late, out, slice_take(text, start));
        buffer_append(out, slice_skip(slice_take(text, end), start));
        text = slice_skip(text, end);
    }
    if (is_cut || is_elided)
        scrubber_write_body(late, out, (TypedBody){.bytes = text, .cut = true}, text.len);
    else
        scrubber_write_known(late, out, text);
    buffer_append_text(out, is_elided ? "…" : "");
    return !slice_equal(slice_skip(buffer_slice(out), before), scrubbed);
}
