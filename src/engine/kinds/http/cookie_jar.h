// One task run's cookies, by RFC 6265.
#pragma once

#include "record/transcript.h"

// One Set-Cookie header, from which the slices borrow. An attribute that is missing or unusable has
// NULL `data`.
typedef struct {
    Slice name, value;
    Slice domain; // without a leading dot
    Slice path, same_site;
    bool secure, http_only;
    bool has_max_age, has_expires;
    int64_t max_age; // in seconds
    int64_t expires; // in seconds since the Unix epoch
} SetCookie;

// False where the header sets no cookie: it has no name, no =, or a control character.
bool set_cookie_parse(Slice header, SetCookie *cookie);

// Past either limit, the cookies that were set longest ago make room.
enum { COOKIE_JAR_MAX_COOKIES = 1000, COOKIE_JAR_MAX_BYTES = 256 << 10 };

typedef struct CookieJar CookieJar;

CookieJar *cookie_jar_new(void);
// The two share what neither has changed. Any threads may read and copy a jar that none stores in.
CookieJar *cookie_jar_copy(const CookieJar *jar);
// Accepts NULL.
void cookie_jar_free(CookieJar *jar);

// Takes the cookies of a login that has run again, in place of any with their names. Editions rise
// from 1, and one that is not above the last that the jar or its original took does nothing.
void cookie_jar_refresh(CookieJar *jar, const CookieJar *renewed, uint64_t edition);

// How many live cookies have had to make room since the last call. Accepts NULL.
uint32_t cookie_jar_take_dropped(CookieJar *jar);

// Each notes in the transcript which cookies it passed over, and why.

// Stores what the response sets.
void cookie_jar_store(CookieJar *jar, Transcript *transcript);
// Appends the value of the Cookie header for a request to its target, which may be nothing.
void cookie_jar_write_header(const CookieJar *jar, Transcript *transcript, Buffer *out);
