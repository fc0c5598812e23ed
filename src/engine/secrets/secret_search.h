// Finds known secrets in a text, in any of their forms: under two layers of JSON, percent or HTML
// escapes, and in base64 at each alignment. It decodes the text and does not encode the secrets,
// so every style of escaping is found and a secret takes no more memory than its own bytes.
#pragma once

#include "base/table.h"
#include "secrets/escape.h"
#include "secrets/mask.h"

// The known secrets, as a radix tree: a look-up costs the length of what it matches, and what
// secrets share at their start is stored once. A zeroed SecretSet is empty.
typedef struct SecretNode {
    const char *label;
    const char *name; // NULL unless a secret ends here
    struct SecretNode *children;
    uint32_t label_len;
    uint16_t child_count;
    char first; // of the label, so that choosing a child reads one array
} SecretNode;

typedef struct {
    SecretNode root;
    VECTOR(uint32_t) hashes;  // of each secret's first eight bytes, while `heads` may grow
    uint64_t *heads;          // a bit for each of those
    unsigned head_bits;       // of a hash, that choose its bit
    bool starts_short[256];   // the first bytes of the secrets that have fewer
    size_t shortest, longest; // 0 while the set is empty
    Table names;
    Arena arena;
} SecretSet;

// Masks each secret of `min_size` bytes or more that stands in the text as it is. In a text that
// was `cut`, the start of a secret at its end is masked too.
void secret_set_find(const SecretSet *set, Slice text, size_t min_size, bool cut, Masks *masks);

enum { SECRET_SEARCH_DEPTH = 2 };

// A zeroed one knows no secret.
typedef struct {
    SecretSet set;
    bool in_word[256]; // the bytes that some form of some secret may hold
    // Scratch, for each layer.
    Unescaped unescaped[SECRET_SEARCH_DEPTH];
    struct {
        Buffer sextets, bytes;
    } base64[SECRET_SEARCH_DEPTH + 1];
} SecretSearch;

void secret_search_free(SecretSearch *search);

void secret_search_add_all(SecretSearch *search, const SecretSearch *from);

// Returns whether the secret is new, or has a name for the first time.
bool secret_search_add(SecretSearch *search, Slice name, Slice value);

// In a text that was `cut`, the start of a secret at its end is masked too.
void secret_search_run(SecretSearch *search, Slice text, bool cut, Masks *masks);

// How much of the text must be searched to find every secret that starts before `offset`.
size_t secret_search_reach(const SecretSearch *search, Slice text, size_t offset);

// The first member of whatever knows the run's secrets.
typedef struct SecretFinder {
    // The content type is empty for anything but a body.
    bool (*holds_secret)(const struct SecretFinder *finder, Slice content_type, Slice bytes);
} SecretFinder;
