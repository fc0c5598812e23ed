#include "expr/operators.h"

#include "base/error.h"
#include "expr/function.h"
#include "expr/trace.h"
#include "expr/typo.h"
#include "expr/url_marks.h"
#include "value/json.h"

#include <unistr.h>

// Many failures on one large object must not each search all of it.
enum { MAX_KEYS_OFFERED = 1000 };

// `body.id = 7`
static void show_value(Trace *trace, const Node *node, const Cursor *cursor) {
    if (node->op == OP_LITERAL)
        return;
    trace_label(trace, node);
    trace_value(trace, cursor->value, cursor->place);
    trace_end_line(trace, cursor->place);
}

static bool is_worth_showing(const Node *node, const Cursor *cursor) {
    Value value = cursor->value;
    if (is_absent(value) || (node->next && node_is_access(node->next)))
        return false;
    if (node->op == OP_NAME || node->op == OP_IT || node_is_access(node))
        return true;
    if (node->op == OP_CALL && node->function->traits & FUNCTION_READS_HEADERS)
        return true;
    bool reshaped = cursor->place && cursor->place->reshaped;
    bool is_quantity = KIND(value.kind) & (KINDS_QUANTITY | KIND(VALUE_TIME));
    if (node->op == OP_CALL && node->function->traits & FUNCTION_CHOOSES)
        return false; // the branch has shown what it read
    if (node->op == OP_CALL)
        return is_quantity || (value.kind == VALUE_STRING && !reshaped);
    return node->op == OP_ARITHMETIC && is_quantity &&
           !(node->next && node->next->op == OP_ARITHMETIC);
}

void access_note(Trace *trace, const Node *node, Cursor *cursor) {
    // The steps that lead to a part of something have moved the place themselves.
    if (node->op > OP_MAP && node->op != OP_CALL)
        cursor->place = NULL;
    if (node->reshaped) {
        Place *place = place_copy(cursor->place, trace->scratch);
        place->reshaped = true;
        cursor->place = place;
    }
    if (is_worth_showing(node, cursor))
        show_value(trace, node, cursor);
}

// Where the list of keys would not make the typo plain.
static const char *cure_for_key(Value parent, Slice key, Arena *arena) {
    Slice rest = key;
    Slice minuend = slice_split(&rest, '-');
    if (rest.data && value_field(parent, minuend, arena).kind == VALUE_NUMBER)
        return "; subtraction needs a space on each side of the -";
    Value keys = builtin_first_keys_of(parent, MAX_KEYS_OFFERED, arena);
    Suggestion suggestion = {.typed = key};
    for (uint32_t i = 0; keys.len > TRACE_MAX_NAMED && i < keys.len; i++)
        suggestion_offer(&suggestion, value_text(keys.items[i]));
    return suggestion_words(&suggestion, arena);
}

static Value report_missing(Trace *trace, const Node *node, const Cursor *parent,
                            const char *words) {
    return absence_report(trace, parent->place, ABSENT_MISSING, "%.*s is absent; %.*s %s",
                          SLICE_ARG(node->text), SLICE_ARG(node->subject->text), words);
}

// Whether the key's absence could have passed for an answer. Elsewhere has() is no cure.
static bool may_be_optional(const Evaluator *evaluator, const Node *node) {
    const Node *next = node->next;
    return evaluator->element || !next || next->op != OP_COMPARE ||
           next->operands[0]->op != OP_LITERAL || node_is_literal(next->operands[0], VALUE_NIL);
}

static Value report_typo(Evaluator *evaluator, const Node *node, const Cursor *parent,
                         Slice meant) {
    Trace *trace = evaluator->trace;
    if (!trace)
        return absence_with_cause(ABSENT_MISTAKE, NULL);
    Buffer words = {0};
    preview_write_keys(&words, parent->value, trace->scratch);
    buffer_append_text(&words, typo_question(meant, trace->scratch));
    if (may_be_optional(evaluator, node)) {
        buffer_format(&words, " If not, test has(%.*s, ", SLICE_ARG(node->subject->text));
        json_write_string(&words, node->key);
        buffer_append_text(&words, ") first");
    }
    return absence_report(trace, parent->place, ABSENT_MISTAKE, "%.*s is absent; %.*s has %s",
                          SLICE_ARG(node->text), SLICE_ARG(node->subject->text),
                          buffer_finish(&words, trace->scratch).data);
}

// The absence for a key or a position that the subject of `node` lacks.
static Value report_missing_key(Evaluator *evaluator, const Node *node, const Cursor *parent,
                                Slice key) {
    // A key that is computed is data, such as an id, which nobody typed.
    if (node->op == OP_FIELD) {
        Slice meant = typo_find_key(parent->value, key, evaluator->arena);
        if (meant.len)
            return report_typo(evaluator, node, parent, meant);
    }
    Trace *trace = evaluator->trace;
    if (!trace)
        return absence_with_cause(ABSENT_MISSING, NULL);
    if (name_find(key) < NAME_RESPONSE && place_is_response(parent->value))
        return report_missing(trace, node, parent, "got no response");
    if (parent->value.kind == VALUE_NIL)
        return report_missing(trace, node, parent, "is nil");
    Buffer words = {0};
    buffer_append_text(&words, "has ");
    preview_write_keys(&words, parent->value, trace->scratch);
    buffer_append_text(&words, cure_for_key(parent->value, key, trace->scratch));
    return report_missing(trace, node, parent, buffer_finish(&words, trace->scratch).data);
}

static Value report_missing_position(Trace *trace, const Node *node, const Cursor *parent,
                                     size_t length) {
    if (!trace)
        return absence_with_cause(ABSENT_MISSING, NULL);
    if (parent->value.kind == VALUE_NIL)
        return report_missing(trace, node, parent, "is nil");
    const char *unit = parent->value.kind == VALUE_LIST     ? "element"
                       : parent->value.kind == VALUE_STRING ? "character"
                                                            : "byte";
    Slice words =
        arena_format(trace->scratch, "has %zu %s%s", length, unit, length == 1 ? "" : "s");
    return report_missing(trace, node, parent, words.data);
}

static bool is_not_json(const Cursor *cursor) {
    return cursor->value.kind == VALUE_STRING && cursor->value.flags & VALUE_NOT_JSON;
}

static Value report_not_json(Evaluator *evaluator, const Place *place) {
    Arena *arena = evaluator->arena;
    const Name name = names_first(names_with(FIELD_IS_HEADERS));
    Value headers = {0};
    if (place && place->owner.kind == VALUE_LAZY)
        headers = value_field(place->owner, slice_of(name_text(name)), arena);
    else if (place && place->in_body)
        headers = evaluator->scope->lookup(evaluator->scope, name, arena);
    Value type = value_field(headers, SLICE("content-type"), arena);
    Slice evidence = SLICE("");
    if (headers.kind == VALUE_OBJECT)
        evidence = arena_format(arena, " (Content-Type \"%.*s\")", SLICE_ARG(value_text(type)));
    return absence_report(evaluator->trace, place, ABSENT_ERROR,
                          "the response body was not JSON%s, so body has no fields", evidence.data);
}

void access_note_not_json(Evaluator *evaluator, const Cursor *cursor) {
    if (evaluator->trace && is_not_json(cursor))
        report_not_json(evaluator, cursor->place);
}

static const char *cure_for_parts(const Node *node, Value parent) {
    bool is_list = parent.kind == VALUE_LIST;
    if (node->op != OP_FIELD || (!is_list && parent.kind != VALUE_STRING))
        return "";
    if (slice_is(node->key, "length") || slice_is(node->key, "size") ||
        slice_is(node->key, "count"))
        return "; its length is len(…)";
    return is_list ? "; pick an element with [0], or go through them with all (…) or map (…)" : "";
}

// The error for a key or a position of a subject that has none.
static Value report_no_parts(Evaluator *evaluator, const Node *node, const Cursor *parent,
                             bool by_key) {
    if (!evaluator->trace)
        return absence_with_cause(ABSENT_ERROR, NULL);
    if (is_not_json(parent))
        return report_not_json(evaluator, parent->place);
    show_value(evaluator->trace, node->subject, parent);
    return absence_report(evaluator->trace, parent->place, ABSENT_ERROR,
                          "%.*s is %s, so it has no %s%s", SLICE_ARG(node->subject->text),
                          absence_kind_words(parent->value), by_key ? "fields" : "elements",
                          cure_for_parts(node, parent->value));
}

// A response builds a field anew at each read, and for its body that means parsing.
static Value read_element_field(Evaluator *evaluator, Name name, Slice key) {
    Element *element = evaluator->element;
    for (size_t i = 0; i < element->built; i++)
        if (element->names[i] == name)
            return element->fields[i];
    Value field = value_field(element->value, key, evaluator->arena);
    if (element->built < COUNT_OF(element->fields)) {
        element->names[element->built] = (uint8_t)name;
        element->fields[element->built++] = field;
    }
    return field;
}

Value access_field(Evaluator *evaluator, const Node *node, Cursor *cursor, Slice key) {
    Value parent = cursor->value;
    if (parent.kind != VALUE_OBJECT && parent.kind != VALUE_LAZY && parent.kind != VALUE_NIL)
        return absence_follows_from(parent) ? absence_from(evaluator->trace, node->subject, parent)
                                            : report_no_parts(evaluator, node, cursor, true);
    bool of_response = parent.kind == VALUE_LAZY && node->op == OP_FIELD &&
                       node->subject->op == OP_IT && node->name < NAME_RESPONSE;
    Value field = of_response ? read_element_field(evaluator, node->name, key)
                              : value_field(parent, key, evaluator->arena);
    if (absence_is(field, ABSENT_ERROR))
        return evaluator_fail(evaluator, node, absence_cause(field));
    if (is_absent(field))
        return report_missing_key(evaluator, node, cursor, key);
    if (evaluator->trace)
        cursor->place = place_of_field(cursor->place, parent, key, evaluator->trace->scratch);
    return field;
}

// Counts a negative number from the end. A position that is out of range becomes SIZE_MAX.
static bool to_position(Value number, size_t length, size_t *position) {
    int64_t index = 0;
    *position = SIZE_MAX;
    if (number.kind != VALUE_NUMBER)
        return false;
    if (!number_to_int64(value_text(number), &index))
        return number_is_integer(value_text(number));
    if (index >= -(int64_t)length)
        *position = (size_t)(index < 0 ? index + (int64_t)length : index);
    return true;
}

Value access_index(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    Trace *trace = evaluator->trace;
    Value parent = cursor->value;
    Value index =
        absence_from(trace, node->operands[0], evaluator_value(evaluator, node->operands[0]));
    if (is_absent(index))
        return index;
    if (index.kind == VALUE_STRING)
        return access_field(evaluator, node, cursor, value_text(index));
    if (parent.kind != VALUE_LIST && parent.kind != VALUE_BYTES && parent.kind != VALUE_NIL)
        return absence_follows_from(parent) ? absence_from(trace, node->subject, parent)
                                            : report_no_parts(evaluator, node, cursor, false);
    size_t position = 0;
    if (!to_position(index, parent.len, &position))
        return evaluator_fail(evaluator, node, "an index must be a whole number");
    if (position >= parent.len)
        return report_missing_position(trace, node, cursor, parent.len);
    if (parent.kind == VALUE_BYTES)
        return value_integer(evaluator->arena, (uint8_t)parent.text[position]);
    if (trace)
        cursor->place = place_of_element(cursor->place, parent, position, trace->scratch);
    return parent.items[position];
}

static Slice skip_characters(Slice text, size_t count) {
    for (ucs4_t ignored = 0; count > 0 && text.len; count--)
        text = slice_skip(text, (size_t)u8_mbtouc(&ignored, (const uint8_t *)text.data, text.len));
    return text;
}

static Value cut_text(Value whole, size_t from, size_t count) {
    if (whole.kind == VALUE_BYTES)
        return value_of_text(VALUE_BYTES, slice_take(slice_skip(value_text(whole), from), count));
    Slice tail = skip_characters(value_text(whole), from);
    return value_string(slice_take(tail, tail.len - skip_characters(tail, count).len));
}

static void trace_slice(Trace *trace, const Node *node, Cursor *cursor) {
    if (cursor->value.kind == VALUE_LIST) {
        cursor->place = place_of_selection(cursor->place, cursor->value, trace->scratch);
        return;
    }
    show_value(trace, node->subject, cursor);
    Place *part = place_copy(cursor->place, trace->scratch);
    part->reshaped = true;
    cursor->place = part;
}

Value access_slice(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    Trace *trace = evaluator->trace;
    Value whole = cursor->value;
    if (!(KIND(whole.kind) & (KINDS_TEXT | KIND(VALUE_LIST) | KIND(VALUE_NIL))))
        return absence_follows_from(whole) ? absence_from(trace, node->subject, whole)
                                           : report_no_parts(evaluator, node, cursor, false);
    size_t length = builtin_length_of(whole, evaluator->arena);
    size_t bounds[2] = {0, length};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (!node->operands[i])
            continue;
        Value bound =
            absence_from(trace, node->operands[i], evaluator_value(evaluator, node->operands[i]));
        if (is_absent(bound))
            return bound;
        if (!to_position(bound, length, &bounds[i]))
            return evaluator_fail(evaluator, node, "the ends of a slice must be whole numbers");
    }
    if (whole.kind == VALUE_NIL || bounds[1] > length || bounds[0] > bounds[1])
        return report_missing_position(trace, node, cursor, length);
    if (trace)
        trace_slice(trace, node, cursor);
    size_t count = bounds[1] - bounds[0];
    if (whole.kind != VALUE_LIST)
        return url_marks_cut(whole, cut_text(whole, bounds[0], count));
    return value_list(count ? whole.items + bounds[0] : NULL, count);
}
