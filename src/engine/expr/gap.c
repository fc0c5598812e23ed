#include "expr/gap.h"

Value gap_report(Trace *trace, const Place *place, Gap gap, const char *format, ...) {
    if (!trace)
        return gap_with_cause(gap, NULL);
    va_list arguments;
    va_start(arguments, format);
    Slice cause = arena_vformat(trace->scratch, format, arguments);
    va_end(arguments);
    trace_words(trace, "%s", cause.data);
    trace_end_line(trace, place);
    return gap_with_cause(gap, cause.data);
}

Value gap_from(Trace *trace, const Node *node, Value value) {
    if (gap_is(value, GAP_MISSING))
        return gap_with_cause(GAP_UNKNOWN, gap_cause(value));
    if (gap_exists(value) || !gap_follows_from(value))
        return value;
    // This takes no line, because the value that was read has one.
    const char *cause = NULL;
    if (trace)
        cause =
            arena_format(trace->scratch, "%.*s is %s", SLICE_ARG(node->text), gap_kind_words(value))
                .data;
    return gap_with_cause(value.kind == VALUE_NIL ? GAP_UNKNOWN : GAP_NOT_APPLICABLE, cause);
}

Value gap_unless_boolean(Trace *trace, const Node *node, Value value) {
    if (value.kind == VALUE_BOOLEAN)
        return value;
    if (gap_follows_from(value))
        return gap_from(trace, node, value);
    return gap_report(trace, NULL, GAP_ERROR, "%.*s is %s, not true or false",
                      SLICE_ARG(node->text), gap_kind_words(value));
}

const char *gap_kind_words(Value value) {
    static const char *const words[] = {
        [VALUE_ABSENT] = "absent",       [VALUE_NIL] = "nil",
        [VALUE_BOOLEAN] = "a boolean",   [VALUE_NUMBER] = "a number",
        [VALUE_STRING] = "a string",     [VALUE_LIST] = "a list",
        [VALUE_OBJECT] = "an object",    [VALUE_BYTES] = "bytes",
        [VALUE_DURATION] = "a duration", [VALUE_NOT_APPLICABLE] = "n/a",
        [VALUE_LAZY] = "an object",      [VALUE_TIME] = "a time",
    };
    return words[value.kind];
}
