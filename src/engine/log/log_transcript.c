// A transcript as the fields of an "exchange" or a "shown" line.
#include "log/log_format.h"

#include "base/encoding.h"
#include "report/transcript_text.h"
#include "value/json.h"

// READ_AHEAD is enough past the cap to end on a whole character or «marker».
enum { MAX_STATUS = 999, READ_AHEAD = 128 };

// A body as the log has it: scrubbed, and then cut at the cap.
typedef struct {
    size_t size, binary_size;
    Slice content, sha256;
    bool is_cut, is_altered;
    const BodyFile *files;
    size_t file_count;
} StoredBody;

static const char *direction_word(unsigned value) {
    switch ((Direction)value) {
        LOG_CASE(DIRECTION_SENT, "sent");
        LOG_CASE(DIRECTION_RECEIVED, "received");
    }
    return NULL;
}

static const char *role_word(unsigned value) {
    return value <= ROLE_RENEWAL ? transcript_role_name(value) : NULL;
}

static const char *failure_word(unsigned value) {
    switch ((FailureKind)value) {
        LOG_CASE(FAILURE_NONE, "none");
        LOG_CASE(FAILURE_CONNECT, "connect");
        LOG_CASE(FAILURE_DEADLINE, "deadline");
        LOG_CASE(FAILURE_CANCELLED, "cancelled");
        LOG_CASE(FAILURE_TRANSFER, "transfer");
        LOG_CASE(FAILURE_DECODE, "decode");
        LOG_CASE(FAILURE_UNMET, "unmet");
    }
    return NULL;
}

static const char *activity_word(unsigned value) {
    switch ((Activity)value) {
        LOG_CASE(ACTIVITY_RESOLVING, "resolving");
        LOG_CASE(ACTIVITY_CONNECTING, "connecting");
        LOG_CASE(ACTIVITY_HANDSHAKING, "handshaking");
        LOG_CASE(ACTIVITY_WRITING, "writing");
        LOG_CASE(ACTIVITY_WAITING, "waiting");
        LOG_CASE(ACTIVITY_READING, "reading");
        LOG_CASE(ACTIVITY_SLEEPING, "sleeping");
        LOG_CASE(ACTIVITY_RUNNING, "running");
        LOG_CASE(ACTIVITY_QUERYING, "querying");
        LOG_CASE(ACTIVITY_SENDING, "sending");
        LOG_CASE(ACTIVITY_RECEIVING, "receiving");
    }
    return NULL;
}

static void code_file(LogCodec *log, BodyFile *file) {
    log_text(log, "path", &file->path);
    log_text(log, "location", &file->location);
    LOG_NUMBER(log, "size", file->size, LOG_MAX_SIZE);
    log_name(log, "sha256", &file->sha256);
}

static void code_stored_body(LogCodec *log, StoredBody *body) {
    LOG_NUMBER(log, "size", body->size, LOG_MAX_SIZE);
    log_name(log, "content", &body->content);
    log_flag(log, "cut", &body->is_cut);
    log_flag(log, "altered", &body->is_altered);
    if (log_enter_if(log, "binary", body->sha256.len)) {
        LOG_NUMBER(log, "size", body->binary_size, LOG_MAX_SIZE);
        log_name(log, "sha256", &body->sha256);
        log_leave(log, VALUE_OBJECT);
    }
    LOG_OBJECTS(log, "files", false, BodyFile, body->files, body->file_count, code_file(log, item));
}

// Its content is no longer the `real` body.
static void mark_altered(StoredBody *body, TypedBody real, Arena *arena) {
    body->is_altered = true;
    if (!transcript_text_is_binary(real))
        return;
    body->sha256 = encoding_sha256(real.bytes, arena);
    body->binary_size = real.bytes.len;
}

// What could hide a secret from the scrubber is left out, unless the text output shows it too.
static size_t cap_for(TypedBody body, const Part *part, size_t cap) {
    bool is_opaque =
        slice_starts_with(body.bytes, SLICE("\x1f\x8b")) || transcript_text_is_opaque(body, part);
    return is_opaque && transcript_text_is_binary(body) ? 0 : cap;
}

static void write_body(LogCodec *log, const Transcript *transcript, const Part *part) {
    Buffer storage = {0}, scrubbed = log->scratch;
    // The files' paths are scrubbed there while the content is still needed.
    log->scratch = (Buffer){0};
    buffer_clear(&scrubbed);
    TypedBody real = transcript_text_body(transcript, part, &storage);
    size_t cap = cap_for(real, part, log->body_cap);
    bool whole = scrubber_write_body(log->scrubber, &scrubbed, real, cap + READ_AHEAD);
    StoredBody body = {part->body.size, .files = part->files, .file_count = part->file_count};
    body.content = cap ? printer_cut(buffer_slice(&scrubbed), cap) : SLICE("");
    body.is_cut = !whole || body.content.len < scrubbed.len;
    if (body.is_cut || real.bytes.len != body.size || !slice_equal(body.content, real.bytes))
        mark_altered(&body, real, &log->arena);
    code_stored_body(log, &body);
    buffer_free(&log->scratch);
    log->scratch = scrubbed;
    buffer_free(&storage);
    arena_free(&log->arena);
}

// Hiding a secret adds fields to the body, so the whole of it is written again into the tree.
static void hide_late(LogCodec *log, StoredBody body, const Part *part, bool ends_early) {
    if (!printer_hide_late(log->scrubber, log_scratch(log), body.content,
                           body.is_cut || ends_early))
        return;
    if (!body.is_altered)
        mark_altered(
            &body,
            (TypedBody){fields_find(part->fields, SLICE("content-type")), .bytes = body.content},
            &log->arena);
    body.content = buffer_slice(&log->scratch);
    LogCodec writer = {0};
    buffer_append_byte(&writer.out, '{');
    code_stored_body(&writer, &body);
    log_leave(&writer, VALUE_OBJECT);
    json_parse(buffer_finish(&writer.out, &log->arena), &log->arena, log->levels[log->depth].value,
               &(Error){0});
    log_codec_free(&writer);
    log->has_changed = true;
}

// Points the file at its «file …» in the text from `from` on, if the cap has left that.
static bool place_file(BodyFile *file, Slice text, size_t from) {
    const Slice opening = SLICE("«file "), closing = SLICE("»");
    size_t digest = file->sha256.len ? slice_find(slice_skip(text, from), file->sha256) : SIZE_MAX;
    if (digest == SLICE_NOT_FOUND)
        return false;
    size_t start = from + digest, end = start + file->sha256.len + closing.len;
    while (start > from && !slice_starts_with(slice_skip(text, start), opening))
        start--;
    file->offset = start;
    file->size = end - start;
    return end <= text.len;
}

static void read_body(LogCodec *log, Part *part, bool ends_early) {
    StoredBody body = {0};
    code_stored_body(log, &body);
    if (log->scrubber)
        hide_late(log, body, part, ends_early);
    part->has_body = true;
    part->body = (Body){.bytes = body.content, .size = body.size};
    if (body.content.len == body.size && !body.is_altered && !body.file_count)
        return;
    LoggedBody *logged = ARENA_NEW(&log->arena, LoggedBody);
    *logged = (LoggedBody){body.is_cut, .binary_size = body.binary_size};
    for (size_t i = 0; i < body.sha256.len; i++)
        if (log_check(log, "sha256",
                      i + 1 < sizeof logged->sha256 &&
                          encoding_hex_digit(body.sha256.data[i]) >= 0))
            logged->sha256[i] = body.sha256.data[i];
    part->body.logged = logged;
    part->files = body.files;
    for (size_t from = 0; part->file_count < body.file_count; part->file_count++) {
        BodyFile *file = (BodyFile *)&body.files[part->file_count];
        if (!place_file(file, body.content, from)) {
            logged->is_cut = true;
            return;
        }
        from = file->offset + file->size;
    }
}

static void code_body(LogCodec *log, const Transcript *transcript, Part *part, bool is_written) {
    bool ends_early = log_has(log, "truncated", false) || transcript->failure.kind != FAILURE_NONE;
    if (!log_enter_if(log, "body", is_written))
        return;
    if (log->reads)
        read_body(log, part, ends_early);
    else
        write_body(log, transcript, part);
    log_leave(log, VALUE_OBJECT);
}

// The Location of a hop is shown as a URL.
static void code_field(LogCodec *log, Field *field, bool is_hop) {
    log_enter(log, NULL, VALUE_LIST);
    log_text(log, NULL, &field->name);
    if (!log->reads && is_hop && slice_is_caseless(field->name, "location"))
        scrubber_write_url(log->scrubber, log_scratch(log), field->value);
    else if (!log->reads)
        scrubber_write_header(log->scrubber, log_scratch(log), *field);
    log_scrubbed(log, NULL, &field->value);
    log_leave(log, VALUE_LIST);
}

static void code_fields(LogCodec *log, const char *key, Fields *fields, bool is_hop) {
    LOG_LIST(log, key, true, Field, fields->items, fields->count, code_field(log, item, is_hop));
}

static void code_title(LogCodec *log, const char *verb, const char *target,
                       Transcript *transcript) {
    log_name(log, verb, &transcript->verb);
    if (!log->reads)
        scrubber_write_url(log->scrubber, log_scratch(log), transcript->target);
    log_scrubbed(log, target, &transcript->target);
}

static void code_outcome(LogCodec *log, const char *code, CallOutcome *outcome, uint64_t max) {
    LOG_NUMBER(log, code, outcome->code, max);
    log_name(log, "protocol", &outcome->protocol);
    log_text(log, "reason", &outcome->reason);
}

static void code_certificate(LogCodec *log, Transcript *transcript) {
    if (!log_enter_if(log, "certificate", transcript->certificate))
        return;
    if (log->reads)
        transcript->certificate = ARENA_NEW(&log->arena, Certificate);
    Certificate *certificate = (Certificate *)transcript->certificate;
    log_text(log, "subject", &certificate->subject);
    log_text(log, "issuer", &certificate->issuer);
    Instant expires = {.seconds = certificate->expires};
    instant_write(log_scratch(log), expires);
    Slice date = buffer_slice(&log->scratch);
    log_name(log, "expires", &date);
    if (log->reads && log_check(log, "expires", instant_parse(date, &expires)))
        certificate->expires = expires.seconds;
    log_leave(log, VALUE_OBJECT);
}

static void code_sizes(LogCodec *log, const char *decoded, Part *part) {
    LOG_NUMBER(log, "wire_size", part->wire_size, LOG_MAX_SIZE);
    log_flag(log, decoded, &part->decoded);
    log_flag(log, "truncated", &part->truncated);
}

static void code_part(LogCodec *log, const Transcript *transcript, Part *part) {
    LOG_WORD(log, "direction", part->direction, direction_word);
    LOG_OPTIONAL(log, "at", part->at, 0, LOG_MAX_TIME);
    log_text(log, "label", &part->label);
    code_fields(log, "fields", &part->fields, false);
    code_body(log, transcript, part, part->has_body || part->body.size);
    code_sizes(log, "decoded", part);
}

static void code_request(LogCodec *log, Transcript *transcript, Part *request) {
    Field note = {NOTE_WITHHELD, fields_find(transcript->notes, NOTE_WITHHELD)};
    log_enter(log, "request", VALUE_OBJECT);
    code_title(log, "method", "url", transcript);
    code_fields(log, "headers", &request->fields, false);
    log_text(log, "withheld", &note.value);
    if (log->reads && note.value.len)
        transcript->notes = (Fields){arena_duplicate(&log->arena, &note, sizeof note), 1};
    code_body(log, transcript, request, request->has_body);
    log_leave(log, VALUE_OBJECT);
}

// False where none came.
static bool code_response(LogCodec *log, Transcript *transcript, Part *response) {
    if (!log_enter_if(log, "response",
                      transcript->outcome.code || response->fields.count ||
                          transcript->part_count > 2))
        return false;
    code_outcome(log, "status", &transcript->outcome, MAX_STATUS);
    LOG_ASSIGN(log, transcript->outcome.came, transcript->outcome.code != 0);
    code_fields(log, "headers", &response->fields, transcript->role == ROLE_REDIRECT);
    code_body(log, transcript, response, response->body.size);
    code_sizes(log, "gzip", response);
    code_certificate(log, transcript);
    log_leave(log, VALUE_OBJECT);
    return true;
}

// Its first two parts have fields of their own, which hold its title and its outcome too.
static void code_http(LogCodec *log, Transcript *transcript) {
    Part first[] = {*transcript_request(transcript), *transcript_response(transcript)};
    code_request(log, transcript, &first[0]);
    size_t count = code_response(log, transcript, &first[1]) ? 2 : 1;
    size_t more_count = transcript->part_count > 2 ? transcript->part_count - 2 : 0;
    Part *more = more_count ? transcript->parts + 2 : first;
    LOG_OBJECTS(log, "parts", false, Part, more, more_count, code_part(log, transcript, item));
    if (!log->reads)
        return;
    transcript->part_count = count + more_count;
    transcript->parts = ARENA_ARRAY(&log->arena, Part, transcript->part_count);
    for (size_t i = 0; i < transcript->part_count; i++)
        transcript->parts[i] = i < count ? first[i] : more[i - count];
}

static void code_other_kind(LogCodec *log, Transcript *transcript) {
    log_name(log, "kind", &transcript->kind);
    code_title(log, "verb", "target", transcript);
    if (log_enter_if(log, "outcome", transcript->outcome.came)) {
        LOG_ASSIGN(log, transcript->outcome.came, true);
        code_outcome(log, "code", &transcript->outcome, INT32_MAX);
        log_leave(log, VALUE_OBJECT);
    }
    code_certificate(log, transcript);
    LOG_OBJECTS(log, "parts", false, Part, transcript->parts, transcript->part_count,
                code_part(log, transcript, item));
}

static void code_timing(LogCodec *log, Timing *timing, bool is_http) {
    log_enter(log, "timing", VALUE_OBJECT);
    LOG_ASSIGN(log, timing->started,
               log_number(log, "started", timing->started > 0 ? (uint64_t)timing->started : 0,
                          LOG_MAX_TIME));
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        LOG_OPTIONAL(log, phase_name(phase), timing->phases[phase], PHASE_NOT_APPLICABLE,
                     LOG_MAX_TIME);
    if (is_http)
        LOG_ASSIGN(log, timing->connects, true);
    else
        log_flag(log, "connects", &timing->connects);
    log_flag(log, "reused", &timing->reused);
    log_leave(log, VALUE_OBJECT);
}

static void code_failure(LogCodec *log, Failure *failure) {
    if (!log_enter_if(log, "failure", failure->kind != FAILURE_NONE))
        return;
    LOG_WORD(log, "kind", failure->kind, failure_word);
    LOG_ASSIGN(log, failure->kind,
               failure->kind == FAILURE_NONE ? FAILURE_TRANSFER : failure->kind);
    if (log_has(log, "activity",
                failure->kind == FAILURE_DEADLINE || failure->activity != ACTIVITY_RESOLVING))
        LOG_WORD(log, "activity", failure->activity, activity_word);
    log_text(log, "message", &failure->words);
    log_leave(log, VALUE_OBJECT);
}

void log_format_transcript(LogCodec *log, Transcript *transcript) {
    bool is_http = !log_has(log, "kind", !transcript_is_http(transcript));
    LOG_NUMBER(log, "call", transcript->call, INT32_MAX);
    LOG_WORD(log, "role", transcript->role, role_word);
    // The failure comes last in the line, but a body that broke off is scrubbed differently.
    if (log->reads) {
        transcript->kind = SLICE("http");
        code_failure(log, &transcript->failure);
    }
    if (is_http)
        code_http(log, transcript);
    else
        code_other_kind(log, transcript);
    bool is_in_request = is_http && fields_find(transcript->notes, NOTE_WITHHELD).len;
    if (log_has(log, "notes", transcript->notes.count > is_in_request))
        code_fields(log, "notes", &transcript->notes, false);
    code_timing(log, &transcript->timing, is_http);
    if (!log->reads)
        code_failure(log, &transcript->failure);
    // A response starts where the phases up to its first byte end.
    for (Phase phase = 0; log->reads && is_http && transcript->outcome.came && phase < PHASE_TOTAL;
         phase++)
        if (transcript->timing.phases[phase] > 0)
            transcript->parts[1].at += transcript->timing.phases[phase];
}
