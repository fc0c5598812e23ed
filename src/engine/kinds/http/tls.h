// Whom to trust and what to present. All connections share one store of roots, which is built
// when the first of them needs it.
#pragma once

#include "kinds/http/http.h"

#include <curl/curl.h>
#include <openssl/types.h>

typedef struct Tls Tls;

// Reads the files that the options name. NULL, with an error that names the flag, if one is
// unusable.
Tls *tls_new(const CallOptions *options, Arena *arena, Error *error);
void tls_free(Tls *tls);

bool tls_verifies(const Tls *tls);
bool tls_has_client_certificate(const Tls *tls);

// Readies the context of one connection. `*asked` is set if its server asks for a certificate.
bool tls_prepare(Tls *tls, SSL_CTX *context, bool *asked);

// For a connection whose handshake is over.
bool tls_agreed_on_http2(const SSL *connection);

// Gives the transcript the certificate of the transfer's connection. For use in a callback.
void tls_read_certificate(CURL *easy, Transcript *transcript);
