#include "value/pattern.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "value/json_string.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <unictype.h>
#include <unistr.h>

// The escapes of an ECMA-262 regular expression that PCRE2 reads otherwise, or not at all.

#define SPACES "\\t-\\r\\p{Z}\\ufeff"
#define ALL_BUT_SPACES                                                                             \
    "\\x00-\\x08\\x0e-\\x1f!-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e"      \
    "\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}"

// NULL if the name is not that of a general category.
static const char *short_category_name(Slice name) {
    static const char *const aliases[][2] = {
        {"cntrl", "Cc"}, {"digit", "Nd"}, {"punct", "P"}, {"Combining_Mark", "M"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (slice_is(name, aliases[i][0]))
            return aliases[i][1];
    }
    Arena scratch = {0};
    uc_general_category_t category = uc_general_category_byname(arena_copy(&scratch, name).data);
    arena_free(&scratch);
    return uc_general_category_name(category);
}

// Java's names for ASCII classes, which generated documents are full of. NULL for any other.
static const char *posix_class_name(Slice name) {
    static const char *const names[] = {"alnum", "blank", "cntrl", "digit",
                                        "graph", "print", "punct", "xdigit"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (slice_is_caseless(name, names[i]) && isupper((unsigned char)name.data[0]))
            return names[i];
    return NULL;
}

// PCRE2 knows a general category only by its short name, and none by Java's `IsLetter`.
static size_t write_property(Buffer *out, Slice text, bool in_class) {
    Slice rest = slice_skip(text, strlen("\\p{"));
    Slice name = slice_split(&rest, '}');
    if (!rest.data)
        return 0;
    Slice value = name, key = slice_split(&value, '=');
    if (value.data && (slice_is(key, "gc") || slice_is(key, "General_Category")))
        name = value;
    const bool is_java = slice_starts_with(name, SLICE("Is"));
    name = slice_skip(name, is_java ? strlen("Is") : 0);
    const char *posix = is_java ? NULL : posix_class_name(name),
               *short_name = short_category_name(name);
    if (posix)
        buffer_format(out, in_class ? "[:%s%s:]" : "[[:%s%s:]]", text.data[1] == 'P' ? "^" : "",
                      posix);
    else if (short_name || is_java)
        buffer_format(out, "\\%c{%.*s}", text.data[1],
                      SLICE_ARG(short_name ? slice_of(short_name) : name));
    else
        return 0;
    return text.len - rest.len;
}

// Returns how much of the text it read; 0 where PCRE2 needs no help.
static size_t write_escape(Buffer *out, Slice text, bool in_class) {
    uint32_t character = 0;
    switch (text.data[1]) {
    case 's':
        buffer_append_text(out, in_class ? SPACES : "[" SPACES "]");
        return 2;
    case 'S':
        buffer_append_text(out, in_class ? ALL_BUT_SPACES : "[^" SPACES "]");
        return 2;
    case 'v':
        buffer_append_text(out, "\\x0b");
        return 2;
    case 'p':
    case 'P':
        return text.len > 2 && text.data[2] == '{' ? write_property(out, text, in_class) : 0;
    case 'u': {
        size_t len = json_string_read_escape(text, &character);
        if (character <= 0xffff)
            return 0;
        buffer_format(out, "\\u{%x}", character);
        return len;
    }
    default:
        return 0;
    }
}

// PCRE2 counts to 65535. No string that vero is likely to see is longer than the second number.
enum { MAX_COUNT = 65535, MAX_BOUND = 256 * MAX_COUNT };

typedef struct {
    Buffer *out;
    bool in_class;
    bool after_set; // the last token was an escape such as \w
    size_t atom;    // where the last character, class or escape starts in `out`
} Translation;

static void write_exactly(Buffer *out, const char *atom, uint64_t count) {
    buffer_format(out, "(?:%s{%d}){%u}%s{%u}", atom, MAX_COUNT, (unsigned)(count / MAX_COUNT), atom,
                  (unsigned)(count % MAX_COUNT));
}

// There is one way to match each length, so a failure takes linear time.
static void write_at_most(Buffer *out, const char *atom, uint64_t count) {
    unsigned blocks = (unsigned)(count / MAX_COUNT);
    buffer_format(out, "(?:(?:%s{%d}){%u}%s{0,%u}", atom, MAX_COUNT, blocks, atom,
                  (unsigned)(count % MAX_COUNT));
    if (blocks)
        buffer_format(out, "|(?:%s{%d}){0,%u}%s{0,%d}", atom, MAX_COUNT, blocks - 1, atom,
                      MAX_COUNT - 1);
    buffer_append_byte(out, ')');
}

// For `{min,max}` after one character or class. 0 where PCRE2 needs no help.
static size_t write_long_repeat(Translation *translation, Slice text) {
    Buffer *out = translation->out;
    Slice rest = slice_skip(text, 1), upper = slice_split(&rest, '}');
    Slice lower = slice_split(&upper, ',');
    uint64_t min = 0, max = UINT64_MAX;
    if (!rest.data || !slice_to_unsigned(lower, MAX_BOUND, &min) ||
        (upper.len && !slice_to_unsigned(upper, UINT64_MAX, &max)))
        return 0;
    max = upper.data ? max : min;
    Slice last = slice_skip(buffer_slice(out), translation->atom);
    if ((upper.len ? max : min) <= MAX_COUNT || max < min || !last.len || slice_is(last, ")"))
        return 0;
    Arena scratch = {0};
    const char *atom = arena_copy(&scratch, last).data;
    out->len = translation->atom;
    write_exactly(out, atom, min);
    if (max > MAX_BOUND)
        buffer_format(out, "%s*", atom);
    else
        write_at_most(out, atom, max - min);
    arena_free(&scratch);
    return text.len - rest.len + slice_starts_with(rest, SLICE("?"));
}

static bool starts_with_escape(Slice text, const char *letters) {
    return text.len > 1 && text.data[0] == '\\' && text.data[1] && strchr(letters, text.data[1]);
}

static size_t write_any_escape(Buffer *out, Slice text, bool in_class) {
    size_t len = write_escape(out, text, in_class);
    if (len)
        return len;
    // In JavaScript a letter that is no escape stands for itself.
    bool is_letter = starts_with_escape(text, "FIJLMOTUYijlmqy");
    len = 2;
    if (starts_with_escape(text, "pPu") && slice_starts_with(slice_skip(text, 2), SLICE("{")))
        len = slice_take(text, slice_find(text, SLICE("}"))).len + 1;
    else if (starts_with_escape(text, "ux"))
        while (len < text.len && len < (text.data[1] == 'u' ? 6U : 4U) &&
               isxdigit((unsigned char)text.data[len]))
            len++;
    Slice escape = slice_take(text, len);
    buffer_append(out, slice_skip(escape, is_letter));
    return escape.len;
}

static size_t write_token(Translation *translation, Slice text) {
    static const char sets[] = "dDsSwWpP";
    Buffer *out = translation->out;
    const char first = text.data[0];
    const bool after_set = translation->after_set, in_class = translation->in_class;
    translation->after_set = starts_with_escape(text, sets);
    size_t len = first == '{' && !in_class ? write_long_repeat(translation, text) : 0;
    if (len)
        return len;
    if (!in_class && (first & 0xc0) != 0x80)
        translation->atom = out->len;
    if (first == '\\' && text.len > 1)
        return write_any_escape(out, text, in_class);
    if (first == '[' || first == ']')
        translation->in_class = first == '[';
    // Beside a set, as in [\w-.], a hyphen makes no range.
    if (first == '-' && in_class && (after_set || starts_with_escape(slice_skip(text, 1), sets)))
        buffer_append_byte(out, '\\');
    buffer_append(out, slice_take(text, 1));
    return 1;
}

// Appends `source` as PCRE2 spells it. It stops where `out` would grow past `max` bytes, and
// returns how much of the source it read, which leads from a place in the result back to the
// source.
static size_t pattern_ecma_translate(Buffer *out, Slice source, size_t max) {
    Translation translation = {.out = out};
    size_t read = 0;
    while (read < source.len) {
        size_t len = write_token(&translation, slice_skip(source, read));
        if (out->len > max)
            break;
        read += len;
    }
    return read;
}

enum {
    // The bound on one match: a step is one item of the pattern tried, or a few bytes passed over.
    BASE_STEPS = 10000000,
    STEPS_PER_BYTE = 32,
    BYTES_PER_STEP = 16,
    FIRST_STACK = 8 << 20,
    BASE_BACKTRACK_MEMORY = 32 << 20,
    BACKTRACK_MEMORY_PER_BYTE = 64,
    MAX_BACKTRACK_MEMORY = 512 << 20,
    // Machine code takes as long to make as this much matching does without it.
    WORK_BEFORE_JIT = 4096,
    WORK_PER_MATCH = 64,
};

// The part of a pattern that changes as threads use it.
typedef struct {
    atomic_size_t work;
    _Atomic(pcre2_code *) code;
} Jit;

struct Pattern {
    pcre2_code *code;
    Jit *jit;
};

typedef struct {
    int64_t steps;
    size_t position;
} Budget;

static void *checked(void *block) {
    if (!block)
        memory_exhausted();
    return block;
}

static void release(void *resource) {
    Pattern *pattern = resource;
    pcre2_code_free(atomic_load(&pattern->jit->code));
    pcre2_code_free(pattern->code);
}

static pcre2_code *compile(Slice source, PatternDialect dialect, int *fault, size_t *offset) {
    uint32_t options = PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C;
    pcre2_compile_context *context = checked(pcre2_compile_context_create(NULL));
    if (dialect == PATTERN_ECMA) {
        options |= PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF;
        pcre2_set_compile_extra_options(context,
                                        PCRE2_EXTRA_ALT_BSUX | PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
        pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    }
    PCRE2_SPTR text = (PCRE2_SPTR)(source.len ? source.data : "");
    pcre2_code *code =
        pcre2_compile(text, source.len, options | PCRE2_AUTO_CALLOUT, fault, offset, context);
    pcre2_compile_context_free(context);
    if (!code && *fault == PCRE2_ERROR_HEAP_FAILED)
        memory_exhausted();
    return code;
}

static pcre2_code *compile_ecma(Slice source, int *fault, size_t *offset) {
    Buffer translated = {0};
    pattern_ecma_translate(&translated, source, SIZE_MAX);
    pcre2_code *code = compile(buffer_slice(&translated), PATTERN_ECMA, fault, offset);
    if (!code) {
        buffer_clear(&translated);
        *offset = pattern_ecma_translate(&translated, source, *offset);
    }
    buffer_free(&translated);
    return code;
}

const Pattern *pattern_compile(Slice source, PatternDialect dialect, Arena *arena, Error *error) {
    int fault = 0;
    size_t offset = 0;
    pcre2_code *code = dialect == PATTERN_ECMA ? compile_ecma(source, &fault, &offset)
                                               : compile(source, dialect, &fault, &offset);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(fault, message, sizeof message);
        error_set(error, arena, "%s", (const char *)message);
        error_locate(error, slice_take(source, offset));
        error->line = 0;
        return NULL;
    }
    Pattern *pattern = ARENA_NEW(arena, Pattern);
    *pattern = (Pattern){code, ARENA_NEW(arena, Jit)};
    arena_on_release(arena, release, pattern);
    return pattern;
}

size_t pattern_group_count(const Pattern *pattern) {
    uint32_t count = 0;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

// The JIT changes the code that it is given, so it gets a copy, which is published once finished.
static const pcre2_code *choose_code(const Pattern *pattern, size_t subject_len) {
    pcre2_code *published = atomic_load(&pattern->jit->code);
    if (published)
        return published;
    size_t work = WORK_PER_MATCH + subject_len;
    if (atomic_fetch_add(&pattern->jit->work, work) + work < WORK_BEFORE_JIT)
        return pattern->code;
    pcre2_code *copy = checked(pcre2_code_copy(pattern->code));
    pcre2_jit_compile(copy, PCRE2_JIT_COMPLETE); // where it fails, the copy is interpreted
    if (atomic_compare_exchange_strong(&pattern->jit->code, &published, copy))
        return copy;
    pcre2_code_free(copy);
    return published;
}

static _Thread_local const atomic_bool *gives_up;

void pattern_give_up_on(const atomic_bool *flag) {
    gives_up = flag;
}

// PCRE2's own limit starts anew at each place in the subject and ignores how far a repeat runs,
// so under it a match can take quadratic time.
static int spend_step(pcre2_callout_block *block, void *data) {
    Budget *budget = data;
    size_t position = block->current_position;
    size_t passed = position > budget->position ? position - budget->position : 0;
    budget->position = position;
    budget->steps -= 1 + (int64_t)(passed / BYTES_PER_STEP);
    return budget->steps < 0 || (gives_up && *gives_up) ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static size_t backtrack_memory(Slice subject) {
    size_t size = BASE_BACKTRACK_MEMORY + BACKTRACK_MEMORY_PER_BYTE * subject.len;
    return size < MAX_BACKTRACK_MEMORY ? size : MAX_BACKTRACK_MEMORY;
}

static int run(const pcre2_code *code, Slice subject, pcre2_jit_stack *stack,
               pcre2_match_data *match) {
    Budget budget = {.steps = BASE_STEPS + STEPS_PER_BYTE * (int64_t)subject.len};
    pcre2_match_context *context = checked(pcre2_match_context_create(NULL));
    pcre2_set_callout(context, spend_step, &budget);
    pcre2_set_match_limit(context, UINT32_MAX);
    pcre2_set_heap_limit(context, (uint32_t)(backtrack_memory(subject) >> 10));
    pcre2_jit_stack_assign(context, NULL, stack);
    int outcome = pcre2_match(code, (PCRE2_SPTR)subject.data, subject.len, 0, PCRE2_NO_UTF_CHECK,
                              match, context);
    pcre2_match_context_free(context);
    return outcome;
}

// A copy with the control character SUB for each invalid byte, or NULL if there is none. PCRE2 has
// a mode for invalid UTF-8, but in it 10.42's JIT fails to match \D, \S and \W beyond ASCII.
static char *mend(Slice subject) {
    const uint8_t *start = (const uint8_t *)subject.data, *end = start + subject.len;
    char *copy = NULL;
    for (const uint8_t *at = start; (at = u8_check(at, (size_t)(end - at))); at++) {
        if (!copy)
            copy = memcpy(memory_alloc(subject.len), start, subject.len);
        copy[at - start] = '\x1a';
    }
    return copy;
}

PatternResult pattern_match(const Pattern *pattern, Slice subject, Slice *group) {
    if (!subject.data)
        subject = SLICE("");
    const pcre2_code *code = choose_code(pattern, subject.len);
    pcre2_match_data *match = checked(pcre2_match_data_create(2, NULL));
    char *mended = mend(subject);
    Slice valid = {mended ? mended : subject.data, subject.len};
    int outcome = run(code, valid, NULL, match);
    // A stack claims all its address space at once, so the largest is tried last.
    for (size_t size = FIRST_STACK;
         outcome == PCRE2_ERROR_JIT_STACKLIMIT && size / 4 < backtrack_memory(valid); size *= 4) {
        pcre2_jit_stack *stack = checked(pcre2_jit_stack_create(1 << 20, size, NULL));
        outcome = run(code, valid, stack, match);
        pcre2_jit_stack_free(stack);
    }
    if (outcome == PCRE2_ERROR_NOMEMORY)
        memory_exhausted();
    if (group) {
        // The outcome is one more than the last group that is set, or 0 if that is past the second.
        const size_t *offsets = pcre2_get_ovector_pointer(match);
        bool set = (outcome == 0 || outcome == 2) && offsets[2] != PCRE2_UNSET;
        *group = set ? (Slice){subject.data + offsets[2], offsets[3] - offsets[2]} : (Slice){0};
    }
    pcre2_match_data_free(match);
    free(mended);
    if (outcome >= 0)
        return PATTERN_MATCH;
    return outcome == PCRE2_ERROR_NOMATCH ? PATTERN_NO_MATCH : PATTERN_GAVE_UP;
}
