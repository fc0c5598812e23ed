#include "import/postman/script.h"

#include "expr/expr.h"
#include "import/postman/chai.h"
#include "import/postman/js_expression.h"
#include "import/postman/variables.h"

#include <stdlib.h>

typedef struct {
    ScriptScope scope;
    ScriptTime time;
    bool is_inherited;
    ScriptLines *lines;
    ExprCompiler *compiler;
    size_t untranslated; // statements
} Script;

static void translate_block(Script *script, JsSpan block);

static void quote(Slice source, Arena *arena, ScriptLines *lines) {
    Buffer text = {0};
    while (source.len) {
        Slice line = slice_trim(slice_split(&source, '\n'));
        buffer_append_text(&text, text.len && line.len ? "\n" : "");
        buffer_append(&text, line);
    }
    if (text.len)
        VECTOR_PUSH(lines, (ScriptLine){LINE_UNTRANSLATED, .text = buffer_finish(&text, arena)});
}

// A plan refuses some things that JavaScript takes, such as a pattern that PCRE2 reads otherwise.
static const Expr *compiled(Script *script, JsTerm term) {
    Error error;
    return js_term_is_value(term) ? expr_compile(script->compiler, term.text, SLICE("."), &error)
                                  : NULL;
}

static bool add_assertions(Script *script, const JsTerm *terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (script->time == SCRIPT_BEFORE_REQUEST || !compiled(script, terms[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(script->lines,
                    (ScriptLine){LINE_ASSERTION, terms[i].text,
                                 .reads = expr_facts(compiled(script, terms[i]))->names});
    return true;
}

static bool translate_expectation(Script *script, JsSpan code) {
    JsSpan subject = code;
    if (js_span_take_all(&code, "pm . response"))
        subject.end = code.at;
    else if (!js_span_take_all(&code, "pm . expect") || !js_span_take_group(&code, "(", &subject))
        return false;
    Terms terms = {0};
    JsTerm term = js_expression(&script->scope, js_span_take_item(&subject));
    bool translated = chai_translate(&script->scope, term, code, &terms) &&
                      add_assertions(script, terms.items, terms.count);
    VECTOR_FREE(&terms);
    return translated;
}

static bool translate_tests_entry(Script *script, JsSpan code) {
    if (!js_span_take(&code, "tests") || !js_span_take(&code, "[") || !js_span_take(&code, "="))
        return false;
    JsTerm term = js_term_truth(script->scope.arena, js_expression(&script->scope, code));
    return add_assertions(script, &term, 1);
}

static bool take_setter(JsSpan *code, StoreScope *scope) {
    static const struct {
        const char *tokens;
        StoreScope scope;
    } setters[] = {
        {"pm . variables . set", SCOPE_LOCAL},
        {"pm . environment . set", SCOPE_ENVIRONMENT},
        {"postman . setEnvironmentVariable", SCOPE_ENVIRONMENT},
        {"pm . collectionVariables . set", SCOPE_COLLECTION},
        {"pm . globals . set", SCOPE_GLOBAL},
        {"postman . setGlobalVariable", SCOPE_GLOBAL},
    };
    for (size_t i = 0; i < COUNT_OF(setters); i++) {
        *scope = setters[i].scope;
        if (js_span_take_all(code, setters[i].tokens))
            return true;
    }
    return false;
}

static bool translate_setter(Script *script, JsSpan code) {
    JsSpan inside;
    StoreScope scope;
    if (!take_setter(&code, &scope) || !js_span_take_group(&code, "(", &inside) ||
        !js_span_empty(code))
        return false;
    Arguments arguments = js_expression_arguments(&script->scope, inside);
    JsTerm name = arguments.items[0], value = arguments.items[1];
    // Postman fills in such a string's variables wherever it is used.
    if (js_term_is_literal(value, TERM_STRING) && slice_contains(value.literal, SLICE("{{")))
        value = substitution_term(script->scope.store, value.literal);
    bool early = script->time == SCRIPT_BEFORE_REQUEST;
    if (!js_term_is_literal(name, TERM_STRING) || !compiled(script, value) ||
        (early && value.reads & READS_RESPONSE))
        return false;
    if (value.reads & READS_RESPONSE)
        VECTOR_PUSH(script->lines, (ScriptLine){LINE_RESULT, value.text, .variable = name.literal,
                                                .scope = scope});
    return store_assign(script->scope.store, scope, name.literal, value);
}

// `{ id, token: t }`
static bool declare_parts(ScriptScope *scope, JsSpan names, JsTerm whole) {
    bool translated = true;
    while (!js_span_empty(names)) {
        JsSpan item = js_span_take_item(&names);
        Slice key = {0};
        js_span_take_word(&item, &key);
        Slice name = key;
        if (js_span_take(&item, ":"))
            js_span_take_word(&item, &name);
        JsTerm part =
            js_span_empty(item) ? sandbox_property(scope->arena, whole, key) : UNTRANSLATED;
        script_scope_declare(scope, name, part);
        translated &= part.type != TERM_UNTRANSLATED;
    }
    return translated;
}

// A plan would draw a random value anew for each use, where the script draws it once.
static JsTerm kept_value(ScriptScope *scope, Slice name, JsSpan code) {
    JsTerm term = js_expression(scope, code);
    return term.reads & READS_CHANCE
               ? store_fix(scope->store, store_script_title(scope->store, name), term)
               : term;
}

static bool declare(ScriptScope *scope, JsSpan code) {
    JsSpan names;
    Slice name;
    if (js_span_take_group(&code, "{", &names))
        return js_span_take(&code, "=") && declare_parts(scope, names, js_expression(scope, code));
    if (!js_span_take_word(&code, &name))
        return false;
    bool bare = js_span_empty(code);
    JsTerm term = js_span_take(&code, "=") ? kept_value(scope, name, code) : UNTRANSLATED;
    script_scope_declare(scope, name, term);
    return bare || term.type;
}

static bool translate_declaration(Script *script, JsSpan code) {
    bool translated = true;
    while (!js_span_empty(code))
        translated &= declare(&script->scope, js_span_take_item(&code));
    return translated;
}

static bool translate_assignment(Script *script, JsSpan code) {
    Slice name;
    if (!js_span_take_word(&code, &name) || !js_span_take(&code, "="))
        return false;
    JsTerm term = kept_value(&script->scope, name, code);
    script_scope_assign(&script->scope, name, term);
    return term.type;
}

// A test of which nothing is translated is quoted whole, with its name.
static bool translate_test(Script *script, JsSpan code) {
    JsSpan inside, parameters, body;
    if (!js_span_take_all(&code, "pm . test") || !js_span_take_group(&code, "(", &inside) ||
        !js_span_empty(code))
        return false;
    js_span_take_item(&inside);
    if (!js_span_is_function(js_span_take_item(&inside), &parameters, &body))
        return false;
    size_t shadows = script->scope.shadows.count, first = script->lines->count;
    size_t untranslated = script->untranslated;
    translate_block(script, body);
    script_scope_leave(&script->scope, shadows);
    for (size_t i = first; i < script->lines->count; i++)
        if (script->lines->items[i].kind != LINE_UNTRANSLATED)
            return true;
    script->lines->count = first;
    return untranslated == script->untranslated;
}

static bool sets_variable(JsSpan code) {
    for (; !js_span_empty(code); code.at++)
        if (take_setter(&(JsSpan){code.at, code.end}, &(StoreScope){0}))
            return true;
    return false;
}

static bool is_success(JsTerm condition) {
    return js_term_is_value(condition) && condition.text.len == strlen("status == 200") &&
           slice_starts_with(condition.text, SLICE("status == 2"));
}

// The latest, or NULL.
static const ScriptLine *status_assertion(const ScriptLines *lines) {
    for (size_t i = lines->count; i > 0; i--)
        if (lines->items[i - 1].reads & names_with(FIELD_IS_CODE))
            return &lines->items[i - 1];
    return NULL;
}

// `if (pm.response.code === 200) { … }` around a login's setter. Later requests need the variable,
// so the condition becomes an assertion, and what it guards is then unconditional.
static bool translate_guard(Script *script, JsSpan code) {
    JsSpan inside, body;
    if (script->is_inherited || !js_span_take(&code, "if") ||
        !js_span_take_group(&code, "(", &inside) || !js_span_take_group(&code, "{", &body) ||
        !js_span_empty(code) || !sets_variable(body) || js_span_may_return(body))
        return false;
    JsTerm condition = js_expression(&script->scope, inside);
    const ScriptLine *asserted = status_assertion(script->lines);
    if (!is_success(condition) || !(asserted ? slice_equal(asserted->text, condition.text)
                                             : add_assertions(script, &condition, 1)))
        return false;
    size_t shadows = script->scope.shadows.count;
    translate_block(script, body);
    script_scope_leave(&script->scope, shadows);
    return true;
}

// Printing checks nothing, unless working out what to print does.
static bool translate_logging(Script *script, JsSpan code) {
    JsSpan inside;
    if (!js_span_take_all(&code, "console .") ||
        !js_span_take(&code, "log info warn error debug") ||
        !js_span_take_group(&code, "(", &inside) || !js_span_empty(code))
        return false;
    while (!js_span_empty(inside)) {
        JsSpan item = js_span_take_item(&inside), call = item, arguments;
        if (js_span_take_all(&call, "JSON . stringify") &&
            js_span_take_group(&call, "(", &arguments) && js_span_empty(call))
            item = js_span_take_item(&arguments);
        if (!js_expression(&script->scope, item).type)
            return false;
    }
    return true;
}

static bool translate_statement(Script *script, JsSpan code) {
    if (js_token_in(code.end - 1, ";"))
        code.end--;
    if (js_span_take(&code, "var let const"))
        return translate_declaration(script, code);
    return js_span_empty(code) || translate_test(script, code) || translate_guard(script, code) ||
           translate_expectation(script, code) || translate_setter(script, code) ||
           translate_tests_entry(script, code) || translate_assignment(script, code) ||
           translate_logging(script, code);
}

// Nothing is known any longer of what a statement without a translation may have changed.
static void forget_changes(Script *script, JsSpan code) {
    for (JsSpan rest = code; !js_span_empty(rest); rest.at++) {
        JsSpan call = rest, inside;
        StoreScope scope;
        if (take_setter(&call, &scope) && js_span_take_group(&call, "(", &inside))
            store_forget(script->scope.store, scope,
                         js_expression(&script->scope, js_span_take_item(&inside)).literal);
        JsSpan before = {rest.at - (rest.at != code.at), rest.at};
        if (js_span_starts(before, ". let const"))
            continue;
        if (js_span_changes_name(rest) || js_span_starts(before, "delete ++ --"))
            script_scope_assign(&script->scope, rest.at->text, UNTRANSLATED);
    }
}

static void translate_block(Script *script, JsSpan block) {
    while (!js_span_empty(block)) {
        JsSpan statement = js_span_take_statement(&block);
        size_t assumptions = script->scope.assumptions.count;
        if (translate_statement(script, statement))
            continue;
        // What follows a `return` runs only on a condition.
        if (js_span_may_return(statement))
            statement.end = block.at = block.end;
        forget_changes(script, statement);
        script->scope.assumptions.count = assumptions;
        quote(js_span_source(statement), script->scope.arena, script->lines);
        script->untranslated++;
    }
}

// Whether the expression fails, as the script would, where `owner` is missing or is not JSON.
static bool reads_through(Slice expression, Slice owner) {
    if (slice_contains(expression, SLICE(" or ")) ||
        slice_contains(expression, SLICE("default(")) ||
        (slice_contains(expression, SLICE("not (")) && slice_contains(expression, SLICE(" and "))))
        return false;
    if (slice_equal(owner, js_term_body().text)) {
        if (slice_contains(expression, owner))
            return true;
        owner = SLICE("body");
    }
    size_t at = slice_find(expression, owner);
    return at != SLICE_NOT_FOUND && (!at || ascii_is_one_of(expression.data[at - 1], " ([")) &&
           !slice_contains(slice_take(expression, at), SLICE("\"")) &&
           ascii_is_one_of(slice_at(expression, at + owner.len), ".[,");
}

// They go last, since the script's own checks say more when they fail.
static void assert_assumptions(Script *script) {
    enum { MOST_SEARCHED = 64 };
    Table seen = {0};
    size_t searched = script->lines->count < MOST_SEARCHED ? script->lines->count : MOST_SEARCHED;
    for (size_t i = 0; i < script->scope.assumptions.count; i++) {
        Assumption assumption = script->scope.assumptions.items[i];
        if (!compiled(script, assumption.check) || table_find(&seen, assumption.check.text) ||
            (script->time == SCRIPT_BEFORE_REQUEST && assumption.check.reads & READS_RESPONSE))
            continue;
        table_add(&seen, assumption.check.text);
        bool is_implied = false;
        for (size_t j = 0; assumption.owner.len && j < searched && !is_implied; j++)
            is_implied = script->lines->items[j].kind != LINE_UNTRANSLATED &&
                         reads_through(script->lines->items[j].text, assumption.owner);
        if (!is_implied)
            VECTOR_PUSH(script->lines, (ScriptLine){LINE_ASSERTION, .text = assumption.check.text});
    }
    table_free(&seen);
}

void script_translate(Slice source, ScriptTime time, bool is_inherited, Store *store, Arena *arena,
                      ScriptLines *lines) {
    JsSpan code;
    if (!js_token_scan(source, arena, &code)) {
        quote(source, arena, lines);
        return;
    }
    Script script = {
        {arena, .store = store}, time, is_inherited, lines, .compiler = expr_compiler_new(arena)};
    translate_block(&script, code);
    assert_assumptions(&script);
    expr_compiler_free(script.compiler);
    script_scope_free(&script.scope);
}
