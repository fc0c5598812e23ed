#include "import/postman/js_term.h"

#include "base/text.h"
#include "kinds/http/incoming.h"
#include "value/json.h"

// Variables that are made of each other can double in size with every line.
enum { TERM_MAX_LENGTH = 4096 };

JsTerm js_term_name(TermType type, unsigned reads, const char *text) {
    return (JsTerm){.type = type, .reads = reads, .text = slice_of(text)};
}

JsTerm js_term_status(void) {
    return js_term_name(TERM_NUMBER, READS_RESPONSE, "status");
}

JsTerm js_term_text(void) {
    return js_term_name(TERM_STRING, READS_RESPONSE, "text");
}

// `body` would be a string where the response is not JSON, and a script throws.
JsTerm js_term_body(void) {
    return js_term_name(TERM_ANY, READS_RESPONSE, "json(text)");
}

// A string has no keys or elements, so `body` will do before those.
static JsTerm as_owner(JsTerm term) {
    if (slice_equal(term.text, js_term_body().text))
        term.text = SLICE("body");
    return term;
}

JsTerm js_term_milliseconds(void) {
    JsTerm term = js_term_name(TERM_NUMBER, READS_RESPONSE, "duration.total / 1ms");
    term.binding = BINDS_AS_SUM;
    return term;
}

JsTerm js_term_string(Arena *arena, Slice text) {
    Buffer out = {0};
    json_write_string(&out, text);
    return (JsTerm){TERM_STRING, .text = buffer_finish(&out, arena), .literal = text};
}

JsTerm js_term_number(Slice digits) {
    return (JsTerm){TERM_NUMBER, .text = digits, .literal = digits};
}

static void write_operand(Buffer *out, JsTerm term, bool enclosed) {
    buffer_format(out, enclosed ? "(%.*s)" : "%.*s", SLICE_ARG(term.text));
}

JsTerm js_term_build(Arena *arena, TermType type, Binding binding, const char *shape, JsTerm first,
                     JsTerm second) {
    if (!js_term_is_value(first) || !js_term_is_value(second) ||
        first.text.len + second.text.len > TERM_MAX_LENGTH)
        return UNTRANSLATED;
    Buffer out = {0};
    for (const char *at = shape; *at; at++) {
        if (*at != '$' && *at != '#') {
            buffer_append_byte(&out, *at);
            continue;
        }
        bool bare = *at++ == '#';
        JsTerm part = *at == '1' ? first : second;
        write_operand(&out, part, !bare && part.binding && part.binding >= binding);
    }
    return (JsTerm){type, binding, first.reads | second.reads, .text = buffer_finish(&out, arena)};
}

JsTerm js_term_call(Arena *arena, TermType type, const char *function, JsTerm argument) {
    const char *shape = arena_format(arena, "%s(#1)", function).data;
    return js_term_build(arena, type, BINDS_AS_NAME, shape, argument, argument);
}

static JsTerm relate(Arena *arena, JsTerm left, const char *sign, JsTerm right) {
    const char *shape = arena_format(arena, "$1 %s $2", sign).data;
    return js_term_build(arena, TERM_BOOLEAN, BINDS_AS_COMPARISON, shape, left, right);
}

static JsTerm with_opposite(Arena *arena, JsTerm term, JsTerm opposite) {
    term.opposite = arena_duplicate(arena, &opposite, sizeof opposite);
    return term;
}

JsTerm js_term_compare(Arena *arena, JsTerm left, const char *sign, JsTerm right) {
    static const char *const opposites[] = {"==", "!=", "<", ">=", ">", "<="};
    if (slice_equal(left.text, js_term_milliseconds().text) &&
        js_term_is_literal(right, TERM_NUMBER)) {
        left.text = SLICE("duration.total");
        right.text = arena_format(arena, "%.*sms", SLICE_ARG(right.text));
    }
    if (right.type == TERM_REGEX && strcmp(sign, "matches") == 0)
        right.type = TERM_STRING;
    JsTerm term = relate(arena, left, sign, right);
    for (size_t i = 0; i < COUNT_OF(opposites); i++)
        if (strcmp(sign, opposites[i]) == 0)
            return with_opposite(arena, term, relate(arena, left, opposites[i ^ 1], right));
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

// len() would count an object's keys, but an object cannot be sliced.
JsTerm js_term_length(Arena *arena, JsTerm term) {
    bool has_length = term.type == TERM_STRING || term.type == TERM_LIST;
    return js_term_build(arena, TERM_NUMBER, BINDS_AS_NAME, has_length ? "len(#1)" : "len($1[0:])",
                         term, term);
}

// A plan counts a negative index from the end, where JavaScript finds nothing.
static bool may_count_back(Arena *arena, JsTerm owner, JsTerm key) {
    if (key.type != TERM_NUMBER || !slice_contains(key.text, SLICE("-")))
        return false;
    Slice length = js_term_length(arena, owner).text;
    return !slice_equal(key.text, arena_format(arena, "%.*s - 1", SLICE_ARG(length)));
}

JsTerm js_term_member(Arena *arena, JsTerm owner, JsTerm key) {
    if (may_count_back(arena, owner, key))
        return UNTRANSLATED;
    JsTerm member;
    if (js_term_is_literal(key, TERM_STRING) && fits_after_dot(key.literal))
        member = js_term_build(arena, TERM_ANY, BINDS_AS_NAME, "$1.#2", as_owner(owner),
                               (JsTerm){TERM_ANY, .text = key.literal});
    else
        member = js_term_build(arena, TERM_ANY, BINDS_AS_NAME, "$1[#2]", as_owner(owner), key);
    member.owner = arena_duplicate(arena, &owner, sizeof owner);
    member.key = arena_duplicate(arena, &key, sizeof key);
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
    return js_term_build(arena, TERM_BOOLEAN, BINDS_AS_NAME, "has(#1, #2)", as_owner(owner), key);
}

static JsTerm status_with_reason(Arena *arena, JsTerm reason) {
    for (int status = 100; status < 600 && reason.literal.len; status++)
        if (slice_is(reason.literal, reason_phrase(status)))
            return js_term_compare(arena, js_term_status(),
                                   "==", js_term_number(arena_format(arena, "%d", status)));
    return UNTRANSLATED;
}

// A plan's `== nil` holds both of null and of a missing key, which JavaScript tells apart.
static JsTerm if_present(Arena *arena, JsTerm side, JsTerm other, JsTerm equal) {
    return side.owner && (other.type == TERM_NULL || other.type == TERM_ANY)
               ? js_term_and(arena, js_term_has(arena, *side.owner, *side.key), equal)
               : equal;
}

JsTerm js_term_equal(Arena *arena, JsTerm left, JsTerm right) {
    if (left.type == TERM_REASON)
        return status_with_reason(arena, right);
    if (right.type == TERM_UNDEFINED)
        return left.owner && js_term_is_value(left)
                   ? js_term_not(arena, js_term_has(arena, *left.owner, *left.key))
                   : UNTRANSLATED;
    JsTerm equal = js_term_compare(arena, left, "==", right);
    JsTerm exact = if_present(arena, left, right, if_present(arena, right, left, equal));
    return with_opposite(arena, exact, js_term_not(arena, equal));
}

// JavaScript finds no two lists or objects the same, whatever they hold. The opposite is left as it
// is, and so errs towards failing.
JsTerm js_term_if_scalar(Arena *arena, JsTerm check, JsTerm value) {
    if (value.type != TERM_ANY || !check.type)
        return check;
    JsTerm scalar = js_term_build(arena, TERM_BOOLEAN, BINDS_AS_COMPARISON,
                                  "not ($1 is object or $1 is list)", value, value);
    return with_opposite(
        arena, js_term_build(arena, TERM_BOOLEAN, BINDS_AS_LOGIC, "#1 and #2", check, scalar),
        js_term_not(arena, check));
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
    return term.type == TERM_STRING ? term : js_term_call(arena, TERM_STRING, "string", term);
}

JsTerm js_term_add(Arena *arena, JsTerm left, JsTerm right) {
    if (left.type != TERM_STRING && right.type != TERM_STRING)
        return js_term_build(arena, left.type == right.type ? left.type : TERM_ANY, BINDS_AS_SUM,
                             "$1 + $2", left, right);
    if (js_term_is_literal(left, TERM_STRING) && !left.literal.len)
        return js_term_as_string(arena, right);
    if (js_term_is_literal(right, TERM_STRING) && !right.literal.len)
        return js_term_as_string(arena, left);
    return js_term_build(arena, TERM_STRING, BINDS_AS_SUM, "#1 + #2",
                         js_term_as_string(arena, left), js_term_as_string(arena, right));
}

JsTerm js_term_truth(Arena *arena, JsTerm term) {
    if (term.type == TERM_STRING)
        return js_term_build(arena, TERM_BOOLEAN, BINDS_AS_COMPARISON, "default(#1, \"\") != \"\"",
                             term, term);
    if (term.type == TERM_NUMBER)
        return js_term_compare(arena, term, "!=", js_term_number(SLICE("0")));
    return term.type == TERM_BOOLEAN ? term : UNTRANSLATED;
}

JsTerm js_term_not(Arena *arena, JsTerm term) {
    term = js_term_truth(arena, term);
    if (term.opposite)
        return *term.opposite;
    return with_opposite(
        arena, js_term_build(arena, TERM_BOOLEAN, BINDS_AS_COMPARISON, "not $1", term, term), term);
}

JsTerm js_term_and(Arena *arena, JsTerm left, JsTerm right) {
    return js_term_build(arena, TERM_BOOLEAN, BINDS_AS_LOGIC, "$1 and $2",
                         js_term_truth(arena, left), js_term_truth(arena, right));
}
