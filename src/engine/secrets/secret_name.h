// The one rule for the names that mark a value as secret, in runs and in imports.
#pragma once

#include "value/path.h"

// A value that counts as a secret only because of where it stands must be this long before it is
// hidden in other places too.
enum { SECRET_MIN_INFERRED_SIZE = 8 };

// Stands for any name that marks a whole value.
#define SECRET_NAME_ANY SLICE("token")
// Hides every string under it, whatever the keys in between.
#define SECRET_NAME_ALL SLICE("«secret»")

// How a value holds the credentials that its name marks.
typedef enum {
    CREDENTIAL_NONE,
    CREDENTIAL_WHOLE,
    CREDENTIAL_AFTER_SCHEME,
    CREDENTIAL_COOKIES,
    CREDENTIAL_SET_COOKIE, // the one layout that only a response has
} CredentialLayout;

// Of a header, a field, a key or a variable: "X-Auth-Token", "api_key", "newPassword".
CredentialLayout credential_layout(Slice name);
// False for nearly every text that does not end in such a name, and far quicker.
bool secret_name_may_end(Slice text);
// Whether such a name ends the text, wherever in it that name may start.
bool secret_name_may_be_last(Slice text);
// Whether it marks something that a request may carry.
bool secret_name_is(Slice name);

// The name that counts for the member `key` of an object that stands under `outer`. In
// "token": {"value": …, "type": …} the value is secret, and the type is not.
Slice secret_name_below(Slice outer, Slice key);
// The name that counts at the end of a path.
Slice secret_name_at(const Path *path);

// Whether a JSON number under such a name may be a credential, and not a flag or a count.
bool secret_name_fits_number(Slice number);
// The same for a string in a list, where APIs also put complaints: "password": ["is too short"].
bool secret_name_fits_element(Slice text);

// Takes the next credential, which may be empty, off the front of a header's value.
Slice credential_next(CredentialLayout layout, Slice *rest);

// Marks on values that follow a secret through a plan's expressions, templates and results.

// These two return a copy where a part must be marked, and never lower a mark.

// Each string in it is a secret from `min_size` bytes on, and below that only holds one.
Value secret_value_mark(Value value, size_t min_size, Arena *arena);
// What its name, if that is a secret's, makes secret in it.
Value secret_value_under(Slice name, Value value, Arena *arena);
