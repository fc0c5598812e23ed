// Exchanges written as text, for the tests of what reads them.
#pragma once

#include "testing.h"

#include "kinds/http/request.h"

// Null headers, which leave a request with only those that a test names.
#define NO_DEFAULTS "Accept-Encoding\nUser-Agent\n"

// Fields from lines of "Name: value". They borrow from the text.
static inline Fields fields_of(const char *lines, Arena *arena) {
    Field *items = ARENA_ARRAY(arena, Field, strlen(lines) / 2);
    size_t count = 0;
    for (Slice rest = slice_of(lines); rest.len;) {
        Slice line = slice_split(&rest, '\n');
        Slice name = slice_split(&line, ':');
        items[count++] = (Field){name, slice_skip(line, 1)};
    }
    return (Fields){items, count};
}

static inline Slice lines_of(Fields fields, Arena *arena) {
    Buffer lines = {0};
    for (size_t i = 0; i < fields.count; i++)
        buffer_format(&lines, "%s%.*s: %.*s", i ? "\n" : "", SLICE_ARG(fields.items[i].name),
                      SLICE_ARG(fields.items[i].value));
    return buffer_finish(&lines, arena);
}

#define assert_request_headers(transcript, expected)                                               \
    assert_slice_equal(lines_of(transcript_request((transcript))->fields, &(transcript)->arena),   \
                       (expected))

// A line of `headers` without a colon is a null header.
static inline Transcript *request_of(RequestDraft draft, const char *headers,
                                     const CookieJar *jar) {
    Transcript *transcript = transcript_new("http");
    draft.method = draft.method.len ? draft.method : SLICE("GET");
    draft.url = draft.url.len ? draft.url : SLICE("http://a.example/");
    draft.headers = fields_of(headers, &transcript->arena);
    Error error;
    if (!request_build(transcript, &draft, jar, &error))
        fail_msg("%.*s", SLICE_ARG(error.message));
    return transcript;
}

static inline Transcript *respond(Transcript *transcript, int status, const char *headers,
                                  Slice body) {
    Arena *arena = &transcript->arena;
    transcript->outcome = (CallOutcome){true, status, SLICE("HTTP/1.1"), SLICE("")};
    transcript->part_count = 1;
    *transcript_add_part(transcript, DIRECTION_RECEIVED) = (Part){
        .direction = DIRECTION_RECEIVED,
        .fields = fields_copy(fields_of(headers, arena), arena),
        .body = body_copy(body, arena),
        .wire_size = body.len,
    };
    return transcript;
}

static inline Transcript *response_of(const char *headers, Slice body) {
    return respond(request_of((RequestDraft){0}, "", NULL), 200, headers, body);
}

static inline void store_cookies(CookieJar *jar, const char *url, const char *headers) {
    Transcript *transcript = request_of((RequestDraft){.url = slice_of(url)}, "", NULL);
    cookie_jar_store(jar, respond(transcript, 200, headers, SLICE("")));
    transcript_release(transcript);
}
