#include "report/html/html_step.h"

#include "base/text.h"
#include "report/json_report.h"
#include "report/step_text.h"
#include "report/transcript_text.h"

enum { PASSED_ROOM = 8 << 20, FAILED_ROOM = 48 << 20, READ_AHEAD = 128 };

// How much a step shows.
typedef struct {
    size_t body, value; // in bytes
    size_t parts;       // of a call, at its start and again at its end
} Limits;

static const Limits generous = {64 << 10, 2 << 10, 100}, brief = {2 << 10, 240, 10},
                    titles_only = {0, 240, 0};

// A cut is marked with "…", by which json_tree_finish knows to hide the start of a late secret.
static void add_cut(JsonNode parent, const char *key, Buffer *scrubbed, size_t max, bool is_whole) {
    const size_t len = printer_cut(buffer_slice(scrubbed), max).len;
    if (len < scrubbed->len || !is_whole) {
        scrubbed->len = len;
        buffer_append_text(scrubbed, "…");
    }
    json_tree_scrubbed(parent, key, buffer_slice(scrubbed), TEXT_AS_STRING);
}

static void add_path(JsonNode list, const Path *path) {
    if (!path)
        return;
    add_path(list, path->parent);
    if (path->key.data)
        json_tree_text(list, NULL, path->key);
    else
        json_tree_count(list, NULL, path->index);
}

// Words are a string, and a value is a list of its text: a browser would round a number.
static void add_pieces(JsonNode list, const ExplanationLine *line, Limits limits) {
    Printer *printer = list.tree->printer;
    for (const Piece *piece = line->pieces; piece < line->pieces + line->piece_count; piece++) {
        if (piece->kind == PIECE_WORDS) {
            json_tree_text(list, NULL, piece->text);
            continue;
        }
        scrubber_write_value(printer->scrubber, printer_scratch(printer), piece->key, piece->text);
        add_cut(json_tree_list(list, NULL), NULL, &printer->scratch, limits.value, true);
    }
}

static void add_verdict(JsonNode object, const StepResult *result, const Verdict *verdict,
                        Limits limits) {
    const Explanation *explanation = &verdict->explanation;
    json_report_add_verdict(object, verdict);
    JsonNode lines = json_tree_list(object, "lines");
    for (size_t i = 0; i < explanation->line_count; i++)
        add_pieces(json_tree_list(lines, NULL), &explanation->lines[i], limits);
    if (explanation->outcome == OUTCOME_HELD)
        return;
    JsonNode paths = json_tree_list(object, "paths");
    for (size_t i = 0; i < explanation->line_count; i++) {
        const ExplanationLine *line = &explanation->lines[i];
        const bool is_shown =
            line->response < 0 ||
            (result->mode == STEP_SERIAL && (uint32_t)line->response == result->shown_call);
        if (line->in_body && line->path && is_shown)
            add_path(json_tree_list(paths, NULL), line->path);
    }
}

// JSON would turn each such byte into U+FFFD.
static void spell_out_invalid_bytes(Buffer *text) {
    if (text_is_utf8(buffer_slice(text)))
        return;
    Buffer spelt = {0};
    for (Slice rest = buffer_slice(text); rest.len;) {
        char escape[TEXT_MAX_ESCAPE];
        const TextCharacter first = text_first_character(rest, escape);
        const Slice bytes = slice_take(rest, first.size);
        buffer_append(&spelt, text_is_utf8(bytes) ? bytes : (Slice){escape, first.escape_len});
        rest = slice_skip(rest, first.size);
    }
    buffer_free(text);
    *text = spelt;
}

static void add_body(JsonNode object, const Transcript *transcript, const Part *part, size_t max) {
    Printer *printer = object.tree->printer;
    Buffer storage = {0};
    const TypedBody body = transcript_text_body(transcript, part, &storage);
    const LoggedBody *logged = part->body.logged;
    // A request is compressed only in a file, whose bytes are not shown.
    if (transcript_text_is_opaque(body, part->direction == DIRECTION_SENT ? &(Part){0} : part)) {
        json_tree_word(object, "omitted", "its encoding could hide a secret");
    } else if (logged ? logged->binary_size > 0 : transcript_text_is_binary(body)) {
        json_tree_word(object, "omitted", "it is binary");
    } else {
        Buffer *scrubbed = printer_scratch(printer);
        bool is_whole = scrubber_write_body(printer->scrubber, scrubbed, body, max + READ_AHEAD);
        spell_out_invalid_bytes(scrubbed);
        is_whole =
            is_whole && !body.cut && printer_cut(buffer_slice(scrubbed), max).len == scrubbed->len;
        add_cut(object, "body", scrubbed, max, is_whole);
        if (!is_whole)
            json_tree_boolean(object, "cut", true);
    }
    buffer_free(&storage);
}

static void add_parts(JsonNode object, const Transcript *transcript, Limits limits) {
    const size_t count = transcript->part_count;
    JsonNode list = json_tree_list(object, "parts");
    for (size_t i = 0; i < count; i++) {
        if (i == limits.parts && count - i > limits.parts) {
            json_tree_count(list, NULL, count - i - limits.parts);
            i = count - limits.parts - 1;
            continue;
        }
        JsonNode part = json_tree_object(list, NULL);
        json_report_add_part(part, &transcript->parts[i]);
        if (transcript->parts[i].body.size)
            add_body(part, transcript, &transcript->parts[i], limits.body);
    }
}

static void add_notes(JsonNode list, Fields notes) {
    Printer words = {.scrubber = list.tree->printer->scrubber};
    for (size_t i = 0; i < notes.count; i++) {
        words.out = printer_scratch(list.tree->printer);
        transcript_text_print_note(&words, notes.items[i]);
        json_tree_scrubbed(list, NULL, buffer_slice(words.out), TEXT_AS_STRING);
    }
    printer_free(&words);
}

static void add_call(JsonNode object, const Transcript *transcript, Limits limits) {
    json_report_add_call(object, transcript);
    json_tree_text(object, "protocol", transcript->outcome.protocol);
    if (transcript->role != ROLE_FINAL)
        json_tree_word(object, "role", transcript_role_name(transcript->role));
    if (transcript->failure.kind != FAILURE_NONE)
        json_tree_text(object, "error", transcript->failure.words);
    if (transcript->notes.count)
        add_notes(json_tree_list(object, "notes"), transcript->notes);
    add_parts(object, transcript, limits);
}

static void add_calls(JsonNode object, const StepResult *result, Limits limits) {
    const size_t backgrounds = step_result_count_backgrounds(result);
    JsonNode shown = json_tree_list(object, "shown");
    for (size_t i = backgrounds; i < result->shown_count; i++) {
        const bool is_passed_over = i + 1 < result->shown_count && limits.body > brief.body;
        add_call(json_tree_object(shown, NULL), result->shown[i], is_passed_over ? brief : limits);
    }
    if (backgrounds == 0)
        return;
    JsonNode commands = json_tree_list(object, "background");
    for (size_t i = 0; i < backgrounds; i++)
        add_call(json_tree_object(commands, NULL), result->shown[i], limits);
}

static void add_repeat(JsonNode object, const StepResult *result, const CallTimes *times) {
    Buffer *statuses = printer_scratch(object.tree->printer);
    step_text_print_statuses(&(Printer){.out = statuses}, result);
    json_tree_name(object, "statuses", slice_trim(buffer_slice(statuses)));
    if (result->figures)
        json_report_add_figures(json_tree_object(object, "figures"), result);
    // The calls of a load step are a sample that leans to the slow ones.
    if (!figures_are_of_load(result->figures))
        call_times_add_histogram(object, times, result->step);
}

static Limits limits_of(const StepResult *result, uint64_t used) {
    if (result->state == STATE_PASSED)
        return used < PASSED_ROOM ? brief : titles_only;
    return used < FAILED_ROOM ? generous : brief;
}

void html_step_add(JsonNode object, const GraphTask *task, const StepResult *result,
                   const CallTimes *times, uint64_t used) {
    const Limits limits = limits_of(result, used);
    const GraphStep *step = &task->steps[result->step];
    json_report_add_step(object, task, result);
    if (result->error_line)
        json_tree_count(object, "errorLine", result->error_line);
    if (!result->is_when && step->details->flow.len)
        json_tree_name(object, "callsFlow", step->details->flow);
    if (!result->is_when && result->shown_count == 0)
        json_tree_text(object, "title", step->details->title);
    JsonNode verdicts = json_tree_list(object, "verdicts");
    for (size_t i = 0; i < result->verdict_count; i++)
        add_verdict(json_tree_object(verdicts, NULL), result, &result->verdicts[i], limits);
    if (result->result_count) {
        JsonNode results = json_tree_list(object, "results");
        for (size_t i = 0; i < result->result_count; i++)
            add_pieces(json_tree_list(results, NULL), &result->results[i], limits);
    }
    add_calls(object, result, limits);
    call_times_add_list(object, times, result->step);
    if (step_mode_repeats(result->mode) && (result->status_count || result->figures))
        add_repeat(object, result, times);
}
