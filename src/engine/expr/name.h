// The names that an expression may start from.
#pragma once

#include "base/slice.h"

// The fields of a response come first. Each is a name of its own and a key of `response`.
typedef enum {
    NAME_STATUS,
    NAME_PROTO,
    NAME_URL,
    NAME_HEADERS,
    NAME_BODY,
    NAME_TEXT,
    NAME_BYTES,
    NAME_SIZE,
    NAME_TRUNCATED,
    NAME_DURATION,
    NAME_REUSED,
    NAME_COOKIES,
    NAME_CERTIFICATE,
    NAME_REDIRECTS,
    NAME_REQUEST,
    NAME_RESPONSE,
    NAME_RESPONSES,
    NAME_ENV,
    NAME_RUN,
    NAME_TASKS,
    NAME_RESULTS,
    NAME_ROW,
    NAME_REPEAT,
    NAME_PREVIOUS,
    NAME_COUNT,
} Name;

typedef uint32_t NameSet;

#define NAME_BIT(name) ((NameSet)1 << (name))
#define NAMES_OF_RESPONSE (NAME_BIT(NAME_RESPONSE) - 1)
#define NAMES_OF_BODY (NAME_BIT(NAME_BODY) | NAME_BIT(NAME_TEXT) | NAME_BIT(NAME_BYTES))

const char *name_text(Name name);
// NAME_COUNT if there is no such name.
Name name_find(Slice text);
