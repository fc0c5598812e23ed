// An HTTP Archive, version 1.2, of every HTTP exchange.
#include "base/encoding.h"
#include "base/text.h"
#include "kinds/http/url.h"
#include "report/json_tree.h"
#include "report/report.h"
#include "report/transcript_text.h"

// Cookie lists many, and Set-Cookie has one and then its attributes.
static void add_cookies(JsonNode message, Fields headers, Slice name, size_t max_in_header) {
    Printer *printer = message.tree->printer;
    JsonNode cookies = json_tree_list(message, "cookies");
    for (size_t i = 0; i < headers.count; i++) {
        if (!slice_equal_caseless(headers.items[i].name, name))
            continue;
        scrubber_write_header(printer->scrubber, printer_scratch(printer), headers.items[i]);
        Slice rest = buffer_slice(&printer->scratch);
        for (size_t count = 0; rest.len && count < max_in_header; count++) {
            JsonNode cookie = json_tree_object(cookies, NULL);
            Slice pair = slice_split(&rest, ';');
            json_tree_scrubbed(cookie, "name", slice_trim(slice_split(&pair, '=')), TEXT_AS_STRING);
            json_tree_scrubbed(cookie, "value", slice_trim(pair), TEXT_AS_STRING);
        }
    }
}

static bool may_stand_in_uri(Slice rest, bool in_authority) {
    char byte = rest.data[0];
    if (byte == '%')
        return rest.len > 2 && encoding_hex_digit(rest.data[1]) >= 0 &&
               encoding_hex_digit(rest.data[2]) >= 0;
    return ascii_is_alnum(byte) || ascii_is_one_of(byte, "-._~!$&'()*+,;=:/?@") ||
           (in_authority && (byte == '[' || byte == ']'));
}

// Readers want a URI by RFC 3986, which has no room for a «secret» or for all that may be sent.
static void add_url(JsonNode request, Slice shown, Slice sent) {
    Buffer uri = {0};
    Url parts;
    size_t authority_end = 0;
    if (url_split(shown, &parts))
        authority_end = (size_t)(parts.host.data + parts.host.len - shown.data);
    else
        buffer_append_text(&uri, slice_starts_with(sent, SLICE("https")) ? "https://" : "http://");
    for (size_t i = 0; i < shown.len; i++) {
        if (may_stand_in_uri(slice_skip(shown, i), i < authority_end))
            buffer_append_byte(&uri, shown.data[i]);
        else
            encoding_write_percent(&uri, (Slice){shown.data + i, 1}, SPACE_AS_PERCENT);
    }
    json_tree_scrubbed(request, "url", buffer_slice(&uri), TEXT_AS_URI);
    if (!slice_equal(buffer_slice(&uri), shown))
        json_tree_scrubbed(request, "_url", shown, TEXT_AS_STRING);
    buffer_free(&uri);
}

static void add_target(JsonNode request, Slice url) {
    Printer *printer = request.tree->printer;
    Arena *arena = &request.tree->arena;
    scrubber_write_url(printer->scrubber, printer_scratch(printer), url);
    Slice query = buffer_slice(&printer->scratch);
    add_url(request, query, url);
    slice_split(&query, '?');
    Fields fields =
        query.len ? form_decode(arena_copy(arena, query), (Fields){0}, arena) : (Fields){0};
    JsonNode list = json_tree_list(request, "queryString");
    for (size_t i = 0; i < fields.count; i++) {
        JsonNode field = json_tree_object(list, NULL);
        json_tree_text(field, "name", fields.items[i].name);
        json_tree_text(field, "value", fields.items[i].value);
    }
}

static void add_body(JsonNode object, const Transcript *transcript, const Part *part,
                     const char *encoding_key) {
    Printer *printer = object.tree->printer;
    Buffer storage = {0};
    TypedBody body = transcript_text_body(transcript, part, &storage);
    json_tree_text(object, "mimeType", body.content_type);
    // A request is compressed only in a file, whose bytes are not shown.
    if (body.bytes.len &&
        transcript_text_is_opaque(body, part->direction == DIRECTION_SENT ? &(Part){0} : part)) {
        json_tree_word(object, "comment", "left out: its encoding could hide a secret");
    } else {
        scrubber_write_body(printer->scrubber, printer_scratch(printer), body, SIZE_MAX);
        Slice scrubbed = buffer_slice(&printer->scratch);
        bool is_text = text_is_utf8(scrubbed);
        json_tree_scrubbed(object, "text", scrubbed, is_text ? TEXT_AS_STRING : TEXT_AS_BASE64);
        if (!is_text)
            json_tree_word(object, encoding_key, "base64");
        if (body.cut && body.bytes.len)
            json_tree_word(object, "comment", "only the start of the body");
    }
    buffer_free(&storage);
}

static void add_request(JsonNode object, const Transcript *transcript) {
    const Part *request = transcript_request(transcript);
    json_tree_name(object, "method", transcript->verb);
    add_target(object, transcript->target);
    json_tree_word(object, "httpVersion",
                   slice_is(transcript->outcome.protocol, "HTTP/2.0") ? "HTTP/2.0" : "HTTP/1.1");
    json_tree_fields(object, "headers", request->fields);
    add_cookies(object, request->fields, SLICE("cookie"), SIZE_MAX);
    json_tree_raw(object, "headersSize", SLICE("-1"));
    json_tree_count(object, "bodySize", request->body.size);
    if (request->has_body)
        add_body(json_tree_object(object, "postData"), transcript, request, "_encoding");
}

static void add_response(JsonNode object, const Transcript *transcript) {
    Printer *printer = object.tree->printer;
    const Part *response = transcript_response(transcript);
    json_tree_count(object, "status", (uint64_t)transcript->outcome.code);
    json_tree_text(object, "statusText", transcript->outcome.reason);
    json_tree_name(object, "httpVersion", transcript->outcome.protocol);
    json_tree_raw(object, "headersSize", SLICE("-1"));
    json_tree_fields(object, "headers", response->fields);
    add_cookies(object, response->fields, SLICE("set-cookie"), 1);
    Slice location = fields_find(response->fields, SLICE("location"));
    scrubber_write_url(printer->scrubber, printer_scratch(printer),
                       transcript->outcome.code / 100 == 3 && location.len ? location : SLICE(""));
    json_tree_scrubbed(object, "redirectURL", buffer_slice(&printer->scratch), TEXT_AS_STRING);
    json_tree_count(object, "bodySize", response->wire_size);
    JsonNode content = json_tree_object(object, "content");
    json_tree_count(content, "size", response->body.size);
    if (response->decoded && response->body.size >= response->wire_size)
        json_tree_count(content, "compression", response->body.size - response->wire_size);
    add_body(content, transcript, response, "encoding");
}

// In whole microseconds, so that the parts as written add up to the total as written.
static Nanos length_of(const Timing *timing, Phase phase) {
    Nanos length = timing->phases[phase];
    return length < 0 ? 0 : length - length % MICROSECOND;
}

static void add_phase(JsonNode timings, const char *key, const Timing *timing, Phase phase,
                      Nanos extra) {
    if (timing->phases[phase] < 0)
        json_tree_raw(timings, key, SLICE("-1"));
    else
        json_tree_duration(timings, key, length_of(timing, phase) + extra);
}

// HAR counts the handshake within `connect` too. Sending is part of ttfb, and so of `wait`.
static void add_timings(JsonNode entry, const Timing *timing) {
    Nanos known = 0;
    for (Phase phase = 0; phase < PHASE_TOTAL; phase++)
        known += length_of(timing, phase);
    Nanos total = length_of(timing, PHASE_TOTAL);
    Nanos rest = total > known ? total - known : 0;
    bool answered = timing->phases[PHASE_TTFB] >= 0;
    json_tree_duration(entry, "time", known + rest);
    JsonNode timings = json_tree_object(entry, "timings");
    json_tree_raw(timings, "blocked", SLICE("-1"));
    add_phase(timings, "dns", timing, PHASE_DNS, 0);
    add_phase(timings, "connect", timing, PHASE_CONNECT, length_of(timing, PHASE_TLS));
    add_phase(timings, "ssl", timing, PHASE_TLS, 0);
    json_tree_count(timings, "send", 0);
    json_tree_duration(timings, "wait", answered ? length_of(timing, PHASE_TTFB) : rest);
    json_tree_duration(timings, "receive", answered ? rest : 0);
}

static void add_entry(Report *report, Printer *printer, const Record *record, uint32_t task,
                      KeptTranscript sent) {
    const Transcript *transcript = sent.transcript;
    Nanos started = clock_after(record->graph->wall_origin, transcript->timing.started);
    JsonTree tree;
    JsonNode entry = json_tree_start(&tree, printer);
    json_tree_date(entry, "startedDateTime", started);
    json_tree_name(entry, "_task", record->graph->tasks[task].name);
    json_tree_count(entry, "_step", sent.step + 1);
    json_tree_count(entry, "_call", transcript->call + 1);
    json_tree_word(entry, "_role", transcript_role_name(transcript->role));
    if (transcript->failure.kind != FAILURE_NONE)
        json_tree_text(entry, "_error", transcript->failure.words);
    add_timings(entry, &transcript->timing);
    add_request(json_tree_object(entry, "request"), transcript);
    add_response(json_tree_object(entry, "response"), transcript);
    json_tree_object(entry, "cache");
    json_tree_print(&tree, 0);
    report_commit(report, &record->runs[task], started);
}

static void hear(Report *report, Printer *printer, const Record *record, const Event *event) {
    bool ends = event->kind == EVENT_TASK && state_is_final(event->change.state);
    bool is_exchange =
        event->kind == EVENT_TRANSCRIPT && transcript_is_http(event->sent.transcript);
    if (!ends && !is_exchange && event->kind != EVENT_RERUN)
        return;
    HeldCalls *held = report_held(report, record->runs[event->task].id);
    if (!is_exchange) {
        for (size_t i = 0; ends && i < held->transcripts.count; i++)
            add_entry(report, printer, record, event->task, held->transcripts.items[i]);
        report_release_held(held);
    } else if (record_awaits_secrets(record, event->task)) {
        VECTOR_PUSH(&held->transcripts,
                    (KeptTranscript){event->sent.step, transcript_retain(event->sent.transcript)});
    } else {
        add_entry(report, printer, record, event->task,
                  (KeptTranscript){event->sent.step, event->sent.transcript});
    }
}

static void write_har(Report *report, Printer *printer, const Record *record) {
    RunOutcome outcome = report_outcome(record);
    JsonTree tree;
    JsonNode log = json_tree_object(json_tree_start(&tree, printer), "log");
    json_tree_word(log, "version", "1.2");
    JsonNode creator = json_tree_object(log, "creator");
    json_tree_word(creator, "name", "vero");
    json_tree_word(creator, "version", VERO_VERSION);
    json_tree_word(log, "comment", report_outcome_words(outcome));
    json_tree_word(log, "_outcome", report_outcome_name(outcome));
    json_tree_list(log, "entries");
    json_tree_print(&tree, strlen("]}}"));
    report_sort_entries(report, record);
    for (size_t i = 0; i < report->spool.entries.count; i++) {
        Scrubber *late;
        Slice entry = report_read_entry(report, &report->spool.entries.items[i], &late);
        printer_words(printer, i ? ",\n" : "\n");
        json_tree_finish(late, printer->out, entry);
        report_flush(report, printer);
    }
    printer_words(printer, "\n]}}\n");
}

const ReportFormat har_report = {
    {.transcripts = true},
    hear,
    write_har,
    "{\"log\":{\"version\":\"1.2\",\"creator\":{\"name\":\"vero\",\"version\":"};
