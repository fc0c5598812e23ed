#include "import/import_walk.h"

#include "import/import_body.h"

static void walk_text(ImportVisitor *visitor, TextRole role, Slice name, Slice *text) {
    if (text->len)
        *text = visitor->visit(visitor, role, name, *text);
}

static void walk_notes(ImportVisitor *visitor, ImportNotes *notes) {
    for (size_t i = 0; i < notes->count; i++)
        walk_text(visitor, ROLE_COMMENT, SLICE(""), &notes->items[i].text);
}

static void walk_fields(ImportVisitor *visitor, TextRole role, ImportFields *fields) {
    for (size_t i = 0; i < fields->count; i++)
        walk_text(visitor, role, fields->items[i].name, &fields->items[i].value);
}

static Value walk_value(ImportVisitor *visitor, Slice key, Value value);

static bool is_same(Value a, Value b) {
    return a.kind < VALUE_NUMBER || (a.text == b.text && a.len == b.len);
}

static Value walk_list(ImportVisitor *visitor, Slice key, Value list) {
    Value *copy = NULL;
    for (size_t i = 0; i < list.len; i++) {
        Value item = walk_value(visitor, key, list.items[i]);
        if (!copy && !is_same(item, list.items[i]))
            copy = ARENA_COPY_ARRAY(&visitor->plan->arena, list.items, list.len);
        if (copy)
            copy[i] = item;
    }
    return copy ? value_list(copy, list.len) : list;
}

static Value walk_object(ImportVisitor *visitor, Value object) {
    Member *copy = NULL;
    for (size_t i = 0; i < object.len; i++) {
        Value value = walk_value(visitor, object.members[i].key, object.members[i].value);
        if (!copy && !is_same(value, object.members[i].value))
            copy = ARENA_COPY_ARRAY(&visitor->plan->arena, object.members, object.len);
        if (copy)
            copy[i].value = value;
    }
    return copy ? value_object(&visitor->plan->arena, copy, object.len) : object;
}

static Value walk_value(ImportVisitor *visitor, Slice key, Value value) {
    if (value.kind == VALUE_LIST)
        return walk_list(visitor, key, value);
    if (value.kind == VALUE_OBJECT)
        return walk_object(visitor, value);
    if (value.kind != VALUE_STRING && value.kind != VALUE_NUMBER)
        return value;
    Slice text = value_text(value);
    walk_text(visitor, value.kind == VALUE_NUMBER ? ROLE_NUMBER : ROLE_VALUE, key, &text);
    return text.data == value.text && text.len == value.len ? value : value_string(text);
}

// Many APIs take their key as the user, beside an empty password or a fixed one.
static bool is_key(const ImportAuth *auth) {
    enum { SHORTEST_KEY = 32 };
    return !auth->secret.len ||
           (auth->user.len >= SHORTEST_KEY && !slice_contains(auth->user, SLICE("@")));
}

static void walk_auth(ImportVisitor *visitor, ImportAuth *auth) {
    if (auth->kind == IMPORT_AUTH_BEARER) {
        walk_text(visitor, ROLE_CREDENTIAL, SLICE("token"), &auth->secret);
    } else if (auth->kind == IMPORT_AUTH_BASIC) {
        walk_text(visitor, is_key(auth) ? ROLE_CREDENTIAL : ROLE_VALUE,
                  is_key(auth) ? SLICE("apiKey") : SLICE("user"), &auth->user);
        walk_text(visitor, ROLE_CREDENTIAL, SLICE("password"), &auth->secret);
    } else if (auth->kind == IMPORT_AUTH_AWS) {
        walk_text(visitor, ROLE_CREDENTIAL, SLICE("awsAccessKeyId"), &auth->user);
        walk_text(visitor, ROLE_CREDENTIAL, SLICE("awsSecretAccessKey"), &auth->secret);
        walk_text(visitor, ROLE_CREDENTIAL, SLICE("awsSessionToken"), &auth->token);
    }
}

static void walk_checks(ImportVisitor *visitor, ImportStep *step, ImportChecks *checks) {
    for (ImportCheck *check = checks->items; check && check < checks->items + checks->count;
         check++) {
        Slice expression = check->expression;
        walk_text(visitor, ROLE_EXPRESSION, SLICE(""), &check->expression);
        if (check->name.len && !check->expression.len)
            check->expression = expression; // other tasks may read the result
        if (expression.len && !check->expression.len)
            import_plan_loss(visitor->plan, step, "this check held a credential: %.*s",
                             SLICE_ARG(expression));
    }
}

static TextRole role_of_body(const ImportPlan *plan, const ImportStep *step) {
    ImportBodyKind kind = import_body_declared_kind(plan, step);
    return kind == IMPORT_BODY_JSON   ? ROLE_JSON_BODY
           : kind == IMPORT_BODY_FORM ? ROLE_FORM_BODY
                                      : ROLE_BODY;
}

static void walk_step(ImportVisitor *visitor, ImportStep *step) {
    walk_auth(visitor, &step->auth);
    walk_fields(visitor, ROLE_HEADER, &step->headers);
    walk_text(visitor, ROLE_URL, SLICE(""), &step->url);
    walk_fields(visitor, ROLE_VALUE, &step->query);
    walk_fields(visitor, ROLE_VALUE, &step->body.fields);
    if (step->body.kind == IMPORT_BODY_TEXT)
        walk_text(visitor, role_of_body(visitor->plan, step), SLICE(""), &step->body.text);
    step->body.json = walk_value(visitor, SLICE(""), step->body.json);
    walk_checks(visitor, step, &step->assertions);
    walk_checks(visitor, step, &step->results);
    walk_text(visitor, ROLE_COMMENT, SLICE(""), &step->name);
    walk_notes(visitor, &step->notes);
}

void import_walk(ImportVisitor *visitor) {
    ImportPlan *plan = visitor->plan;
    walk_auth(visitor, &plan->auth);
    walk_fields(visitor, ROLE_HEADER, &plan->headers);
    walk_text(visitor, ROLE_URL, SLICE(""), &plan->base_url);
    for (size_t i = 0; i < plan->tasks.count; i++) {
        ImportTask *task = plan->tasks.items[i];
        for (size_t j = 0; j < task->steps.count; j++)
            walk_step(visitor, task->steps.items[j]);
        walk_notes(visitor, &task->notes);
    }
    for (size_t i = 0; i < plan->env.count; i++) {
        ImportVariable *variable = plan->env.items[i];
        if (!variable->secret_ref.len)
            variable->value = walk_value(visitor, SLICE(""), variable->value);
        walk_text(visitor, ROLE_COMMENT, SLICE(""), &variable->missing);
        walk_notes(visitor, &variable->notes);
    }
    walk_notes(visitor, &plan->notes);
}
