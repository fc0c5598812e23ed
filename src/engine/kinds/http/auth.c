#include "kinds/http/auth.h"

#include "base/encoding.h"

static bool has_any_of(Slice text, Slice bytes) {
    for (size_t i = 0; i < text.len; i++) {
        if (memchr(bytes.data, text.data[i], bytes.len))
            return true;
    }
    return false;
}

// NULL for none.
static const char *fault_of(AuthKind kind, size_t part, Slice text) {
    if (has_any_of(text, SLICE("\r\n\0")))
        return "has a CR, LF or NUL in it";
    if (kind == AUTH_BASIC)
        return part == AUTH_USER && has_any_of(text, SLICE(":"))
                   ? "has a colon, which a server would take for the start of the password"
                   : NULL;
    if (kind == AUTH_AWS_SIGV4 && part == AUTH_SESSION_TOKEN)
        return NULL;
    if (!slice_trim(text).len)
        return "is empty";
    bool is_in_scope = kind == AUTH_AWS_SIGV4 && part != AUTH_SECRET_KEY;
    return is_in_scope && has_any_of(text, SLICE("/, \t")) ? "has a slash, a comma or a space in it"
                                                           : NULL;
}

bool auth_check_part(AuthKind kind, size_t part, Slice text, Arena *arena, Error *error) {
    const char *fault = fault_of(kind, part, text);
    return !fault || error_set(error, arena, "the value %s", fault);
}

Slice auth_basic_header(Slice user_and_password, Arena *arena) {
    Buffer value = {0};
    buffer_append_text(&value, "Basic ");
    encoding_write_base64(&value, user_and_password);
    return buffer_finish(&value, arena);
}

Slice auth_header(const Auth *auth, Arena *arena) {
    if (auth->kind == AUTH_BEARER)
        return arena_format(arena, "Bearer %.*s", SLICE_ARG(auth->parts[AUTH_TOKEN]));
    return auth_basic_header(arena_format(arena, "%.*s:%.*s", SLICE_ARG(auth->parts[AUTH_USER]),
                                          SLICE_ARG(auth->parts[AUTH_PASSWORD])),
                             arena);
}
