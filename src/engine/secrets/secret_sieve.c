#include "secrets/secret_sieve.h"

#include "secrets/secret_name.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { CORE_SIZE = 3, NIBBLES = 16, GROUPS = 8, LONGEST_TAIL = 24, LONGEST_NAME = 80 };

// Each word in secret_name.c has one of these, where no punctuation is ever put. Those that are
// GROUPS apart share a bit in the tables.
static const char cores[][CORE_SIZE + 1] = {"pas", "ssi", "sig", "tok", "key", "jwt",
                                            "aut", "ecr", "pwd", "sse", "srf", "coo"};

// For each place in a core and each half of a byte: the groups that may have that half there.
static uint8_t by_low[CORE_SIZE][NIBBLES], by_high[CORE_SIZE][NIBBLES];

__attribute__((constructor)) static void index_cores(void) {
    for (size_t core = 0; core < COUNT_OF(cores); core++) {
        const uint8_t group = (uint8_t)(1U << core % GROUPS);
        for (size_t i = 0; i < CORE_SIZE; i++) {
            const unsigned char letter = (unsigned char)cores[core][i];
            by_low[i][letter % NIBBLES] |= group;
            by_high[i][letter / NIBBLES] |= group;
            by_high[i][(letter & ~' ') / NIBBLES] |= group;
        }
    }
}

static bool is_in_name(char c) {
    return ascii_is_alnum(c) || ascii_is_one_of(c, "_-.[]:$@ ");
}

// Whether a secret's name ends soon after the core at `core`.
static bool leads_to_name(Slice text, size_t core) {
    for (size_t end = core + CORE_SIZE; end < core + LONGEST_TAIL; end++) {
        const char next = slice_at(text, end);
        if (ascii_is_letter(next))
            continue;
        size_t start = end;
        if (secret_name_may_end(slice_take(text, end))) {
            while (end - start < LONGEST_NAME && is_in_name(slice_at(text, start - 1)))
                start--;
            if (secret_name_may_be_last((Slice){text.data + start, end - start}))
                return true;
        }
        if (!is_in_name(next))
            break;
    }
    return false;
}

static bool has_name_from(Slice text, size_t at) {
    for (; at + CORE_SIZE <= text.len; at++) {
        unsigned groups = UINT8_MAX;
        for (size_t i = 0; i < CORE_SIZE; i++) {
            const unsigned char byte = (unsigned char)text.data[at + i];
            groups &= by_low[i][byte % NIBBLES] & by_high[i][byte / NIBBLES];
        }
        if (groups && leads_to_name(text, at))
            return true;
    }
    return false;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

static inline AVX2 __m256i look_up(const uint8_t table[NIBBLES], __m256i halves) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table)),
                               halves);
}

// A byte over 127 gives no group.
static inline AVX2 __m256i groups_at(const char *core, size_t place) {
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)(core + place));
    return look_up(by_low[place], bytes) &
           look_up(by_high[place], _mm256_srli_epi16(bytes, 4) & _mm256_set1_epi8(NIBBLES - 1));
}

// Moves `at` to the next block that has a core, and returns a bit for each. 0 if the blocks run
// out. It makes no call, so that the tables stay in registers.
static AVX2 __attribute__((noinline)) uint32_t find_cores(Slice text, size_t *at, bool *has_sign) {
    __m256i signs = _mm256_setzero_si256();
    uint32_t hits = 0;
    size_t next = *at;
    for (; next + sizeof(__m256i) + CORE_SIZE <= text.len; next += sizeof(__m256i)) {
        const char *block = text.data + next;
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)block);
        signs |= _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('@')) |
                 _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('%'));
        const __m256i groups = groups_at(block, 0) & groups_at(block, 1) & groups_at(block, 2);
        hits = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(groups, _mm256_setzero_si256()));
        if (hits)
            break;
    }
    *at = next;
    *has_sign |= _mm256_movemask_epi8(signs) != 0;
    return hits;
}

static bool has_any_password(Slice text);

// The same pass tells whether the signs that follow a password are there at all.
static bool catches_with_avx2(Slice text) {
    size_t at = 0;
    bool has_sign = false;
    for (uint32_t hits; (hits = find_cores(text, &at, &has_sign)); at += sizeof(__m256i)) {
        for (; hits; hits &= hits - 1) {
            if (leads_to_name(text, at + (size_t)__builtin_ctz(hits)))
                return true;
        }
    }
    const Slice rest = slice_skip(text, at);
    has_sign |= slice_contains(rest, SLICE("@")) || slice_contains(rest, SLICE("%"));
    return has_name_from(text, at) || (has_sign && has_any_password(text));
}
#endif

// Whether the word before `end` has a colon, as it is or in an escape. An e-mail address has none.
static bool follows_colon(Slice text, size_t start, size_t end) {
    while (end > start && !ascii_is_one_of(text.data[--end], "/?\" \r\n")) {
        if (ascii_is_one_of(text.data[end], ":%&\\"))
            return true;
    }
    return false;
}

static bool has_password(Slice text, Slice at_sign) {
    for (size_t start = 0, at = 0; at < text.len; at++) {
        const char *found = memchr(text.data + at, at_sign.data[0], text.len - at);
        if (!found)
            break;
        at = (size_t)(found - text.data);
        if (!slice_starts_with(slice_skip(text, at), at_sign))
            continue;
        if (follows_colon(text, start, at))
            return true;
        start = at;
    }
    return false;
}

static bool has_any_password(Slice text) {
    return has_password(text, SLICE("@")) || has_password(text, SLICE("%40"));
}

bool secret_sieve_catches_portably(Slice text) {
    return has_name_from(text, 0) || has_any_password(text);
}

bool secret_sieve_catches(Slice text) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return catches_with_avx2(text);
#endif
    return secret_sieve_catches_portably(text);
}
