#include "expr/trace.h"

#include "base/text.h"
#include "expr/absence.h"
#include "expr/function.h"
#include "secrets/secret_name.h"
#include "value/json.h"

static const Place nowhere = {.response = -1};

Place *place_copy(const Place *place, Arena *arena) {
    return arena_duplicate(arena, place ? place : &nowhere, sizeof *place);
}

static void descend(Place *place, Path step, Arena *arena) {
    step.parent = place->path;
    if (place->in_body)
        place->path = arena_duplicate(arena, &step, sizeof step);
    if (step.key.data)
        place->key = secret_name_below(place->key, step.key);
    place->is_responses = false;
    place->origin = (Value){0};
}

const Place *place_of_name(Name name, Arena *arena) {
    Place *place = place_copy(NULL, arena);
    place->body = name;
    place->in_body = name_has(name, FIELD_IS_JSON);
    place->is_responses = name == NAME_RESPONSES;
    return place;
}

const Place *place_of_field(const Place *place, Value parent, Slice key, Arena *arena) {
    Place *field = place_copy(place, arena);
    descend(field, (Path){.key = key.data ? key : SLICE("")}, arena);
    if (place_is_response(parent)) {
        field->owner = parent;
        field->body = name_find(key);
        field->in_body = name_has(field->body, FIELD_IS_JSON);
    }
    return field;
}

static size_t index_in_origin(Value origin, const Value *item) {
    if ((uintptr_t)item - (uintptr_t)origin.items < origin.len * sizeof *item)
        return (size_t)(item - origin.items);
    size_t index = 0;
    while (index + 1 < origin.len &&
           (origin.items[index].kind != item->kind || origin.items[index].len != item->len ||
            origin.items[index].text != item->text))
        index++;
    return index;
}

const Place *place_of_element(const Place *place, Value list, size_t index, Arena *arena) {
    Place *element = place_copy(place, arena);
    // A response knows its own place, and its origin may have been overwritten.
    if (element->is_responses && place_is_response(list.items[index]) &&
        list.items[index].lazy->type->field_at)
        index = list.items[index].len;
    else if (element->origin.kind == VALUE_LIST)
        index = index_in_origin(element->origin, &list.items[index]);
    if (element->is_responses)
        element->response = (int32_t)index;
    descend(element, (Path){.index = index}, arena);
    return element;
}

const Place *place_of_selection(const Place *place, Value list, Arena *arena) {
    Place *selection = place_copy(place, arena);
    if (selection->origin.kind != VALUE_LIST)
        selection->origin = list;
    return selection;
}

const Place *place_of_result(const Place *place, Slice key, Arena *arena) {
    Place *result = place_copy(NULL, arena);
    result->key = key;
    result->reshaped = place && place->reshaped;
    return result;
}

const Place *place_below(const Place *place, const Path *path, Arena *arena) {
    if (!path)
        return place;
    Place *part = place_copy(place_below(place, path->parent, arena), arena);
    part->in_body &= part->origin.kind != VALUE_LIST;
    descend(part, *path, arena);
    return part;
}

bool place_is_response(Value value) {
    return value.kind == VALUE_LAZY && value.lazy->type->is_response;
}

enum { WELL_PAST_A_LINE = 400, MAX_CODES = 30, LONGEST_KEY = 60 };

// The name of its code, or NULL for a kind that has none.
static const char *code_key(Value response, Arena *arena) {
    const Value keys = builtin_first_keys_of(response, NAME_RESPONSE, arena);
    for (uint32_t i = 0; i < keys.len; i++) {
        const Name name = name_find(value_text(keys.items[i]));
        if (name_has(name, FIELD_IS_CODE))
            return name_text(name);
    }
    return NULL;
}

static void write_code(Buffer *out, Value response, const char *key, Arena *arena) {
    const Value code = value_field(response, slice_of(key), arena);
    buffer_append(out, is_absent(code) ? SLICE("---") : value_text(code));
}

static void write_response(Buffer *out, Value response, Arena *arena) {
    const char *key = code_key(response, arena);
    if (!key) {
        buffer_append_text(out, "a response");
        return;
    }
    write_code(out, response, key, arena);
    buffer_format(out, " (a response, by %s)", key);
}

static void write_responses(Buffer *out, Value list, Arena *arena) {
    const char *key = code_key(list.items[0], arena), *plural = list.len == 1 ? "" : "s";
    if (!key) {
        buffer_format(out, "%u response%s", list.len, plural);
        return;
    }
    buffer_append_byte(out, '[');
    for (uint32_t i = 0; i < list.len && i < MAX_CODES; i++) {
        buffer_append_text(out, i ? " " : "");
        write_code(out, list.items[i], key, arena);
    }
    buffer_format(out, "%s] (%u response%s, by %s)", list.len > MAX_CODES ? " …" : "", list.len,
                  plural, key);
}

void preview_write_keys(Buffer *out, Value object, Arena *arena) {
    Value keys = builtin_first_keys_of(object, TRACE_MAX_NAMED, arena);
    size_t count = builtin_length_of(object, arena);
    if (keys.len == 0)
        buffer_append_text(out, "no keys");
    for (uint32_t i = 0; i < keys.len; i++) {
        Slice key = value_text(keys.items[i]);
        buffer_append_text(out, i ? ", " : "");
        if (key.len == 0 || key.len > LONGEST_KEY)
            buffer_append_text(out, key.len ? "a long key" : "\"\"");
        else
            text_write_visible(out, key);
    }
    if (count > keys.len)
        buffer_format(out, " and %zu more", count - keys.len);
}

static void write_text(Buffer *out, Slice text) {
    json_write_string(out, text_cut(text, PIECE_MAX_STRING));
    if (text.len > PIECE_MAX_STRING)
        buffer_append_text(out, "…");
}

static bool shows_only_keys(Value value) {
    return value.kind == VALUE_LAZY || (value.kind == VALUE_OBJECT && value.flags & VALUE_CASELESS);
}

static bool is_secret(Value value) {
    return value.flags & VALUE_CREDENTIAL || value.secrecy == VALUE_IS_SECRET;
}

Slice preview_key(Value value, Slice key) {
    return is_secret(value) ? SECRET_NAME_ANY : key;
}

static void write_data(Buffer *out, Value value);

static void write_collection(Buffer *out, Value value) {
    bool is_list = value.kind == VALUE_LIST;
    buffer_append_byte(out, is_list ? '[' : '{');
    for (uint32_t i = 0; i < value.len; i++) {
        buffer_append_text(out, i ? "," : "");
        if (out->len > WELL_PAST_A_LINE) {
            buffer_append_text(out, "…");
            break;
        }
        if (!is_list) {
            write_text(out, value.members[i].key);
            buffer_append_byte(out, ':');
        }
        write_data(out, is_list ? value.items[i] : value.members[i].value);
    }
    buffer_append_byte(out, is_list ? ']' : '}');
}

static void write_data(Buffer *out, Value value) {
    if (shows_only_keys(value))
        buffer_append_text(out, "{…}");
    else if (is_secret(value) && out->len) // inside another value, no key marks it
        buffer_append_text(out, "\"…\"");
    else if (value.kind == VALUE_TIME)
        instant_write(out, value_instant(value));
    else if (value.kind == VALUE_LIST || value.kind == VALUE_OBJECT)
        write_collection(out, value);
    else if (value.kind == VALUE_STRING || value.kind == VALUE_BYTES)
        write_text(out, value_text(value));
    else if (value.kind == VALUE_DURATION)
        clock_write_exact(out, value.duration);
    else if (value.kind == VALUE_ABSENT || value.kind == VALUE_NOT_APPLICABLE)
        buffer_append_text(out, absence_kind_words(value));
    else
        json_write(out, value);
}

bool preview_write(Buffer *out, Value value, bool reshaped, Arena *arena) {
    bool may_hold_text = KIND(value.kind) & (KINDS_TEXT | KIND(VALUE_LIST) | KIND(VALUE_OBJECT));
    if (value.kind == VALUE_LIST && value.len && place_is_response(value.items[0])) {
        write_responses(out, value, arena);
    } else if (place_is_response(value)) {
        write_response(out, value, arena);
    } else if (shows_only_keys(value)) {
        buffer_append_text(out, "an object with ");
        preview_write_keys(out, value, arena);
    } else if (reshaped && may_hold_text && value.len) {
        buffer_format(out, "%s of length %zu", absence_kind_words(value),
                      builtin_length_of(value, arena));
    } else if (value.kind == VALUE_BYTES && !text_is_utf8(value_text(value))) {
        buffer_format(out, "%u byte%s", value.len, value.len == 1 ? "" : "s");
    } else {
        write_data(out, value);
        return true;
    }
    return false;
}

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

static bool needs_brackets(const Node *root) {
    return root->op > OP_SLICE && root->op != OP_CALL;
}

static bool starts_with_it(Slice text) {
    return slice_starts_with(text, SLICE("it")) &&
           (text.len == 2 || ascii_is_one_of(text.data[2], ".[ "));
}

Slice trace_element_path(const Trace *trace, const Node *list, size_t index, const Place *place) {
    Buffer text = {0};
    if (place->in_body) {
        if (place->response >= 0)
            buffer_format(&text, "responses[%d].", place->response);
        buffer_append_text(&text, name_text(place->body));
        path_write(&text, place->path);
    } else {
        bool is_within = trace->nested && starts_with_it(list->text);
        buffer_format(&text, needs_brackets(list) ? "(%.*s%.*s)[%zu]" : "%.*s%.*s[%zu]",
                      SLICE_ARG(is_within ? trace->element : SLICE("")),
                      SLICE_ARG(slice_skip(list->text, is_within ? 2 : 0)), index);
    }
    return buffer_finish(&text, trace->scratch);
}

void trace_path(Trace *trace, const Node *root, const Path *path) {
    Buffer text = {0};
    bool grouped = path && needs_brackets(root);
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

// Adds the lines to the one being written, and returns the place that they are about.
static const Place *join_lines(Trace *trace, const ExplanationLine *lines, size_t count,
                               const Place *place) {
    Place *about = place_copy(place, trace->scratch);
    bool located = false;
    for (size_t i = 0; i < count && trace->pieces.count < MAX_PIECES_IN_LINE; i++) {
        if (trace->pieces.count)
            add_words(trace, i ? SLICE("; ") : SLICE(": "));
        for (uint32_t j = 0; j < lines[i].piece_count; j++)
            VECTOR_PUSH(&trace->pieces, lines[i].pieces[j]);
        if (lines[i].in_body && !located) {
            about->in_body = located = true;
            about->path = lines[i].path;
        }
    }
    return about;
}

void trace_end_line_with(Trace *trace, const Trace *nested, const Place *place) {
    trace_end_line(trace, join_lines(trace, nested->lines.items, nested->lines.count, place));
}

static void drop_line_of(Trace *trace, const Node *node) {
    Slice label = arena_format(trace->scratch, "%.*s = ", SLICE_ARG(node->text));
    ExplanationLine *lines = trace->lines.items;
    for (size_t i = trace->leaf_count; i < trace->lines.count; i++) {
        if (slice_equal(lines[i].pieces[0].text, label)) {
            memmove(&lines[i], &lines[i + 1], (--trace->lines.count - i) * sizeof *lines);
            return;
        }
    }
}

// Ends the line, and moves it up to the other leaves.
static void end_leaf(Trace *trace, const Place *place) {
    size_t count = trace->lines.count;
    bool is_kept = !is_full(trace);
    trace_end_line(trace, place);
    if (!is_kept || trace->lines.count == count)
        return;
    ExplanationLine *first = &trace->lines.items[trace->leaf_count],
                    leaf = trace->lines.items[count];
    memmove(first + 1, first, (count - trace->leaf_count++) * sizeof leaf);
    *first = leaf;
}

// As join_lines, at the start of a line, which then starts with the element.
static const Place *join_under(Trace *trace, Slice element, const ExplanationLine *lines,
                               size_t count, const Place *place) {
    bool reads_it = count && starts_with_it(lines->pieces[0].text);
    if (!reads_it)
        add_words(trace, element);
    place = join_lines(trace, lines, count, place);
    Piece *first = trace->pieces.items;
    if (reads_it)
        first->text = arena_format(trace->scratch, "%.*s%.*s", SLICE_ARG(element),
                                   SLICE_ARG(slice_skip(first->text, 2)));
    return place;
}

void trace_add_leaves(Trace *trace, const Trace *nested, const Node *list, const Place *place) {
    const ExplanationLine *lines = nested->lines.items;
    drop_line_of(trace, list);
    if (nested->leaf_count == 0) {
        end_leaf(trace, join_under(trace, nested->element, lines, nested->lines.count, place));
        return;
    }
    for (size_t i = 0; i < nested->leaf_count; i++)
        end_leaf(trace, join_lines(trace, &lines[i], 1, place));
    for (size_t i = nested->leaf_count; i < nested->lines.count; i++) {
        // What a loop further in has said names its element already.
        bool is_named = slice_starts_with(lines[i].pieces[0].text, nested->element);
        trace_end_line(trace, is_named ? join_lines(trace, &lines[i], 1, place)
                                       : join_under(trace, nested->element, &lines[i], 1, place));
    }
}

void trace_count_rest(Trace *trace, size_t count, const char *one, const char *many) {
    if (count == 0)
        return;
    trace_words(trace, "… and %zu more %s", count, count == 1 ? one : many);
    trace_end_line(trace, NULL);
}

Explanation trace_finish(Trace *trace, Outcome outcome) {
    const size_t count = trace->lines.count;
    const ExplanationLine *lines = ARENA_COPY_ARRAY(trace->keep, trace->lines.items, count);
    trace_free(trace);
    return (Explanation){outcome, lines, count};
}

void trace_free(Trace *trace) {
    VECTOR_FREE(&trace->lines);
    VECTOR_FREE(&trace->pieces);
}
