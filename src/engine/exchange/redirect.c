#include "exchange/redirect.h"

#include "exchange/credential_layout.h"
#include "exchange/request.h"
#include "exchange/sigv4.h"
#include "exchange/target.h"

static const char body_headers[] =
    "Content-Encoding Content-Language Content-Location Content-Type";

typedef struct {
    const Exchange *from;
    Url origin, target;
    Slice url; // the target's
    bool drops_body, leaves_host;
} Hop;

static Slice location_of(const Exchange *exchange) {
    return fields_find(exchange->response.headers, SLICE("Location"));
}

bool redirect_is_offered(const Exchange *exchange) {
    int status = exchange->response.status;
    return ((status >= 301 && status <= 303) || status == 307 || status == 308) &&
           location_of(exchange).len > 0;
}

static bool turns_into_get(const Exchange *exchange) {
    int status = exchange->response.status;
    return status == 303 || (status <= 302 && slice_is(exchange->request.method, "POST"));
}

static bool is_same_host(const Url *from, const Url *to) {
    bool upgrades = url_port(from) == 80 && url_port(to) == 443;
    return slice_equal_caseless(from->host, to->host) &&
           (url_port(from) == url_port(to) || upgrades);
}

// "GET https://a.example/x 302"
static const char *describe(const Exchange *exchange, Arena *arena) {
    return arena_format(arena, "%.*s %.*s %d", SLICE_ARG(exchange->request.method),
                        SLICE_ARG(exchange->request.url), exchange->response.status)
        .data;
}

static bool read_hop(Hop *hop, Arena *arena, Error *error) {
    url_split(hop->from->request.url, &hop->origin);
    Slice location = url_resolve(&hop->origin, location_of(hop->from), arena);
    if (!target_parse(location, (Fields){0}, arena, &hop->target, error))
        return error_set(error, arena, "redirect refused: %s: %.*s", describe(hop->from, arena),
                         SLICE_ARG(error->message));
    hop->url = url_join(&hop->target, arena);
    hop->drops_body = turns_into_get(hop->from);
    hop->leaves_host = !is_same_host(&hop->origin, &hop->target);
    return true;
}

static bool refuse_long_chain(Exchange *const *chain, size_t chain_length, const Hop *hop,
                              Arena *arena, Error *error) {
    Buffer followed = {0};
    for (size_t i = 0; i + 1 < chain_length; i++)
        buffer_format(&followed, "%s%s", i ? " -> " : "", describe(chain[i], arena));
    return error_set(error, arena, "more than %d redirects; followed %s, then %d to %s",
                     REDIRECT_MAX_HOPS, buffer_finish(&followed, arena).data,
                     hop->from->response.status, hop->url.data);
}

// NULL where the hop is safe to follow.
static const char *danger_of(const Hop *hop, const SecretFinder *secrets) {
    const Request *sent = &hop->from->request;
    if (url_is_https(&hop->origin) && !url_is_https(&hop->target))
        return "from https to http";
    if (hop->leaves_host && sent->has_body && !hop->drops_body &&
        secrets->holds_secret(secrets, fields_find(sent->headers, SLICE("Content-Type")),
                              sent->body.bytes))
        return "to another host with a secret in the body";
    return NULL;
}

static bool is_for_one_host(Slice name) {
    return credential_is_header(name) || slice_is_caseless(name, "Host");
}

static bool is_dropped(Field header, const Hop *hop, const SecretFinder *secrets) {
    if (hop->drops_body && slice_is_among_caseless(header.name, body_headers))
        return true;
    return hop->leaves_host &&
           (is_for_one_host(header.name) || (hop->from->signer && sigv4_sets_header(header.name)) ||
            secrets->holds_secret(secrets, SLICE(""), header.value));
}

// They come from the last request alone, so a header that one hop dropped never returns.
static Fields next_headers(const Hop *hop, const SecretFinder *secrets, Arena *arena) {
    Fields sent = hop->from->request.headers;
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

bool redirect_follow(Exchange *next, Exchange *const *chain, size_t chain_length,
                     const CookieJar *jar, const SecretFinder *secrets, Error *error) {
    Arena *arena = &next->arena;
    Hop hop = {.from = chain[chain_length - 1]};
    if (!read_hop(&hop, arena, error))
        return false;
    if (chain_length > REDIRECT_MAX_HOPS)
        return refuse_long_chain(chain, chain_length, &hop, arena, error);
    const char *danger = danger_of(&hop, secrets);
    if (danger)
        return error_set(error, arena, "redirect %s refused: %s to %s", danger,
                         describe(hop.from, arena), hop.url.data);

    Request model = hop.from->request;
    if (hop.drops_body)
        model = (Request){.method = SLICE("GET"), .jar_len = model.jar_len};
    model.url = hop.url;
    model.headers = next_headers(&hop, secrets, arena);
    request_derive(next, &model, jar);
    if (!hop.leaves_host)
        sigv4_sign_like(next, hop.from);
    return true;
}
