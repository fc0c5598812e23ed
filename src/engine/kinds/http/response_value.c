#include "kinds/http/response_value.h"

#include "base/table.h"
#include "base/vector.h"
#include "expr/absence.h"
#include "kinds/http/cookie_jar.h"
#include "kinds/http/decode.h"
#include "value/json.h"

typedef enum {
    STATUS,
    PROTO,
    URL,
    HEADERS,
    BODY,
    TEXT,
    BYTES,
    SIZE,
    TRUNCATED,
    DURATION,
    REUSED,
    COOKIES,
    CERTIFICATE,
    REDIRECTS,
    REQUEST
} HttpField;

static const FieldDef fields[] = {
    [STATUS] = {"status", FIELD_IS_CODE | FIELD_IS_SMALL},
    [PROTO] = {"proto", FIELD_IS_SMALL},
    [URL] = {"url", FIELD_IS_TARGET},
    [HEADERS] = {"headers", FIELD_IS_HEADERS},
    [BODY] = {"body", FIELD_IS_CONTENT | FIELD_IS_JSON | FIELD_MAY_BE_BOOLEAN},
    [TEXT] = {"text", FIELD_IS_CONTENT},
    [BYTES] = {"bytes", FIELD_IS_CONTENT},
    [SIZE] = {"size", FIELD_IS_SMALL},
    [TRUNCATED] = {"truncated", FIELD_IS_SMALL | FIELD_ACCEPTS_CUT | FIELD_MAY_BE_BOOLEAN},
    [DURATION] = {"duration", 0},
    [REUSED] = {"reused", FIELD_IS_SMALL | FIELD_ALWAYS_KNOWN | FIELD_MAY_BE_BOOLEAN},
    [COOKIES] = {"cookies", 0},
    [CERTIFICATE] = {"certificate", 0},
    [REDIRECTS] = {"redirects", FIELD_ALWAYS_KNOWN},
    [REQUEST] = {"request", FIELD_IS_SENT | FIELD_ALWAYS_KNOWN},
};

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

Value response_value_of_headers(Fields headers, Arena *arena) {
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
    Value tree = fields_declare_json(request->fields) ? json_value(bytes, arena) : (Value){0};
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
        return response_value_of_headers(request->fields, arena);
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

static Value body_value(const Answer *answer, Arena *arena) {
    const Part *response = transcript_response(answer->transcript);
    Slice bytes = bytes_of(response->body);
    if (!bytes.len && fields_declare_json(response->fields))
        return (Value){.kind = VALUE_NIL, .flags = VALUE_NOT_JSON};
    if (answer->body.kind != VALUE_ABSENT)
        return answer->body;
    Value text = text_value(response, arena);
    if (text.kind != VALUE_ABSENT && fields_declare_json(response->fields) &&
        !decode_is_partial(answer->transcript))
        return json_value(value_text(text), arena);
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

typedef struct {
    VECTOR(Member) members;
    Table positions; // in `members`, by name
} Cookies;

static Value text_or_nil(Slice text) {
    return text.data ? value_string(text) : value_of_kind(VALUE_NIL);
}

static Value cookie_value(const SetCookie *cookie, Arena *arena) {
    Value nil = value_of_kind(VALUE_NIL), value = value_string(cookie->value);
    value.flags = VALUE_CREDENTIAL;
    const Member members[] = {
        {SLICE("value"), value},
        {SLICE("path"), text_or_nil(cookie->path)},
        {SLICE("domain"), text_or_nil(cookie->domain)},
        {SLICE("secure"), value_boolean(cookie->secure)},
        {SLICE("httpOnly"), value_boolean(cookie->http_only)},
        {SLICE("sameSite"), text_or_nil(cookie->same_site)},
        {SLICE("maxAge"), cookie->has_max_age ? value_integer(arena, cookie->max_age) : nil},
        {SLICE("expires"),
         cookie->has_expires ? value_time((Instant){.seconds = cookie->expires}) : nil},
    };
    return value_object(arena, members, COUNT_OF(members));
}

static void collect_cookies(Cookies *cookies, Fields headers, Arena *arena) {
    for (const Field *it = headers.items; it < headers.items + headers.count; it++) {
        SetCookie cookie;
        if (!slice_is_caseless(it->name, "Set-Cookie") || !set_cookie_parse(it->value, &cookie))
            continue;
        Member member = {cookie.name, cookie_value(&cookie, arena)};
        const TableSlot *earlier = table_find(&cookies->positions, cookie.name);
        if (earlier && earlier->index < cookies->members.count) {
            cookies->members.items[earlier->index] = member;
        } else {
            table_add(&cookies->positions, cookie.name)->index = cookies->members.count;
            VECTOR_PUSH(&cookies->members, member);
        }
    }
}

// What the response and its hops set, whether or not a jar would take it. Of two with one name, the
// later counts.
static Value cookies_value(const Answer *answer, Arena *arena) {
    Cookies cookies = {0};
    for (size_t i = 0; i < answer->hop_count; i++)
        collect_cookies(&cookies, transcript_response(answer->hops[i])->fields, arena);
    collect_cookies(&cookies, transcript_response(answer->transcript)->fields, arena);
    Value value = value_object(arena, cookies.members.items, cookies.members.count);
    VECTOR_FREE(&cookies.members);
    table_free(&cookies.positions);
    return value;
}

static Value field_value(const Answer *answer, size_t index, Arena *arena) {
    const Transcript *transcript = answer->transcript;
    const Part *response = transcript_response(transcript);
    switch (index) {
    case STATUS:
        return value_integer(arena, transcript->outcome.code);
    case PROTO:
        return value_string(transcript->outcome.protocol);
    case URL:
        return value_string(transcript->target);
    case HEADERS:
        return response_value_of_headers(response->fields, arena);
    case BODY:
        return body_value(answer, arena);
    case TEXT:
        return text_value(response, arena);
    case BYTES:
        return value_of_text(VALUE_BYTES, bytes_of(response->body));
    case SIZE:
        return answer_refuses_body(answer)
                   ? absence_with_cause(ABSENT_ERROR,
                                        answer_cut_words(response->body.size, arena).data)
                   : size_value(response, arena);
    case TRUNCATED:
        return value_boolean(response->truncated);
    case REUSED:
        return value_boolean(transcript->timing.reused);
    case COOKIES:
        return cookies_value(answer, arena);
    case CERTIFICATE:
        return certificate_value(transcript->certificate, arena);
    case REDIRECTS:
        return redirects_value(answer, arena);
    default:
        return request_value(transcript, arena);
    }
}

// The Content-Type, or all where others too decide how the body is read.
static Fields content_fields(const Part *response) {
    const Fields headers = response->fields;
    if (decode_is_still_encoded(response) || fields_find(headers, SLICE("Content-Range")).data)
        return headers;
    for (size_t i = 0; i < headers.count; i++)
        if (slice_is_caseless(headers.items[i].name, "Content-Type"))
            return (Fields){&headers.items[i], 1};
    return (Fields){0};
}

// A date is held against the server's own clock where the response gives that.
static Nanos retry_after(const Transcript *transcript) {
    const Fields headers = transcript_response(transcript)->fields;
    const Slice text = fields_find(headers, SLICE("Retry-After"));
    uint64_t seconds = 0;
    if (slice_to_unsigned(text, UINT64_MAX, &seconds))
        return seconds < NANOS_NEVER / SECOND ? (Nanos)seconds * SECOND : NANOS_NEVER;
    Instant then, now;
    if (!instant_parse(text, &then))
        return 0;
    if (!instant_parse(fields_find(headers, SLICE("Date")), &now))
        now = (Instant){.seconds = clock_wall() / SECOND};
    Nanos pause = 0;
    if (instant_compare(then, now) <= 0)
        return 0;
    return instant_subtract(then, now, &pause) ? pause : NANOS_NEVER;
}

#define ANY_RESPONSE                                                                               \
    .fields = fields, .field_count = COUNT_OF(fields), .field = field_value,                       \
    .content_fields = content_fields, .decode_cost = decode_cost, .decompress = decode_compressed, \
    .parse = decode_json, .retried_from = 500, .retried_end = 600, .retry_after = retry_after

AnswerType http_answers = {
    ANY_RESPONSE,
    .success = {400, "< 400",
                "a step that asserts no status, header or body fails on a 4xx or a 5xx"},
    .tolerable = {500, "< 500", "a step that never reads status fails on a 5xx"},
    .conflict = 409,
};

AnswerType upgrade_answers = {
    ANY_RESPONSE,
    .success = {102, "== 101",
                "a step that never reads status fails where the handshake is refused"},
};
