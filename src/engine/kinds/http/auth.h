// A step's `auth`, rendered: bearer, basic, and AWS Signature Version 4 in headers. See also
// digest.h.
#pragma once

#include "base/error.h"
#include "record/transcript.h"

typedef enum { AUTH_NONE, AUTH_BEARER, AUTH_BASIC, AUTH_DIGEST, AUTH_AWS_SIGV4 } AuthKind;

// The parts of each kind.
enum { AUTH_TOKEN };
enum { AUTH_USER, AUTH_PASSWORD };
enum { AUTH_ACCESS_KEY, AUTH_SECRET_KEY, AUTH_SESSION_TOKEN, AUTH_REGION, AUTH_SERVICE };
enum { AUTH_MAX_PARTS = AUTH_SERVICE + 1 };

typedef struct {
    AuthKind kind;
    Slice parts[AUTH_MAX_PARTS];
} Auth;

// Whether the text can serve as that part. The error quotes none of it.
bool auth_check_part(AuthKind kind, size_t part, Slice text, Arena *arena, Error *error);

// The Authorization value of bearer or basic.
Slice auth_header(const Auth *auth, Arena *arena);
Slice auth_basic_header(Slice user_and_password, Arena *arena);

// Signs a request that is otherwise complete. An X-Amz-Date or X-Amz-Content-Sha256 that it has
// already is used as it is.
void sigv4_sign(Transcript *transcript, const Auth *auth);

// Signs, as of now, the retry or the next hop of a transcript, if that one was signed.
void sigv4_sign_like(Transcript *transcript, const Transcript *earlier);

// Whether signing sets a header of this name.
bool sigv4_sets_header(Slice name);
