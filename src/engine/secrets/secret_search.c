#include "secrets/secret_search.h"

#include "base/text.h"

#include <limits.h>
#include <unistr.h>

enum {
    HEAD_SIZE = sizeof(uint64_t),
    // The bits for the heads start few, so that they stay in the cache, and take few pages.
    FEWEST_HEAD_BITS = 16,
    MOST_HEAD_BITS = 22,
    HEAD_BITS_STEP = 3,
    BITS_PER_HEAD = 256,
    // Less of a secret than this gives nothing away, and ordinary text would often match it.
    MIN_CUT_PREFIX = 4,
};

static void secret_set_free(SecretSet *set) {
    free(set->heads);
    VECTOR_FREE(&set->hashes);
    table_free(&set->names);
    arena_free(&set->arena);
}

static uint32_t hash_head(const char *bytes) {
    uint64_t head = 0;
    memcpy(&head, bytes, HEAD_SIZE);
    return (uint32_t)(head * 0x9e3779b97f4a7c15ULL >> 32);
}

static uint32_t bit_of_head(const SecretSet *set, uint32_t hash) {
    return hash >> (32 - set->head_bits);
}

static void set_head(const SecretSet *set, uint32_t hash) {
    const uint32_t bit = bit_of_head(set, hash);
    set->heads[bit / 64] |= 1ULL << bit % 64;
}

static void grow_heads(SecretSet *set) {
    free(set->heads);
    set->head_bits = set->head_bits ? set->head_bits + HEAD_BITS_STEP : FEWEST_HEAD_BITS;
    set->heads = MEMORY_ARRAY(uint64_t, ((size_t)1 << set->head_bits) / 64);
    for (size_t i = 0; i < set->hashes.count; i++)
        set_head(set, set->hashes.items[i]);
    if (set->head_bits == MOST_HEAD_BITS)
        VECTOR_FREE(&set->hashes);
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
    if (!set->heads || set->hashes.count * BITS_PER_HEAD >> set->head_bits)
        grow_heads(set);
    if (value.len < HEAD_SIZE) {
        set->starts_short[(unsigned char)value.data[0]] = true;
        return;
    }
    const uint32_t hash = hash_head(value.data);
    set_head(set, hash);
    if (set->head_bits < MOST_HEAD_BITS)
        VECTOR_PUSH(&set->hashes, hash);
}

// Returns whether the secret is new, or has a name for the first time.
static bool secret_set_add(SecretSet *set, Slice name, Slice value) {
    if (value.len == 0)
        return false;
    SecretNode *node = insert(set, value);
    if (node->name && (*node->name || name.len == 0))
        return false;
    if (!node->name)
        note_start(set, value);
    node->name = intern_name(set, name);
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
    const uint32_t bit = bit_of_head(set, hash_head(text.data + at));
    return set->heads[bit / 64] >> bit % 64 & 1;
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

enum {
    // Any word, read as base64, would match a secret of one or two bytes too often.
    MIN_BASE64_SECRET = 3,
    // Of one byte, in base64 under every layer of escapes.
    MAX_EXPANSION = 2 * 10 * 10,
    MIN_HEADER_NAME_SECRET = 8,
    MAX_HEADER_NAME_SECRET = 128,
    NOT_BASE64 = 0,
    LINE_BREAK = 65,
};

// One more than each digit's value, in both alphabets. Mail and PEM break base64 into lines.
static const uint8_t base64_codes[256] = {
    ['A'] = 1,  ['B'] = 2,  ['C'] = 3,  ['D'] = 4,   ['E'] = 5,   ['F'] = 6,  ['G'] = 7,
    ['H'] = 8,  ['I'] = 9,  ['J'] = 10, ['K'] = 11,  ['L'] = 12,  ['M'] = 13, ['N'] = 14,
    ['O'] = 15, ['P'] = 16, ['Q'] = 17, ['R'] = 18,  ['S'] = 19,  ['T'] = 20, ['U'] = 21,
    ['V'] = 22, ['W'] = 23, ['X'] = 24, ['Y'] = 25,  ['Z'] = 26,  ['a'] = 27, ['b'] = 28,
    ['c'] = 29, ['d'] = 30, ['e'] = 31, ['f'] = 32,  ['g'] = 33,  ['h'] = 34, ['i'] = 35,
    ['j'] = 36, ['k'] = 37, ['l'] = 38, ['m'] = 39,  ['n'] = 40,  ['o'] = 41, ['p'] = 42,
    ['q'] = 43, ['r'] = 44, ['s'] = 45, ['t'] = 46,  ['u'] = 47,  ['v'] = 48, ['w'] = 49,
    ['x'] = 50, ['y'] = 51, ['z'] = 52, ['0'] = 53,  ['1'] = 54,  ['2'] = 55, ['3'] = 56,
    ['4'] = 57, ['5'] = 58, ['6'] = 59, ['7'] = 60,  ['8'] = 61,  ['9'] = 62, ['+'] = 63,
    ['/'] = 64, ['-'] = 63, ['_'] = 64, ['\r'] = 65, ['\n'] = 65,
};

// One text under search: the original, or what some decoding made of a part of it.
typedef struct {
    Slice text;
    bool cut;
    size_t depth;
} Layer;

static void search_layer(SecretSearch *search, Layer layer, Masks *masks);

void secret_search_free(SecretSearch *search) {
    secret_set_free(&search->set);
    for (size_t i = 0; i < COUNT_OF(search->unescaped); i++)
        escape_free(&search->unescaped[i]);
    for (size_t i = 0; i < COUNT_OF(search->base64); i++) {
        buffer_free(&search->base64[i].sextets);
        buffer_free(&search->base64[i].bytes);
    }
}

typedef struct {
    bool has_capital, is_ascii;
} Alphabet;

static Alphabet allow_in_words(SecretSearch *search, Slice bytes) {
    unsigned all_bits = 0;
    bool has_capital = false;
    for (size_t i = 0; i < bytes.len; i++) {
        const char byte = bytes.data[i];
        search->in_word[(unsigned char)byte] = true;
        all_bits |= (unsigned char)byte;
        has_capital |= ascii_is_upper(byte);
    }
    return (Alphabet){has_capital, all_bits <= SCHAR_MAX};
}

// Many servers read a header as Latin-1, and so echo each byte of UTF-8 as a character.
static void write_misread_as_latin1(Buffer *out, Slice value) {
    for (size_t i = 0; i < value.len; i++)
        text_write_character(out, (unsigned char)value.data[i]);
}

// As in a legacy body, or Python's '\xe4'.
static void write_in_latin1(Buffer *out, Slice value) {
    for (ucs4_t c = 0; value.len; buffer_append_byte(out, (char)c)) {
        value = slice_skip(value, (size_t)u8_mbtouc(&c, (const uint8_t *)value.data, value.len));
        if (c > UINT8_MAX) {
            buffer_clear(out);
            return;
        }
    }
}

// HTTP/2 and expressions have a header's name in lower case.
static void write_as_header_name(Buffer *out, Slice value) {
    buffer_append(out, value);
    text_lower_since(out, 0);
}

static void add_variant(SecretSearch *search, Slice name, Slice value,
                        void (*write)(Buffer *, Slice)) {
    Buffer variant = {0};
    write(&variant, value);
    if (secret_set_add(&search->set, name, buffer_slice(&variant)))
        allow_in_words(search, buffer_slice(&variant));
    buffer_free(&variant);
}

// `start` holds the labels above the node.
static void copy_secrets(SecretSet *copy, const SecretNode *node, Buffer *start) {
    buffer_append(start, (Slice){node->label, node->label_len});
    if (node->name)
        secret_set_add(copy, slice_of(node->name), buffer_slice(start));
    for (size_t i = 0; i < node->child_count; i++)
        copy_secrets(copy, &node->children[i], start);
    start->len -= node->label_len;
}

void secret_search_add_all(SecretSearch *search, const SecretSearch *from) {
    Buffer start = {0};
    copy_secrets(&search->set, &from->set.root, &start);
    for (size_t byte = 0; byte < COUNT_OF(search->in_word); byte++)
        search->in_word[byte] |= from->in_word[byte];
    buffer_free(&start);
}

bool secret_search_add(SecretSearch *search, Slice name, Slice value) {
    if (search->set.longest == 0) {
        for (size_t byte = 0; byte < COUNT_OF(base64_codes); byte++)
            search->in_word[byte] = base64_codes[byte] != NOT_BASE64;
        allow_in_words(search, SLICE("\\%&#;="));
    }
    if (!secret_set_add(&search->set, name, value))
        return false;
    const Alphabet alphabet = allow_in_words(search, value);
    if (!alphabet.is_ascii) {
        add_variant(search, name, value, write_misread_as_latin1);
        add_variant(search, name, value, write_in_latin1);
    } else if (value.len >= MIN_HEADER_NAME_SECRET && value.len <= MAX_HEADER_NAME_SECRET &&
               alphabet.has_capital) {
        add_variant(search, name, value, write_as_header_name);
    }
    return true;
}

static uint8_t base64_code(char digit) {
    return base64_codes[(unsigned char)digit];
}

static Slice read_sextets(Slice run, Buffer *into) {
    buffer_clear(into);
    char *sextets = buffer_reserve(into, run.len);
    size_t count = 0;
    for (size_t i = 0; sextets && i < run.len; i++) {
        sextets[count] = (char)(base64_code(run.data[i]) - 1);
        count += base64_code(run.data[i]) != LINE_BREAK;
    }
    return (Slice){sextets, count};
}

static Slice pack_sextets(Slice sextets, Buffer *into) {
    buffer_clear(into);
    char *bytes = buffer_reserve(into, sextets.len + 2);
    const char *in = sextets.data;
    size_t count = 0;
    for (size_t i = 0; bytes && i + 1 < sextets.len; i += 4) {
        int third = i + 2 < sextets.len ? in[i + 2] : 0;
        int fourth = i + 3 < sextets.len ? in[i + 3] : 0;
        int group = in[i] << 18 | in[i + 1] << 12 | third << 6 | fourth;
        bytes[count++] = (char)(group >> 16);
        bytes[count++] = (char)(group >> 8);
        bytes[count++] = (char)group;
    }
    return (Slice){bytes, sextets.len * 3 / 4};
}

// Counts the digits of a run of base64, forwards or back, past its line breaks.
typedef struct {
    const char *at;
    size_t digit;
} DigitCursor;

static const char *seek_digit(DigitCursor *cursor, size_t digit) {
    while (cursor->digit > digit)
        cursor->digit -= base64_code(*--cursor->at) != LINE_BREAK;
    while (cursor->digit < digit || base64_code(*cursor->at) == LINE_BREAK)
        cursor->digit += base64_code(*cursor->at++) != LINE_BREAK;
    return cursor->at;
}

// Widens a mask on decoded bytes to every digit that holds a bit of them, and to their padding.
static Mask trace_base64(Slice text, DigitCursor *cursor, size_t skipped, Mask mask) {
    size_t start = (size_t)(seek_digit(cursor, skipped + mask.start * 4 / 3) - text.data);
    size_t end = (size_t)(seek_digit(cursor, skipped + (mask.end * 4 - 1) / 3) - text.data) + 1;
    for (size_t padded = mask.end; padded % 3 && end < text.len && text.data[end] == '='; padded++)
        end++;
    return (Mask){start, end, mask.name};
}

static void search_base64_run(SecretSearch *search, Layer layer, Slice run, Masks *masks) {
    Slice sextets = read_sextets(run, &search->base64[layer.depth].sextets);
    // What precedes the base64 may look like base64 too, so any digit may start a group.
    for (size_t skipped = 0; skipped < 4; skipped++) {
        Slice bytes =
            pack_sextets(slice_skip(sextets, skipped), &search->base64[layer.depth].bytes);
        size_t first = masks->count;
        if (layer.depth == 0 && search->set.shortest >= MIN_BASE64_SECRET && text_is_utf8(bytes))
            search_layer(search, (Layer){bytes, layer.cut, 1}, masks);
        else
            secret_set_find(&search->set, bytes, MIN_BASE64_SECRET, layer.cut, masks);
        DigitCursor cursor = {run.data, 0};
        for (size_t i = first; i < masks->count; i++)
            masks->items[i] = trace_base64(layer.text, &cursor, skipped, masks->items[i]);
    }
}

static void search_base64(SecretSearch *search, Layer layer, Masks *masks) {
    Slice text = layer.text;
    for (size_t start = 0, end = 0; start < text.len; start = ++end) {
        while (end < text.len && base64_code(text.data[end]) != NOT_BASE64)
            end++;
        bool cut = layer.cut && escape_may_be_cut(slice_skip(text, end));
        if (cut || (end - start) * 3 / 4 >= search->set.shortest)
            search_base64_run(search, (Layer){text, cut, layer.depth},
                              (Slice){text.data + start, end - start}, masks);
    }
}

static void search_under_escapes(SecretSearch *search, Layer layer, Masks *masks) {
    Unescaped *unescaped = &search->unescaped[layer.depth];
    for (EscapeKind kind = 0; kind < ESCAPE_COUNT; kind++) {
        bool needless = kind == ESCAPE_FORM && !search->in_word[' '];
        if (needless || !escape_undo(kind, layer.text, unescaped))
            continue;
        size_t first = masks->count;
        search_layer(search, (Layer){buffer_slice(&unescaped->text), layer.cut, layer.depth + 1},
                     masks);
        for (size_t i = first; i < masks->count; i++)
            masks->items[i] = escape_trace(unescaped, masks->items[i]);
    }
}

static void search_word(SecretSearch *search, Layer word, Masks *masks) {
    secret_set_find(&search->set, word.text, 1, word.cut, masks);
    search_base64(search, word, masks);
    if (word.depth < SECRET_SEARCH_DEPTH)
        search_under_escapes(search, word, masks);
}

static size_t find_word_end(const SecretSearch *search, Slice text, size_t at) {
    while (at < text.len && search->in_word[(unsigned char)text.data[at]])
        at++;
    return at;
}

// No secret lies across two words, so a short word is passed over and an escape costs only the
// decoding of its own word.
static void search_layer(SecretSearch *search, Layer layer, Masks *masks) {
    for (size_t start = 0, end; start < layer.text.len; start = end + 1) {
        end = find_word_end(search, layer.text, start);
        bool cut = layer.cut && end == layer.text.len;
        if (end - start < search->set.shortest && !cut)
            continue;
        size_t first = masks->count;
        search_word(search, (Layer){{layer.text.data + start, end - start}, cut, layer.depth},
                    masks);
        for (size_t i = first; i < masks->count; i++) {
            masks->items[i].start += start;
            masks->items[i].end += start;
        }
    }
}

void secret_search_run(SecretSearch *search, Slice text, bool cut, Masks *masks) {
    if (search->set.longest)
        search_layer(search, (Layer){text, cut, 0}, masks);
}

size_t secret_search_reach(const SecretSearch *search, Slice text, size_t offset) {
    return find_word_end(search, slice_take(text, offset + search->set.longest * MAX_EXPANSION),
                         offset);
}
