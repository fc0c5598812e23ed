#include "secrets/secret_set.h"

#include "secrets/escape.h"

enum {
    HEAD_SIZE = sizeof(uint64_t),
    HEAD_HASH_BITS = 22,
    // Less of a secret than this gives nothing away, and ordinary text would often match it.
    MIN_CUT_PREFIX = 4,
};

void secret_set_free(SecretSet *set) {
    free(set->heads);
    table_free(&set->names);
    arena_free(&set->arena);
}

static size_t hash_head(const char *bytes) {
    uint64_t head = 0;
    memcpy(&head, bytes, HEAD_SIZE);
    return (size_t)(head * 0x9e3779b97f4a7c15ULL >> (64 - HEAD_HASH_BITS));
}

static SecretNode *find_child(const SecretNode *node, char first) {
    for (size_t i = 0; i < node->child_count; i++) {
        if (node->children[i].first == first)
            return &node->children[i];
    }
    return NULL;
}

static SecretNode *add_child(SecretSet *set, SecretNode *node, SecretNode child) {
    size_t count = node->child_count;
    bool full = count == 0 || (count > 1 && (count & (count - 1)) == 0);
    if (full) {
        SecretNode *children = ARENA_ARRAY(&set->arena, SecretNode, count ? count * 2 : 2);
        if (count)
            memcpy(children, node->children, count * sizeof child);
        node->children = children;
    }
    child.first = child.label[0];
    node->children[node->child_count++] = child;
    return &node->children[count];
}

static uint32_t count_shared(const SecretNode *node, Slice text) {
    if (text.len >= node->label_len && memcmp(node->label, text.data, node->label_len) == 0)
        return node->label_len;
    uint32_t shared = 0;
    while (shared < text.len && node->label[shared] == text.data[shared])
        shared++;
    return shared;
}

static void split_node(SecretSet *set, SecretNode *node, uint32_t at) {
    SecretNode rest = *node;
    rest.label += at;
    rest.label_len -= at;
    *node = (SecretNode){.label = node->label, .label_len = at, .first = node->first};
    add_child(set, node, rest);
}

static SecretNode *insert(SecretSet *set, Slice value) {
    SecretNode *node = &set->root;
    while (value.len) {
        SecretNode *child = find_child(node, value.data[0]);
        if (!child) {
            const char *label = arena_duplicate(&set->arena, value.data, value.len);
            return add_child(set, node,
                             (SecretNode){.label = label, .label_len = (uint32_t)value.len});
        }
        uint32_t shared = count_shared(child, value);
        if (shared < child->label_len)
            split_node(set, child, shared);
        node = child;
        value = slice_skip(value, shared);
    }
    return node;
}

static const char *intern_name(SecretSet *set, Slice name) {
    TableSlot *slot = table_find(&set->names, name);
    if (!slot) {
        Slice copy = arena_copy(&set->arena, name);
        slot = table_add(&set->names, copy);
        slot->constant = copy.data;
    }
    return slot->constant;
}

static void note_start(SecretSet *set, Slice value) {
    if (!set->heads)
        set->heads = MEMORY_ARRAY(uint64_t, (1 << HEAD_HASH_BITS) / 64);
    if (value.len < HEAD_SIZE) {
        set->starts_short[(unsigned char)value.data[0]] = true;
        return;
    }
    size_t hash = hash_head(value.data);
    set->heads[hash / 64] |= 1ULL << hash % 64;
}

bool secret_set_add(SecretSet *set, Slice name, Slice value) {
    if (value.len == 0)
        return false;
    SecretNode *node = insert(set, value);
    if (node->name && (*node->name || name.len == 0))
        return false;
    node->name = intern_name(set, name);
    note_start(set, value);
    if (set->shortest == 0 || value.len < set->shortest)
        set->shortest = value.len;
    if (value.len > set->longest)
        set->longest = value.len;
    return true;
}

static const char *any_name_below(const SecretNode *node) {
    while (!node->name)
        node = node->children;
    return node->name;
}

// The longest secret at `start`; an empty mask if there is none.
static Mask match_at(const SecretSet *set, Slice text, size_t start, bool cut) {
    Mask longest = {start, start, ""};
    const SecretNode *node = &set->root;
    size_t at = start;
    for (const SecretNode *child; at < text.len && (child = find_child(node, text.data[at]));) {
        node = child;
        uint32_t shared = count_shared(node, slice_skip(text, at));
        at += shared;
        if (shared < node->label_len)
            break;
        if (node->name)
            longest = (Mask){start, at, node->name};
    }
    if (cut && at > longest.end && at - start >= MIN_CUT_PREFIX &&
        escape_may_be_cut(slice_skip(text, at)))
        return (Mask){start, text.len, any_name_below(node)};
    return longest;
}

static bool may_start_at(const SecretSet *set, Slice text, size_t at) {
    if (set->starts_short[(unsigned char)text.data[at]])
        return true;
    if (text.len - at < HEAD_SIZE)
        return false;
    size_t hash = hash_head(text.data + at);
    return set->heads[hash / 64] >> hash % 64 & 1;
}

void secret_set_find(const SecretSet *set, Slice text, size_t min_size, bool cut, Masks *masks) {
    size_t cut_tail = cut ? HEAD_SIZE + ESCAPE_MAX_SIZE : 0;
    size_t least = cut ? 1 : set->shortest;
    Mask open = {0, 0, ""};
    for (size_t at = 0; at + least <= text.len; at++) {
        if (!may_start_at(set, text, at) && text.len - at > cut_tail)
            continue;
        Mask found = match_at(set, text, at, cut);
        if (found.end - at < min_size || found.end <= open.end)
            continue;
        if (at < open.end && found.name == open.name) {
            open.end = found.end;
        } else {
            masks_add(masks, open);
            open = found;
        }
    }
    masks_add(masks, open);
}
