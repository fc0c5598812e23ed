#include "report/exchange_text.h"

#include "base/text.h"
#include "report/body_text.h"

static const char sent_mark[] = "    >";
static const char received_mark[] = "    <";

static void print_request_line(Printer *printer, const Request *request) {
    text_write_visible(printer->out, request->method);
    printer_words(printer, " ");
    printer_url(printer, request->url);
}

void exchange_text_print_status(Printer *printer, const Response *response) {
    buffer_append_unsigned(printer->out, (uint64_t)response->status);
    if (response->reason.len) {
        printer_words(printer, " ");
        printer_text(printer, response->reason);
    }
}

static void print_answer(Printer *printer, const Exchange *exchange) {
    if (exchange->response.status == 0) {
        printer_words(printer, "no response");
        return;
    }
    printer_words(printer, protocol_name(exchange->response.protocol));
    printer_words(printer, " ");
    exchange_text_print_status(printer, &exchange->response);
    printer_words(printer, "  ");
    clock_write_measured(printer->out, exchange->timing.phases[PHASE_TOTAL]);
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

static void print_response_sizes(Printer *printer, const Response *response) {
    if (response->gzipped) {
        printer_words(printer, "    (gzip: ");
        buffer_append_unsigned(printer->out, response->wire_size);
        printer_words(printer, " bytes on the wire, ");
        buffer_append_unsigned(printer->out, response->body.size);
        printer_words(printer, " decoded)\n");
    }
    if (response->truncated) {
        printer_words(printer, "    (truncated at the ");
        buffer_append_unsigned(printer->out, EXCHANGE_MAX_BODY);
        printer_words(printer, " byte cap)\n");
    }
}

void exchange_text_print_withheld(Printer *printer, const Request *request) {
    printer_words(printer, "default ");
    printer_text(printer, request->withheld);
    printer_words(printer, " not sent to this origin; list it in defaults.origins to allow that");
}

void exchange_text_print(Printer *printer, const Exchange *exchange) {
    const Request *request = &exchange->request;
    const Response *response = &exchange->response;
    printer_words(printer, "  ");
    print_request_line(printer, request);
    printer_right_column(printer);
    print_answer(printer, exchange);
    printer_words(printer, "\n");

    print_headers(printer, sent_mark, request->headers);
    if (request->withheld.len) {
        printer_words(printer, "    (");
        exchange_text_print_withheld(printer, request);
        printer_words(printer, ")\n");
    }
    Buffer storage = {0};
    body_text_print(printer, sent_mark, body_text_of_request(request, &storage), request->body);
    buffer_free(&storage);

    print_headers(printer, received_mark, response->headers);
    body_text_print(printer, received_mark, body_text_of_response(exchange), response->body);
    print_response_sizes(printer, response);
}

void exchange_text_print_passed_over(Printer *printer, const Exchange *exchange) {
    const Response *response = &exchange->response;
    printer_words(printer, exchange->role == ROLE_REDIRECT ? "redirect " : "retried ");
    print_request_line(printer, &exchange->request);
    printer_words(printer, " ");
    if (exchange->role == ROLE_REDIRECT) {
        buffer_append_unsigned(printer->out, (uint64_t)response->status);
        printer_words(printer, " ");
        printer_url(printer, fields_find(response->headers, SLICE("location")));
    } else if (response->status) {
        exchange_text_print_status(printer, response);
    } else {
        printer_text(printer, exchange->failure.words);
    }
}

void exchange_text_print_timing(Printer *printer, const Exchange *exchange) {
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        printer_words(printer, phase_name(phase));
        printer_words(printer, " ");
        if (exchange->timing.phases[phase] == PHASE_NOT_APPLICABLE)
            printer_words(printer, "n/a");
        else
            clock_write_measured(printer->out, exchange->timing.phases[phase]);
        printer_words(printer, "  ");
    }
    printer_words(printer, exchange->timing.reused ? "(reused connection)" : "(new connection)");
    if (exchange->failure.kind == FAILURE_DEADLINE) {
        printer_words(printer, "  deadline hit ");
        printer_words(printer, activity_words(exchange->failure.activity));
    }
}
