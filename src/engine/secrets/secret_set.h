// The known secrets, as a radix tree: a look-up costs the length of what it matches, and what
// secrets share at their start is stored once. A zeroed SecretSet is empty.
#pragma once

#include "base/table.h"
#include "secrets/mask.h"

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
    uint64_t *heads;          // a bit for the hash of each secret's first eight bytes
    bool starts_short[256];   // the first bytes of the secrets that have fewer
    size_t shortest, longest; // 0 while the set is empty
    Table names;
    Arena arena;
} SecretSet;

void secret_set_free(SecretSet *set);

// Returns whether the secret is new, or has a name for the first time.
bool secret_set_add(SecretSet *set, Slice name, Slice value);

// Masks each secret of `min_size` bytes or more that stands in the text as it is. In a text that
// was `cut`, the start of a secret at its end is masked too.
void secret_set_find(const SecretSet *set, Slice text, size_t min_size, bool cut, Masks *masks);
