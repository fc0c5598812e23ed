#include "log/log_exchange.h"

#include "base/instant.h"
#include "log/log_body.h"

enum { MAX_STATUS = 999 };

// The Location of a hop is shown as a URL.
static void write_headers(LogLine *line, Fields headers, bool is_hop) {
    log_line_open(line, "headers", '[');
    for (size_t i = 0; i < headers.count; i++) {
        Field header = headers.items[i];
        log_line_open(line, NULL, '[');
        log_line_text(line, NULL, header.name);
        if (is_hop && slice_is_caseless(header.name, "location"))
            scrubber_write_url(line->scrubber, log_line_scratch(line), header.value);
        else
            scrubber_write_header(line->scrubber, log_line_scratch(line), header);
        log_line_scrubbed(line, NULL);
        log_line_close(line, ']');
    }
    log_line_close(line, ']');
}

static Fields read_headers(LogField list) {
    uint32_t count = log_field_length(list);
    Field *headers = ARENA_ARRAY(&list.reading->arena, Field, count);
    for (uint32_t i = 0; i < count; i++) {
        LogField pair = log_field_item(list, i);
        headers[i].name = log_field_text(log_field_item(pair, 0));
        headers[i].value = log_field_text(log_field_item(pair, 1));
    }
    return (Fields){headers, count};
}

static void write_request(LogLine *line, const Request *request, size_t body_cap) {
    log_line_open(line, "request", '{');
    log_line_bytes(line, "method", request->method);
    scrubber_write_url(line->scrubber, log_line_scratch(line), request->url);
    log_line_scrubbed(line, "url");
    write_headers(line, request->headers, false);
    if (request->withheld.len)
        log_line_text(line, "withheld", request->withheld);
    log_body_write_request(line, request, body_cap);
    log_line_close(line, '}');
}

static Request read_request(LogField fields) {
    Request request = {.method = log_field_text(log_field(fields, "method")),
                       .url = log_field_text(log_field(fields, "url")),
                       .headers = read_headers(log_field(fields, "headers")),
                       .withheld = log_field_text(log_field(fields, "withheld"))};
    log_body_read_request(log_field(fields, "body"), &request);
    return request;
}

static void write_certificate(LogLine *line, const Certificate *certificate) {
    log_line_open(line, "certificate", '{');
    log_line_text(line, "subject", certificate->subject);
    log_line_text(line, "issuer", certificate->issuer);
    instant_write(log_line_scratch(line), (Instant){.seconds = certificate->expires});
    log_line_scrubbed(line, "expires");
    log_line_close(line, '}');
}

static const Certificate *read_certificate(LogField fields) {
    if (!log_field_is_there(fields))
        return NULL;
    LogField expires = log_field(fields, "expires");
    Instant instant = {0};
    log_field_check(expires, instant_parse(log_field_text(expires), &instant));
    const Certificate certificate = {log_field_text(log_field(fields, "subject")),
                                     log_field_text(log_field(fields, "issuer")), instant.seconds};
    return certificate_copy(&certificate, &fields.reading->arena);
}

static void write_response(LogLine *line, const Exchange *exchange, size_t body_cap) {
    const Response *response = &exchange->response;
    log_line_open(line, "response", '{');
    log_line_number(line, "status", (uint64_t)response->status);
    log_line_name(line, "protocol", log_names_protocol, response->protocol);
    log_line_text(line, "reason", response->reason);
    write_headers(line, response->headers, exchange->role == ROLE_REDIRECT);
    log_body_write_response(line, exchange, body_cap);
    log_line_number(line, "wire_size", response->wire_size);
    log_line_flag(line, "gzip", response->gzipped);
    log_line_flag(line, "truncated", response->truncated);
    if (response->certificate)
        write_certificate(line, response->certificate);
    log_line_close(line, '}');
}

static Response read_response(LogField fields) {
    return (Response){
        .status = (int)log_field_number(log_field(fields, "status"), MAX_STATUS),
        .protocol = log_field_name(log_field(fields, "protocol"), log_names_protocol),
        .reason = log_field_text(log_field(fields, "reason")),
        .headers = read_headers(log_field(fields, "headers")),
        .body = log_body_read(log_field(fields, "body")),
        .wire_size = log_field_number(log_field(fields, "wire_size"), LOG_MAX_SIZE),
        .gzipped = log_field_flag(log_field(fields, "gzip")),
        .truncated = log_field_flag(log_field(fields, "truncated")),
        .certificate = read_certificate(log_field(fields, "certificate")),
    };
}

static void write_timing(LogLine *line, const Timing *timing) {
    log_line_open(line, "timing", '{');
    log_line_number(line, "started", timing->started > 0 ? (uint64_t)timing->started : 0);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        if (timing->phases[phase] >= 0)
            log_line_number(line, phase_name(phase), (uint64_t)timing->phases[phase]);
    log_line_flag(line, "reused", timing->reused);
    log_line_close(line, '}');
}

static Timing read_timing(LogField fields) {
    Timing timing = {.started = log_field_time(log_field(fields, "started")),
                     .reused = log_field_flag(log_field(fields, "reused"))};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        LogField length = log_field(fields, phase_name(phase));
        timing.phases[phase] =
            log_field_is_there(length) ? log_field_time(length) : PHASE_NOT_APPLICABLE;
    }
    return timing;
}

static void write_failure(LogLine *line, const Failure *failure) {
    log_line_open(line, "failure", '{');
    log_line_name(line, "kind", log_names_failure, failure->kind);
    if (failure->kind == FAILURE_DEADLINE)
        log_line_name(line, "activity", log_names_activity, failure->activity);
    log_line_text(line, "message", failure->words);
    log_line_close(line, '}');
}

static Failure read_failure(LogField fields) {
    if (!log_field_is_there(fields))
        return (Failure){0};
    FailureKind kind = log_field_name(log_field(fields, "kind"), log_names_failure);
    return (Failure){.kind = kind == FAILURE_NONE ? FAILURE_TRANSFER : kind,
                     .activity = log_field_name(log_field(fields, "activity"), log_names_activity),
                     .words = log_field_text(log_field(fields, "message"))};
}

void log_exchange_write(LogLine *line, const Exchange *exchange, size_t body_cap) {
    log_line_number(line, "call", exchange->call);
    log_line_name(line, "role", log_names_role, exchange->role);
    write_request(line, &exchange->request, body_cap);
    if (exchange->response.status || exchange->response.headers.count)
        write_response(line, exchange, body_cap);
    write_timing(line, &exchange->timing);
    if (exchange->failure.kind != FAILURE_NONE)
        write_failure(line, &exchange->failure);
}

Exchange *log_exchange_read(LogField line) {
    const Exchange borrowed = {
        .call = log_field_count(log_field(line, "call")),
        .role = log_field_name(log_field(line, "role"), log_names_role),
        .request = read_request(log_field(line, "request")),
        .response = read_response(log_field(line, "response")),
        .timing = read_timing(log_field(line, "timing")),
        .failure = read_failure(log_field(line, "failure")),
    };
    return line.reading->fault ? NULL : exchange_compact(&borrowed, true);
}
