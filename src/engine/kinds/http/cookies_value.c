#include "kinds/http/cookies_value.h"

#include "base/table.h"
#include "base/vector.h"
#include "kinds/http/cookie_jar.h"

typedef struct {
    VECTOR(Member) members;
    Table positions; // in `members`, by name
} Cookies;

static Value text_or_nil(Slice text) {
    return text.data ? value_string(text) : value_of_kind(VALUE_NIL);
}

static Value cookie_value(const SetCookie *cookie, Arena *arena) {
    Value nil = value_of_kind(VALUE_NIL), value = value_string(cookie->value);
    value.flags = VALUE_CREDENTIAL;
    const Member members[] = {
        {SLICE("value"), value},
        {SLICE("path"), text_or_nil(cookie->path)},
        {SLICE("domain"), text_or_nil(cookie->domain)},
        {SLICE("secure"), value_boolean(cookie->secure)},
        {SLICE("httpOnly"), value_boolean(cookie->http_only)},
        {SLICE("sameSite"), text_or_nil(cookie->same_site)},
        {SLICE("maxAge"), cookie->has_max_age ? value_integer(arena, cookie->max_age) : nil},
        {SLICE("expires"),
         cookie->has_expires ? value_time((Instant){.seconds = cookie->expires}) : nil},
    };
    return value_object(arena, members, COUNT_OF(members));
}

static void collect(Cookies *cookies, Fields headers, Arena *arena) {
    for (const Field *it = headers.items; it < headers.items + headers.count; it++) {
        SetCookie cookie;
        if (!slice_is_caseless(it->name, "Set-Cookie") || !set_cookie_parse(it->value, &cookie))
            continue;
        Member member = {cookie.name, cookie_value(&cookie, arena)};
        const TableSlot *earlier = table_find(&cookies->positions, cookie.name);
        if (earlier && earlier->index < cookies->members.count) {
            cookies->members.items[earlier->index] = member;
        } else {
            table_add(&cookies->positions, cookie.name)->index = cookies->members.count;
            VECTOR_PUSH(&cookies->members, member);
        }
    }
}

Value cookies_value(const Answer *answer, Arena *arena) {
    Cookies cookies = {0};
    for (size_t i = 0; i < answer->hop_count; i++)
        collect(&cookies, transcript_response(answer->hops[i])->fields, arena);
    collect(&cookies, transcript_response(answer->transcript)->fields, arena);
    Value value = value_object(arena, cookies.members.items, cookies.members.count);
    VECTOR_FREE(&cookies.members);
    table_free(&cookies.positions);
    return value;
}
