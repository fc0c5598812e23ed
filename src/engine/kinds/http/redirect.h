// Following a redirect by hand.
#pragma once

#include "base/error.h"
#include "kinds/http/cookie_jar.h"
#include "secrets/secret_search.h"

enum { REDIRECT_MAX_HOPS = 10 };

typedef enum {
    REDIRECTS_OFF,
    REDIRECTS_ON,
    REDIRECTS_WITH_GET, // a 301 or 302 turns any method but HEAD into GET, and not only POST
} RedirectMode;

// A 301, 302, 303, 307 or 308 with a Location.
bool redirect_is_offered(const Transcript *transcript);

// Gives `next` the request that follows the last of `chain`, which holds every hop so far. `jar`
// may be NULL. False, with the error in the arena of `next`, where the hop is refused.
bool redirect_follow(Transcript *next, Transcript *const *chain, size_t chain_length,
                     RedirectMode mode, const CookieJar *jar, const SecretFinder *secrets,
                     Error *error);
