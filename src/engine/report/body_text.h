// A request's or a response's body as a person reads it.
#pragma once

#include "report/printer.h"

// The body with «file PATH, N bytes, sha256 HEX» in place of each file. It borrows from the request
// and from `storage`, and is not scrubbed yet.
TypedBody body_text_of_request(const Part *request, Buffer *storage);
TypedBody body_text_of_response(const Transcript *transcript);
// The same for any part, by its direction.
TypedBody body_text_of_part(const Transcript *transcript, const Part *part, Buffer *storage);

// Text may hold a stray control character or be in a legacy charset; both are shown escaped.
bool body_text_is_binary(TypedBody body);

// Whether its bytes would hide a secret from the scrubber, and not from whoever decodes them.
bool body_text_is_opaque(TypedBody body, Slice content_encoding);

// Each line after its `mark`, up to 2 KiB; or the size and hash of a binary body. `kept` is what
// `body` was made from.
void body_text_print(Printer *printer, const char *mark, TypedBody body, Body kept);
