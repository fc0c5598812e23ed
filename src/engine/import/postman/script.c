#include "import/postman/script.h"

#include "expr/expr.h"
#include "import/postman/chai.h"

typedef struct {
    ScriptScope scope;
    ScriptTime time;
    ScriptLines *lines;
    ExprCompiler *compiler;
    Table asserted;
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

// The names of a condition do not count as checked.
static bool add_assertion(Script *script, JsTerm check, bool is_check) {
    JsTerm whole = script_scope_guard(&script->scope, check);
    bool is_early = script->time == SCRIPT_BEFORE_REQUEST;
    if (!compiled(script, whole) || (is_early && (is_check || whole.reads & READS_RESPONSE)))
        return false;
    const Expr *alone = is_check ? compiled(script, check) : NULL;
    NameSet reads = is_check ? expr_facts(alone ? alone : compiled(script, whole))->names : 0;
    if (!table_find(&script->asserted, whole.text))
        VECTOR_PUSH(script->lines, (ScriptLine){LINE_ASSERTION, whole.text, .reads = reads});
    table_find_or_add(&script->asserted, whole.text);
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
    bool translated = chai_translate(&script->scope, term, code, &terms);
    for (size_t i = 0; translated && i < terms.count; i++)
        translated = add_assertion(script, terms.items[i], true);
    VECTOR_FREE(&terms);
    return translated;
}

static bool translate_tests_entry(Script *script, JsSpan code) {
    ScriptScope *scope = &script->scope;
    JsSpan key;
    if (!js_span_take(&code, "tests") || !js_span_take_group(&code, "[", &key) ||
        !js_span_take(&code, "="))
        return false;
    JsTerm term = js_expression(scope, code);
    Slice name = js_expression(scope, key).literal;
    if (name.len)
        script_scope_assign(scope, arena_format(scope->arena, "tests.%.*s", SLICE_ARG(name)), term);
    return add_assertion(script, js_term_truth(scope->arena, term), true);
}

static bool take_setter(JsSpan *code, StoreScope *scope) {
    static const char *const setters[SCOPE_COUNT][2] = {
        [SCOPE_LOCAL] = {"pm . variables . set"},
        [SCOPE_ENVIRONMENT] = {"pm . environment . set", "postman . setEnvironmentVariable"},
        [SCOPE_COLLECTION] = {"pm . collectionVariables . set"},
        [SCOPE_GLOBAL] = {"pm . globals . set", "postman . setGlobalVariable"},
    };
    for (*scope = 0; *scope < SCOPE_COUNT; ++*scope)
        for (size_t i = 0; i < 2 && setters[*scope][i]; i++)
            if (js_span_take_all(code, setters[*scope][i]))
                return true;
    return false;
}

static bool translate_setter(Script *script, JsSpan code) {
    Store *store = script->scope.store;
    JsSpan inside;
    StoreScope scope;
    if (!take_setter(&code, &scope) || !js_span_take_group(&code, "(", &inside) ||
        !js_span_empty(code))
        return false;
    Arguments arguments = js_expression_arguments(&script->scope, inside);
    Slice name = arguments.items[0].literal;
    JsTerm value = arguments.items[1];
    // Postman fills in such a string's variables wherever it is used.
    if (js_term_is_literal(value, TERM_STRING) && slice_contains(value.literal, SLICE("{{")))
        value = substitution_term(store, value.literal);
    if (script->scope.branch && name.len)
        value = script_scope_merge(&script->scope, script->scope.branch,
                                   store_settle(store, name, value),
                                   store_read_earlier(store, scope, name));
    bool is_result = value.reads & READS_RESPONSE;
    if (!name.len || !compiled(script, value) ||
        (is_result && script->time == SCRIPT_BEFORE_REQUEST))
        return false;
    if (is_result)
        VECTOR_PUSH(script->lines, (ScriptLine){LINE_RESULT, value.text, name, .scope = scope});
    return store_assign(store, scope, name, value);
}

// A plan would draw a random value anew for each use, where the script draws it once.
static JsTerm kept_value(ScriptScope *scope, Slice name, JsSpan code) {
    JsTerm term = js_expression(scope, code);
    return term.reads & READS_CHANCE
               ? store_fix(scope->store, store_script_title(scope->store, name), term)
               : term;
}

// Of `name`, `name = value` or `{ id, token: t } = value`.
static bool declare(ScriptScope *scope, JsSpan code, bool is_var) {
    JsSpan names = {0};
    Slice name = {0}, key = {0};
    if (!js_span_take_word(&code, &name) && !js_span_take_group(&code, "{", &names))
        return false;
    bool translated = js_span_empty(code);
    JsTerm term = js_span_take(&code, "=") ? kept_value(scope, name, code) : UNTRANSLATED;
    if (name.len)
        script_scope_declare(scope, name, term, is_var);
    translated |= term.type != TERM_UNTRANSLATED;
    while (js_span_take_word(&names, &key)) {
        name = key;
        if (js_span_take(&names, ":"))
            js_span_take_word(&names, &name);
        JsTerm part = js_span_empty(js_span_take_item(&names)) ? sandbox_property(scope, term, key)
                                                               : UNTRANSLATED;
        script_scope_declare(scope, name, part, is_var);
        translated &= part.type != TERM_UNTRANSLATED;
    }
    return translated && js_span_empty(names);
}

// In a loop, one turn would read what the turn before it has set.
static bool translate_assignment(Script *script, JsSpan code) {
    Slice name;
    if ((script->scope.branch && script->scope.branch->loop) || !js_span_take_word(&code, &name) ||
        !js_span_take(&code, "="))
        return false;
    JsTerm term = kept_value(&script->scope, name, code);
    script_scope_assign(&script->scope, name, term);
    return term.type;
}

// What a test, a branch or a loop governs, and then leaves it. False unless all of it is
// translated.
static bool translate_body(Script *script, JsSpan body, const Branch *outer, size_t mark,
                           bool is_block) {
    size_t untranslated = script->untranslated;
    JsSpan inside;
    if (js_span_take_group(&body, "{", &inside))
        translate_block(script, inside);
    translate_block(script, body);
    script_scope_leave(&script->scope, mark, is_block);
    script->scope.branch = outer;
    return untranslated == script->untranslated;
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
    size_t first = script->lines->count;
    bool translated =
        translate_body(script, body, script->scope.branch, script->scope.shadows.count, false);
    for (size_t i = first; i < script->lines->count; i++)
        translated |= script->lines->items[i].kind != LINE_UNTRANSLATED;
    return translated;
}

static bool translate_if(Script *script, JsSpan code) {
    ScriptScope *scope = &script->scope;
    const Branch *outer = scope->branch;
    JsSpan inside, then;
    if (!js_span_take(&code, "if") || !js_span_take_group(&code, "(", &inside) ||
        js_span_starts(code, "if"))
        return false;
    for (then = code; !js_span_empty(code) && !js_span_starts(code, "else");)
        then.end = code.at += code.at->to_partner + 1;
    bool has_else = js_span_take(&code, "else");
    scope->store->is_probing = true;
    JsTerm test = js_term_truth(scope->arena, js_expression(scope, inside));
    scope->store->is_probing = false;
    // Where the test is asserted already, the step fails without it.
    bool is_given = test.type && !has_else &&
                    table_find(&script->asserted, script_scope_guard(scope, test).text);
    if (!is_given && !script_scope_branch(scope, test, NULL))
        return false;
    const Branch *first = scope->branch;
    return translate_body(script, then, outer, scope->shadows.count, true) &&
           (!has_else || (script_scope_branch(scope, js_term_not(scope->arena, test), first) &&
                          translate_body(script, code, outer, scope->shadows.count, true)));
}

static bool translate_for_each(Script *script, JsSpan code) {
    ScriptScope *scope = &script->scope;
    const Branch *outer = scope->branch;
    size_t mark = scope->shadows.count;
    JsSpan list = code, inside, element, body;
    while (!js_span_empty(code) && !js_span_take_all(&code, ". forEach"))
        list.end = code.at += code.at->to_partner + 1;
    return js_span_take_group(&code, "(", &inside) && js_span_empty(code) &&
           js_span_is_function(inside, &element, &body) &&
           script_scope_loop(scope, js_expression(scope, list), element) &&
           translate_body(script, body, outer, mark, false);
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
    bool is_var = js_span_starts(code, "var"), translated = true;
    if (js_span_take(&code, "var let const")) {
        while (!js_span_empty(code))
            translated &= declare(&script->scope, js_span_take_item(&code), is_var);
        return translated;
    }
    return js_span_empty(code) || translate_test(script, code) || translate_if(script, code) ||
           translate_for_each(script, code) || translate_expectation(script, code) ||
           translate_setter(script, code) || translate_tests_entry(script, code) ||
           translate_assignment(script, code) || translate_logging(script, code);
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
        size_t assumptions = script->scope.assumptions.count, lines = script->lines->count;
        if (translate_statement(script, statement))
            continue;
        // What follows a `return` runs only on a condition.
        if (js_span_may_return(statement))
            statement.end = block.at = block.end;
        forget_changes(script, statement);
        script->scope.assumptions.count = assumptions;
        script->lines->count = lines;
        quote(js_span_source(statement), script->scope.arena, script->lines);
        script->untranslated++;
    }
}

void script_translate(Slice source, ScriptTime time, Store *store, Arena *arena,
                      ScriptLines *lines) {
    Script script = {{arena, .store = store}, time, lines, .compiler = expr_compiler_new(arena)};
    JsSpan code;
    if (js_token_scan(source, arena, &code))
        translate_block(&script, code);
    else
        quote(source, arena, lines);
    // They go last, since the script's own checks say more when they fail.
    for (size_t i = 0; i < script.scope.assumptions.count; i++)
        add_assertion(&script, script.scope.assumptions.items[i], false);
    expr_compiler_free(script.compiler);
    table_free(&script.asserted);
    table_free(&script.scope.locals);
    VECTOR_FREE(&script.scope.assumptions);
    VECTOR_FREE(&script.scope.shadows);
}
