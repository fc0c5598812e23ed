#include "run/rerun/fingerprint.h"

#include "check/findings.h"
#include "value/json.h"
#include "value/object.h"

typedef struct {
    Value env;
    uint64_t hash;
    Buffer scratch;
} Hasher;

static void add_text(Hasher *hasher, Slice text) {
    hasher->hash = slice_hash(text, hasher->hash);
}

static void add_number(Hasher *hasher, uint64_t number) {
    add_text(hasher, (Slice){(const char *)&number, sizeof number});
}

static void add_value(Hasher *hasher, Value value) {
    buffer_clear(&hasher->scratch);
    json_write(&hasher->scratch, value);
    add_text(hasher, buffer_slice(&hasher->scratch));
}

static void add_expr(Hasher *hasher, const Expr *expr) {
    if (!expr)
        return;
    const ExprFacts *facts = expr_facts(expr);
    add_text(hasher, facts->source);
    add_number(hasher, facts->files_digest);
    for (size_t i = 0; i < facts->reference_count; i++) {
        const Reference *read = &facts->references[i];
        if (read->name != NAME_ENV)
            continue;
        const Member *member = read->key_count ? object_find(hasher->env, read->keys[0]) : NULL;
        add_value(hasher, member ? member->value : hasher->env);
    }
}

static void add_template(Hasher *hasher, const Template *template) {
    add_number(hasher, template ? template->part_count + 1 : 0);
    for (size_t i = 0; template && i < template->part_count; i++) {
        add_text(hasher, template->parts[i].literal);
        add_expr(hasher, template->parts[i].expr);
    }
}

static void add_fields(Hasher *hasher, FieldPlans fields) {
    add_number(hasher, fields.count);
    for (size_t i = 0; i < fields.count; i++) {
        add_text(hasher, fields.items[i].name);
        add_template(hasher, fields.items[i].value);
        const AuthPlan *auth = fields.items[i].auth;
        add_number(hasher, auth ? auth->kind + 1 : 0);
        for (size_t part = 0; auth && part < AUTH_MAX_PARTS; part++)
            add_template(hasher, auth->parts[part]);
    }
}

static void add_body(Hasher *hasher, const BodyPlan *body) {
    add_number(hasher, body->kind);
    add_template(hasher, body->text);
    for (size_t i = 0; i < body->json_count; i++) {
        add_text(hasher, body->json[i].text);
        add_template(hasher, body->json[i].value);
    }
    add_fields(hasher, body->fields);
    for (const Upload *file = body->uploads; file < body->uploads + body->upload_count; file++) {
        add_text(hasher, file->field);
        add_text(hasher, file->filename);
        add_text(hasher, file->content_type);
        add_text(hasher, file->sha256);
    }
}

static void add_origins(Hasher *hasher, const RequestPlan *request) {
    add_number(hasher, request->origins->known->digest);
    for (size_t i = 0; i < request->origins->late_count; i++)
        add_template(hasher, request->origins->late[i]);
    for (size_t i = 0; i < request->headers.count; i++)
        add_number(hasher, request->headers.items[i].role);
}

static void add_request(Hasher *hasher, const RequestPlan *request) {
    add_text(hasher, request->method);
    add_template(hasher, request->base_url);
    add_template(hasher, request->url);
    add_fields(hasher, request->query);
    add_fields(hasher, request->headers);
    add_number(hasher, request->follow_redirects);
    if (request->origins)
        add_origins(hasher, request);
    if (request->body)
        add_body(hasher, request->body);
}

static void add_assertions(Hasher *hasher, Assertions assertions) {
    add_number(hasher, assertions.count);
    for (size_t i = 0; i < assertions.count; i++)
        add_expr(hasher, assertions.items[i].expr);
}

static void add_todos(Hasher *hasher, const Step *step) {
    for (size_t i = 0; i < step->todo_count; i++)
        add_text(hasher, step->todos[i].text);
}

static void add_control(Hasher *hasher, Assertion control) {
    add_number(hasher, control.expr != NULL);
    add_expr(hasher, control.expr);
}

static void add_contract(Hasher *hasher, const PlanContract *contract) {
    if (contract)
        add_number(hasher, contract->digest + contract->number);
}

static void add_sending(Hasher *hasher, const Step *step) {
    const int64_t settings[] = {
        step->mode,           step->count,       step->timeout,          step->interval,
        step->retry.attempts, step->retry.delay, step->retry.on_connect, step->retry.on_5xx};
    add_text(hasher, (Slice){(const char *)settings, sizeof settings});
    add_request(hasher, &step->request);
    add_assertions(hasher, step->until);
    add_control(hasher, step->over);
    add_control(hasher, step->condition);
    for (size_t i = 0; i < step->capture_count; i++) {
        add_text(hasher, step->captures[i].name);
        add_number(hasher, step->captures[i].secrecy);
        add_expr(hasher, step->captures[i].expr);
    }
}

static void add_row(Hasher *hasher, const RowSet *set, uint32_t row) {
    Arena arena = {0};
    add_value(hasher, value_force(row_set_written(set, row, &arena), &arena));
    for (uint32_t i = 0; !set->table && i < set->rows[row].hole_count; i++)
        add_template(hasher, set->rows[row].holes[i].template);
    arena_free(&arena);
}

Fingerprint fingerprint_task(const Plan *plan, uint32_t task, uint64_t seed) {
    const Task *planned = &plan->tasks[task];
    Hasher requests = {.env = plan->files[planned->file].env, .hash = seed};
    Hasher checks = requests;
    if (planned->is_join)
        add_number(&requests, planned->need_count);
    else if (planned->rows)
        add_row(&requests, planned->rows, planned->row);
    add_number(&requests, planned->cookies);
    add_text(&requests, planned->cookies_from);
    add_number(&requests, planned->always);
    add_control(&requests, planned->when);
    for (uint32_t i = 0; i < planned->hold_count; i++)
        add_text(&requests, plan->holds[planned->holds[i]]);
    for (uint32_t i = 0; i < planned->step_count; i++) {
        add_sending(&requests, &planned->steps[i]);
        add_assertions(&checks, planned->steps[i].asserts);
        add_todos(&checks, &planned->steps[i]);
        add_contract(&checks, findings_contract(plan, task, &planned->steps[i]));
    }
    buffer_free(&requests.scratch);
    buffer_free(&checks.scratch);
    return (Fingerprint){requests.hash, checks.hash};
}
