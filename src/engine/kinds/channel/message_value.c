#include "kinds/channel/message_value.h"

#include "expr/absence.h"
#include "kinds/channel/channel.h"
#include "kinds/http/response_value.h"
#include "kinds/http/url.h"
#include "value/json.h"

typedef enum { TEXT, BYTES, BODY, EVENT, ID, METHOD, PATH, QUERY, HEADERS, MESSAGES } MessageField;

static const FieldDef fields[] = {
    [TEXT] = {"text", FIELD_IS_CONTENT},
    [BYTES] = {"bytes", FIELD_IS_CONTENT},
    [BODY] = {"body", FIELD_IS_CONTENT | FIELD_IS_JSON | FIELD_MAY_BE_BOOLEAN},
    [EVENT] = {"event", 0},
    [ID] = {"id", 0},
    [METHOD] = {"method", 0},
    [PATH] = {"path", 0},
    [QUERY] = {"query", 0},
    [HEADERS] = {"headers", FIELD_IS_HEADERS},
    [MESSAGES] = {"messages", FIELD_IS_CONTENT},
};

typedef struct {
    Lazy lazy;
    const Part *part;
} LazyMessage;

static Value text_or_absent(Slice text) {
    return text.data ? value_string(text) : (Value){0};
}

// A name that stands more than once has a list.
static Value query_value(Slice query, Arena *arena) {
    const Fields pairs =
        fields_sorted(form_decode(query, (Fields){0}, arena), FIELDS_BY_BYTES, arena);
    Member *members = ARENA_ARRAY(arena, Member, pairs.count);
    Value *values = ARENA_ARRAY(arena, Value, pairs.count);
    size_t count = 0;
    for (size_t i = 0, first = 0; i < pairs.count; i++) {
        values[i] = value_string(pairs.items[i].value);
        if (i + 1 < pairs.count && slice_equal(pairs.items[i].name, pairs.items[i + 1].name))
            continue;
        members[count++] = (Member){
            pairs.items[i].name, i > first ? value_list(&values[first], i + 1 - first) : values[i]};
        first = i + 1;
    }
    return value_object(arena, members, count);
}

static Fields own_headers(const Part *part, Arena *arena) {
    Field *headers = ARENA_ARRAY(arena, Field, part->fields.count);
    size_t count = 0;
    for (size_t i = 0; i < part->fields.count; i++)
        if (slice_at(part->fields.items[i].name, 0) != ':')
            headers[count++] = part->fields.items[i];
    return (Fields){headers, count};
}

// Unknown and not merely missing, or `body.error == nil` would hold of any text.
static Value body_value(Slice bytes, Arena *arena) {
    Value tree;
    return json_parse(bytes, arena, &tree, &(Error){0})
               ? tree
               : absence_with_cause(ABSENT_UNKNOWN, "the message is not JSON; read text instead");
}

static Value part_field(const Part *part, size_t field, Arena *arena) {
    const Slice bytes = part->body.bytes.data ? part->body.bytes : SLICE("");
    Slice target = fields_find(part->fields, MESSAGE_TARGET);
    const Slice path = target.data ? slice_split(&target, '?') : target;
    switch (field) {
    case TEXT:
        return value_string(bytes);
    case BYTES:
        return value_of_text(VALUE_BYTES, bytes);
    case BODY:
        return body_value(bytes, arena);
    case EVENT:
        return text_or_absent(fields_find(part->fields, MESSAGE_EVENT));
    case ID: {
        const Slice id = fields_find(part->fields, MESSAGE_ID);
        const bool is_event = fields_find(part->fields, MESSAGE_EVENT).data != NULL;
        return text_or_absent(is_event && !id.data ? SLICE("") : id);
    }
    case METHOD:
        return text_or_absent(fields_find(part->fields, MESSAGE_METHOD));
    case PATH:
        return text_or_absent(path);
    case QUERY:
        return path.data ? query_value(target, arena) : (Value){0};
    case HEADERS:
        return path.data ? response_value_of_headers(own_headers(part, arena), arena) : (Value){0};
    default:
        return (Value){0};
    }
}

static Value message_field(const Lazy *lazy, Slice key, Arena *arena) {
    size_t field = 0;
    while (field < MESSAGES && !slice_is(key, fields[field].name))
        field++;
    return part_field(((const LazyMessage *)lazy)->part, field, arena);
}

static Value message_keys(const Lazy *lazy, Arena *arena) {
    Value *keys = ARENA_ARRAY(arena, Value, MESSAGES);
    size_t count = 0;
    for (size_t field = 0; field < MESSAGES; field++)
        if (!is_absent(part_field(((const LazyMessage *)lazy)->part, field, arena)))
            keys[count++] = value_string(slice_of(fields[field].name));
    return value_list(keys, count);
}

// Every message has a label. A repeat stands an empty part in for a call that received none.
static Value messages_value(const Transcript *transcript, Arena *arena) {
    static const LazyType type = {.field = message_field, .keys = message_keys};
    const size_t count = transcript_response(transcript)->label.len ? transcript->part_count : 0;
    LazyMessage *messages = ARENA_ARRAY(arena, LazyMessage, count);
    Value *values = ARENA_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        messages[i] = (LazyMessage){{&type}, &transcript->parts[i]};
        values[i] = value_lazy(&messages[i].lazy);
    }
    return value_list(values, count);
}

static Value field_value(const Answer *answer, size_t index, Arena *arena) {
    if (index == MESSAGES)
        return messages_value(answer->transcript, arena);
    if (index == BODY && !is_absent(answer->body))
        return answer->body;
    return part_field(transcript_response(answer->transcript), index, arena);
}

AnswerType message_answers = {.fields = fields,
                              .field_count = COUNT_OF(fields),
                              .field = field_value,
                              .decode_cost = transcript_body_bytes};
