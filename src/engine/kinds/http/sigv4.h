// AWS Signature Version 4, in headers.
#pragma once

#include "kinds/http/auth.h"

// Signs a request that is otherwise complete. An X-Amz-Date or X-Amz-Content-Sha256 that it has
// already is used as it is.
void sigv4_sign(Transcript *transcript, const Auth *auth);

// Signs, as of now, the retry or the next hop of an exchange, if that one was signed.
void sigv4_sign_like(Transcript *transcript, const Transcript *earlier);

// Whether signing sets a header of this name.
bool sigv4_sets_header(Slice name);
