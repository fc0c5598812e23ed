#include "import/postman/js_term.h"

#include "base/text.h"
#include "kinds/http/incoming.h"
#include "value/json.h"

// Variables that are made of each other can double in size with every line.
enum { TERM_MAX_LENGTH = 4096 };

JsTerm js_term_name(TermType type, unsigned reads, const char *text) {
    return (JsTerm){.type = type, .reads = reads, .text = slice_of(text)};
}

JsTerm js_term_string(Arena *arena, Slice text) {
    Buffer out = {0};
    json_write_string(&out, text);
    return (JsTerm){TERM_STRING, .text = buffer_finish(&out, arena), .literal = text};
}

JsTerm js_term_number(Slice digits) {
    return (JsTerm){TERM_NUMBER, .text = digits, .literal = digits};
}

// By the loosest operator outside its brackets.
static Binding binding_of(const char *shape) {
    Binding binding = *shape == '-' ? BINDS_AS_SUM : BINDS_AS_NAME;
    for (int depth = 0; *shape; shape++) {
        depth += ascii_is_one_of(*shape, "([{") - ascii_is_one_of(*shape, ")]}");
        if (depth || *shape != ' ')
            continue;
        if (!strncmp(shape, " and ", 5) || !strncmp(shape, " or ", 4))
            return BINDS_AS_LOGIC;
        if (!binding)
            binding = ascii_is_one_of(shape[1], "+-*/%") ? BINDS_AS_SUM : BINDS_AS_COMPARISON;
    }
    return binding;
}

JsTerm js_term_build(Arena *arena, TermType type, const char *shape, JsTerm first, JsTerm second) {
    if (!js_term_is_value(first) || !js_term_is_value(second) ||
        first.text.len + second.text.len > TERM_MAX_LENGTH)
        return UNTRANSLATED;
    Binding binding = binding_of(shape);
    Buffer out = {0};
    for (const char *at = shape; *at; at++) {
        if (*at != '$' && *at != '#') {
            buffer_append_byte(&out, *at);
            continue;
        }
        bool bare = *at++ == '#';
        JsTerm part = *at == '1' ? first : second;
        bare |= !part.binding || part.binding < binding;
        buffer_format(&out, bare ? "%.*s" : "(%.*s)", SLICE_ARG(part.text));
    }
    return (JsTerm){type, binding, first.reads | second.reads, .text = buffer_finish(&out, arena)};
}

JsTerm js_term_call(Arena *arena, TermType type, const char *shape, JsTerm argument) {
    return js_term_build(arena, type, shape, argument, argument);
}

JsTerm js_term_test(Arena *arena, const char *shape, JsTerm first, JsTerm second) {
    return js_term_build(arena, TERM_BOOLEAN, shape, first, second);
}

static const JsTerm *kept(Arena *arena, JsTerm term) {
    return arena_duplicate(arena, &term, sizeof term);
}

JsTerm js_term_compare(Arena *arena, JsTerm left, const char *sign, JsTerm right) {
    static const char *const opposites[] = {"$1 == $2", "$1 != $2", "$1 < $2",
                                            "$1 >= $2", "$1 > $2",  "$1 <= $2"};
    if (slice_equal(left.text, JS_MILLISECONDS.text) && js_term_is_literal(right, TERM_NUMBER)) {
        left.text = SLICE("duration.total");
        right.text = arena_format(arena, "%.*sms", SLICE_ARG(right.text));
    }
    if (right.type == TERM_REGEX && strcmp(sign, "matches") == 0)
        right.type = TERM_STRING;
    const char *shape = arena_format(arena, "$1 %s $2", sign).data;
    JsTerm term = js_term_test(arena, shape, left, right);
    for (size_t i = 0; i < COUNT_OF(opposites); i++)
        if (strcmp(shape, opposites[i]) == 0)
            term.opposite = kept(arena, js_term_test(arena, opposites[i ^ 1], left, right));
    return term;
}

static bool fits_after_dot(Slice key) {
    for (size_t i = 0; i < key.len; i++) {
        char c = key.data[i];
        if (!ascii_is_letter(c) && c != '_' &&
            !(i && (ascii_is_digit(c) || (c == '-' && i + 1 < key.len))))
            return false;
    }
    return key.len > 0;
}

// len() would count an object's keys, where JavaScript reads the key of that name.
JsTerm js_term_length(Arena *arena, JsTerm term) {
    bool has_length = term.type == TERM_STRING || term.type == TERM_LIST;
    return js_term_call(arena, TERM_NUMBER,
                        has_length ? "len(#1)" : "if($1 is object, $1.length, len(#1))", term);
}

JsTerm js_term_member(Arena *arena, JsTerm owner, JsTerm key) {
    bool is_word = js_term_is_literal(key, TERM_STRING) && fits_after_dot(key.literal);
    JsTerm member = js_term_build(arena, TERM_ANY, is_word ? "$1.#2" : "$1[#2]", owner,
                                  is_word ? (JsTerm){TERM_ANY, .text = key.literal} : key);
    member.owner = kept(arena, owner);
    member.key = kept(arena, key);
    return member;
}

JsTerm js_term_header(Arena *arena, JsTerm name) {
    if (!js_term_is_literal(name, TERM_STRING))
        return UNTRANSLATED;
    JsTerm header = js_term_member(arena, js_term_name(TERM_OBJECT, READS_RESPONSE, "headers"),
                                   js_term_string(arena, text_lower(name.literal, arena)));
    header.type = header.type ? TERM_STRING : TERM_UNTRANSLATED;
    return header;
}

JsTerm js_term_has(Arena *arena, JsTerm owner, JsTerm key) {
    if (key.type == TERM_NUMBER)
        return js_term_compare(arena, js_term_length(arena, owner), ">", key);
    return js_term_test(arena, "has(#1, #2)", owner, key);
}

JsTerm js_term_equal(Arena *arena, JsTerm left, JsTerm right) {
    for (int status = 100; left.type == TERM_REASON && right.literal.len && status < 600; status++)
        if (slice_is(right.literal, reason_phrase(status)))
            return js_term_equal(arena, JS_STATUS,
                                 js_term_number(arena_format(arena, "%d", status)));
    if (right.type == TERM_UNDEFINED)
        return left.owner && js_term_is_value(left)
                   ? js_term_not(arena, js_term_has(arena, *left.owner, *left.key))
                   : UNTRANSLATED;
    JsTerm equal = js_term_compare(arena, left, "==", right);
    if (left.type != TERM_NULL && right.type != TERM_NULL)
        return equal;
    // A plan's `nil` is also a missing key or a variable that is not given, which is not null.
    JsTerm side = left.type == TERM_NULL ? right : left;
    if (side.owner)
        return js_term_test(arena, "$1 and $2", js_term_has(arena, *side.owner, *side.key), equal);
    return side.reads ? equal : UNTRANSLATED;
}

// JavaScript finds no two lists or objects the same, whatever they hold. The opposite is left as it
// is, and so errs towards failing.
JsTerm js_term_if_scalar(Arena *arena, JsTerm check, JsTerm value) {
    JsTerm both = js_term_test(arena, "#1 and not ($2 is object or $2 is list)", check, value);
    both.opposite = kept(arena, js_term_not(arena, check));
    return value.type == TERM_ANY ? both : check;
}

JsTerm js_term_identical(Arena *arena, JsTerm left, JsTerm right) {
    if (js_term_is_collection(left) || js_term_is_collection(right))
        return UNTRANSLATED;
    JsTerm equal = js_term_equal(arena, left, right);
    return left.type == TERM_ANY ? js_term_if_scalar(arena, equal, right) : equal;
}

JsTerm js_term_includes(Arena *arena, JsTerm whole, JsTerm part) {
    JsTerm contains = js_term_compare(arena, whole, "contains", part);
    return whole.type == TERM_STRING ? contains : js_term_if_scalar(arena, contains, part);
}

JsTerm js_term_as_string(Arena *arena, JsTerm term) {
    return term.type == TERM_STRING ? term : js_term_call(arena, TERM_STRING, "string(#1)", term);
}

JsTerm js_term_add(Arena *arena, JsTerm left, JsTerm right) {
    if (left.type != TERM_STRING && right.type != TERM_STRING)
        return js_term_build(arena, left.type == right.type ? left.type : TERM_ANY, "$1 + $2", left,
                             right);
    if (js_term_is_literal(left, TERM_STRING) && !left.literal.len)
        return js_term_as_string(arena, right);
    if (js_term_is_literal(right, TERM_STRING) && !right.literal.len)
        return js_term_as_string(arena, left);
    return js_term_build(arena, TERM_STRING, "#1 + #2", js_term_as_string(arena, left),
                         js_term_as_string(arena, right));
}

JsTerm js_term_truth(Arena *arena, JsTerm term) {
    // In a list, values of different types are unequal, and not unknown.
    const char *falsy = "[default(#1, 0)] in [[0], [false], [\"\"]]";
    if (term.truth)
        return *term.truth;
    if (term.type == TERM_ANY || term.type == TERM_NULL || js_term_is_collection(term))
        return js_term_not(arena, js_term_test(arena, falsy, term, term));
    if (term.type == TERM_STRING)
        return js_term_test(arena, "default(#1, \"\") != \"\"", term, term);
    if (term.type == TERM_NUMBER)
        return js_term_compare(arena, term, "!=", js_term_number(SLICE("0")));
    return term.type == TERM_BOOLEAN ? term : UNTRANSLATED;
}

JsTerm js_term_not(Arena *arena, JsTerm term) {
    term = js_term_truth(arena, term);
    JsTerm opposite = term.opposite ? *term.opposite : js_term_test(arena, "not $1", term, term);
    opposite.opposite = kept(arena, term);
    return opposite;
}

JsTerm js_term_if(Arena *arena, JsTerm test, JsTerm then, JsTerm otherwise) {
    JsTerm both = js_term_build(arena, TERM_ANY, "#1, #2", then, otherwise);
    TermType type = then.type == otherwise.type ? then.type : TERM_ANY;
    JsTerm term = js_term_build(arena, type, "if(#1, #2)", js_term_truth(arena, test), both);
    if (term.type && type != TERM_BOOLEAN)
        term.truth = kept(arena, js_term_if(arena, test, js_term_truth(arena, then),
                                            js_term_truth(arena, otherwise)));
    return term;
}
