#include "secrets/credential.h"

#include "base/encoding.h"
#include "base/vector.h"
#include "secrets/scrubber.h"

CredentialLayout credential_layout(Slice header_name) {
    const struct {
        Slice name;
        CredentialLayout layout;
    } headers[] = {
        {SLICE("authorization"), CREDENTIAL_AFTER_SCHEME},
        {SLICE("proxy-authorization"), CREDENTIAL_AFTER_SCHEME},
        {SLICE("cookie"), CREDENTIAL_COOKIES},
        {SLICE("x-api-key"), CREDENTIAL_WHOLE},
        {SLICE("api-key"), CREDENTIAL_WHOLE},
        {SLICE("x-auth-token"), CREDENTIAL_WHOLE},
        {SLICE("x-access-token"), CREDENTIAL_WHOLE},
        {SLICE("private-token"), CREDENTIAL_WHOLE},
        {SLICE("x-amz-security-token"), CREDENTIAL_WHOLE},
        {SLICE("set-cookie"), CREDENTIAL_SET_COOKIE},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (slice_equal_caseless(header_name, headers[i].name))
            return headers[i].layout;
    }
    return CREDENTIAL_NONE;
}

bool credential_is_header(Slice name) {
    CredentialLayout layout = credential_layout(name);
    return layout != CREDENTIAL_NONE && layout != CREDENTIAL_SET_COOKIE;
}

static Slice without_scheme(Slice value) {
    size_t len = 0;
    while (len < value.len && (ascii_is_alnum(value.data[len]) || value.data[len] == '-'))
        len++;
    return len < value.len && value.data[len] == ' ' ? slice_trim(slice_skip(value, len)) : value;
}

static Slice next_cookie_value(Slice *rest) {
    Slice value = slice_split(rest, ';');
    Slice name = slice_split(&value, '=');
    return slice_trim(value.data ? value : name);
}

// Repeated headers are joined by commas, and the date in Expires has a comma too.
static void skip_cookie_attributes(Slice *rest) {
    for (slice_split(rest, ','); rest->len; slice_split(rest, ',')) {
        Slice next = slice_trim(*rest);
        size_t len = 0;
        while (len < next.len && !strchr("=;, ", next.data[len]))
            len++;
        if (len < next.len && next.data[len] == '=')
            return;
    }
}

Slice credential_next(CredentialLayout layout, Slice *rest) {
    if (layout == CREDENTIAL_COOKIES || layout == CREDENTIAL_SET_COOKIE) {
        Slice value = next_cookie_value(rest);
        if (layout == CREDENTIAL_SET_COOKIE)
            skip_cookie_attributes(rest);
        return value;
    }
    Slice value = slice_trim(*rest);
    *rest = (Slice){0};
    if (layout == CREDENTIAL_NONE)
        return slice_take(value, 0);
    return layout == CREDENTIAL_AFTER_SCHEME ? without_scheme(value) : value;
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

Value credential_list(Field header, Arena *arena) {
    if (!credential_is_header(header.name))
        return value_list(NULL, 0);
    CredentialLayout layout = credential_layout(header.name);
    VECTOR(Value) found = {0};
    for (Slice rest = header.value; rest.len;) {
        Slice credential = without_quotes(credential_next(layout, &rest));
        if (credential.len < SECRET_MIN_INFERRED_SIZE)
            continue;
        VECTOR_PUSH(&found, value_string(credential));
        Slice password = basic_password(header.value, credential, arena);
        if (password.len >= SECRET_MIN_INFERRED_SIZE)
            VECTOR_PUSH(&found, value_string(password));
    }
    Value list = value_list(ARENA_COPY_ARRAY(arena, found.items, found.count), found.count);
    VECTOR_FREE(&found);
    return list;
}
