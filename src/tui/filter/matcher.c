#include "tui/filter/matcher.h"

#include "report/step_text.h"
#include "report/transcript_text.h"
#include "tui/exchange/summary.h"

// So much of a body is searched between two looks at the clock.
enum { BODY_CHUNK = 64 << 10 };

static void drop_place(Matcher *matcher) {
    transcript_release(matcher->place.transcript);
    matcher->place = (struct BodyPlace){0};
}

void matcher_free(Matcher *matcher) {
    drop_place(matcher);
    printer_free(&matcher->printer);
    buffer_free(&matcher->printed);
}

// Looks between the secrets, from `from` up to `limit`.
static bool shows_within(Scrubber *scrubber, TypedBody text, Slice wanted, size_t from,
                         size_t limit) {
    Masks masks = *scrubber_find_in_body(scrubber, text, limit);
    masks_sort(&masks);
    Slice seen = slice_take(text.bytes, limit);
    for (size_t i = 0; i < masks.count; i++) {
        if (search_matches(slice_skip(slice_take(seen, masks.items[i].start), from), wanted))
            return true;
        from = masks.items[i].end > from ? masks.items[i].end : from;
    }
    return search_matches(slice_skip(seen, from), wanted);
}

// Finding secrets costs far more than looking, so it is done only up to the first occurrence, and
// in the rest only if that one is hidden.
static bool shows_from(const Matcher *matcher, TypedBody text, Slice wanted, size_t first) {
    Scrubber *scrubber = matcher->scrubber;
    if (!scrubber || shows_within(scrubber, text, wanted, first, first + wanted.len))
        return true;
    size_t next = search_find(slice_skip(text.bytes, first + 1), wanted);
    return next != SLICE_NOT_FOUND &&
           shows_within(scrubber, text, wanted, first + 1 + next, text.bytes.len);
}

static bool shows(const Matcher *matcher, TypedBody text, Slice wanted) {
    size_t first = search_find(text.bytes, wanted);
    return first != SLICE_NOT_FOUND && shows_from(matcher, text, wanted, first);
}

static bool text_shows(const Matcher *matcher, Slice text, Slice wanted) {
    return shows(matcher, (TypedBody){.bytes = text}, wanted);
}

static bool url_shows(const Matcher *matcher, Slice url, Slice wanted) {
    return shows(matcher, (TypedBody){SLICE("application/x-www-form-urlencoded"), .bytes = url},
                 wanted);
}

static bool withholds(const Matcher *matcher, uint32_t task) {
    return matcher->scrubber && record_awaits_secrets(matcher->record, task);
}

static bool task_meets(const Matcher *matcher, uint32_t index, const Term *term) {
    const GraphTask *task = &matcher->record->graph->tasks[index];
    if (term->kind == TERM_STATE)
        return term_names(term, slice_of(state_name(matcher->record->runs[index].now.state)));
    for (uint32_t i = 0; term->kind <= TERM_TAG && i < task->details->tag_count; i++)
        if (term->kind == TERM_TAG ? term_names(term, task->details->tags[i])
                                   : text_shows(matcher, task->details->tags[i], term->text))
            return true;
    return term->kind == TERM_WORD && text_shows(matcher, task->name, term->text);
}

bool matcher_task(Matcher *matcher, uint32_t task, TermSet *open) {
    *open = 0;
    for (uint32_t i = 0; i < matcher->query->count; i++) {
        const Term *term = &matcher->query->terms[i];
        if (task_meets(matcher, task, term))
            continue;
        if (term->kind == TERM_TAG || term->kind == TERM_STATE)
            return false;
        *open |= 1U << i;
    }
    return !matcher->query->problem;
}

static void print_failure(Printer *printer, const StepResult *result) {
    printer_text(printer, result->error);
    for (const Verdict *it = result->verdicts; it && it < result->verdicts + result->verdict_count;
         it++) {
        if (it->explanation.outcome == OUTCOME_HELD)
            continue;
        printer_words(printer, "\n");
        printer_text(printer, it->source);
        for (size_t line = 0; line < it->explanation.line_count; line++) {
            printer_words(printer, "\n");
            step_text_print_explanation(printer, &it->explanation.lines[line]);
        }
    }
}

TermSet matcher_failure(Matcher *matcher, uint32_t task, const StepResult *result, TermSet open) {
    if (!result || result->state == STATE_PASSED || withholds(matcher, task))
        return open;
    buffer_clear(&matcher->printed);
    matcher->printer.out = &matcher->printed;
    matcher->printer.scrubber = matcher->scrubber;
    for (uint32_t i = 0; i < matcher->query->count; i++) {
        const Term *term = &matcher->query->terms[i];
        if (!(open & 1U << i) || term->kind != TERM_WORD)
            continue;
        if (matcher->printed.len == 0)
            print_failure(&matcher->printer, result);
        if (search_matches(buffer_slice(&matcher->printed), term->text))
            open &= ~(1U << i);
    }
    return open;
}

static bool request_meets(const Matcher *matcher, uint32_t task, KeptTranscript request,
                          const Term *term) {
    const GraphStep *step = &matcher->record->graph->tasks[task].steps[request.step];
    const Transcript *sent = request.transcript;
    switch (term->kind) {
    case TERM_METHOD:
        return term_names(term, sent ? sent->verb : graph_step_verb(step));
    case TERM_STATUS:
        return sent && term_has_status(term, summary_code(sent, (char[SUMMARY_CODE_SIZE]){0}));
    case TERM_BODY:
        return sent && !withholds(matcher, task);
    default:
        return text_shows(matcher, step->name, term->text) ||
               url_shows(matcher, graph_step_target(step), term->text) ||
               (sent && !withholds(matcher, task) &&
                (url_shows(matcher, sent->target, term->text) ||
                 text_shows(matcher, sent->failure.words, term->text)));
    }
}

static Match search_part(Matcher *matcher, const Part *part, Slice wanted) {
    struct BodyPlace *place = &matcher->place;
    // The screen shows words in place of a file's bytes.
    Slice bytes = part->file_count ? SLICE("") : part->body.bytes;
    for (; place->offset < bytes.len; place->offset += BODY_CHUNK) {
        if (place->offset && clock_now() > matcher->deadline)
            return MATCH_LATER;
        size_t found = search_find(
            slice_take(slice_skip(bytes, place->offset), BODY_CHUNK + wanted.len), wanted);
        if (found != SLICE_NOT_FOUND)
            return shows_from(matcher, transcript_text_body(place->transcript, part, NULL), wanted,
                              place->offset + found)
                       ? MATCH_YES
                       : MATCH_NO;
    }
    return MATCH_NO;
}

static Match search_parts(Matcher *matcher, Slice wanted) {
    struct BodyPlace *place = &matcher->place;
    for (; place->part < place->transcript->part_count; place->part++, place->offset = 0) {
        Match match = search_part(matcher, &place->transcript->parts[place->part], wanted);
        if (match != MATCH_NO)
            return match;
    }
    return MATCH_NO;
}

static Match search_bodies(Matcher *matcher, Transcript *transcript) {
    struct BodyPlace *place = &matcher->place;
    if (place->transcript != transcript) {
        drop_place(matcher);
        place->transcript = transcript_retain(transcript);
    }
    Match match = MATCH_YES;
    for (; match == MATCH_YES && place->term < matcher->query->count; place->term++) {
        const Term *term = &matcher->query->terms[place->term];
        if (term->kind == TERM_BODY && (match = search_parts(matcher, term->text)) == MATCH_LATER)
            return match;
        place->part = place->offset = 0;
    }
    drop_place(matcher);
    return match;
}

Match matcher_request(Matcher *matcher, uint32_t task, KeptTranscript request, TermSet open) {
    // A run may have more steps than the plan has since.
    if (open && request.step >= matcher->record->graph->tasks[task].step_count)
        request.step = 0;
    bool asks_for_body = false;
    for (uint32_t i = 0; i < matcher->query->count; i++) {
        const Term *term = &matcher->query->terms[i];
        if (open & 1U << i && !request_meets(matcher, task, request, term))
            return MATCH_NO;
        asks_for_body |= term->kind == TERM_BODY;
    }
    return asks_for_body ? search_bodies(matcher, request.transcript) : MATCH_YES;
}
