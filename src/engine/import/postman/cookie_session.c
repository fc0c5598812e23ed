#include "import/postman/cookie_session.h"

#include "import/credential_name.h"
#include "import/postman/entry.h"
#include "import/postman/events.h"
#include "import/postman/item_auth.h"

bool cookie_session_has_rival(Value item, Arena *arena) {
    Value request = entry_field(item, "request");
    Value auth = entry_field(request.kind ? request : item, "auth");
    bool has = item_auth_is_set(auth) && !slice_is(entry_text(auth, "type", arena), "noauth");
    Value headers = entry_enabled(request, "header", arena);
    for (size_t i = 0; !has && i < headers.len; i++)
        has = credential_name_is(entry_name(headers.items[i], arena));
    Value items = entry_enabled(item, "item", arena);
    for (size_t i = 0; !has && i < items.len; i++)
        has = cookie_session_has_rival(items.items[i], arena);
    return has;
}

static bool is_login(const ImportStep *step) {
    static const char *const NAMES[] = {"login",   "log-in",  "log_in",  "logon",   "signin",
                                        "sign-in", "sign_in", "session", "sessions"};
    Slice url = step->url, last = {0};
    for (Slice path = slice_split(&url, '?'); path.len;)
        last = slice_split(&path, '/');
    Slice stem = slice_split(&last, '.');
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (slice_equal_caseless(stem, slice_of(NAMES[i])))
            return slice_is(step->method, "POST");
    return false;
}

bool cookie_session_starts(Value item, const ImportStep *step, bool has_rival, Arena *arena) {
    for (size_t i = 0; i < step->results.count; i++)
        has_rival |= step->results.items[i].is_secret;
    return strcasestr(events_source(item, SCRIPT_AFTER_RESPONSE, arena).data, "cookie") ||
           (is_login(step) && !has_rival);
}
