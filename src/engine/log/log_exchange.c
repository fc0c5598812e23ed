#include "log/log_exchange.h"

#include "base/clock.h"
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

static void write_request(LogLine *line, const Transcript *transcript, size_t body_cap) {
    const Part *request = transcript_request(transcript);
    Slice withheld = fields_find(transcript->notes, NOTE_WITHHELD);
    log_line_open(line, "request", '{');
    log_line_bytes(line, "method", transcript->verb);
    scrubber_write_url(line->scrubber, log_line_scratch(line), transcript->target);
    log_line_scrubbed(line, "url");
    write_headers(line, request->fields, false);
    if (withheld.len)
        log_line_text(line, "withheld", withheld);
    log_body_write_request(line, request, body_cap);
    log_line_close(line, '}');
}

static Part read_request(LogField fields) {
    Part request = {.fields = read_headers(log_field(fields, "headers"))};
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

static void write_response(LogLine *line, const Transcript *transcript, size_t body_cap) {
    const Part *response = transcript_response(transcript);
    log_line_open(line, "response", '{');
    log_line_number(line, "status", (uint64_t)transcript->outcome.code);
    log_line_bytes(line, "protocol", transcript->outcome.protocol);
    log_line_text(line, "reason", transcript->outcome.reason);
    write_headers(line, response->fields, transcript->role == ROLE_REDIRECT);
    log_body_write_response(line, transcript, body_cap);
    log_line_number(line, "wire_size", response->wire_size);
    log_line_flag(line, "gzip", response->decoded);
    log_line_flag(line, "truncated", response->truncated);
    if (transcript->certificate)
        write_certificate(line, transcript->certificate);
    log_line_close(line, '}');
}

static Part read_response(LogField fields) {
    return (Part){
        .direction = DIRECTION_RECEIVED,
        .has_body = log_field_is_there(log_field(fields, "body")),
        .fields = read_headers(log_field(fields, "headers")),
        .body = log_body_read(log_field(fields, "body")),
        .wire_size = log_field_number(log_field(fields, "wire_size"), LOG_MAX_SIZE),
        .decoded = log_field_flag(log_field(fields, "gzip")),
        .truncated = log_field_flag(log_field(fields, "truncated")),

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
                     .connects = true,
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

void log_exchange_write(LogLine *line, const Transcript *transcript, size_t body_cap) {
    log_line_number(line, "call", transcript->call);
    log_line_name(line, "role", log_names_role, transcript->role);
    write_request(line, transcript, body_cap);
    if (transcript->outcome.code || transcript_response(transcript)->fields.count)
        write_response(line, transcript, body_cap);
    write_timing(line, &transcript->timing);
    if (transcript->failure.kind != FAILURE_NONE)
        write_failure(line, &transcript->failure);
}

Transcript *log_exchange_read(LogField line) {
    LogField request = log_field(line, "request"), response = log_field(line, "response");
    Part parts[] = {read_request(request), read_response(response)};
    const Field note = {NOTE_WITHHELD, log_field_text(log_field(request, "withheld"))};
    int code = (int)log_field_number(log_field(response, "status"), MAX_STATUS);
    const Transcript borrowed = {
        .call = log_field_count(log_field(line, "call")),
        .role = log_field_name(log_field(line, "role"), log_names_role),
        .kind = SLICE("http"),
        .verb = log_field_text(log_field(request, "method")),
        .target = log_field_text(log_field(request, "url")),
        .outcome = {code != 0, code, log_field_text(log_field(response, "protocol")),
                    log_field_text(log_field(response, "reason"))},
        .notes = {&note, note.value.len > 0},
        .parts = parts,
        .part_count = log_field_is_there(response) ? 2 : 1,
        .certificate = read_certificate(log_field(response, "certificate")),
        .timing = read_timing(log_field(line, "timing")),
        .failure = read_failure(log_field(line, "failure")),
    };
    return line.reading->fault ? NULL : transcript_compact(&borrowed, true);
}
