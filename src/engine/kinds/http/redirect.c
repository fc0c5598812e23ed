#include "kinds/http/redirect.h"

#include "base/encoding.h"
#include "base/table.h"
#include "kinds/http/digest.h"
#include "kinds/http/request.h"
#include "kinds/http/url.h"
#include "secrets/secret_name.h"

static const char body_headers[] =
    "Content-Encoding Content-Language Content-Location Content-Type";

typedef struct {
    const Transcript *from;
    Url origin, target;
    Slice url; // the target's
    bool drops_body, leaves_host;
} Hop;

static Slice location_of(const Transcript *transcript) {
    return fields_find(transcript_response(transcript)->fields, SLICE("Location"));
}

bool redirect_is_offered(const Transcript *transcript) {
    int status = transcript->outcome.code;
    return ((status >= 301 && status <= 303) || status == 307 || status == 308) &&
           location_of(transcript).len > 0;
}

static bool turns_into_get(const Transcript *transcript, RedirectMode mode) {
    int status = transcript->outcome.code;
    Slice method = transcript->verb;
    bool turns = mode == REDIRECTS_WITH_GET ? !slice_is(method, "HEAD") : slice_is(method, "POST");
    return status == 303 || (status <= 302 && turns);
}

static bool is_same_host(const Url *from, const Url *to) {
    bool upgrades = url_port(from) == 80 && url_port(to) == 443;
    return slice_equal_caseless(from->host, to->host) &&
           (url_port(from) == url_port(to) || upgrades);
}

// "GET https://a.example/x 302"
static const char *describe(const Transcript *transcript, Arena *arena) {
    return arena_format(arena, "%.*s %.*s %d", SLICE_ARG(transcript->verb),
                        SLICE_ARG(transcript->target), transcript->outcome.code)
        .data;
}

static bool read_hop(Hop *hop, Arena *arena, Error *error) {
    url_split(hop->from->target, &hop->origin);
    Slice location = url_resolve(hop->from->target, location_of(hop->from), arena);
    if (!target_parse(location, (Fields){0}, arena, &hop->target, error))
        return error_set(error, arena, "redirect refused: %s: %.*s", describe(hop->from, arena),
                         SLICE_ARG(error->message));
    hop->url = url_join(&hop->target, arena);
    hop->leaves_host = !is_same_host(&hop->origin, &hop->target);
    return true;
}

static bool refuse_long_chain(Transcript *const *chain, size_t chain_length, const Hop *hop,
                              Arena *arena, Error *error) {
    Buffer followed = {0};
    for (size_t i = 0; i + 1 < chain_length; i++)
        buffer_format(&followed, "%s%s", i ? " -> " : "", describe(chain[i], arena));
    return error_set(error, arena, "more than %d redirects; followed %s, then %d to %s",
                     REDIRECT_MAX_HOPS, buffer_finish(&followed, arena).data,
                     hop->from->outcome.code, hop->url.data);
}

// NULL where the hop is safe to follow.
static const char *refusal_of(const Hop *hop, const SecretFinder *secrets) {
    const Part *sent = transcript_request(hop->from);
    if (url_is_https(&hop->origin) && !url_is_https(&hop->target))
        return "from https to http";
    if (hop->leaves_host && sent->has_body && !hop->drops_body &&
        secrets->holds_secret(secrets, fields_find(sent->fields, SLICE("Content-Type")),
                              sent->body.bytes))
        return "to another host with a secret in the body";
    return NULL;
}

// As a lenient server reads it: decoded, and with no empty or dot segments and no ;parameters.
// Each segment is followed by a slash.
static Slice plain_path(Slice path, Arena *arena) {
    Buffer decoded = {0}, plain = {0};
    encoding_read_percent(&decoded, path, SPACE_AS_PERCENT);
    buffer_append_byte(&plain, '/');
    for (Slice rest = buffer_slice(&decoded); rest.len;) {
        Slice parameters = slice_split(&rest, '/'), segment = slice_split(&parameters, ';');
        if (slice_is(segment, "..")) {
            while (plain.len > 1 && plain.data[--plain.len - 1] != '/')
                continue;
        } else if (segment.len && !slice_is(segment, ".")) {
            buffer_append(&plain, segment);
            buffer_append_byte(&plain, '/');
        }
    }
    buffer_free(&decoded);
    return buffer_finish(&plain, arena);
}

static Slice pair_key(Field pair, Arena *arena) {
    return arena_format(arena, "%zu %.*s%.*s", pair.name.len, SLICE_ARG(pair.name),
                        SLICE_ARG(pair.value));
}

// A filter may move into the path, as from /orders?id=7 to /orders/7.
static bool loses_filter(const Url *own, const Url *target, Slice gained_path, Arena *arena) {
    Fields filters = form_decode(own->query, (Fields){0}, arena);
    Fields offered = form_decode(target->query, (Fields){0}, arena);
    Table kept = {0};
    for (size_t i = 0; i < offered.count; i++)
        table_find_or_add(&kept, pair_key(offered.items[i], arena));
    bool loses = false;
    for (size_t i = 0; i < filters.count && !loses; i++) {
        Slice segment = arena_format(arena, "/%.*s/", SLICE_ARG(filters.items[i].value));
        loses = !table_find(&kept, pair_key(filters.items[i], arena)) &&
                !slice_ends_with(gained_path, segment);
    }
    table_free(&kept);
    return loses;
}

// How the target takes in more than `own_url` does, or NULL.
static const char *widening_of(Slice own_url, const Url *target, Arena *arena) {
    Url own;
    url_split(own_url, &own);
    Slice own_path = plain_path(own.path, arena), path = plain_path(target->path, arena);
    bool is_within = slice_starts_with_caseless(own_path, path);
    if (is_within && path.len < own_path.len)
        return "to a path above its own";
    return loses_filter(&own, target, is_within ? SLICE("") : path, arena)
               ? "without a part of its query"
               : NULL;
}

// Many servers answer a change with a 302 to the list, and count on a browser's GET. The target is
// held against every hop so far, since a detour may lead there too.
static bool check_scope(Transcript *const *chain, size_t chain_length, const Hop *hop, Arena *arena,
                        Error *error) {
    Slice method = hop->from->verb;
    if (hop->drops_body || hop->from->outcome.code > 302 ||
        !slice_is_among(method, "PUT PATCH DELETE"))
        return true;
    for (size_t i = 0; i < chain_length; i++) {
        const char *widening = widening_of(chain[i]->target, &hop->target, arena);
        if (widening)
            return error_set(error, arena,
                             "redirect of a %.*s %s refused: %s to %s; to follow it with GET, "
                             "write followRedirects: get",
                             SLICE_ARG(method), widening, describe(hop->from, arena),
                             hop->url.data);
    }
    return true;
}

static bool is_for_one_host(Slice name) {
    return secret_name_is(name) || slice_is_caseless(name, "Host");
}

static bool is_dropped(Field header, const Hop *hop, const SecretFinder *secrets) {
    if (hop->drops_body && slice_is_among_caseless(header.name, body_headers))
        return true;
    return hop->leaves_host &&
           (is_for_one_host(header.name) ||
            (request_resend(hop->from).signer && sigv4_sets_header(header.name)) ||
            secrets->holds_secret(secrets, SLICE(""), header.value));
}

// They come from the last request alone, so a header that one hop dropped never returns.
static Fields next_headers(const Hop *hop, const SecretFinder *secrets, Arena *arena) {
    Fields sent = transcript_request(hop->from)->fields;
    Field *items = ARENA_ARRAY(arena, Field, sent.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < sent.count; i++) {
        if (!is_dropped(sent.items[i], hop, secrets))
            items[count++] = sent.items[i];
    }
    Field credentials = {SLICE("Authorization"), target_authorization(&hop->target, arena)};
    if (credentials.value.data && !fields_find((Fields){items, count}, credentials.name).data)
        items[count++] = credentials;
    return (Fields){items, count};
}

bool redirect_follow(Transcript *next, Transcript *const *chain, size_t chain_length,
                     RedirectMode mode, const CookieJar *jar, const SecretFinder *secrets,
                     Error *error) {
    Arena *arena = &next->arena;
    Hop hop = {.from = chain[chain_length - 1]};
    hop.drops_body = turns_into_get(hop.from, mode);
    if (!read_hop(&hop, arena, error))
        return false;
    if (chain_length > REDIRECT_MAX_HOPS)
        return refuse_long_chain(chain, chain_length, &hop, arena, error);
    const char *refusal = refusal_of(&hop, secrets);
    if (refusal)
        return error_set(error, arena, "redirect %s refused: %s to %s", refusal,
                         describe(hop.from, arena), hop.url.data);
    if (!check_scope(chain, chain_length, &hop, arena, error))
        return false;

    Part request = hop.drops_body ? (Part){0} : *transcript_request(hop.from);
    request.fields = next_headers(&hop, secrets, arena);
    const Transcript model = {.verb = hop.drops_body ? SLICE("GET") : hop.from->verb,
                              .target = hop.url,
                              .notes = hop.leaves_host ? (Fields){0} : hop.from->notes,
                              .parts = &request,
                              .part_count = 1,
                              .kind_data = hop.from->kind_data};
    request_derive(next, &model, jar);
    if (hop.leaves_host)
        return true;
    sigv4_sign_like(next, hop.from);
    if (!fields_find(transcript_request(next)->fields, SLICE("Authorization")).data)
        digest_expect_like(next, hop.from);
    return true;
}
