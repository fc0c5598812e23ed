#include "secrets/credential.h"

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
