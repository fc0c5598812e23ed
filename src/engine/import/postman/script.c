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

static void translate_block(Script *script, JsSpan block, bool may_return);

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
    return JS_IS_VALUE(term) ? expr_compile(script->compiler, term.text, SLICE("."), &error) : NULL;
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
    if (js_span_take(&code, "throw") || js_span_match(&code, "pm . expect . fail ( $", &subject))
        return script->scope.branch &&
               add_assertion(script, JS_NAME(TERM_BOOLEAN, 0, "false"), true);
    if (js_span_match(&code, "pm . response", NULL))
        subject.end = code.at;
    else if (!js_span_match(&code, "pm . expect (", &subject))
        return false;
    Terms terms = {0};
    JsTerm term = js_expression(&script->scope, js_span_take_until(&subject, ","));
    bool translated = chai_translate(&script->scope, term, code, &terms);
    for (size_t i = 0; translated && i < terms.count; i++)
        translated = add_assertion(script, terms.items[i], true);
    VECTOR_FREE(&terms);
    return translated;
}

static bool translate_tests_entry(Script *script, JsSpan code) {
    ScriptScope *scope = &script->scope;
    JsSpan key;
    if (!js_span_match(&code, "tests [ =", &key))
        return false;
    JsTerm term = js_expression(scope, code);
    Slice name = js_expression(scope, key).literal;
    script_scope_assign(scope, arena_format(scope->arena, "tests.%.*s", SLICE_ARG(name)), term);
    return add_assertion(script, js_term_truth(scope->arena, term), true);
}

// Takes a call such as pm.globals.set(…), and gives the scope that it acts on, or SCOPE_COUNT.
static StoreScope take_store_call(JsSpan *code, const char *verb, JsSpan *arguments) {
    enum { LONGEST_CALL = 5 };
    Buffer name = {0};
    for (int i = 0; i < LONGEST_CALL && !js_span_empty(*code) && !code->at->to_partner; i++)
        buffer_append(&name, code->at++->text);
    StoreScope scope = js_span_match(code, "(", arguments)
                           ? script_scope_of_call(buffer_slice(&name), verb)
                           : SCOPE_COUNT;
    buffer_free(&name);
    return scope;
}

// Whether the code starts with such a call, after which the variable's value is not known.
static bool forget_variable(Script *script, JsSpan rest, const char *verb) {
    JsSpan inside;
    StoreScope scope = take_store_call(&rest, verb, &inside);
    if (scope == SCOPE_COUNT)
        return false;
    Slice name = js_expression(&script->scope, js_span_take_until(&inside, ",")).literal;
    store_forget(script->scope.store, scope, name);
    return name.len && js_span_empty(rest);
}

static bool translate_setter(Script *script, JsSpan code) {
    Store *store = script->scope.store;
    const bool is_legacy = js_span_starts(code, "postman");
    JsSpan inside;
    StoreScope scope = take_store_call(&code, "set", &inside);
    if (scope == SCOPE_COUNT || !js_span_empty(code))
        return false;
    Call call = js_expression_call(&script->scope, UNTRANSLATED, inside);
    Slice name = call.parts[1].literal;
    JsTerm value =
        is_legacy ? js_term_as_string(script->scope.arena, call.parts[2]) : call.parts[2];
    // Postman fills in such a string's variables wherever it is used.
    if (JS_IS_LITERAL(value, TERM_STRING) && slice_contains(value.literal, SLICE("{{")))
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
    if (!js_span_take_word(&code, &name) && !js_span_match(&code, "{", &names))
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
        JsTerm part = js_span_empty(js_span_take_until(&names, ","))
                          ? js_expression_path(scope, term, js_term_string(scope->arena, key))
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

// What a test, a branch or a loop governs, and then leaves it. False unless all is translated.
static bool translate_body(Script *script, JsSpan body, const ScriptScope *before, bool is_block) {
    size_t untranslated = script->untranslated;
    JsSpan inside;
    translate_block(script, js_span_match(&body, "{ $", &inside) ? inside : body, !is_block);
    script_scope_leave(&script->scope, before, is_block);
    return untranslated == script->untranslated;
}

// A test of which nothing is translated is quoted whole, with its name.
static bool translate_test(Script *script, JsSpan code) {
    const ScriptScope before = script->scope;
    JsSpan inside, parameters, body;
    if (!js_span_match(&code, "pm . test ( $", &inside))
        return false;
    js_span_take_until(&inside, ",");
    if (!js_span_is_function(js_span_take_until(&inside, ","), &parameters, &body))
        return false;
    size_t first = script->lines->count;
    bool translated = translate_body(script, body, &before, false);
    for (size_t i = first; i < script->lines->count; i++)
        translated |= script->lines->items[i].kind != LINE_UNTRANSLATED;
    return translated;
}

// `rest`, if any, is what follows in the function: the `else` of an `if` that only returns.
static bool translate_if(Script *script, JsSpan code, JsSpan *rest) {
    ScriptScope *scope = &script->scope;
    const ScriptScope before = *scope;
    JsSpan inside, last;
    if (!js_span_match(&code, "if (", &inside) || js_span_starts(code, "if"))
        return false;
    JsSpan then = js_span_take_until(&code, "else");
    then = js_span_match(&then, "{ $", &last) ? last : then;
    for (JsSpan left = then; rest && js_span_empty(code) && !js_span_empty(left);) {
        last = js_span_take_statement(&left);
        if (js_span_match(&(JsSpan){last.at, left.end}, "return ; $", NULL) ||
            js_span_match(&(JsSpan){last.at, left.end}, "return $", NULL)) {
            then.end = last.at;
            code = *rest;
            rest->at = rest->end;
        }
    }
    scope->store->is_probing = true;
    JsTerm test = js_term_truth(scope->arena, js_expression(scope, inside));
    scope->store->is_probing = false;
    // Where the test is asserted already, the step fails without it.
    bool is_given = test.type && js_span_empty(code) &&
                    table_find(&script->asserted, script_scope_guard(scope, test).text);
    if (!is_given && !script_scope_branch(scope, test, NULL))
        return false;
    const Branch *first = scope->branch;
    return translate_body(script, then, &before, true) &&
           (js_span_empty(code) ||
            (script_scope_branch(scope, js_term_not(scope->arena, test), first) &&
             translate_body(script, code, &before, true)));
}

static bool translate_loop(Script *script, JsSpan code) {
    ScriptScope *scope = &script->scope;
    const ScriptScope before = *scope;
    JsSpan list, inside, element, body = code;
    const bool is_for = js_span_match(&body, "for (", &list) && js_span_take(&list, "let const");
    if (is_for) {
        element = js_span_take_until(&list, "of");
    } else {
        list = js_span_take_until(&code, "forEach");
        if (!js_span_match(&code, "( $", &inside) || js_span_empty(list) ||
            !js_span_is_function(inside, &element, &body) || !slice_is((--list.end)->text, "."))
            return false;
    }
    return script_scope_loop(scope, js_expression(scope, list), element) &&
           translate_body(script, body, &before, is_for);
}

// The plan asserts that nothing in the `try` throws, so the `catch` never runs in a step that
// passes.
static bool translate_try(Script *script, JsSpan code) {
    const ScriptScope before = script->scope;
    JsSpan body, handler;
    if (!js_span_match(&code, "try { catch", &body) ||
        !(js_span_match(&code, "( { $", &handler) || js_span_match(&code, "{ $", &handler)))
        return false;
    while (!js_span_empty(handler) && !js_span_starts(handler, "false fail throw"))
        handler.at++;
    if (js_span_empty(handler))
        import_plan_todo(before.store->plan, &before.store->step->notes,
                         "a script goes on after an error in its try block, where this step fails");
    return translate_body(script, body, &before, true);
}

// Printing checks nothing, unless working out what to print does.
static bool translate_logging(Script *script, JsSpan code) {
    JsSpan inside;
    bool translated = js_span_match(&code, "console .", NULL) &&
                      js_span_take(&code, "log info warn error debug") &&
                      js_span_match(&code, "( $", &inside);
    while (translated && !js_span_empty(inside)) {
        JsSpan item = js_span_take_until(&inside, ","), arguments;
        if (js_span_match(&item, "JSON . stringify ( $", &arguments))
            item = js_span_take_until(&arguments, ",");
        translated = js_expression(&script->scope, item).type;
    }
    return translated;
}

static bool translate_statement(Script *script, JsSpan code, JsSpan *rest) {
    code.end -= slice_is(code.end[-1].text, ";");
    bool is_var = js_span_starts(code, "var"), translated = true;
    if (js_span_take(&code, "var let const")) {
        while (!js_span_empty(code))
            translated &= declare(&script->scope, js_span_take_until(&code, ","), is_var);
        return translated;
    }
    return js_span_empty(code) || translate_test(script, code) ||
           translate_if(script, code, rest) || translate_loop(script, code) ||
           translate_try(script, code) || forget_variable(script, code, "unset") ||
           forget_variable(script, code, "clear") || translate_expectation(script, code) ||
           translate_setter(script, code) || translate_tests_entry(script, code) ||
           translate_assignment(script, code) || translate_logging(script, code);
}

// Nothing is known any longer of what a statement without a translation may have changed.
static void forget_changes(Script *script, JsSpan code) {
    for (JsSpan rest = code; !js_span_empty(rest); rest.at++) {
        forget_variable(script, rest, "set");
        JsSpan before = {rest.at - (rest.at != code.at), rest.at};
        if (js_span_starts(before, ". let const"))
            continue;
        if (js_span_changes_name(rest) || js_span_starts(before, "delete ++ --"))
            script_scope_assign(&script->scope, rest.at->text, UNTRANSLATED);
    }
}

static void translate_block(Script *script, JsSpan block, bool may_return) {
    while (!js_span_empty(block)) {
        JsSpan statement = js_span_take_statement(&block);
        size_t assumptions = script->scope.assumptions.count, lines = script->lines->count;
        if (translate_statement(script, statement, may_return ? &block : NULL))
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
        translate_block(&script, code, true);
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
