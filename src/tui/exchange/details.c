#include "tui/exchange/details.h"

#include "base/text.h"
#include "report/step_text.h"
#include "report/transcript_text.h"
#include "tui/body/json_text.h"
#include "tui/captured.h"
#include "value/json.h"

typedef struct {
    Details *details;
    const Focus *focus;
    bool withholds;
    Printer printer;
    size_t start, head_end; // of the paragraph in hand
} Writer;

static void end_head(Writer *writer) {
    writer->head_end = writer->details->text.len;
}

// Without a head, all of it is the tail.
static void end_detail(Writer *writer, Detail detail) {
    detail.start = writer->start;
    detail.len = writer->details->text.len - writer->start;
    detail.head_len = writer->head_end - writer->start;
    VECTOR_PUSH(&writer->details->list, detail);
    writer->start = writer->head_end = writer->details->text.len;
}

static void begin_title(Writer *writer, const char *title) {
    printer_words(&writer->printer, title);
    end_head(writer);
}

static void end_title(Writer *writer) {
    end_detail(writer, (Detail){DETAIL_TITLE, .head_role = ROLE_HEADING, .tail_role = ROLE_MUTED});
}

static void add_title(Writer *writer, const char *title) {
    begin_title(writer, title);
    end_title(writer);
}

static void add_aside(Writer *writer, DetailKind kind, const char *words) {
    printer_words(&writer->printer, words);
    end_detail(writer,
               (Detail){kind, .leads_on = kind == DETAIL_ELSEWHERE, .tail_role = ROLE_MUTED});
}

static bool is_repeat(const StepResult *result) {
    return result && step_mode_repeats(result->mode);
}

// Those of a repeat are about all of its exchanges.
static bool shows_verdicts(const Focus *focus) {
    return focus->result && (focus->is_judged || is_repeat(focus->result));
}

static void add_error_words(Writer *writer, uint32_t item, Slice words) {
    printer_text(&writer->printer, words);
    end_detail(writer, (Detail){DETAIL_ERROR, .item = item, .tail_role = ROLE_ERRORED});
}

static void add_error(Writer *writer) {
    const Focus *focus = writer->focus;
    Slice of_step = shows_verdicts(focus) ? focus->result->error : SLICE("");
    Slice of_exchange = focus->transcript ? focus->transcript->failure.words : SLICE("");
    if (of_step.len || of_exchange.len)
        add_title(writer, "Error");
    if (of_step.len)
        add_error_words(writer, 0, of_step);
    if (of_exchange.len && !slice_contains(of_step, of_exchange))
        add_error_words(writer, 1, of_exchange);
}

static void add_nothing_sent(Writer *writer) {
    if (writer->focus->transcript)
        return;
    add_title(writer, "Request");
    add_aside(writer, DETAIL_WORDS,
              writer->focus->result->state == STATE_CANCELLED
                  ? "The step was cancelled before it sent anything."
                  : "Nothing was sent.");
}

static void add_statuses(Writer *writer) {
    const StepResult *result = writer->focus->result;
    if (!is_repeat(result) || (result->status_count == 0 && !result->figures))
        return;
    add_title(writer, "Responses");
    step_text_print_statuses(&writer->printer, result);
    writer->head_end = ++writer->start; // past the space before the first
    end_detail(writer, (Detail){.kind = DETAIL_STATUSES});
}

static void add_verdict(Writer *writer, uint32_t item) {
    const Verdict *verdict = &writer->focus->result->verdicts[item];
    State state = state_of_outcome(verdict->explanation.outcome);
    if (verdict->kind != CHECK_ASSERT)
        buffer_format(writer->printer.out, "%s ", step_text_check_name(verdict->kind));
    printer_text(&writer->printer, slice_trim(verdict->source));
    end_head(writer);
    if (state != STATE_PASSED)
        buffer_format(writer->printer.out, "  %s",
                      step_text_outcome_name(verdict->explanation.outcome));
    end_detail(writer, (Detail){DETAIL_VERDICT, state, item, .tail_role = role_of_state(state)});
    for (uint32_t line = 0; !writer->withholds && line < verdict->explanation.line_count; line++) {
        const ExplanationLine *reading = &verdict->explanation.lines[line];
        step_text_print_explanation(&writer->printer, reading);
        end_detail(writer, (Detail){DETAIL_READING, state, item, line,
                                    reading->response >= 0 && is_repeat(writer->focus->result),
                                    .tail_role = state == STATE_PASSED ? ROLE_MUTED : ROLE_TEXT});
    }
}

static void add_verdict_counts(Writer *writer) {
    static const State order[] = {STATE_FAILED, STATE_ERRORED, STATE_PASSED};
    const StepResult *result = writer->focus->result;
    size_t counts[STATE_COUNT] = {0};
    for (size_t i = 0; i < result->verdict_count; i++)
        counts[state_of_outcome(result->verdicts[i].explanation.outcome)]++;
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (counts[order[i]])
            buffer_format(writer->printer.out, "  %zu %s", counts[order[i]], state_name(order[i]));
}

// Its verdicts come and go, so these lead nowhere.
static void add_poll(Writer *writer, const StepResult *poll) {
    add_title(writer, "Until, at the latest poll");
    for (uint32_t item = 0; item < poll->verdict_count; item++) {
        const Verdict *verdict = &poll->verdicts[item];
        bool held = verdict->explanation.outcome == OUTCOME_HELD;
        printer_text(&writer->printer, slice_trim(verdict->source));
        end_head(writer);
        printer_words(&writer->printer, held ? "  holds" : "  not yet");
        end_detail(writer, (Detail){DETAIL_UNTIL, .item = item,
                                    .tail_role = held ? ROLE_PASSED : ROLE_RUNNING});
        for (uint32_t i = 0; !held && !writer->withholds && i < verdict->explanation.line_count;
             i++) {
            printer_words(&writer->printer, "  ");
            step_text_print_explanation(&writer->printer, &verdict->explanation.lines[i]);
            end_detail(writer, (Detail){DETAIL_UNTIL, .item = item, .line = i + 1});
        }
    }
    if (poll->verdict_count == 0)
        add_aside(writer, DETAIL_UNTIL, "It got no usable response.");
}

static void add_results(Writer *writer) {
    const StepResult *result = writer->focus->result;
    for (uint32_t item = 0; shows_verdicts(writer->focus) && item < result->result_count; item++) {
        if (item == 0)
            add_title(writer, "Results");
        captured_print(&writer->printer, &result->results[item], writer->withholds);
        end_detail(writer, (Detail){DETAIL_RESULT, .item = item});
    }
}

static void add_assertions(Writer *writer) {
    const StepResult *result = writer->focus->result;
    if ((result && result->verdict_count == 0) || writer->focus->is_unsent)
        return;
    begin_title(writer, "Assertions");
    if (result)
        add_verdict_counts(writer);
    end_title(writer);
    if (!result)
        add_aside(writer, DETAIL_WORDS, "The step has not ended yet.");
    else if (!shows_verdicts(writer->focus))
        add_aside(writer, DETAIL_ELSEWHERE, "Checked on a different exchange.");
    else
        for (uint32_t item = 0; item < result->verdict_count; item++)
            add_verdict(writer, item);
}

static void add_field(Writer *writer, Detail detail, Field header) {
    Buffer *text = writer->printer.out;
    // Before its case is lost: a name, too, can echo a secret.
    printer_text(&writer->printer, header.name);
    text_lower_since(text, writer->start);
    printer_words(&writer->printer, ": ");
    end_head(writer);
    if (writer->withholds)
        printer_words(&writer->printer, "…");
    else
        printer_header_value(&writer->printer, header);
    detail.head_role = ROLE_KEY;
    end_detail(writer, detail);
}

static void add_fields(Writer *writer, uint32_t part) {
    Arena arena = {0};
    Fields fields =
        fields_sorted(writer->focus->transcript->parts[part].fields, FIELDS_WITHOUT_CASE, &arena);
    for (uint32_t item = 0; item < fields.count; item++)
        add_field(writer, (Detail){DETAIL_FIELD, .item = item, .line = part}, fields.items[item]);
    arena_free(&arena);
}

static void add_headers(Writer *writer, uint32_t part, const char *title) {
    const Transcript *transcript = writer->focus->transcript;
    if (part < transcript->part_count && transcript->parts[part].fields.count) {
        add_title(writer, title);
        add_fields(writer, part);
    }
}

static void add_notes(Writer *writer) {
    Fields notes = writer->focus->transcript->notes;
    for (uint32_t i = 0; i < notes.count; i++) {
        Detail detail = {DETAIL_WORDS, .item = i + 1, .tail_role = ROLE_MUTED};
        if (slice_equal(notes.items[i].name, NOTE_WITHHELD)) {
            transcript_text_print_withheld(&writer->printer, notes.items[i].value);
            end_detail(writer, detail);
        } else {
            add_field(writer, detail, notes.items[i]);
        }
    }
}

// So that a list of messages can be read without choosing each.
static void add_preview(Writer *writer, const Part *part) {
    enum { PREVIEW_SIZE = 60, READ_AHEAD = 128 };
    const TypedBody body = transcript_text_body(writer->focus->transcript, part, NULL);
    if (writer->withholds || !body.bytes.len || part->file_count || transcript_text_is_binary(body))
        return;
    Buffer *scrubbed = printer_scratch(&writer->printer);
    scrubber_write_body(writer->printer.scrubber, scrubbed, body, PREVIEW_SIZE + READ_AHEAD);
    const Slice shown = printer_cut(buffer_slice(scrubbed), PREVIEW_SIZE);
    printer_words(&writer->printer, "  ");
    text_write_visible(writer->printer.out, slice_trim(shown));
    printer_words(&writer->printer, shown.len < scrubbed->len ? "…" : "");
}

// "< stdout  12 B  at 0.5ms  hello, world"
static void add_part(Writer *writer, uint32_t index) {
    const Part *part = &writer->focus->transcript->parts[index];
    bool is_sent = part->direction == DIRECTION_SENT;
    printer_words(&writer->printer, is_sent ? "> " : "< ");
    printer_text(&writer->printer,
                 part->label.len ? part->label : slice_of(is_sent ? "sent" : "received"));
    end_head(writer);
    buffer_format(writer->printer.out, "  %zu B", part->body.size);
    if (!writer->focus->is_unsent) {
        printer_words(&writer->printer, "  at ");
        clock_write_measured(writer->printer.out, part->at);
    }
    add_preview(writer, part);
    end_detail(writer, (Detail){DETAIL_PART, .line = index, .tail_role = ROLE_MUTED});
    add_fields(writer, index);
}

static void add_transcript(Writer *writer, const Transcript *transcript) {
    if (scene_lists_parts(transcript)) {
        add_title(writer, "Parts");
        for (uint32_t i = 0; i < transcript->part_count; i++)
            add_part(writer, i);
        add_notes(writer);
        return;
    }
    if (transcript->part_count == 0) {
        add_title(writer, "Step");
        add_aside(writer, DETAIL_WORDS,
                  !slice_is(transcript->kind, "receive") ? "It sends and receives nothing."
                  : writer->focus->is_unsent ? "Messages wait in the channel until the step runs."
                                             : "No message has come.");
    }
    add_headers(writer, 0, "Request headers");
    add_notes(writer);
    add_headers(writer, 1, "Response headers");
}

// The last lines of a server, a paragraph each.
static void add_background(Writer *writer, const Transcript *command, uint32_t item) {
    begin_title(writer, "In the background");
    printer_words(&writer->printer, "  ");
    printer_text(&writer->printer, writer->withholds ? SLICE("…") : command->target);
    end_title(writer);
    Buffer output = {0};
    if (!writer->withholds)
        scrubber_write_body(writer->printer.scrubber, &output,
                            transcript_text_body(command, transcript_response(command), NULL),
                            SIZE_MAX);
    uint32_t line = 0;
    for (Slice rest = buffer_slice(&output); rest.len;) {
        text_write_visible(writer->printer.out, slice_split(&rest, '\n'));
        end_detail(writer, (Detail){DETAIL_WORDS, .item = item, .line = ++line});
    }
    buffer_free(&output);
}

void details_build(Details *details, const Focus *focus, Scrubber *scrubber, bool withholds) {
    details->list.count = 0;
    buffer_clear(&details->text);
    Writer writer = {details, focus, withholds, .printer = {&details->text, .scrubber = scrubber}};
    add_error(&writer);
    add_nothing_sent(&writer);
    if (focus->poll)
        add_poll(&writer, focus->poll);
    else
        add_assertions(&writer);
    add_results(&writer);
    add_statuses(&writer);
    if (focus->transcript)
        add_transcript(&writer, focus->transcript);
    for (uint32_t i = 0; focus->result && i < step_result_count_backgrounds(focus->result); i++)
        add_background(&writer, focus->result->shown[i], i);
    printer_free(&writer.printer);
}

void details_free(Details *details) {
    VECTOR_FREE(&details->list);
    buffer_free(&details->text);
}

Slice details_text(const Details *details, const Detail *detail) {
    return slice_take(slice_skip(buffer_slice(&details->text), detail->start), detail->len);
}

size_t details_find(const Details *details, const Detail *like) {
    const Detail *list = details->list.items;
    size_t i = 0;
    while (i < details->list.count &&
           (list[i].kind != like->kind || list[i].item != like->item || list[i].line != like->line))
        i++;
    return i;
}

size_t details_start(const Details *details) {
    for (size_t i = 0; i < details->list.count; i++)
        if (details->list.items[i].kind == DETAIL_VERDICT &&
            details->list.items[i].state != STATE_PASSED)
            return i;
    return 1;
}

size_t details_block_end(const Details *details, size_t index) {
    const Detail *list = details->list.items;
    size_t last = index;
    while (last + 1 < details->list.count && list[index].kind == DETAIL_VERDICT &&
           list[last + 1].kind == DETAIL_READING)
        last++;
    return last;
}

static bool is_within(const Path *part, const Path *whole) {
    Buffer inner = {0}, outer = {0};
    path_write_pointer(&inner, part);
    path_write_pointer(&outer, whole);
    buffer_append_byte(&outer, '/');
    bool holds = slice_starts_with(buffer_slice(&inner), buffer_slice(&outer));
    buffer_free(&inner);
    buffer_free(&outer);
    return holds;
}

static bool says_more(const ExplanationLine *line, const ExplanationLine *than) {
    if (!than->in_body)
        return line->in_body || (line->response >= 0 && than->response < 0);
    return line->in_body && line->response == than->response && is_within(line->path, than->path);
}

const ExplanationLine *details_reading(const Detail *detail, const Focus *focus) {
    if (detail->kind != DETAIL_VERDICT && detail->kind != DETAIL_READING)
        return NULL;
    Explanation explanation = focus->result->verdicts[detail->item].explanation;
    if (detail->kind == DETAIL_READING)
        return &explanation.lines[detail->line];
    if (explanation.line_count == 0)
        return NULL;
    // The line about a list comes first, but the one about an element names the culprit.
    const ExplanationLine *best = explanation.lines;
    for (size_t i = 1; i < explanation.line_count; i++)
        if (says_more(&explanation.lines[i], best))
            best = &explanation.lines[i];
    return best;
}

static Field field_of(const Detail *detail, const Focus *focus) {
    Arena arena = {0};
    Fields fields = focus->transcript->parts[detail->line].fields;
    Field field = fields_sorted(fields, FIELDS_WITHOUT_CASE, &arena).items[detail->item];
    arena_free(&arena);
    return field;
}

#define EQUALS SLICE(" = ")

static bool is_plain(const ExplanationLine *reading) {
    return reading->piece_count == 2 && slice_ends_with(reading->pieces[0].text, EQUALS);
}

bool details_reading_is_cut(const ExplanationLine *reading) {
    return is_plain(reading) && slice_contains(reading->pieces[1].text, SLICE("…"));
}

static void write_piece(const Piece *piece, Scrubber *scrubber, Buffer *out) {
    Buffer json = {0};
    scrubber_write_value(scrubber, &json, piece->key, piece->text);
    json_secret_write_bare(out, buffer_slice(&json));
    buffer_free(&json);
}

static bool write_first_value(const ExplanationLine *reading, Scrubber *scrubber, Buffer *out) {
    for (uint32_t i = 0; i < reading->piece_count; i++) {
        if (reading->pieces[i].kind == PIECE_VALUE) {
            write_piece(&reading->pieces[i], scrubber, out);
            return true;
        }
    }
    return false;
}

// The words of a paragraph, which the screen may be showing with their secrets.
static void write_scrubbed(const Detail *detail, const Focus *focus, Scrubber *scrubber,
                           Buffer *out) {
    Details details = {0};
    details_build(&details, focus, scrubber, false);
    size_t index = details_find(&details, detail);
    if (index < details.list.count)
        buffer_append(out, details_text(&details, &details.list.items[index]));
    details_free(&details);
}

bool details_copy_value(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out) {
    const ExplanationLine *reading = details_reading(detail, focus);
    if (reading)
        return write_first_value(reading, scrubber, out);
    if (detail->kind == DETAIL_FIELD)
        scrubber_write_header(scrubber, out, field_of(detail, focus));
    else if (detail->kind == DETAIL_ERROR || detail->kind == DETAIL_STATUSES ||
             detail->kind == DETAIL_RESULT)
        write_scrubbed(detail, focus, scrubber, out);
    return out->len > 0;
}

static void write_reading_path(const ExplanationLine *reading, Buffer *path) {
    if (is_plain(reading)) {
        Slice words = reading->pieces[0].text;
        buffer_append(path, slice_take(words, words.len - EQUALS.len));
        return;
    }
    if (reading->response >= 0)
        buffer_format(path, "responses[%d]%s", reading->response, reading->in_body ? "." : "");
    if (reading->in_body) {
        buffer_append_text(path, "body");
        path_write(path, reading->path);
    }
}

static void write_header_path(const Detail *detail, const Focus *focus, Scrubber *scrubber,
                              Buffer *out) {
    Buffer line = {0};
    write_scrubbed(detail, focus, scrubber, &line);
    Slice rest = buffer_slice(&line);
    buffer_append_text(out, focus->transcript->parts[detail->line].direction == DIRECTION_SENT
                                ? "request.headers["
                                : "headers[");
    json_write_string(out, slice_split(&rest, ':'));
    buffer_append_byte(out, ']');
    buffer_free(&line);
}

bool details_copy_path(const Detail *detail, const Focus *focus, Scrubber *scrubber, Buffer *out) {
    const ExplanationLine *reading = details_reading(detail, focus);
    if (detail->kind == DETAIL_FIELD) {
        write_header_path(detail, focus, scrubber, out);
    } else if (reading) {
        Buffer path = {0};
        write_reading_path(reading, &path);
        scrubber_write_text(scrubber, out, buffer_slice(&path));
        buffer_free(&path);
    }
    return out->len > 0;
}
