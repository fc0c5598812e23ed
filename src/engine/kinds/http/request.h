// From a step's rendered values to the request that goes on the wire.
#pragma once

#include "kinds/http/auth.h"
#include "kinds/http/cookie_jar.h"

// A file that was read when the plan loaded. Among the `parts` of multipart it may be text instead.
typedef struct {
    Slice field, filename, content_type; // for multipart
    Slice path, sha256;
    Blob *bytes;
    Slice location; // the path as seen from the working directory
    Slice text;     // in place of `bytes`; `filename` and `content_type` may then have NULL `data`
} Upload;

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
    const Auth *signs_with; // awsSigV4 or digest, or NULL
    Slice withheld;         // the default credentials that its origin does not get
    BodyKind body_kind;
    Slice text;            // for BODY_TEXT and BODY_JSON
    Fields fields;         // for BODY_FORM and BODY_MULTIPART
    const Upload *uploads; // one for BODY_FILE; any number for BODY_MULTIPART
    size_t upload_count;
    bool keeps_order; // of the uploads
} RequestDraft;

// What a retry or a hop must know of a request beyond its transcript, whose `kind_data` it is.
typedef struct {
    size_t jar_len;              // how many bytes at the end of the Cookie header came from a jar
    const struct Signer *signer; // NULL unless it has awsSigV4
    const Auth *digest;          // NULL unless it has that
    bool answers_challenge;      // its Authorization is good for this once
} Resend;

Resend request_resend(const Transcript *transcript);
// To fill it in.
Resend *request_own_resend(Transcript *transcript);

// Fills in the request of a new transcript, which then borrows nothing from the draft: encodes,
// sorts, and adds the default headers, a URL's credentials and, unless `jar` is NULL, its cookies.
// False, with the error in the transcript's arena, where the request must not be sent.
bool request_build(Transcript *transcript, const RequestDraft *draft, const CookieJar *jar,
                   Error *error);

// Gives a new transcript the same request as another, for a retry. It is signed afresh, and cookies
// are taken afresh from the jar, which may be NULL.
void request_repeat(Transcript *transcript, const Transcript *earlier, const CookieJar *jar);
// The same from a request that may differ from one that was sent, and whose headers need no order.
void request_derive(Transcript *transcript, const Transcript *model, const CookieJar *jar);

// Whether it goes out with a Content-Length.
bool request_states_length(const Transcript *transcript);

// The checks of request_build that a loader can make on literal text.
bool request_check_url(Slice url, Arena *arena, Error *error);
bool request_check_base_url(Slice base, Arena *arena, Error *error);
bool request_check_header(Slice name, Slice value, Arena *arena, Error *error);

// Upper case letters, and dashes after the first.
bool request_is_method(Slice method);
// Whether more text after this could make it an http or https URL.
bool request_may_start_url(Slice start);
