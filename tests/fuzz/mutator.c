// Most changes of bytes only break the syntax of JSON or YAML. Half of the time this changes a
// whole value or line in their place, so that the input reaches the code behind the parser.
#include "base/slice.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed);

enum { MAX_PIECE = 4096 };

static const char *const odd_values[] = {
    "null",        "true",     "0",     "1",      "2",          "-1",         "0.5",
    "\"\"",        "[]",       "{}",    "[[]]",   "[null]",     "{\"a\":{}}", "\"\\u0000\"",
    "1e999",       "1e-999",   "65536", "\"{{\"", "4294967295", "2147483648", "9223372036854775807",
    "\"\\u001b\"", "\"é\\n\"",
};

static size_t below(unsigned *seed, size_t bound) {
    return (size_t)rand_r(seed) % bound;
}

static Slice pick_line(Slice text, unsigned *seed) {
    size_t start = below(seed, text.len);
    while (start && text.data[start - 1] != '\n')
        start--;
    Slice rest = slice_skip(text, start);
    size_t end = slice_find(rest, SLICE("\n"));
    return end == SLICE_NOT_FOUND ? rest : slice_take(rest, end + 1);
}

// From the next colon, comma or bracket to the like of it at the same depth.
static Slice pick_value(Slice text, unsigned *seed) {
    size_t start = below(seed, text.len);
    while (start && start < text.len && !strchr(":,[(", text.data[start - 1]))
        start++;
    start += start < text.len && text.data[start] == ' ';
    size_t end = start;
    bool is_quoted = false;
    for (int depth = 0; end < text.len && text.data[end] != '\n'; end++) {
        char c = text.data[end];
        is_quoted ^= c == '"' && (end == 0 || text.data[end - 1] != '\\');
        if (is_quoted)
            continue;
        depth += (strchr("[{(", c) != NULL) - (strchr("]})", c) != NULL);
        if (depth < 0 || (depth == 0 && c == ','))
            break;
    }
    return (Slice){text.data + start, end - start};
}

static size_t replace(uint8_t *data, size_t size, size_t max_size, Slice old, Slice new) {
    if (new.len > MAX_PIECE || size - old.len + new.len > max_size)
        return size;
    char copy[MAX_PIECE];
    memcpy(copy, new.data, new.len);
    size_t start = (size_t)(old.data - (const char *)data);
    memmove(data + start + new.len, data + start + old.len, size - start - old.len);
    memcpy(data + start, copy, new.len);
    return size - old.len + new.len;
}

// Puts a line or a value of the donor into the data.
static size_t graft(uint8_t *data, size_t size, size_t max_size, Slice donor, unsigned *seed) {
    Slice text = {(const char *)data, size};
    if (below(seed, 3) == 0)
        return replace(data, size, max_size, slice_take(pick_line(text, seed), 0),
                       pick_line(donor, seed));
    return replace(data, size, max_size, pick_value(text, seed), pick_value(donor, seed));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    if (size == 0 || below(&seed, 2))
        return LLVMFuzzerMutate(data, size, max_size);
    Slice text = {(const char *)data, size};
    if (below(&seed, 2))
        return graft(data, size, max_size, text, &seed);
    if (below(&seed, 3) == 0)
        return replace(data, size, max_size, pick_line(text, &seed), SLICE(""));
    return replace(data, size, max_size, pick_value(text, &seed),
                   slice_of(odd_values[below(&seed, COUNT_OF(odd_values))]));
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed) {
    if (size == 0 || other_size == 0 || size > max_size)
        return 0;
    memcpy(out, data, size);
    return graft(out, size, max_size, (Slice){(const char *)other, other_size}, &seed);
}
