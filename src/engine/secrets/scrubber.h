// Hides secrets in what is about to be shown or written. Its set of secrets only grows, and the
// cost of a search grows with the text, not with that set. One thread at a time uses it.
//
// Each function that writes takes NULL for a scrubber, and then hides nothing.
#pragma once

#include "base/fields.h"
#include "secrets/secret_place.h"

typedef struct Scrubber Scrubber;

Scrubber *scrubber_new(void);
// It also hides all that the parent knows or comes to know, and tells the parent nothing.
Scrubber *scrubber_new_child(Scrubber *parent);
// One that knows the same secrets, for another thread.
Scrubber *scrubber_copy(const Scrubber *scrubber);
void scrubber_free(Scrubber *scrubber);
// For text that is scrubbed already, whose «markers» a second pass would mangle.
void scrubber_switch_off(Scrubber *scrubber);
bool scrubber_is_off(const Scrubber *scrubber);

// Costs about a copy of the value. With an empty name it is shown as «secret», until it is added
// with a name. Returns whether the scrubber learnt anything.
bool scrubber_add(Scrubber *scrubber, Slice name, Slice value);
// Starts at 0, and grows whenever it learns something.
uint64_t scrubber_version(const Scrubber *scrubber);

// Whether the bytes hold a known secret in any of its forms, or a field such as a password.
bool scrubber_finds(Scrubber *scrubber, Slice content_type, Slice bytes);

// Any text: a message, an assertion's source. URLs in it lose their passwords and secret fields.
void scrubber_write_text(Scrubber *scrubber, Buffer *out, Slice text);
// Only the secrets that it knows, and nothing for the place that it stands in.
void scrubber_write_known(Scrubber *scrubber, Buffer *out, Slice text);
void scrubber_write_url(Scrubber *scrubber, Buffer *out, Slice url);
// The header's value.
void scrubber_write_header(Scrubber *scrubber, Buffer *out, Field header);
// A value as an explanation holds it, found under `key`.
void scrubber_write_value(Scrubber *scrubber, Buffer *out, Slice key, Slice json);

// Stops soon after `out` has grown by `enough` bytes, but never inside a secret. Returns whether
// it reached the end of the body.
bool scrubber_write_body(Scrubber *scrubber, Buffer *out, TypedBody body, size_t enough);

// These return masks that last until the scrubber's next use.

// What scrubber_write_known would hide.
Masks *scrubber_find_known(Scrubber *scrubber, Slice text);
// All that scrubber_write_body would hide before `limit`, and perhaps some of what follows.
const Masks *scrubber_find_in_body(Scrubber *scrubber, TypedBody body, size_t limit);
// The known secrets that stand in the text as they are, in order. It finds none, and reads nothing,
// unless some secret holds one of the `characters`.
const Masks *scrubber_find_verbatim(Scrubber *scrubber, Slice text, const char *characters);
