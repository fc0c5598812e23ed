#include "expr/absence.h"

Value absence_report(Trace *trace, const Place *place, Absence absence, const char *format, ...) {
    if (!trace)
        return absence_with_cause(absence, NULL);
    va_list arguments;
    va_start(arguments, format);
    Slice cause = arena_vformat(trace->scratch, format, arguments);
    va_end(arguments);
    trace_words(trace, "%s", cause.data);
    trace_end_line(trace, place);
    return absence_with_cause(absence, cause.data);
}

Value absence_from(Trace *trace, const Node *node, Value value) {
    if (absence_is(value, ABSENT_MISSING))
        return absence_with_cause(ABSENT_UNKNOWN, absence_cause(value));
    if (is_absent(value) || !absence_follows_from(value))
        return value;
    // This takes no line, because the value that was read has one.
    const char *cause = NULL;
    if (trace)
        cause = arena_format(trace->scratch, "%.*s is %s", SLICE_ARG(node->text),
                             absence_kind_words(value))
                    .data;
    return absence_with_cause(value.kind == VALUE_NIL ? ABSENT_UNKNOWN : ABSENT_NOT_APPLICABLE,
                              cause);
}

Value absence_unless_boolean(Trace *trace, const Node *node, Value value) {
    if (value.kind == VALUE_BOOLEAN)
        return value;
    if (absence_follows_from(value))
        return absence_from(trace, node, value);
    return absence_report(trace, NULL, ABSENT_ERROR, "%.*s is %s, not true or false",
                          SLICE_ARG(node->text), absence_kind_words(value));
}

const char *absence_kind_words(Value value) {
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
