#include "report/exchange_text.h"

#include "base/text.h"
#include "report/body_text.h"

static const char sent_mark[] = "    >";
static const char received_mark[] = "    <";

static void print_request_line(Printer *printer, const Transcript *transcript) {
    text_write_visible(printer->out, transcript->verb);
    printer_words(printer, " ");
    printer_url(printer, transcript->target);
}

void exchange_text_print_status(Printer *printer, const Transcript *transcript) {
    buffer_append_unsigned(printer->out, (uint64_t)transcript->outcome.code);
    if (transcript->outcome.reason.len) {
        printer_words(printer, " ");
        printer_text(printer, transcript->outcome.reason);
    }
}

static void print_answer(Printer *printer, const Transcript *transcript) {
    if (transcript->outcome.code == 0) {
        printer_words(printer, "no response");
        return;
    }
    text_write_visible(printer->out, transcript->outcome.protocol);
    printer_words(printer, " ");
    exchange_text_print_status(printer, transcript);
    printer_words(printer, "  ");
    clock_write_measured(printer->out, transcript->timing.phases[PHASE_TOTAL]);
}

static void print_header_name(Printer *printer, const char *mark, Slice name) {
    printer_style(printer, STYLE_ASIDE);
    printer_words(printer, mark);
    printer_words(printer, " ");
    Buffer *out = printer->out;
    size_t start = out->len;
    printer_text(printer, name);
    text_lower_since(out, start);
    printer_words(printer, ":");
    printer_style(printer, STYLE_PLAIN);
}

static void print_headers(Printer *printer, const char *mark, Fields headers) {
    Field storage[48];
    Arena arena = arena_over(storage, sizeof storage);
    const Field *sorted = fields_sorted(headers, FIELDS_WITHOUT_CASE, &arena).items;
    bool repeat = false;
    for (size_t i = 0; i < headers.count; i++) {
        if (!repeat)
            print_header_name(printer, mark, sorted[i].name);
        if (sorted[i].value.len)
            printer_words(printer, " ");
        printer_header_value(printer, sorted[i]);
        repeat = i + 1 < headers.count && slice_equal_caseless(sorted[i].name, sorted[i + 1].name);
        printer_words(printer, repeat ? "," : "\n");
    }
    arena_free(&arena);
}

static void print_response_sizes(Printer *printer, const Part *response) {
    if (response->decoded) {
        printer_words(printer, "    (gzip: ");
        buffer_append_unsigned(printer->out, response->wire_size);
        printer_words(printer, " bytes on the wire, ");
        buffer_append_unsigned(printer->out, response->body.size);
        printer_words(printer, " decoded)\n");
    }
    if (response->truncated) {
        printer_words(printer, "    (truncated at the ");
        buffer_append_unsigned(printer->out, TRANSCRIPT_MAX_BODY);
        printer_words(printer, " byte cap)\n");
    }
}

void exchange_text_print_withheld(Printer *printer, Slice withheld) {
    printer_words(printer, "default ");
    printer_text(printer, withheld);
    printer_words(printer, " not sent to this origin; list it in defaults.origins to allow that");
}

void exchange_text_print(Printer *printer, const Transcript *transcript) {
    const Part *request = transcript_request(transcript);
    const Part *response = transcript_response(transcript);
    printer_words(printer, "  ");
    print_request_line(printer, transcript);
    printer_right_column(printer);
    print_answer(printer, transcript);
    printer_words(printer, "\n");

    print_headers(printer, sent_mark, request->fields);
    Slice withheld = fields_find(transcript->notes, NOTE_WITHHELD);
    if (withheld.len) {
        printer_words(printer, "    (");
        exchange_text_print_withheld(printer, withheld);
        printer_words(printer, ")\n");
    }
    Buffer storage = {0};
    body_text_print(printer, sent_mark, body_text_of_request(request, &storage), request->body);
    buffer_free(&storage);

    print_headers(printer, received_mark, response->fields);
    body_text_print(printer, received_mark, body_text_of_response(transcript), response->body);
    print_response_sizes(printer, response);
}

void exchange_text_print_passed_over(Printer *printer, const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    printer_words(printer, transcript->role == ROLE_REDIRECT ? "redirect " : "retried ");
    print_request_line(printer, transcript);
    printer_words(printer, " ");
    if (transcript->role == ROLE_REDIRECT) {
        buffer_append_unsigned(printer->out, (uint64_t)transcript->outcome.code);
        printer_words(printer, " ");
        printer_url(printer, fields_find(response->fields, SLICE("location")));
    } else if (transcript->outcome.code) {
        exchange_text_print_status(printer, transcript);
    } else {
        printer_text(printer, transcript->failure.words);
    }
}

void exchange_text_print_timing(Printer *printer, const Transcript *transcript) {
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        printer_words(printer, phase_name(phase));
        printer_words(printer, " ");
        if (transcript->timing.phases[phase] == PHASE_NOT_APPLICABLE)
            printer_words(printer, "n/a");
        else
            clock_write_measured(printer->out, transcript->timing.phases[phase]);
        printer_words(printer, "  ");
    }
    printer_words(printer, transcript->timing.reused ? "(reused connection)" : "(new connection)");
    if (transcript->failure.kind == FAILURE_DEADLINE) {
        printer_words(printer, "  deadline hit ");
        printer_words(printer, activity_words(transcript->failure.activity));
    }
}
