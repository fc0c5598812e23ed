#include "tui/prompt/completion.h"

#include "base/text.h"
#include "expr/function.h"
#include "expr/parser.h"

typedef struct {
    Completion completion;
    Slice typed, common;
    bool ignores_case;
} Search;

static char last_of(Slice text) {
    return (char)(text.len ? text.data[text.len - 1] : '\0');
}

static bool is_in_word(char c) {
    return ascii_is_alnum(c) || c == '_' || c == '-';
}

static Slice without_word(Slice text) {
    while (text.len && is_in_word(last_of(text)))
        text.len--;
    return text;
}

static Slice without_spaces(Slice text) {
    while (last_of(text) == ' ')
        text.len--;
    return text;
}

// The path or call that the text ends with.
static Slice last_operand(Slice text) {
    Slice before = text;
    for (int depth = 0; before.len; before.len--) {
        char c = last_of(before);
        depth += (c == ')' || c == ']') - (c == '(' || c == '[');
        if (depth < 0 || (depth == 0 && !is_in_word(c) && !strchr(".([", c)))
            break;
    }
    return slice_skip(text, before.len);
}

static bool is_loop(Slice word) {
    for (size_t i = 0; parser_operator(i); i++)
        if (slice_is(word, parser_operator(i)))
            return parser_operator_is_loop(i);
    return false;
}

// The text that ends with the list of the innermost loop that is still open; or none.
static Slice before_open_loop(Slice text) {
    for (int depth = 0; text.len;) {
        depth += (last_of(text) == ')') - (last_of(text) == '(');
        text.len--;
        if (depth >= 0)
            continue;
        Slice led = without_spaces(text), before = without_word(led);
        if (is_loop(slice_skip(led, before.len)))
            return without_spaces(before);
        depth = 0;
    }
    return text;
}

// The operand that the text ends with, as an expression in which `it` is its list's first element.
static Slice standalone_operand(Slice text, Arena *arena) {
    Slice operand = last_operand(text);
    Slice before = slice_take(text, text.len - operand.len);
    bool is_it = slice_starts_with(operand, SLICE("it")) &&
                 (operand.len == 2 || !is_in_word(operand.data[2]));
    if (!is_it)
        return operand;
    Slice list = standalone_operand(before_open_loop(before), arena);
    return arena_format(arena, "%.*s[0]%.*s", SLICE_ARG(list), SLICE_ARG(slice_skip(operand, 2)));
}

static void offer(Search *search, Slice word) {
    Slice start = slice_take(word, search->typed.len);
    if (!(search->ignores_case ? slice_equal_caseless : slice_equal)(start, search->typed))
        return;
    Completion *completion = &search->completion;
    if (completion->count < COMPLETION_MOST_LISTED)
        completion->words[completion->count] = word;
    size_t shared = slice_shared_start(search->common, word);
    search->common = completion->count++ ? text_cut(search->common, shared) : word;
}

static void offer_keys(Search *search, PromptScope *scope, Slice before_dot, Arena *arena) {
    Value parent = prompt_scope_evaluate(scope, standalone_operand(before_dot, arena), arena);
    if (!(KIND(parent.kind) & KINDS_OBJECT))
        return;
    search->ignores_case = parent.flags & VALUE_CASELESS;
    Value keys = builtin_keys_of(parent, arena);
    for (uint32_t i = 0; i < keys.len; i++)
        offer(search, value_text(keys.items[i]));
    Buffer step = {0};
    path_write(&step, &(Path){.key = search->common});
    Slice written = buffer_finish(&step, arena);
    if (search->completion.count == 1 && written.data[0] == '[') {
        search->completion.start--;
        search->common = written;
    } else if (without_word(search->common).len) {
        search->common.len = 0;
    }
}

static void offer_names(Search *search, const PromptScope *scope, Arena *arena) {
    for (Name name = 0; name < NAME_COUNT; name++)
        if ((!scope->is_of_request &&
             (name == NAME_RESPONSE || scope->answer.type->names & NAME_BIT(name))) ||
            scope->fixed[name].kind != VALUE_ABSENT)
            offer(search, slice_of(name_text(name)));
    for (const Function *function = function_table; function->name; function++)
        offer(search, arena_format(arena, "%s(", function->name));
}

static void offer_operators(Search *search, Arena *arena) {
    for (size_t i = 0; parser_operator(i); i++)
        if (ascii_is_letter(parser_operator(i)[0]))
            offer(search, arena_format(arena, "%s %s", parser_operator(i),
                                       parser_operator_is_loop(i) ? "(" : ""));
}

static bool ends_with_operand(Slice text) {
    Slice word = slice_skip(text, without_word(text).len);
    for (size_t i = 0; last_of(without_word(text)) != '.' && parser_operator(i); i++)
        if (slice_is(word, parser_operator(i)))
            return false;
    return word.len ? !slice_is(word, "not") : text.len && strchr(")]}\"'", last_of(text));
}

static bool is_in_string(Slice text) {
    char quote = '\0';
    for (size_t i = 0; i < text.len; i++) {
        if (quote && text.data[i] == '\\')
            i++;
        else if (quote ? text.data[i] == quote : text.data[i] == '"' || text.data[i] == '\'')
            quote = (char)(quote ? '\0' : text.data[i]);
    }
    return quote;
}

// Whether the operand that the text ends with has keys to go on to.
static bool is_object(PromptScope *scope, Slice text, Arena *arena) {
    return KIND(prompt_scope_evaluate(scope, standalone_operand(text, arena), arena).kind) &
           KINDS_OBJECT;
}

Completion completion_find(PromptScope *scope, Slice before_cursor, Arena *arena) {
    Slice before = without_word(before_cursor);
    Search search = {.completion.start = before.len,
                     .typed = slice_skip(before_cursor, before.len),
                     .common = SLICE("")};
    if (is_in_string(before))
        return search.completion;
    if (last_of(before) == '.')
        offer_keys(&search, scope, slice_take(before, before.len - 1), arena);
    else if (!ends_with_operand(without_spaces(before)))
        offer_names(&search, scope, arena);
    else if (last_of(before) == ' ')
        offer_operators(&search, arena);
    if (search.common.len > search.typed.len)
        search.completion.replacement = search.common;
    else if (search.completion.count == 1 && is_object(scope, before_cursor, arena))
        search.completion.replacement = arena_format(arena, "%.*s.", SLICE_ARG(search.typed));
    return search.completion;
}
