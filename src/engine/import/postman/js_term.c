#include "import/postman/js_term.h"

#include "base/text.h"
#include "kinds/http/incoming.h"
#include "secrets/secret_name.h"
#include "value/json.h"

// Variables that are made of each other can double in size with every line.
enum { TERM_MAX_LENGTH = 8192 };

JsTerm js_term_string(Arena *arena, Slice text) {
    Buffer out = {0};
    json_write_string(&out, text);
    return (JsTerm){TERM_STRING, .text = buffer_finish(&out, arena), .literal = text};
}

// By the loosest operator outside its brackets.
static Binding binding_of(const char *shape) {
    Binding binding = *shape == '-' ? BINDS_AS_SUM : BINDS_AS_NAME;
    for (int depth = 0; *shape; shape++) {
        depth += ascii_is_one_of(*shape, "([{") - ascii_is_one_of(*shape, ")]}");
        if (!depth && (!strncmp(shape, " and ", 5) || !strncmp(shape, " or ", 4)))
            return BINDS_AS_LOGIC;
        if (!depth && !binding && *shape == ' ')
            binding = ascii_is_one_of(shape[1], "+-*/%") ? BINDS_AS_SUM : BINDS_AS_COMPARISON;
    }
    return binding;
}

JsTerm js_term_build(Arena *arena, TermType type, const char *shape, const JsTerm *parts) {
    JsTerm term = {type, .binding = binding_of(shape)};
    Buffer out = {0};
    for (const char *at = shape; *at && term.type; at++) {
        if (*at != '$' && *at != '#') {
            buffer_append_byte(&out, *at);
            continue;
        }
        const JsTerm part = parts[at[1] - '1'];
        bool bare = *at++ == '#' || !part.binding || part.binding < term.binding;
        buffer_format(&out, bare ? "%.*s" : "(%.*s)", SLICE_ARG(part.text));
        term.reads |= part.reads;
        term.type = JS_IS_VALUE(part) && out.len < TERM_MAX_LENGTH ? type : TERM_UNTRANSLATED;
    }
    term.text = buffer_finish(&out, arena);
    return term.type ? term : UNTRANSLATED;
}

static const JsTerm *kept(Arena *arena, JsTerm term) {
    return arena_duplicate(arena, &term, sizeof term);
}

JsTerm js_term_compare(Arena *arena, JsTerm left, const char *sign, JsTerm right) {
    static const char *const opposites[] = {"$1 == $2", "$1 != $2", "$1 < $2",
                                            "$1 >= $2", "$1 > $2",  "$1 <= $2"};
    if (slice_equal(left.text, JS_MILLISECONDS.text) && JS_IS_LITERAL(right, TERM_NUMBER)) {
        left.text = SLICE("duration.total");
        right.text = arena_format(arena, "%.*sms", SLICE_ARG(right.text));
    }
    if (strcmp(sign, "matches") == 0)
        right.type = right.type == TERM_REGEX ? TERM_STRING : TERM_UNTRANSLATED;
    const char *shape = arena_format(arena, "$1 %s $2", sign).data;
    JsTerm term = JS_TEST(arena, shape, left, right);
    for (size_t i = 0; i < COUNT_OF(opposites); i++)
        if (strcmp(shape, opposites[i]) == 0)
            term.opposite = kept(arena, JS_TEST(arena, opposites[i ^ 1], left, right));
    return term;
}

// len() would count an object's keys, where JavaScript reads the key of that name.
JsTerm js_term_length(Arena *arena, JsTerm term) {
    bool is_known = term.type == TERM_STRING || term.type == TERM_LIST;
    return JS_TERM(arena, TERM_NUMBER,
                   is_known ? "len(#1)" : "if($1 is object, $1.length, len(#1))", term);
}

JsTerm js_term_member(Arena *arena, JsTerm owner, JsTerm key) {
    const Slice name = key.literal;
    bool is_word = key.type == TERM_STRING && name.len && !slice_ends_with(name, SLICE("-"));
    for (size_t i = 0; is_word && i < name.len; i++)
        is_word = ascii_is_letter(name.data[i]) ||
                  ascii_is_one_of(name.data[i], i ? "_-0123456789" : "_");
    JsTerm member = JS_TERM(arena, TERM_ANY, is_word ? "$1.#3" : "$1[#2]", owner, key,
                            (JsTerm){TERM_ANY, .text = name});
    member.owner = kept(arena, owner);
    member.key = kept(arena, key);
    return member;
}

JsTerm js_term_header(Arena *arena, JsTerm name) {
    JsTerm header = js_term_member(arena, JS_NAME(TERM_OBJECT, READS_RESPONSE, "headers"),
                                   js_term_string(arena, text_lower(name.literal, arena)));
    header.type = TERM_STRING;
    // Of a repeated one Postman reads the last, where a plan joins them.
    if (header.text.len &&
        !slice_is_among(header.key->literal, "content-type content-length location"))
        header.text = JS_TERM(arena, TERM_STRING, "headerValues(#1)[-1]", *header.key).text;
    return JS_IS_LITERAL(name, TERM_STRING) && header.text.len ? header : UNTRANSLATED;
}

static JsTerm is_present(Arena *arena, JsTerm member) {
    if (!member.owner || !JS_IS_VALUE(member))
        return UNTRANSLATED;
    return member.key->type == TERM_NUMBER
               ? js_term_compare(arena, js_term_length(arena, *member.owner), ">", *member.key)
               : JS_TEST(arena, "has(#1, #2)", *member.owner, *member.key);
}

static JsTerm has_type(Arena *arena, JsTerm term, Slice type) {
    if (slice_is(type, "object"))
        return JS_TEST(arena, "$1 is object or $1 is list or #2", term,
                       js_term_equal(arena, term, JS_NULL));
    if (slice_is_among(type, "string number boolean"))
        return JS_TEST(arena, "default(#1, nil) is #2", term, (JsTerm){TERM_ANY, .text = type});
    return js_term_equal(arena, term, slice_is(type, "undefined") ? JS_UNDEFINED : UNTRANSLATED);
}

JsTerm js_term_equal(Arena *arena, JsTerm left, JsTerm right) {
    for (int status = 100; left.type == TERM_REASON && right.literal.len && status < 600; status++)
        if (slice_is(right.literal, reason_phrase(status)))
            return JS_TEST(arena, arena_format(arena, "$1 == %d", status).data, JS_STATUS);
    if (left.type == TERM_TYPE_OF)
        return has_type(arena, *left.owner, right.literal);
    if (right.type == TERM_UNDEFINED)
        return js_term_not(arena, is_present(arena, left));
    JsTerm equal = js_term_compare(arena, left, "==", right);
    // A plan's `nil` is also a missing key or a variable that is not given, which is not null.
    JsTerm side = left.type == TERM_NULL ? right : left;
    if (left.type == TERM_NULL || right.type == TERM_NULL)
        return side.owner   ? JS_TEST(arena, "$1 and $2", is_present(arena, side), equal)
               : side.reads ? equal
                            : UNTRANSLATED;
    // In a list, values of different types are unequal, and not unknown.
    if (left.type == TERM_ANY)
        equal.opposite = kept(arena, JS_TEST(arena, "[default(#1, nil)] != [#2]", left, right));
    return equal;
}

// JavaScript finds no two lists or objects the same, whatever they hold. The opposite is left as it
// is, and so errs towards failing.
JsTerm js_term_if_scalar(Arena *arena, JsTerm check, JsTerm value) {
    JsTerm both = JS_TEST(arena, "#1 and not ($2 is object or $2 is list)", check, value);
    both.opposite = kept(arena, js_term_not(arena, check));
    return value.type == TERM_ANY ? both : check;
}

JsTerm js_term_identical(Arena *arena, JsTerm left, JsTerm right) {
    if (JS_IS_COLLECTION(left) || JS_IS_COLLECTION(right))
        return UNTRANSLATED;
    JsTerm equal = js_term_equal(arena, left, right);
    return left.type == TERM_ANY ? js_term_if_scalar(arena, equal, right) : equal;
}

JsTerm js_term_includes(Arena *arena, JsTerm whole, JsTerm part) {
    JsTerm contains = js_term_compare(arena, whole, "contains", part);
    return whole.type == TERM_STRING ? contains : js_term_if_scalar(arena, contains, part);
}

// A credential is taken for a string.
JsTerm js_term_as_string(Arena *arena, JsTerm term) {
    bool is_plain = !term.reads || (term.key && secret_name_is(term.key->literal));
    const char *shape = term.type == TERM_NUMBER              ? "string($1 / 1)"
                        : is_plain && !JS_IS_COLLECTION(term) ? "string(#1)"
                                                              : JS_AS_TEXT("\"null\"");
    return term.type == TERM_STRING ? term : JS_TERM(arena, TERM_STRING, shape, term);
}

JsTerm js_term_add(Arena *arena, JsTerm left, JsTerm right) {
    if (left.type != TERM_STRING && right.type != TERM_STRING)
        return JS_TERM(arena, left.type == right.type ? left.type : TERM_ANY, "$1 + $2", left,
                       right);
    left = js_term_as_string(arena, left);
    right = js_term_as_string(arena, right);
    return slice_is(left.text, "\"\"")    ? right
           : slice_is(right.text, "\"\"") ? left
                                          : JS_TERM(arena, TERM_STRING, "#1 + #2", left, right);
}

JsTerm js_term_truth(Arena *arena, JsTerm term) {
    if (term.truth || term.type == TERM_BOOLEAN)
        return term.truth ? *term.truth : term;
    if (term.type == TERM_NUMBER)
        return js_term_compare(arena, term, "!=", JS_NUMERAL(SLICE("0")));
    if (term.type == TERM_STRING)
        return JS_TEST(arena, "default(#1, \"\") != \"\"", term);
    // Only `has` tells a key that is missing from a typo, as in `json.userId || json.user_id`.
    JsTerm truth =
        js_term_not(arena, JS_TEST(arena, "[default(#1, 0)] in [[0], [false], [\"\"]]", term));
    return term.key && term.key->type == TERM_STRING
               ? JS_TEST(arena, "default(#1, 0) is object and has(#1, #2) and $3", *term.owner,
                         *term.key, truth)
               : truth;
}

JsTerm js_term_not(Arena *arena, JsTerm term) {
    if (!JS_IS_VALUE(term))
        return UNTRANSLATED;
    term = js_term_truth(arena, term);
    JsTerm opposite = term.opposite ? *term.opposite : JS_TEST(arena, "not $1", term);
    opposite.opposite = kept(arena, term);
    return opposite;
}

JsTerm js_term_if(Arena *arena, JsTerm test, JsTerm then, JsTerm otherwise) {
    TermType type = then.type == otherwise.type ? then.type : TERM_ANY;
    JsTerm term =
        JS_TERM(arena, type, "if(#1, #2, #3)", js_term_truth(arena, test), then, otherwise);
    if (term.type && type != TERM_BOOLEAN)
        term.truth = kept(arena, js_term_if(arena, test, js_term_truth(arena, then),
                                            js_term_truth(arena, otherwise)));
    return term;
}
