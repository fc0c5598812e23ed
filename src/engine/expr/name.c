#include "expr/name.h"

static const char *const texts[NAME_COUNT] = {
    [NAME_STATUS] = "status",
    [NAME_PROTO] = "proto",
    [NAME_URL] = "url",
    [NAME_HEADERS] = "headers",
    [NAME_BODY] = "body",
    [NAME_TEXT] = "text",
    [NAME_BYTES] = "bytes",
    [NAME_SIZE] = "size",
    [NAME_TRUNCATED] = "truncated",
    [NAME_DURATION] = "duration",
    [NAME_REUSED] = "reused",
    [NAME_COOKIES] = "cookies",
    [NAME_CERTIFICATE] = "certificate",
    [NAME_REDIRECTS] = "redirects",
    [NAME_REQUEST] = "request",
    [NAME_RESPONSE] = "response",
    [NAME_RESPONSES] = "responses",
    [NAME_ENV] = "env",
    [NAME_RUN] = "run",
    [NAME_TASKS] = "tasks",
    [NAME_RESULTS] = "results",
    [NAME_ROW] = "row",
    [NAME_REPEAT] = "repeat",
    [NAME_PREVIOUS] = "previous",
};

const char *name_text(Name name) {
    return texts[name];
}

Name name_find(Slice text) {
    for (Name name = 0; text.len && name < NAME_COUNT; name++) {
        if (texts[name][0] == text.data[0] && slice_is(text, texts[name]))
            return name;
    }
    return NAME_COUNT;
}
