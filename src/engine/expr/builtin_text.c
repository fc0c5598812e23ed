// The functions on text.
#include "expr/function.h"
#include "expr/operators.h"
#include "expr/url_marks.h"
#include "value/json.h"

#include <unicase.h>

Slice builtin_text_of(Value value, Arena *arena) {
    if (KIND(value.kind) & (KINDS_TEXT | KIND(VALUE_NUMBER)))
        return value_text(value);
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT + 1};
    if (value.kind == VALUE_DURATION)
        clock_write_exact(&text, value.duration);
    else if (value.kind == VALUE_TIME)
        instant_write(&text, value_instant(value));
    else
        json_write(&text, value);
    return buffer_finish(&text, arena);
}

Value builtin_finish_text(Evaluator *evaluator, const Node *call, Buffer *text) {
    if (!text->overflowed)
        return value_string(buffer_finish(text, evaluator->arena));
    buffer_free(text);
    return evaluator_fail_too_long(evaluator, call);
}

// A URL that is only tidied or retyped keeps the faults that it was joined with.
static Value like(Value original, Slice text) {
    Value value = value_string(text);
    value.url_marks = original.url_marks;
    return value;
}

// A text that is being joined from parts.
typedef struct {
    Buffer text;
    UrlMarks marks;
} Joining;

static void add_part(Joining *joining, UrlPieceKind kind, Slice part, UrlMarks marks) {
    buffer_append(&joining->text, part);
    bool is_short = joining->text.len <= URL_MARKS_MAX_TEXT && !joining->text.overflowed;
    joining->marks = is_short ? url_marks_append(joining->marks, buffer_slice(&joining->text),
                                                 (UrlPiece){kind, part.len, marks})
                              : 0;
}

static Value finish_joining(Evaluator *evaluator, const Node *call, Joining *joining) {
    Value value = builtin_finish_text(evaluator, call, &joining->text);
    value.url_marks = joining->marks;
    return value;
}

Value builtin_string(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice text = builtin_text_of(arguments[0], evaluator->arena);
    return text.len > EVALUATOR_MAX_TEXT ? evaluator_fail_too_long(evaluator, call)
                                         : like(arguments[0], text);
}

Value builtin_json(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value value;
    Error error;
    if (json_parse(value_text(arguments[0]), evaluator->arena, &value, &error))
        return value;
    return absence_report(evaluator->trace, NULL, ABSENT_ERROR, "%.*s is not valid JSON: %.*s",
                          SLICE_ARG(call->subject->text), SLICE_ARG(error.message));
}

static Value change_case(Arena *arena, Value text, __typeof__(u8_tolower) *convert) {
    uint8_t storage[256];
    size_t len = sizeof storage;
    uint8_t *converted = convert((const uint8_t *)text.text, text.len, NULL, NULL, storage, &len);
    if (!converted)
        memory_exhausted();
    Slice result = arena_copy(arena, (Slice){(const char *)converted, len});
    if (converted != storage)
        free(converted);
    return like(text, result);
}

Value builtin_lower(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return change_case(evaluator->arena, arguments[0], u8_tolower);
}

Value builtin_upper(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return change_case(evaluator->arena, arguments[0], u8_toupper);
}

Value builtin_trim(UNUSED Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return like(arguments[0], slice_trim(value_text(arguments[0])));
}

// Takes what precedes the next separator off `rest`, with that separator. False if there is none.
static bool take_part(Slice *rest, Slice separator, Slice *part) {
    size_t at = slice_find(*rest, separator);
    if (at == SLICE_NOT_FOUND)
        return false;
    *part = slice_take(*rest, at);
    *rest = slice_skip(*rest, at + separator.len);
    return true;
}

Value builtin_split(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice rest = value_text(arguments[0]), separator = value_text(arguments[1]), part;
    if (separator.len == 0)
        return evaluator_fail(evaluator, call, "the separator is empty");
    size_t count = 1;
    for (Slice ahead = rest; take_part(&ahead, separator, &part);)
        count++;
    Value *parts = arena_alloc(evaluator->arena, count * sizeof *parts), *next = parts;
    while (take_part(&rest, separator, &part))
        *next++ = url_marks_cut(arguments[0], value_string(part));
    *next = url_marks_cut(arguments[0], value_string(rest));
    return value_list(parts, count);
}

Value builtin_join(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value list = arguments[0];
    Joining joining = {.text.ceiling = EVALUATOR_MAX_TEXT};
    for (uint32_t i = 0; i < list.len && !joining.text.overflowed; i++) {
        if (absence_follows_from(list.items[i])) {
            buffer_free(&joining.text);
            return absence_report(evaluator->trace, NULL, ABSENT_UNKNOWN, "%.*s: element %u is %s",
                                  SLICE_ARG(call->text), i, absence_kind_words(list.items[i]));
        }
        if (i > 0)
            add_part(&joining, URL_PIECE_LITERAL, value_text(arguments[1]), 0);
        add_part(&joining, URL_PIECE_VALUE, builtin_text_of(list.items[i], evaluator->arena),
                 list.items[i].url_marks);
    }
    return finish_joining(evaluator, call, &joining);
}

Value builtin_replace(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice rest = value_text(arguments[0]), old = value_text(arguments[1]), part;
    if (old.len == 0)
        return evaluator_fail(evaluator, call, "the text to replace is empty");
    Joining joining = {.text.ceiling = EVALUATOR_MAX_TEXT};
    while (!joining.text.overflowed && take_part(&rest, old, &part)) {
        add_part(&joining, URL_PIECE_LITERAL, part, 0);
        add_part(&joining, URL_PIECE_VALUE, value_text(arguments[2]), arguments[2].url_marks);
    }
    add_part(&joining, URL_PIECE_LITERAL, rest, arguments[0].url_marks);
    return finish_joining(evaluator, call, &joining);
}

Value builtin_capture(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Slice group = {0};
    Value found =
        match_search(evaluator, call, value_text(arguments[0]), value_text(arguments[1]), &group);
    if (is_absent(found))
        return found;
    if (found.boolean && group.data)
        return url_marks_cut(arguments[0], value_string(group));
    return absence_report(
        evaluator->trace, NULL, ABSENT_MISSING, "%.*s is absent; %s", SLICE_ARG(call->text),
        found.boolean ? "its group took no part in the match" : "nothing matches");
}
