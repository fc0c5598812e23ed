#include "secrets/secret_list.h"

#include "base/encoding.h"
#include "secrets/credential.h"

enum { MAX_LAYERS = 2 };

void secret_list_free(SecretList *list) {
    VECTOR_FREE(&list->texts);
    arena_free(&list->arena);
}

// Nothing tells which escapes a place was written with, so each reading of it is added.
static void add_readings(SecretList *list, Slice text, size_t layers) {
    if (text.len < SECRET_MIN_INFERRED_SIZE)
        return;
    VECTOR_PUSH(&list->texts, text);
    Unescaped plain = {0};
    for (EscapeKind kind = 0; layers && kind < ESCAPE_COUNT; kind++) {
        bool is_needless = kind == ESCAPE_FORM && !slice_contains(text, SLICE("+"));
        if (!is_needless && escape_undo(kind, text, &plain))
            add_readings(list, arena_copy(&list->arena, buffer_slice(&plain.text)), layers - 1);
    }
    escape_free(&plain);
}

static Slice basic_password(Slice header_value, Slice token, Arena *arena) {
    if (!slice_starts_with_caseless(slice_trim(header_value), SLICE("basic ")))
        return (Slice){0};
    Buffer pair = {0};
    if (!encoding_read_base64(&pair, token))
        buffer_clear(&pair);
    Slice password = buffer_finish(&pair, arena);
    slice_split(&password, ':');
    return password;
}

static Slice without_quotes(Slice value) {
    bool quoted = value.len >= 2 && value.data[0] == '"' && value.data[value.len - 1] == '"';
    return quoted ? (Slice){value.data + 1, value.len - 2} : value;
}

// Where all strings are hidden, most are ordinary words, names and addresses.
static bool may_be_token(Slice text) {
    bool has_letter = false, has_digit = false;
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_one_of(text.data[i], " :"))
            return false;
        has_letter |= ascii_is_letter(text.data[i]);
        has_digit |= ascii_is_digit(text.data[i]);
    }
    return has_letter && has_digit;
}

void secret_list_add_if_token(SecretList *list, Slice text) {
    if (may_be_token(text))
        add_readings(list, text, MAX_LAYERS);
}

static void add_places(SecretList *list, TypedBody body, PlaceContext context) {
    Masks masks = {0};
    Unescaped scratch = {0};
    secret_place_find(body.bytes, context, &scratch, &masks);
    secret_place_find_under_key(body.key, body.bytes, &masks);
    bool is_all = slice_equal(body.key, SECRET_NAME_ALL);
    for (size_t i = 0; i < masks.count; i++) {
        Mask mask = masks.items[i];
        Slice text = slice_skip(slice_take(body.bytes, mask.end), mask.start);
        if (is_all)
            secret_list_add_if_token(list, text);
        else
            add_readings(list, text, MAX_LAYERS);
    }
    escape_free(&scratch);
    VECTOR_FREE(&masks);
}

static bool has_byte(Slice text, char byte) {
    return text.len >= SECRET_MIN_INFERRED_SIZE && memchr(text.data, byte, text.len);
}

// A field, a URL's password or JSON.
static bool may_have_place(Slice value) {
    return has_byte(value, '=') || has_byte(value, '@') || slice_at(value, 0) == '{';
}

void secret_list_add_header(SecretList *list, Field header) {
    CredentialLayout layout = credential_layout(header.name);
    if (layout == CREDENTIAL_NONE && may_have_place(header.value))
        add_places(list, (TypedBody){.bytes = header.value}, PLACES_IN_TEXT);
    for (Slice rest = header.value; layout != CREDENTIAL_NONE && rest.len;) {
        Slice credential = without_quotes(credential_next(layout, &rest));
        bool is_cookie = layout == CREDENTIAL_COOKIES || layout == CREDENTIAL_SET_COOKIE;
        add_readings(list, credential, is_cookie);
        add_readings(list, basic_password(header.value, credential, &list->arena), 0);
    }
}

void secret_list_add_url(SecretList *list, Slice url) {
    if (has_byte(url, '?'))
        add_places(list, (TypedBody){.bytes = url}, PLACES_IN_FORM);
}

void secret_list_add_body(SecretList *list, TypedBody body) {
    if (body.bytes.len >= SECRET_MIN_INFERRED_SIZE)
        add_places(list, body, secret_place_context(body.content_type));
}

void secret_list_add_all(SecretList *list, Value value, size_t min_size) {
    for (size_t i = 0; i < value_child_count(value); i++)
        secret_list_add_all(list, value_child(value, i), min_size);
    bool has_text = value_is_spelt(value) || value.kind == VALUE_BYTES;
    if (has_text && (value.len >= min_size || value.secrecy == VALUE_IS_SECRET))
        VECTOR_PUSH(&list->texts, arena_copy(&list->arena, value_text(value)));
}

void secret_list_add_marked(SecretList *list, Value value) {
    secret_list_add_all(list, value, SIZE_MAX);
}
