#include "kinds/http/incoming.h"

static const struct {
    int status;
    const char *phrase;
} phrases[] = {
    {200, "OK"},
    {201, "Created"},
    {202, "Accepted"},
    {203, "Non-Authoritative Information"},
    {204, "No Content"},
    {205, "Reset Content"},
    {206, "Partial Content"},
    {207, "Multi-Status"},
    {208, "Already Reported"},
    {226, "IM Used"},
    {300, "Multiple Choices"},
    {301, "Moved Permanently"},
    {302, "Found"},
    {303, "See Other"},
    {304, "Not Modified"},
    {305, "Use Proxy"},
    {307, "Temporary Redirect"},
    {308, "Permanent Redirect"},
    {400, "Bad Request"},
    {401, "Unauthorized"},
    {402, "Payment Required"},
    {403, "Forbidden"},
    {404, "Not Found"},
    {405, "Method Not Allowed"},
    {406, "Not Acceptable"},
    {407, "Proxy Authentication Required"},
    {408, "Request Timeout"},
    {409, "Conflict"},
    {410, "Gone"},
    {411, "Length Required"},
    {412, "Precondition Failed"},
    {413, "Request Entity Too Large"},
    {414, "Request-URI Too Long"},
    {415, "Unsupported Media Type"},
    {416, "Requested Range Not Satisfiable"},
    {417, "Expectation Failed"},
    {418, "I'm a teapot"},
    {421, "Misdirected Request"},
    {422, "Unprocessable Entity"},
    {423, "Locked"},
    {424, "Failed Dependency"},
    {425, "Too Early"},
    {426, "Upgrade Required"},
    {428, "Precondition Required"},
    {429, "Too Many Requests"},
    {431, "Request Header Fields Too Large"},
    {451, "Unavailable For Legal Reasons"},
    {500, "Internal Server Error"},
    {501, "Not Implemented"},
    {502, "Bad Gateway"},
    {503, "Service Unavailable"},
    {504, "Gateway Timeout"},
    {505, "HTTP Version Not Supported"},
    {506, "Variant Also Negotiates"},
    {507, "Insufficient Storage"},
    {508, "Loop Detected"},
    {510, "Not Extended"},
    {511, "Network Authentication Required"},
};

const char *reason_phrase(int status) {
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (phrases[i].status == status)
            return phrases[i].phrase;
    return "";
}

static void forget_head(Incoming *incoming) {
    buffer_clear(&incoming->head);
    incoming->fields.count = 0;
}

void incoming_reset(Incoming *incoming, size_t max_body) {
    incoming->max_body = max_body;
    incoming->state = (IncomingState){0};
    forget_head(incoming);
    buffer_clear(&incoming->body);
}

void incoming_free(Incoming *incoming) {
    buffer_free(&incoming->head);
    VECTOR_FREE(&incoming->fields);
    buffer_free(&incoming->body);
}

static const char *protocol_of(Slice version) {
    if (slice_is_caseless(version, "HTTP/1.1"))
        return "HTTP/1.1";
    return slice_is_caseless(version, "HTTP/1.0") ? "HTTP/1.0" : NULL;
}

// `line` is the code, and perhaps a reason.
static IncomingFault read_status(Incoming *incoming, const char *protocol, Slice line) {
    IncomingState *state = &incoming->state;
    line = slice_trim(line);
    uint64_t status = 0;
    if (!protocol || !slice_to_unsigned(slice_split(&line, ' '), 999, &status) || status < 100)
        return INCOMING_NOT_HTTP;
    state->in_head = true;
    if (status < 200 && status != INCOMING_SWITCHING_PROTOCOLS)
        return INCOMING_OK;
    Slice reason = slice_trim(line);
    buffer_append(&incoming->head, reason);
    state->reason_len = reason.len;
    state->status = (int)status;
    state->protocol = protocol;
    return INCOMING_OK;
}

// libcurl 7.88 believes the last of two lengths, and reads to the end where one overflows.
static IncomingFault read_length(IncomingState *state, Slice value) {
    do {
        uint64_t length = 0;
        if (!slice_to_unsigned(slice_trim(slice_split(&value, ',')), INT64_MAX, &length) ||
            (state->has_length && length != state->length))
            return INCOMING_BAD_LENGTH;
        state->has_length = true;
        state->length = length;
    } while (value.data);
    return INCOMING_OK;
}

static IncomingFault keep_field(Incoming *incoming, Slice name, Slice value) {
    buffer_append(&incoming->head, name);
    buffer_append(&incoming->head, value);
    VECTOR_PUSH(&incoming->fields, (FieldLengths){name.len, value.len});
    if (slice_is_caseless(name, "content-length"))
        return read_length(&incoming->state, value);
    if (slice_is_caseless(name, "transfer-encoding"))
        incoming->state.chunked = true;
    return INCOMING_OK;
}

static IncomingFault read_folded_line(Incoming *incoming, Slice line) {
    if (incoming->fields.count == 0)
        return INCOMING_BAD_HEADER;
    FieldLengths *last = &incoming->fields.items[incoming->fields.count - 1];
    Slice more = slice_trim(line);
    size_t before = incoming->head.len;
    if (last->value_len && more.len)
        buffer_append_byte(&incoming->head, ' ');
    buffer_append(&incoming->head, more);
    last->value_len += incoming->head.len - before;
    return INCOMING_OK;
}

void incoming_end_fields(Incoming *incoming) {
    incoming->state.in_head = false;
    incoming->state.head_complete = incoming->state.status != 0;
}

static IncomingFault read_line(Incoming *incoming, Slice line) {
    IncomingState *state = &incoming->state;
    state->head_size += line.len;
    if (state->head_size > TRANSCRIPT_MAX_FIELDS)
        return INCOMING_HEADERS_TOO_LARGE;
    if (state->head_complete) // a trailer
        return INCOMING_OK;
    if (!state->in_head) {
        const char *protocol = protocol_of(slice_split(&line, ' '));
        return read_status(incoming, protocol, line);
    }
    if (slice_equal(line, SLICE("\r\n")) || slice_equal(line, SLICE("\n"))) {
        incoming_end_fields(incoming);
        return INCOMING_OK;
    }
    if (state->status == 0) // a header of an interim response
        return INCOMING_OK;
    if (slice_starts_with(line, SLICE(" ")) || slice_starts_with(line, SLICE("\t")))
        return read_folded_line(incoming, line);
    Slice name = slice_trim(slice_split(&line, ':'));
    return line.data && name.len ? keep_field(incoming, name, slice_trim(line))
                                 : INCOMING_BAD_HEADER;
}

static IncomingFault read_field(Incoming *incoming, Slice name, Slice value) {
    IncomingState *state = &incoming->state;
    state->head_size += name.len + value.len + strlen(": \r\n");
    if (state->head_size > TRANSCRIPT_MAX_FIELDS)
        return INCOMING_HEADERS_TOO_LARGE;
    if (state->head_complete) // a trailer
        return INCOMING_OK;
    if (!state->in_head)
        return read_status(incoming, "HTTP/2.0", value);
    return state->status ? keep_field(incoming, name, slice_trim(value)) : INCOMING_OK;
}

bool incoming_add_line(Incoming *incoming, Slice line) {
    if (incoming->state.fault == INCOMING_OK)
        incoming->state.fault = read_line(incoming, line);
    return incoming->state.fault == INCOMING_OK;
}

bool incoming_add_field(Incoming *incoming, Slice name, Slice value) {
    if (incoming->state.fault == INCOMING_OK)
        incoming->state.fault = read_field(incoming, name, value);
    return incoming->state.fault == INCOMING_OK;
}

bool incoming_add_body(Incoming *incoming, Slice bytes) {
    Buffer *body = &incoming->body;
    if (body->len == 0) {
        uint64_t length = incoming->state.length;
        body->ceiling = incoming->max_body;
        buffer_reserve(body, length < body->ceiling ? length : body->ceiling);
    }
    buffer_append(body, bytes);
    return !body->overflowed;
}

Part *incoming_describe(const Incoming *incoming, Transcript *transcript) {
    const IncomingState *state = &incoming->state;
    if (state->status == 0)
        return NULL;
    Arena *arena = &transcript->arena;
    const char *next = arena_copy(arena, buffer_slice(&incoming->head)).data;
    Slice reason = state->reason_len ? (Slice){next, state->reason_len}
                                     : slice_of(reason_phrase(state->status));
    transcript->outcome = (CallOutcome){true, state->status, slice_of(state->protocol), reason};
    next += state->reason_len;

    Field *fields = arena_alloc(arena, incoming->fields.count * sizeof *fields);
    for (size_t i = 0; i < incoming->fields.count; i++) {
        FieldLengths lengths = incoming->fields.items[i];
        fields[i] = (Field){{next, lengths.name_len}, {next + lengths.name_len, lengths.value_len}};
        next += lengths.name_len + lengths.value_len;
    }
    Part *response = transcript_add_part(transcript, DIRECTION_RECEIVED);
    response->fields = (Fields){fields, incoming->fields.count};
    response->has_body = incoming->body.len > 0;
    response->truncated = incoming->body.overflowed;
    response->wire_size = incoming->body.len;
    return response;
}

Body incoming_take_body(Incoming *incoming, Arena *arena) {
    return incoming->body.len > TRANSCRIPT_SMALL_BODY
               ? body_adopt(&incoming->body)
               : body_copy(buffer_slice(&incoming->body), arena);
}
