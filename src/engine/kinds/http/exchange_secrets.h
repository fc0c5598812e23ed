// The secrets that stand in an exchange: in its URL, its headers and its bodies.
#pragma once

#include "kinds/http/exchange.h"
#include "secrets/secret_list.h"

// Those of every exchange are looked for, whatever is shown: all but those in a large body. A
// login's bodies are small.
void exchange_secrets_of_request(const Exchange *exchange, SecretList *list);
void exchange_secrets_of_response(const Exchange *exchange, SecretList *list);

// The rest, which cost too much to look for unless the exchange may be shown.
void exchange_secrets_of_large_bodies(const Exchange *exchange, SecretList *list);

// Copies those that the request's templates yielded, which no place may mark.
void exchange_secrets_keep_computed(Exchange *exchange, const SecretList *list);
