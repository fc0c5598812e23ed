#include "report/transcript_text.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "kinds/http/decompressor.h"

enum { SHOWN_SIZE = 2048, READ_AHEAD = 128, PARTS_AT_EACH_END = 10 };

static void write_stand_in(Buffer *out, Slice kind, Slice path, size_t size) {
    buffer_append(out, SLICE("«"));
    buffer_append(out, kind);
    buffer_append(out, path);
    buffer_append(out, SLICE(", "));
    buffer_append_unsigned(out, size);
    buffer_append(out, SLICE(" bytes, sha256 "));
}

TypedBody transcript_text_body(const Transcript *transcript, const Part *part, Buffer *storage) {
    Slice bytes = part->body.bytes;
    bool is_received = part->direction == DIRECTION_RECEIVED;
    bool broke_off = is_received && transcript->failure.kind != FAILURE_NONE;
    TypedBody body = {fields_find(part->fields, SLICE("content-type")), bytes,
                      part->truncated || broke_off || body_is_partial(part->body),
                      is_received && transcript->hides_strings ? SECRET_NAME_ALL : SLICE("")};
    if (part->file_count == 0 || part->body.logged || !storage)
        return body;
    size_t copied = 0;
    for (const BodyFile *file = part->files; file < part->files + part->file_count; file++) {
        buffer_append(storage, slice_skip(slice_take(bytes, file->offset), copied));
        write_stand_in(storage, SLICE("file "), file->path, file->size);
        buffer_append(storage, file->sha256);
        buffer_append(storage, SLICE("»"));
        copied = file->offset + file->size;
    }
    buffer_append(storage, slice_skip(bytes, copied));
    body.bytes = buffer_slice(storage);
    return body;
}

bool transcript_text_is_binary(TypedBody body) {
    Slice sample = text_cut(body.bytes, SHOWN_SIZE);
    size_t unreadable = 0;
    bool utf8 = text_is_utf8(sample);
    for (size_t i = 0; i < sample.len; i++)
        unreadable += sample.data[i] == '\0' || (!utf8 && (sample.data[i] & 0x80));
    bool declared_text = slice_starts_with_caseless(body.content_type, SLICE("text/")) ||
                         slice_contains(body.content_type, SLICE("json"));
    return unreadable > (declared_text ? sample.len / 4 : 0);
}

bool transcript_text_is_opaque(TypedBody body, const Part *part) {
    Slice type = body.content_type;
    for (size_t i = 0; i < type.len; i++) {
        Slice word = slice_take(slice_skip(type, i), SLICE("utf-16").len);
        if (slice_is_caseless(word, "utf-16") || slice_is_caseless(word, "utf-32"))
            return true;
    }
    return (!part->decoded && coding_of(part->fields) != CODING_NONE) ||
           saved_text_utf16(body.bytes);
}

static void print_mark(Printer *printer, const char *mark, bool space) {
    printer_styled(printer, STYLE_ASIDE, mark);
    if (space)
        printer_words(printer, " ");
}

// Leaves the last line open.
static void print_lines(Printer *printer, const char *mark, Slice text) {
    if (slice_ends_with(text, SLICE("\n")))
        text.len -= slice_ends_with(text, SLICE("\r\n")) ? 2 : 1;
    for (;;) {
        Slice line = slice_split(&text, '\n');
        if (text.data && slice_ends_with(line, SLICE("\r")))
            line.len--;
        print_mark(printer, mark, line.len > 0);
        text_write_visible(printer->out, line);
        if (!text.data)
            return;
        printer_words(printer, "\n");
    }
}

static void print_binary(Printer *printer, const char *mark, Slice bytes,
                         const LoggedBody *logged) {
    print_mark(printer, mark, true);
    write_stand_in(printer->out, SLICE("binary"), SLICE(""),
                   logged ? logged->binary_size : bytes.len);
    Arena scratch = {0};
    printer_words(printer, logged ? logged->sha256 : encoding_sha256(bytes, &scratch).data);
    arena_free(&scratch);
    printer_words(printer, "»\n");
}

static void print_cut(Printer *printer, const char *where, size_t size) {
    buffer_format(printer->out, "… (cut at %s of %zu bytes)", where, size);
}

// Each line after its `mark`, up to 2 KiB; or the size and hash of a binary body. `kept` is what
// `body` was made from.
static void print_body(Printer *printer, const char *mark, TypedBody body, Body kept) {
    bool is_cut_by_log = kept.logged && kept.logged->is_cut;
    if (body.bytes.len == 0 && !is_cut_by_log)
        return;
    if (kept.logged ? kept.logged->binary_size > 0 : transcript_text_is_binary(body)) {
        print_binary(printer, mark, body.bytes, kept.logged);
        return;
    }
    Buffer *scrubbed = printer_scratch(printer);
    bool whole = scrubber_write_body(printer->scrubber, scrubbed, body, SHOWN_SIZE + READ_AHEAD);
    Slice shown = printer_cut(buffer_slice(scrubbed), SHOWN_SIZE);
    if (shown.len)
        print_lines(printer, mark, shown);
    else
        print_mark(printer, mark, true);
    if (!whole || shown.len < scrubbed->len)
        print_cut(printer, "2 KiB", kept.size);
    else if (is_cut_by_log)
        print_cut(printer, "the log's cap", kept.size);
    printer_words(printer, "\n");
}

static void print_title(Printer *printer, const Transcript *transcript) {
    text_write_visible(printer->out, transcript->verb);
    printer_words(printer, transcript->target.len ? " " : "");
    printer_url(printer, transcript->target);
}

// A code of 0 says nothing, unless a word such as "exit" stands before it.
static bool has_code(CallOutcome outcome) {
    return outcome.code || outcome.protocol.len;
}

void transcript_text_print_status(Printer *printer, const Transcript *transcript) {
    CallOutcome outcome = transcript->outcome;
    if (has_code(outcome))
        buffer_append_unsigned(printer->out, (uint64_t)outcome.code);
    printer_words(printer, has_code(outcome) && outcome.reason.len ? " " : "");
    printer_text(printer, outcome.reason);
}

static void print_outcome(Printer *printer, const Transcript *transcript) {
    CallOutcome outcome = transcript->outcome;
    if (!outcome.came && transcript->timing.connects) {
        printer_words(printer, "no response");
        return;
    }
    text_write_visible(printer->out, outcome.protocol);
    printer_words(printer, outcome.protocol.len ? " " : "");
    transcript_text_print_status(printer, transcript);
    if (transcript->timing.phases[PHASE_TOTAL] == PHASE_NOT_APPLICABLE)
        return;
    printer_words(printer, has_code(outcome) || outcome.reason.len ? "  " : "");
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

static void print_sizes(Printer *printer, const Part *part) {
    if (part->decoded) {
        printer_words(printer, "    (");
        printer_words(printer, coding_undone(part->fields));
        printer_words(printer, ": ");
        buffer_append_unsigned(printer->out, part->wire_size);
        printer_words(printer, " bytes on the wire, ");
        buffer_append_unsigned(printer->out, part->body.size);
        printer_words(printer, " decoded)\n");
    }
    if (part->truncated) {
        printer_words(printer, "    (truncated at the ");
        buffer_append_unsigned(printer->out, part->body.size);
        printer_words(printer, " byte cap)\n");
    }
}

void transcript_text_print_withheld(Printer *printer, Slice withheld) {
    printer_words(printer, "default ");
    printer_text(printer, withheld);
    printer_words(printer, " not sent to this origin; list it in defaults.origins to allow that");
}

void transcript_text_print_note(Printer *printer, Field note) {
    if (slice_equal(note.name, NOTE_WITHHELD)) {
        transcript_text_print_withheld(printer, note.value);
        return;
    }
    printer_text(printer, note.name);
    printer_words(printer, ": ");
    printer_text(printer, note.value);
}

static void print_notes(Printer *printer, Fields notes) {
    for (size_t i = 0; i < notes.count; i++) {
        printer_words(printer, "    (");
        transcript_text_print_note(printer, notes.items[i]);
        printer_words(printer, ")\n");
    }
}

static void print_part(Printer *printer, const Transcript *transcript, const Part *part,
                       Fields notes) {
    const char *mark = part->direction == DIRECTION_SENT ? "    >" : "    <";
    if (part->label.len) {
        print_mark(printer, mark, true);
        printer_words(printer, "[");
        printer_text(printer, part->label);
        printer_words(printer, " at ");
        clock_write_measured(printer->out, part->at);
        printer_words(printer, "]\n");
    }
    print_headers(printer, mark, part->fields);
    print_notes(printer, notes);
    Buffer storage = {0};
    print_body(printer, mark, transcript_text_body(transcript, part, &storage), part->body);
    buffer_free(&storage);
    print_sizes(printer, part);
}

void transcript_text_print(Printer *printer, const Transcript *transcript) {
    printer_words(printer, "  ");
    print_title(printer, transcript);
    printer_right_column(printer);
    print_outcome(printer, transcript);
    printer_words(printer, "\n");
    // HTTP's notes are about the request's headers, and follow them.
    bool notes_follow = transcript_is_http(transcript) && transcript->part_count;
    if (!notes_follow)
        print_notes(printer, transcript->notes);
    const size_t count = transcript->part_count;
    for (size_t i = 0; i < count; i++) {
        if (i == PARTS_AT_EACH_END && count - i > PARTS_AT_EACH_END + 1) {
            buffer_format(printer->out, "    (%zu more)\n", count - i - PARTS_AT_EACH_END);
            i = count - PARTS_AT_EACH_END;
        }
        print_part(printer, transcript, &transcript->parts[i],
                   notes_follow && i == 0 ? transcript->notes : (Fields){0});
    }
}

void transcript_text_print_passed_over(Printer *printer, const Transcript *transcript) {
    const Part *response = transcript_response(transcript);
    printer_words(printer, transcript_role_name(transcript->role));
    printer_words(printer, " ");
    print_title(printer, transcript);
    printer_words(printer, " ");
    if (transcript->role == ROLE_REDIRECT) {
        buffer_append_unsigned(printer->out, (uint64_t)transcript->outcome.code);
        printer_words(printer, " ");
        printer_url(printer, fields_find(response->fields, SLICE("location")));
    } else if (transcript->outcome.came) {
        transcript_text_print_status(printer, transcript);
    } else {
        printer_text(printer, transcript->failure.words);
    }
}

void transcript_text_print_timing(Printer *printer, const Transcript *transcript) {
    const Timing *timing = &transcript->timing;
    for (Phase phase = timing->connects ? 0 : PHASE_TOTAL; phase < PHASE_COUNT; phase++) {
        printer_words(printer, phase_name(phase));
        printer_words(printer, " ");
        if (timing->phases[phase] == PHASE_NOT_APPLICABLE)
            printer_words(printer, "n/a");
        else
            clock_write_measured(printer->out, timing->phases[phase]);
        printer_words(printer, timing->connects ? "  " : "");
    }
    if (!timing->connects)
        return;
    printer_words(printer, timing->reused ? "(reused connection)" : "(new connection)");
    if (transcript->failure.kind == FAILURE_DEADLINE) {
        printer_words(printer, "  deadline hit ");
        printer_words(printer, activity_words(transcript->failure.activity));
    }
}

// What stands in for a file is not JSON, whatever the file is. A gRPC message is kept as JSON,
// whatever its header says.
bool transcript_text_is_json(const Transcript *transcript, const Part *part) {
    return !part->file_count &&
           (fields_declare_json(part->fields) || slice_is_among(transcript->kind, "grpc grpcEnd"));
}
