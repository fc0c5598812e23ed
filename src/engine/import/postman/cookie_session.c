#include "import/postman/cookie_session.h"

#include "import/postman/events.h"

static bool holds(Slice text, const char *word, Arena *arena) {
    return strcasestr(arena_copy(arena, text).data, word);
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

bool cookie_session_starts(Value item, const ImportStep *step, Arena *arena) {
    Slice script = events_source(item, SCRIPT_AFTER_RESPONSE, arena);
    return holds(script, "cookie", arena) || (is_login(step) && !holds(script, "set", arena));
}
