#include "base/text.h"
#include "expr/builtin.h"
#include "value/json.h"

typedef VECTOR(Value) Values;

static Value finish_list(Values *values, Arena *arena) {
    Value list = value_list(ARENA_COPY_ARRAY(arena, values->items, values->count), values->count);
    VECTOR_FREE(values);
    return list;
}

Value builtin_ndjson(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Values values = {0};
    Slice rest = text_skip_bom(value_text(arguments[0]));
    for (size_t number = 1; rest.len; number++) {
        Slice line = slice_trim(slice_split(&rest, '\n'));
        Value value;
        Error error;
        if (!line.len)
            continue;
        if (!json_parse(line, evaluator->arena, &value, &error)) {
            VECTOR_FREE(&values);
            return gap_report(evaluator->trace, NULL, GAP_ERROR,
                              "line %zu of %.*s is not valid JSON: %.*s", number,
                              SLICE_ARG(call->subject->text), SLICE_ARG(error.message));
        }
        VECTOR_PUSH(&values, value);
    }
    return finish_list(&values, evaluator->arena);
}

// Server-sent events, as the HTML standard interprets their stream.
typedef struct {
    Values events;
    Slice type;
    Value id;    // the last one given, which carries over to later events
    Buffer data; // each line, with a line feed after it
} EventStream;

// False where no whole line is left.
static bool take_line(Slice *rest, Slice *line) {
    size_t len = 0;
    while (len < rest->len && rest->data[len] != '\n' && rest->data[len] != '\r')
        len++;
    if (len == rest->len)
        return false;
    *line = slice_take(*rest, len);
    *rest = slice_skip(*rest, len);
    *rest = slice_skip(*rest, slice_starts_with(*rest, SLICE("\r\n")) ? 2 : 1);
    return true;
}

static void read_field(EventStream *stream, Slice value) {
    Slice name = slice_split(&value, ':');
    value = value.len ? slice_skip(value, value.data[0] == ' ') : SLICE("");
    if (slice_is(name, "event")) {
        stream->type = value;
    } else if (slice_is(name, "data")) {
        buffer_append(&stream->data, value);
        buffer_append_byte(&stream->data, '\n');
    } else if (slice_is(name, "id") && !memchr(value.data, '\0', value.len)) {
        stream->id = value.len ? value_string(value) : value_of_kind(VALUE_NIL);
    }
}

static void dispatch(EventStream *stream, Arena *arena) {
    if (stream->data.len) {
        Slice data = slice_take(buffer_slice(&stream->data), stream->data.len - 1);
        const Member members[] = {
            {SLICE("event"), value_string(stream->type.len ? stream->type : SLICE("message"))},
            {SLICE("id"), stream->id},
            {SLICE("data"), value_string(arena_copy(arena, data))},
        };
        VECTOR_PUSH(&stream->events, value_object(arena, members, COUNT_OF(members)));
    }
    stream->type = (Slice){0};
    buffer_clear(&stream->data);
}

Value builtin_sse(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    EventStream stream = {.id = value_of_kind(VALUE_NIL)};
    for (Slice rest = text_skip_bom(value_text(arguments[0])), line; take_line(&rest, &line);) {
        if (line.len)
            read_field(&stream, line);
        else
            dispatch(&stream, evaluator->arena);
    }
    buffer_free(&stream.data);
    return finish_list(&stream.events, evaluator->arena);
}
