// Gathers the texts that must be hidden everywhere because they are hidden in one place. It knows
// no secrets of its own, so any thread may use one. A zeroed SecretList is empty.
#pragma once

#include "base/fields.h"
#include "secrets/secret_place.h"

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
