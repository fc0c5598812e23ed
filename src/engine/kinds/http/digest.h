// Digest authentication, by RFC 7616. A request goes without credentials, and once more with the
// answer to the challenge that it drew. No nonce is used twice.
#pragma once

#include "kinds/http/auth.h"
#include "kinds/http/cookie_jar.h"

// Keeps the credentials with a request that is about to be sent, for its challenge.
void digest_expect(Transcript *transcript, const Auth *auth);
// The same for the retry or the next hop of a transcript, if that one had any.
void digest_expect_like(Transcript *transcript, const Transcript *earlier);

// Whether it kept credentials back, and got a 401 that offers Digest.
bool digest_is_challenged(const Transcript *transcript);
// Fills in the same request with its Authorization. False, with the error in its arena, where no
// challenge can be met.
bool digest_answer(Transcript *transcript, const Transcript *challenged, const CookieJar *jar,
                   Error *error);
