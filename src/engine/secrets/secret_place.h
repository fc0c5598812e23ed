// Finds what is secret because of where it stands: a URL's password, and the value of a JSON key or
// a form, multipart or query field with a name such as "password". It looks only around each place,
// so the text may be cut, invalid or nested in another.
#pragma once

#include "secrets/escape.h"

typedef enum {
    PLACES_IN_TEXT,  // a field ends where prose or markup would go on
    PLACES_IN_FORM,  // a form or a URL, where only & ends a field
    PLACES_IN_VALUE, // JSON that may hold headers, as expressions see them
} PlaceContext;

// `masks` must be empty.
void secret_place_find(Slice text, PlaceContext context, Unescaped *scratch, Masks *masks);

// Masks the credentials in the `value` of a header, which is a part of `text`.
void secret_place_find_in_header(Slice text, Slice name, Slice value, Masks *masks);
// Masks what a key or a header name makes secret in the JSON under it: a string, or a list of them.
void secret_place_find_under_key(Slice key, Slice json, Masks *masks);

// Drops each mask that lies within a key, where the text is JSON.
void secret_place_spare_keys(Slice text, Masks *masks);
