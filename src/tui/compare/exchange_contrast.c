#include "tui/compare/exchange_contrast.h"

#include "tui/compare/body_contrast.h"
#include "tui/step_exchanges.h"

// How many exchanges of the same call and role come before it.
static size_t rank_of(const TaskRun *run, const Focus *focus) {
    size_t rank = 0;
    for (size_t i = step_exchanges_start(run, focus->step); i < focus->index; i++) {
        const Transcript *other = run->transcripts.items[i].transcript;
        rank += other->call == focus->transcript->call && other->role == focus->transcript->role;
    }
    return rank;
}

Transcript *exchange_contrast_counterpart(const TaskRun *run, const Focus *focus) {
    const TaskRun *previous = run->previous;
    if (!previous || !focus->transcript)
        return NULL;
    size_t first = step_exchanges_start(previous, focus->step);
    size_t end = step_exchanges_start(previous, focus->step + 1), rank = rank_of(run, focus);
    bool ends_poll = focus->is_judged && step_exchanges_mode(run, focus->step) == STEP_POLL;
    for (size_t i = first; i < end && !ends_poll; i++) {
        Transcript *other = previous->transcripts.items[i].transcript;
        if (other->call == focus->transcript->call && other->role == focus->transcript->role &&
            rank-- == 0)
            return other;
    }
    return first < end ? previous->transcripts.items[end - 1].transcript : NULL;
}

static Slice scrubbed(Contrast *contrast, Slice text,
                      void (*write)(Scrubber *scrubber, Buffer *out, Slice text)) {
    Buffer out = {0};
    write(contrast->scrubber, &out, text);
    return buffer_finish(&out, &contrast->arena);
}

static void add_text(Contrast *contrast, const char *label, Slice before, Slice after,
                     void (*write)(Scrubber *scrubber, Buffer *out, Slice text)) {
    Slice now = scrubbed(contrast, after, write);
    if (slice_equal(before, after))
        contrast_add(contrast,
                     (Change){.kind = CHANGE_SAME, .label = slice_of(label), .after = now});
    else
        contrast_add_pair(contrast, slice_of(label), scrubbed(contrast, before, write), now);
}

static Slice status_of(const Transcript *transcript, Arena *arena) {
    Slice failure = transcript->failure.words;
    if (!transcript->outcome.code)
        return failure.len ? failure : SLICE("no response");
    return arena_format(arena, "%d %.*s%s%.*s", transcript->outcome.code,
                        SLICE_ARG(transcript->outcome.reason), failure.len ? ", " : "",
                        SLICE_ARG(failure));
}

static Slice header_words(Contrast *contrast, const Field *header) {
    if (!header)
        return (Slice){0};
    Buffer out = {0};
    scrubber_write_header(contrast->scrubber, &out, *header);
    return buffer_finish(&out, &contrast->arena);
}

// Returns how many are the same.
static size_t add_headers(Contrast *contrast, Fields before, Fields after) {
    before = fields_sorted(before, FIELDS_WITHOUT_CASE, &contrast->arena);
    after = fields_sorted(after, FIELDS_WITHOUT_CASE, &contrast->arena);
    size_t same = 0;
    for (size_t i = 0, k = 0; i < before.count || k < after.count;) {
        int order = i == before.count ? 1
                    : k == after.count
                        ? -1
                        : slice_compare_caseless(before.items[i].name, after.items[k].name);
        Slice name = order < 0 ? before.items[i].name : after.items[k].name;
        const Field *left = order <= 0 ? &before.items[i++] : NULL;
        const Field *right = order >= 0 ? &after.items[k++] : NULL;
        if (left && right && slice_equal(left->value, right->value))
            same++;
        else
            contrast_add_pair(contrast, scrubbed(contrast, name, scrubber_write_text),
                              header_words(contrast, left), header_words(contrast, right));
    }
    return same;
}

static void add_header_part(Contrast *contrast, const char *name, Fields before, Fields after) {
    size_t heading = contrast->rows.count;
    contrast_say(contrast, CHANGE_HEADING, "%s", name);
    size_t same = add_headers(contrast, before, after);
    contrast->rows.items[heading].after = contrast->rows.count == heading + 1 ? SLICE("the same")
                                          : same
                                              ? arena_format(&contrast->arena, "%zu the same", same)
                                              : SLICE("");
}

static void write_length(Buffer *out, Nanos length) {
    if (length == PHASE_NOT_APPLICABLE)
        buffer_append_text(out, "n/a");
    else
        clock_write_measured(out, length);
}

// Two timings always differ, so they are not marked as changes.
static void add_phase(Contrast *contrast, Phase phase, Nanos before, Nanos after) {
    if (before == PHASE_NOT_APPLICABLE && after == PHASE_NOT_APPLICABLE)
        return;
    Buffer words = {0};
    write_length(&words, before);
    buffer_format(&words, "  %s  ", cell_symbol("→", "->"));
    write_length(&words, after);
    if (before != PHASE_NOT_APPLICABLE && after != PHASE_NOT_APPLICABLE) {
        buffer_append_text(&words, after < before ? "   -" : "   +");
        write_length(&words, after < before ? before - after : after - before);
    }
    contrast_add(contrast, (Change){.kind = CHANGE_SAME,
                                    .label = slice_of(phase_name(phase)),
                                    .after = buffer_slice(&words)});
    buffer_free(&words);
}

void exchange_contrast_add(Contrast *contrast, const Transcript *before, const Transcript *after) {
    Arena *arena = &contrast->arena;
    if (!slice_equal(before->verb, after->verb))
        add_text(contrast, "method", before->verb, after->verb, scrubber_write_text);
    add_text(contrast, "url", before->target, after->target, scrubber_write_url);
    add_text(contrast, "status", status_of(before, arena), status_of(after, arena),
             scrubber_write_text);
    body_contrast_add(contrast, before, after, SIDE_RESPONSE);
    add_header_part(contrast, "Response headers", transcript_response(before)->fields,
                    transcript_response(after)->fields);
    body_contrast_add(contrast, before, after, SIDE_REQUEST);
    add_header_part(contrast, "Request headers", transcript_request(before)->fields,
                    transcript_request(after)->fields);
    contrast_say(contrast, CHANGE_HEADING, "Timing");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        add_phase(contrast, phase, before->timing.phases[phase], after->timing.phases[phase]);
}
