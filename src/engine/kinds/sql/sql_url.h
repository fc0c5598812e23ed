// The URL of a database: postgres://, mysql:// or sqlite:PATH.
#pragma once

#include "base/error.h"
#include "base/fields.h"

typedef struct SqlDriver SqlDriver;

// Each text is percent-decoded, but for the first three, and ends with a NUL.
typedef struct {
    const SqlDriver *driver;
    Slice text;
    Slice shown; // without the password
    Slice key;   // the same for URLs that may share a connection
    Slice user, password, host;
    Slice database; // for SQLite, the path as seen from the working directory
    uint16_t port;  // 0 for the default
    Fields options;
} SqlUrl;

// A path is seen from `directory`. The URL lives in the arena, and the error never quotes it.
bool sql_url_parse(Slice text, Slice directory, Arena *arena, SqlUrl *url, Error *error);
