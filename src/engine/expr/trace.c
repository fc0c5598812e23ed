#include "expr/trace.h"

#include "expr/preview.h"

enum { MAX_LINES = 200, MAX_NESTED_LINES = 12, MAX_PIECES_IN_LINE = 200 };

static bool is_full(const Trace *trace) {
    return trace->lines.count >= (trace->nested ? MAX_NESTED_LINES : MAX_LINES);
}

static void add_words(Trace *trace, Slice words) {
    VECTOR_PUSH(&trace->pieces, (Piece){.kind = PIECE_WORDS, .text = words});
}

void trace_words(Trace *trace, const char *format, ...) {
    if (is_full(trace))
        return;
    va_list arguments;
    va_start(arguments, format);
    add_words(trace, arena_vformat(trace->scratch, format, arguments));
    va_end(arguments);
}

// Each assertion that passes under the explorer has one, and printf would be a third of its cost.
void trace_label(Trace *trace, const Node *node) {
    if (is_full(trace))
        return;
    const Slice sign = SLICE(" = ");
    char *label = arena_alloc(trace->scratch, node->text.len + sign.len);
    memcpy(mempcpy(label, node->text.data, node->text.len), sign.data, sign.len);
    add_words(trace, (Slice){label, node->text.len + sign.len});
}

void trace_value(Trace *trace, Value value, const Place *place) {
    if (is_full(trace))
        return;
    Buffer text = {0};
    bool is_data = preview_write(&text, value, place && place->reshaped, trace->scratch);
    Slice key = place ? arena_copy(trace->scratch, place->key) : (Slice){0};
    VECTOR_PUSH(&trace->pieces, (Piece){.kind = is_data ? PIECE_VALUE : PIECE_WORDS,
                                        .text = buffer_finish(&text, trace->scratch),
                                        .key = preview_key(value, key)});
}

void trace_path(Trace *trace, const Node *root, const Path *path) {
    Buffer text = {0};
    bool grouped = path && root->op > OP_SLICE && root->op != OP_CALL;
    buffer_format(&text, grouped ? "(%.*s)" : "%.*s", SLICE_ARG(root->text));
    path_write(&text, path);
    add_words(trace, buffer_finish(&text, trace->scratch));
}

static bool repeats_a_line(const Trace *trace) {
    for (size_t i = 0; i < trace->lines.count; i++) {
        const ExplanationLine *line = &trace->lines.items[i];
        size_t same = 0;
        while (same < line->piece_count && same < trace->pieces.count &&
               slice_equal(line->pieces[same].text, trace->pieces.items[same].text))
            same++;
        if (same == line->piece_count && same == trace->pieces.count)
            return true;
    }
    return false;
}

static void keep_line(Trace *trace, ExplanationLine line) {
    Piece *pieces = ARENA_COPY_ARRAY(trace->keep, trace->pieces.items, trace->pieces.count);
    for (size_t i = 0; i < trace->pieces.count; i++) {
        pieces[i].text = arena_copy(trace->keep, pieces[i].text);
        if (pieces[i].key.len)
            pieces[i].key = arena_copy(trace->keep, pieces[i].key);
        else
            pieces[i].key = (Slice){0};
    }
    line.pieces = pieces;
    line.piece_count = (uint32_t)trace->pieces.count;
    line.path = path_copy(line.path, trace->keep);
    VECTOR_PUSH(&trace->lines, line);
}

void trace_end_line(Trace *trace, const Place *place) {
    if (is_full(trace) && !trace->overflowed) {
        trace->overflowed = true;
        trace->pieces.count = 0;
        add_words(trace, SLICE("… and more"));
        keep_line(trace, (ExplanationLine){.response = -1});
    } else if (!is_full(trace) && !repeats_a_line(trace)) {
        keep_line(trace, (ExplanationLine){.in_body = place && place->in_body,
                                           .path = place && place->in_body ? place->path : NULL,
                                           .response = place ? place->response : -1});
    }
    trace->pieces.count = 0;
}

void trace_end_line_with(Trace *trace, const Trace *nested, const Place *place) {
    Place *about = place_copy(place, trace->scratch);
    bool located = false;
    for (size_t i = 0; i < nested->lines.count && trace->pieces.count < MAX_PIECES_IN_LINE; i++) {
        const ExplanationLine *line = &nested->lines.items[i];
        add_words(trace, i ? SLICE("; ") : SLICE(": "));
        for (uint32_t j = 0; j < line->piece_count; j++)
            VECTOR_PUSH(&trace->pieces, line->pieces[j]);
        if (line->in_body && !located) {
            about->in_body = located = true;
            about->path = line->path;
        }
    }
    trace_end_line(trace, about);
}

void trace_count_rest(Trace *trace, size_t count, const char *one, const char *many) {
    if (count == 0)
        return;
    trace_words(trace, "… and %zu more %s", count, count == 1 ? one : many);
    trace_end_line(trace, NULL);
}

void trace_free(Trace *trace) {
    VECTOR_FREE(&trace->lines);
    VECTOR_FREE(&trace->pieces);
}
