#include "kinds/http/response_value.h"

#include "expr/absence.h"
#include "kinds/http/cookies_value.h"
#include "kinds/http/decode.h"
#include "value/json.h"

// What is known of a call that got no response.
#define NAMES_OF_CALL                                                                              \
    (NAME_BIT(NAME_REQUEST) | NAME_BIT(NAME_REDIRECTS) | NAME_BIT(NAME_DURATION) |                 \
     NAME_BIT(NAME_REUSED) | NAME_BIT(NAME_RESPONSE))

typedef struct {
    Lazy lazy;
    Answer answer;
} LazyResponse;

typedef struct {
    Lazy lazy;
    const Transcript *transcript;
} LazyRequest;

typedef enum { REQUEST_METHOD, REQUEST_URL, REQUEST_HEADERS, REQUEST_BODY } RequestKey;

static const char *const request_key_names[] = {
    [REQUEST_METHOD] = "method",
    [REQUEST_URL] = "url",
    [REQUEST_HEADERS] = "headers",
    [REQUEST_BODY] = "body",
};

static Value headers_value(Fields headers, Arena *arena) {
    Fields merged = fields_merged(headers, arena);
    Member *members = arena_alloc(arena, merged.count * sizeof *members);
    for (size_t i = 0; i < merged.count; i++)
        members[i] = (Member){merged.items[i].name, value_string(merged.items[i].value)};
    return (Value){.kind = VALUE_OBJECT,
                   .flags = VALUE_CASELESS | VALUE_SORTED,
                   .len = (uint32_t)merged.count,
                   .members = members};
}

static Slice bytes_of(Body body) {
    return body.bytes.data ? body.bytes : SLICE("");
}

// Absent where the text is not JSON.
static Value json_value(Slice text, Arena *arena) {
    Value tree = value_of_kind(VALUE_NIL);
    Error error;
    return !text.len || json_parse(text, arena, &tree, &error) ? tree : value_of_kind(VALUE_ABSENT);
}

static Value request_body(const Part *request, Arena *arena) {
    if (!request->has_body)
        return value_of_kind(VALUE_NIL);
    Slice bytes = bytes_of(request->body);
    Value tree = decode_is_json(request->fields) ? json_value(bytes, arena) : (Value){0};
    return tree.kind == VALUE_ABSENT ? value_string(bytes) : tree;
}

static Value request_field(const Lazy *lazy, Slice key, Arena *arena) {
    const Transcript *transcript = ((const LazyRequest *)lazy)->transcript;
    const Part *request = transcript_request(transcript);

    size_t index = 0;
    while (index < COUNT_OF(request_key_names) && !slice_is(key, request_key_names[index]))
        index++;
    switch (index) {
    case REQUEST_METHOD:
        return value_string(transcript->verb);
    case REQUEST_URL:
        return value_string(transcript->target);
    case REQUEST_HEADERS:
        return headers_value(request->fields, arena);
    case REQUEST_BODY:
        return request_body(request, arena);
    default:
        return value_of_kind(VALUE_ABSENT);
    }
}

static Value request_keys(const Lazy *lazy, Arena *arena) {
    (void)lazy;
    Value *keys = ARENA_ARRAY(arena, Value, COUNT_OF(request_key_names));
    for (size_t i = 0; i < COUNT_OF(request_key_names); i++)
        keys[i] = value_string(slice_of(request_key_names[i]));
    return value_list(keys, COUNT_OF(request_key_names));
}

static Value request_value(const Transcript *transcript, Arena *arena) {
    static const LazyType type = {.field = request_field, .keys = request_keys};
    LazyRequest *lazy = ARENA_NEW(arena, LazyRequest);
    *lazy = (LazyRequest){{&type}, transcript};
    return value_lazy(&lazy->lazy);
}

static Value text_value(const Part *response, Arena *arena) {
    if (decode_is_still_encoded(response))
        return (Value){.kind = VALUE_ABSENT,
                       .text = "vero did not decode its Content-Encoding; read bytes instead"};
    Slice text;
    if (charset_decode(bytes_of(response->body), charset_of(response->fields), arena, &text))
        return value_string(text);
    return (Value){.kind = VALUE_ABSENT,
                   .text = "its Content-Type names an unknown charset; read bytes instead"};
}

static Value body_value(const Answer *answer, Name name, Arena *arena) {
    const Part *response = transcript_response(answer->transcript);
    if (answer->transcript->failure.kind != FAILURE_NONE)
        return value_of_kind(VALUE_ABSENT);
    Slice bytes = bytes_of(response->body);
    if (name != NAME_BODY)
        return name == NAME_BYTES ? value_of_text(VALUE_BYTES, bytes) : text_value(response, arena);
    if (!bytes.len && decode_is_json(response->fields))
        return (Value){.kind = VALUE_NIL, .flags = VALUE_NOT_JSON};
    if (answer->body.kind != VALUE_ABSENT)
        return answer->body;
    if (decode_is_json(response->fields))
        return json_value(bytes, arena);
    Value text = text_value(response, arena);
    text.flags = VALUE_NOT_JSON;
    return text;
}

static Value size_value(const Part *response, Arena *arena) {
    const Member members[] = {
        {SLICE("wire"), value_integer(arena, (int64_t)response->wire_size)},
        {SLICE("decoded"), value_integer(arena, (int64_t)response->body.size)},
    };
    return value_object(arena, members, COUNT_OF(members));
}

static Value duration_value(const Timing *timing, Arena *arena) {
    Member members[PHASE_COUNT];
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Nanos length = timing->phases[phase];
        members[phase].key = slice_of(phase_name(phase));
        members[phase].value = length == PHASE_NOT_APPLICABLE ? value_of_kind(VALUE_NOT_APPLICABLE)
                                                              : value_duration(length);
    }
    return value_object(arena, members, PHASE_COUNT);
}

static Value certificate_value(const Certificate *certificate, Arena *arena) {
    if (!certificate)
        return value_of_kind(VALUE_NIL);
    const Member members[] = {
        {SLICE("subject"), value_string(certificate->subject)},
        {SLICE("issuer"), value_string(certificate->issuer)},
        {SLICE("expires"), value_time((Instant){.seconds = certificate->expires})},
    };
    return value_object(arena, members, COUNT_OF(members));
}

static Value redirects_value(const Answer *answer, Arena *arena) {
    Value *hops = ARENA_ARRAY(arena, Value, answer->hop_count);
    for (size_t i = 0; i < answer->hop_count; i++) {
        const Transcript *hop = answer->hops[i];
        const Member members[] = {
            {SLICE("method"), value_string(hop->verb)},
            {SLICE("url"), value_string(hop->target)},
            {SLICE("status"), value_integer(arena, hop->outcome.code)},
        };
        hops[i] = value_object(arena, members, COUNT_OF(members));
    }
    return value_list(hops, answer->hop_count);
}

static Value response_field(const Lazy *lazy, Slice key, Arena *arena) {
    const Answer *answer = &((const LazyResponse *)lazy)->answer;
    Name name = name_find(key);
    if (name < NAME_RESPONSE)
        return response_value_field(answer, name, arena);
    return answer->item && slice_is(key, RESPONSE_ITEM_KEY) ? *answer->item
                                                            : value_of_kind(VALUE_ABSENT);
}

Value response_value_keys_with_item(const Lazy *response, Arena *arena) {
    (void)response;
    Value *keys = ARENA_ARRAY(arena, Value, NAME_RESPONSE + 1);
    for (Name name = 0; name < NAME_RESPONSE; name++)
        keys[name] = value_string(slice_of(name_text(name)));
    keys[NAME_RESPONSE] = value_string(SLICE(RESPONSE_ITEM_KEY));
    return value_list(keys, NAME_RESPONSE + 1);
}

Value response_value_keys(const Lazy *response, Arena *arena) {
    return value_list(response_value_keys_with_item(response, arena).items, NAME_RESPONSE);
}

static Value whole_value(const Answer *answer, Arena *arena) {
    static const LazyType type = {
        .field = response_field, .keys = response_value_keys, .is_response = true};
    static const LazyType with_item = {
        .field = response_field, .keys = response_value_keys_with_item, .is_response = true};
    LazyResponse *lazy = ARENA_NEW(arena, LazyResponse);
    *lazy = (LazyResponse){{answer->item ? &with_item : &type}, *answer};
    return value_lazy(&lazy->lazy);
}

Value response_value_field(const Answer *answer, Name name, Arena *arena) {
    const Transcript *transcript = answer->transcript;
    const Part *response = transcript_response(transcript);
    if (!transcript->outcome.code && !(NAME_BIT(name) & NAMES_OF_CALL))
        return value_of_kind(VALUE_ABSENT);
    if (response_value_refuses_body(answer) &&
        NAME_BIT(name) & (NAMES_OF_BODY | NAME_BIT(NAME_SIZE)))
        return absence_with_cause(ABSENT_ERROR, RESPONSE_CUT_WORDS);
    switch (name) {
    case NAME_STATUS:
        return value_integer(arena, transcript->outcome.code);
    case NAME_PROTO:
        return value_string(transcript->outcome.came ? transcript->outcome.protocol : SLICE(""));
    case NAME_URL:
        return value_string(transcript->target);
    case NAME_HEADERS:
        return headers_value(response->fields, arena);
    case NAME_BODY:
    case NAME_TEXT:
    case NAME_BYTES:
        return body_value(answer, name, arena);
    case NAME_SIZE:
        return size_value(response, arena);
    case NAME_TRUNCATED:
        return value_boolean(response->truncated);
    case NAME_DURATION:
        return duration_value(&transcript->timing, arena);
    case NAME_REUSED:
        return value_boolean(transcript->timing.reused);
    case NAME_COOKIES:
        return cookies_value(answer, arena);
    case NAME_CERTIFICATE:
        return certificate_value(transcript->certificate, arena);
    case NAME_REDIRECTS:
        return redirects_value(answer, arena);
    case NAME_REQUEST:
        return request_value(transcript, arena);
    case NAME_RESPONSE:
        return whole_value(answer, arena);
    default:
        return value_of_kind(VALUE_ABSENT);
    }
}

Value response_value_header_list(const Answer *answer, Slice header, Arena *arena) {
    Fields headers = transcript_response(answer->transcript)->fields;
    Value *values = arena_alloc(arena, headers.count * sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < headers.count; i++) {
        if (slice_equal_caseless(headers.items[i].name, header))
            values[count++] = value_string(headers.items[i].value);
    }
    return value_list(values, count);
}
