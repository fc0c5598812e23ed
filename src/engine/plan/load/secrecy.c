#include "plan/load/secrecy.h"

#include "plan/rows/each.h"
#include "secrets/scrubber.h"
#include "secrets/secret_place.h"

static void add_secret(Load *load, Slice name, Slice value) {
    Table *seen = &load->secrets_seen;
    Arena mark = seen->arena;
    Buffer pair = {0};
    buffer_format(&pair, "%zu %.*s", name.len, SLICE_ARG(name));
    buffer_append(&pair, value);
    Slice key = buffer_finish(&pair, &seen->arena);
    if (table_find(seen, key)) {
        arena_rewind(&seen->arena, mark);
        return;
    }
    table_add(seen, key);
    value = arena_copy(load->arena, value);
    VECTOR_PUSH(&load->secrets, (Field){arena_copy(load->arena, name), value});
    table_find_or_add(&load->plan->secret_texts, value);
}

static void add_list(Load *load, Slice name, SecretList *list) {
    for (size_t i = 0; i < list->texts.count; i++)
        add_secret(load, name, list->texts.items[i]);
    secret_list_free(list);
}

void secrecy_add_value(Load *load, Slice name, Value value, size_t min_size) {
    SecretList list = {0};
    secret_list_add_all(&list, value, min_size);
    add_list(load, name, &list);
}

static bool render(Load *load, const EnvTemplate *it, Draws *draws, Value *value, Error *error) {
    SecretList computed = {0};
    const Evaluation evaluation = {.scope = it->scope,
                                   .arena = load->arena,
                                   .now = load->options->origin.now,
                                   .draws = draws,
                                   .secrets = &computed};
    bool rendered = template_value(it->template, &evaluation, value, error);
    add_list(load, it->name, &computed);
    return rendered;
}

bool secrecy_render(Load *load, Slice name, const Template *template, const Scope *scope,
                    Draws *draws, Value *value, Error *error) {
    const EnvTemplate it = {name, template, scope, *draws};
    VECTOR_PUSH(&load->env_templates, it);
    return render(load, &it, draws, value, error);
}

void secrecy_add_header(Load *load, Field header) {
    SecretList list = {0};
    secret_list_add_header(&list, header);
    add_list(load, SLICE(""), &list);
}

// Of `env.admin.token`, only the token is secret.
static void infer_from_env(Load *load, const Use *use) {
    Value value = load->plan->files[use->variable->owner].env;
    for (size_t i = 0; i < use->reference->key_count && value.kind == VALUE_OBJECT; i++)
        value = value_field(value, use->reference->keys[i], &load->scratch);
    secrecy_add_value(load, use->variable->name, value, SECRET_MIN_INFERRED_SIZE);
}

bool secrecy_knows(const Plan *plan, Slice text) {
    return plan->secret_texts.count && table_find(&plan->secret_texts, text);
}

static void add_holders(Plan *plan, Value value) {
    for (size_t i = 0; i < value_child_count(value); i++)
        add_holders(plan, value_child(value, i));
    if (value.secrecy && value_has_text(value))
        table_find_or_add(&plan->secret_texts, value_text(value));
}

// env was rendered before its credentials were known. Rendering it again shows what came of them.
static void follow_through_env(Load *load) {
    for (size_t i = 0; i < load->env_templates.count; i++) {
        EnvTemplate *it = &load->env_templates.items[i];
        Value value;
        if (render(load, it, &it->draws, &value, &(Error){0}))
            add_holders(load->plan, value);
    }
}

void secrecy_infer(Load *load) {
    Uses *uses = &load->credential_uses;
    const size_t declared = load->secrets.count;
    variables_spread(&load->variables, uses, MARK_CREDENTIAL);
    for (size_t i = 0; i < uses->count; i++) {
        const Use *use = &uses->items[i];
        if (i > 0 && use[-1].variable == use->variable && use[-1].reference == use->reference)
            continue;
        if (use->variable->kind == VARIABLE_ENV)
            infer_from_env(load, use);
        if (use->variable->kind == VARIABLE_COLUMN)
            each_hide(load, use);
        for (const Definition *it = use->variable->definitions; it; it = it->earlier) {
            if (it->capture && it->capture->secrecy == SECRECY_NONE)
                it->capture->secrecy = SECRECY_INFERRED;
        }
    }
    if (load->secrets.count > declared)
        follow_through_env(load);
}

void secrecy_scrub_problems(Load *load) {
    Problems *problems = load->problems;
    if (problems->list.count == 0)
        return;
    Scrubber *scrubber = scrubber_new();
    for (size_t i = 0; i < load->secrets.count; i++)
        scrubber_add(scrubber, load->secrets.items[i].name, load->secrets.items[i].value);
    Buffer scrubbed = {0};
    for (size_t i = 0; i < problems->list.count; i++) {
        Slice *message = &problems->list.items[i].message;
        buffer_clear(&scrubbed);
        scrubber_write_text(scrubber, &scrubbed, *message);
        if (!slice_equal(buffer_slice(&scrubbed), *message))
            *message = arena_copy(&problems->arena, buffer_slice(&scrubbed));
    }
    buffer_free(&scrubbed);
    scrubber_free(scrubber);
}
