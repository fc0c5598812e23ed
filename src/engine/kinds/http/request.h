// From a step's rendered values to the request that goes on the wire.
#pragma once

#include "base/error.h"
#include "kinds/http/auth.h"
#include "kinds/http/cookie_jar.h"
#include "kinds/http/upload.h"

typedef enum {
    BODY_NONE,
    BODY_TEXT,
    BODY_JSON,
    BODY_FORM,
    BODY_FILE,
    BODY_MULTIPART,
} BodyKind;

typedef struct {
    Slice method, url;
    Fields query;           // in the order written, as are all fields here
    Fields headers;         // a value whose `data` is NULL removes a default header
    const Auth *signs_with; // awsSigV4, or NULL
    Slice withheld;         // as in a Request
    BodyKind body_kind;
    Slice text;            // for BODY_TEXT and BODY_JSON
    Fields fields;         // for BODY_FORM and BODY_MULTIPART
    const Upload *uploads; // one for BODY_FILE; any number for BODY_MULTIPART
    size_t upload_count;
} RequestDraft;

// Fills in the request of a new exchange, which then borrows nothing from the draft: encodes,
// sorts, and adds the default headers, a URL's credentials and, unless `jar` is NULL, its cookies.
// False, with the error in the exchange's arena, where the request must not be sent.
bool request_build(Exchange *exchange, const RequestDraft *draft, const CookieJar *jar,
                   Error *error);

// Gives a new exchange the same request as another, for a retry. It is signed afresh, and cookies
// are taken afresh from the jar, which may be NULL.
void request_repeat(Exchange *exchange, const Exchange *earlier, const CookieJar *jar);
// The same from a request that may differ from one that was sent, and whose headers need no order.
void request_derive(Exchange *exchange, const Request *model, const CookieJar *jar);

// Whether it goes out with a Content-Length.
bool request_states_length(const Request *request);

// The checks of request_build that a loader can make on literal text.
bool request_check_url(Slice url, Arena *arena, Error *error);
bool request_check_base_url(Slice base, Arena *arena, Error *error);
bool request_check_header(Slice name, Slice value, Arena *arena, Error *error);

// Upper case letters, and dashes after the first.
bool request_is_method(Slice method);
// Whether more text after this could make it an http or https URL.
bool request_may_start_url(Slice start);
