// From a URL as a plan or a server wrote it to the one that is requested.
#pragma once

#include "base/error.h"
#include "base/fields.h"
#include "kinds/http/url.h"

// Checks the URL, converts a non-ASCII host, and percent-encodes spaces, control characters and
// non-ASCII text. Any `query` joins the URL's own pairs, and all are sorted and encoded anew. The
// parts borrow from `text` and the arena. An error never quotes the URL's credentials.
bool target_parse(Slice text, Fields query, Arena *arena, Url *url, Error *error);

// The Authorization value for the URL's credentials. `data` is NULL where it has none.
Slice target_authorization(const Url *url, Arena *arena);

// The scheme, host and port that a URL is requested from, in one spelling: "https://a.example".
// Empty where target_parse refuses it.
Slice target_origin(Slice text, Arena *arena);
