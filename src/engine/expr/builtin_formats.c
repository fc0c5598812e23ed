// The functions on formats inside a text: NDJSON, SSE, Link headers and XPath.
#include "base/text.h"
#include "expr/function.h"
#include "expr/typo.h"
#include "expr/xpath.h"
#include "value/json.h"
#include "value/stream_parser.h"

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
            return absence_report(evaluator->trace, NULL, ABSENT_ERROR,
                                  "line %zu of %.*s is not valid JSON: %.*s", number,
                                  SLICE_ARG(call->subject->text), SLICE_ARG(error.message));
        }
        VECTOR_PUSH(&values, value);
    }
    return finish_list(&values, evaluator->arena);
}

typedef struct {
    StreamParser parser;
    Values events;
    Slice id; // events share it until another comes, as it may be long
    Arena *arena;
} EventReader;

static bool add_event(StreamParser *parser, StreamMessage message) {
    EventReader *reader = CONTAINER_OF(parser, EventReader, parser);
    Arena *arena = reader->arena;
    if (message.has_new_id)
        reader->id = arena_copy(arena, message.id);
    const Member members[] = {
        {SLICE("event"), value_string(arena_copy(arena, message.event))},
        {SLICE("id"), message.id.len ? value_string(reader->id) : value_of_kind(VALUE_NIL)},
        {SLICE("data"), value_string(arena_copy(arena, message.data))},
    };
    VECTOR_PUSH(&reader->events, value_object(arena, members, COUNT_OF(members)));
    return true;
}

Value builtin_sse(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    EventReader reader = {{add_event, STREAM_EVENTS, .max_size = SIZE_MAX},
                          .arena = evaluator->arena};
    stream_parser_feed(&reader.parser, value_text(arguments[0]));
    stream_parser_free(&reader.parser);
    return finish_list(&reader.events, evaluator->arena);
}

// The Link header of RFC 8288.

// Takes what precedes the next ; or , that is outside quotes, and leaves that in `rest`.
static Slice take_parameter(Slice *rest) {
    size_t len = 0;
    for (bool quoted = false; len < rest->len; len++) {
        char c = rest->data[len];
        if (!quoted && (c == ';' || c == ','))
            break;
        quoted ^= c == '"';
        len += quoted && c == '\\';
    }
    Slice parameter = slice_take(*rest, len);
    *rest = slice_skip(*rest, len);
    return parameter;
}

// Takes the parameters of one link, and returns the relations in its first `rel`.
static Slice take_relations(Slice *rest) {
    Slice relations = {0};
    for (take_parameter(rest); slice_starts_with(*rest, SLICE(";"));) {
        *rest = slice_skip(*rest, 1);
        Slice value = take_parameter(rest);
        Slice name = slice_trim(slice_split(&value, '='));
        if (!relations.data && slice_is_caseless(name, "rel"))
            relations = slice_trim(value);
    }
    relations = slice_skip(relations, slice_starts_with(relations, SLICE("\"")));
    return slice_split(&relations, '"');
}

// `meant` gets a relation of which the wanted one is a likely typo.
static bool has_relation(Slice relations, Slice wanted, Slice *meant) {
    while (relations.len) {
        Slice relation = slice_split(&relations, ' ');
        if (slice_equal_caseless(relation, wanted))
            return true;
        if (typo_is_likely(wanted, relation))
            *meant = relation;
    }
    return false;
}

// A last page often has no Link header at all, so a missing one has no such link either.
Value builtin_link(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Value header = arguments[0];
    if (is_absent(header) && !absence_is(header, ABSENT_MISSING))
        return header;
    Slice rest = absence_follows_from(header) ? SLICE("") : value_text(header), meant = {0};
    for (; (rest = slice_trim(rest)).len; rest = slice_skip(rest, 1)) {
        if (rest.data[0] == ',')
            continue;
        if (rest.data[0] != '<' || !slice_contains(rest, SLICE(">")))
            return evaluator_fail(evaluator, call,
                                  "the text is not a Link header, whose URLs stand in < and >");
        Slice target = slice_skip(slice_split(&rest, '>'), 1);
        if (has_relation(take_relations(&rest), value_text(arguments[1]), &meant))
            return value_string(slice_trim(target));
    }
    if (!meant.len)
        return value_of_kind(VALUE_NIL);
    return absence_report(evaluator->trace, NULL, ABSENT_MISTAKE, "%.*s finds no link%s",
                          SLICE_ARG(call->text), typo_question(meant, evaluator->arena));
}

static Value find(Evaluator *evaluator, const Node *call, const Value *arguments, XpathWant want) {
    Value found;
    Error error;
    XpathCache own = {0}, *shared = evaluator->state ? evaluator->state->xpath_cache : NULL;
    bool is_evaluated =
        xpath_find(shared ? shared : &own, value_text(arguments[0]), value_text(arguments[1]), want,
                   evaluator->arena, &found, &error);
    xpath_cache_free(&own);
    if (!is_evaluated)
        return evaluator_fail(evaluator, call, error.message.data);
    if (!is_absent(found))
        return found;
    return absence_report(evaluator->trace, NULL, ABSENT_MISSING, "%.*s is absent; nothing matches",
                          SLICE_ARG(call->text));
}

Value builtin_xpath(Evaluator *evaluator, const Node *call, const Value *arguments) {
    return find(evaluator, call, arguments, XPATH_WANT_ONE);
}

Value builtin_xpath_all(Evaluator *evaluator, const Node *call, const Value *arguments) {
    return find(evaluator, call, arguments, XPATH_WANT_ALL);
}
