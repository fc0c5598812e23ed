// Finds what is secret because of where it stands: a URL's password, and the value of a JSON key,
// an XML element, an HTML input or meta tag, or a form, multipart or query field with a secret's
// name. It looks only around each place, so the text may be cut, invalid or nested in another.
#pragma once

#include "base/fields.h"
#include "secrets/escape.h"
#include "secrets/secret_name.h"

typedef struct {
    Slice content_type, bytes;
    bool cut;  // the body went on after `bytes`, so they may end inside a secret
    Slice key; // the name that it stands under, if any
} TypedBody;

typedef enum {
    PLACES_IN_TEXT, // a field ends where prose or markup would go on
    PLACES_IN_FORM, // a form or a URL, where only & ends a field
} PlaceContext;

PlaceContext secret_place_context(Slice content_type);

// `masks` must be empty.
void secret_place_find(Slice text, PlaceContext context, Unescaped *scratch, Masks *masks);

// Masks the credentials in the `value` of a header, which is a part of `text`.
void secret_place_find_in_header(Slice text, Slice name, Slice value, Masks *masks);
// Masks what a key or a header name makes secret in the JSON under it.
void secret_place_find_under_key(Slice key, Slice json, Masks *masks);

// Gathers the texts that must be hidden everywhere because they are hidden in one place. It knows
// no secrets of its own, so any thread may use one. A zeroed SecretList is empty.

// The texts borrow from what was read, or from the arena.
typedef struct {
    VECTOR(Slice) texts;
    Arena arena;
} SecretList;

void secret_list_free(SecretList *list);

// A token without its scheme, a Basic password, each cookie's value, the secrets of a URL.
void secret_list_add_header(SecretList *list, Field header);
void secret_list_add_url(SecretList *list, Slice url);
void secret_list_add_body(SecretList *list, TypedBody body);
// For text that may be anything: it is added if it is one word of letters and digits.
void secret_list_add_if_token(SecretList *list, Slice text);
// Each string and number in it that has `min_size` bytes, and what is marked.
void secret_list_add_all(SecretList *list, Value value, size_t min_size);
// What is marked VALUE_IS_SECRET in it.
void secret_list_add_marked(SecretList *list, Value value);
