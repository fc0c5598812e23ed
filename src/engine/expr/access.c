#include "expr/access.h"

#include "expr/builtin.h"
#include "expr/reading.h"
#include "expr/url_marks.h"

#include <unistr.h>

// A response builds a field anew at each read, and for its body that means parsing.
static Value read_element_field(Evaluator *evaluator, Name name, Slice key) {
    Element *element = evaluator->element;
    if (!(element->built & NAME_BIT(name))) {
        element->fields[name] = value_field(element->value, key, evaluator->arena);
        element->built |= NAME_BIT(name);
    }
    return element->fields[name];
}

Value access_field(Evaluator *evaluator, const Node *node, Cursor *cursor, Slice key) {
    Value parent = cursor->value;
    if (parent.kind != VALUE_OBJECT && parent.kind != VALUE_LAZY && parent.kind != VALUE_NIL)
        return gap_follows_from(parent) ? gap_from(evaluator->trace, node->subject, parent)
                                        : reading_no_parts(evaluator, node, cursor, true);
    bool of_response = parent.kind == VALUE_LAZY && node->op == OP_FIELD &&
                       node->subject->op == OP_IT && node->name < NAME_RESPONSE;
    Value field = of_response ? read_element_field(evaluator, node->name, key)
                              : value_field(parent, key, evaluator->arena);
    if (gap_is(field, GAP_ERROR))
        return evaluator_fail(evaluator, node, gap_cause(field));
    if (gap_exists(field))
        return reading_missing_key(evaluator, node, cursor, key);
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
    Value index = gap_from(trace, node->operands[0], evaluator_value(evaluator, node->operands[0]));
    if (gap_exists(index))
        return index;
    if (index.kind == VALUE_STRING)
        return access_field(evaluator, node, cursor, value_text(index));
    if (parent.kind != VALUE_LIST && parent.kind != VALUE_BYTES && parent.kind != VALUE_NIL)
        return gap_follows_from(parent) ? gap_from(trace, node->subject, parent)
                                        : reading_no_parts(evaluator, node, cursor, false);
    size_t position = 0;
    if (!to_position(index, parent.len, &position))
        return evaluator_fail(evaluator, node, "an index must be a whole number");
    if (position >= parent.len)
        return reading_missing_position(trace, node, cursor, parent.len);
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
    reading_show(trace, node->subject, cursor);
    Place *part = place_copy(cursor->place, trace->scratch);
    part->reshaped = true;
    cursor->place = part;
}

Value access_slice(Evaluator *evaluator, const Node *node, Cursor *cursor) {
    Trace *trace = evaluator->trace;
    Value whole = cursor->value;
    if (!(KIND(whole.kind) & (KINDS_TEXT | KIND(VALUE_LIST) | KIND(VALUE_NIL))))
        return gap_follows_from(whole) ? gap_from(trace, node->subject, whole)
                                       : reading_no_parts(evaluator, node, cursor, false);
    size_t length = builtin_length_of(whole, evaluator->arena);
    size_t bounds[2] = {0, length};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (!node->operands[i])
            continue;
        Value bound =
            gap_from(trace, node->operands[i], evaluator_value(evaluator, node->operands[i]));
        if (gap_exists(bound))
            return bound;
        if (!to_position(bound, length, &bounds[i]))
            return evaluator_fail(evaluator, node, "the ends of a slice must be whole numbers");
    }
    if (whole.kind == VALUE_NIL || bounds[1] > length || bounds[0] > bounds[1])
        return reading_missing_position(trace, node, cursor, length);
    if (trace)
        trace_slice(trace, node, cursor);
    size_t count = bounds[1] - bounds[0];
    if (whole.kind != VALUE_LIST)
        return url_marks_cut(whole, cut_text(whole, bounds[0], count));
    return value_list(count ? whole.items + bounds[0] : NULL, count);
}
