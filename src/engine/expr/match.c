#include "expr/operators.h"

#include "expr/function.h"

static const Pattern *compile_pattern(Evaluator *evaluator, const Node *operand, Slice source,
                                      Error *error) {
    Memo *memo = evaluator_memo(evaluator, operand);
    if (!memo)
        return pattern_compile(source, PATTERN_PCRE, evaluator->arena, error);
    if (!memo->pattern)
        memo->pattern = pattern_compile(source, PATTERN_PCRE, &memo->arena, error);
    return memo->pattern;
}

Value match_search(Evaluator *evaluator, const Node *node, Slice text, Slice source, Slice *group) {
    const Node *operand = node->operands[0];
    Error error = {0};
    const Pattern *pattern =
        node->pattern ? node->pattern : compile_pattern(evaluator, operand, source, &error);
    if (!pattern)
        return absence_report(evaluator->trace, NULL, ABSENT_ERROR,
                              "%.*s is a bad regular expression: %.*s", SLICE_ARG(operand->text),
                              SLICE_ARG(error.message));
    if (group && pattern_group_count(pattern) == 0)
        return evaluator_fail(evaluator, node, function_needs_group);
    PatternResult result = pattern_match(pattern, text, group);
    if (result == PATTERN_GAVE_UP)
        return evaluator_fail(evaluator, node, "the regular expression reached its match limit");
    return value_boolean(result == PATTERN_MATCH);
}

Value match_pattern(Evaluator *evaluator, const Node *node, const Cursor *cursor) {
    const Node *operand = node->operands[0];
    Value text = absence_from(evaluator->trace, node->subject, cursor->value);
    Cursor source = evaluator_follow(evaluator, operand);
    if (is_absent(text) || absence_follows_from(source.value))
        return absence_worse(text, absence_from(evaluator->trace, operand, source.value));
    if (!(KIND(text.kind) & KINDS_TEXT))
        return comparison_clash(evaluator, node->subject, cursor, "a string");
    if (source.value.kind != VALUE_STRING)
        return comparison_clash(evaluator, operand, &source, "a string");
    Value pattern = comparison_unless_empty(evaluator, operand, &source);
    if (is_absent(pattern))
        return pattern;
    return match_search(evaluator, node, value_text(text), value_text(pattern), NULL);
}

void match_trace_violations(Trace *trace, const Node *subject, const Place *root,
                            const Violations *violations) {
    for (const Violation *it = violations->items; it < violations->items + violations->count;
         it++) {
        const Place *place = place_below(root, it->path, trace->scratch);
        trace_path(trace, subject, it->path);
        if (!is_absent(it->found)) {
            trace_words(trace, " = ");
            trace_value(trace, it->found, place);
        }
        trace_words(trace, ": %.*s (%s)", SLICE_ARG(it->message), it->keyword);
        trace_end_line(trace, place);
    }
    trace_count_rest(trace, violations->total - violations->count, "violation", "violations");
}

// Most keywords say nothing of a string or of nil, so a body that is no JSON would meet them all.
static bool is_beside_the_point(const Node *node, Value subject) {
    const Node *source = node->subject;
    bool is_raw = source->op == OP_NAME && name_has(source->name, FIELD_IS_CONTENT) &&
                  !name_has(source->name, FIELD_IS_JSON);
    return (is_raw || subject.flags & VALUE_NOT_JSON) &&
           (subject.kind == VALUE_NIL || !schema_describes(node->schema, VALUE_STRING));
}

static void trace_no_json(Evaluator *evaluator, const Node *node, const Cursor *cursor) {
    access_note_not_json(evaluator, cursor);
    trace_words(evaluator->trace, "%.*s: %s", SLICE_ARG(node->subject->text),
                cursor->value.len ? "is text, and the schema is not one for a string"
                                  : "is empty, so there is nothing to match the schema");
    trace_end_line(evaluator->trace, cursor->place);
}

Value match_schema(Evaluator *evaluator, const Node *node, const Cursor *cursor) {
    Trace *trace = evaluator->trace;
    if (cursor->value.kind != VALUE_NIL && absence_follows_from(cursor->value))
        return absence_from(trace, node->subject, cursor->value);
    Violations *violations = trace ? ARENA_NEW(evaluator->arena, Violations) : NULL;
    SchemaResult result =
        schema_validate(node->schema, cursor->value, evaluator->arena, violations);
    if (result == SCHEMA_VALID && is_beside_the_point(node, cursor->value)) {
        if (trace)
            trace_no_json(evaluator, node, cursor);
        return value_boolean(false);
    }
    if (trace && result != SCHEMA_VALID) {
        access_note_not_json(evaluator, cursor);
        match_trace_violations(trace, node->subject, cursor->place, violations);
    }
    if (result == SCHEMA_GAVE_UP)
        return evaluator_fail(evaluator, node, "the check reached a limit");
    return value_boolean(result == SCHEMA_VALID);
}

Value match_type(Evaluator *evaluator, const Node *node, Value subject) {
    if (subject.kind == VALUE_NIL ||
        (absence_is(subject, ABSENT_MISSING) && node->type.kind == VALUE_NIL))
        return value_boolean(node->type.kind == VALUE_NIL);
    if (absence_follows_from(subject))
        return absence_from(evaluator->trace, node->subject, subject);
    ValueKind kind = subject.kind == VALUE_LAZY ? VALUE_OBJECT : subject.kind;
    return value_boolean(kind == node->type.kind &&
                         (!node->type.integer || number_is_integer(value_text(subject))));
}
