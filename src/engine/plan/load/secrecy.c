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
    VECTOR_PUSH(&load->secrets,
                (Field){arena_copy(load->arena, name), arena_copy(load->arena, value)});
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

bool secrecy_render(Load *load, Slice name, const Template *template, Evaluation evaluation,
                    Value *value, Error *error) {
    SecretList computed = {0};
    evaluation.secrets = &computed;
    bool rendered = template_value(template, &evaluation, value, error);
    add_list(load, name, &computed);
    return rendered;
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

static int compare_secrets(const void *left, const void *right) {
    const Field *a = *(const Field *const *)left, *b = *(const Field *const *)right;
    int order = slice_compare(a->value, b->value);
    return order ? order : (a > b) - (a < b);
}

// By value, and else as they came, since a secret is shown by its first name.
static void sort_secrets(Load *load) {
    size_t count = load->secrets.count;
    if (count < 2)
        return;
    Arena arena = {0};
    const Field *copy = ARENA_COPY_ARRAY(&arena, load->secrets.items, count);
    const Field **order = ARENA_ARRAY(&arena, const Field *, count);
    for (size_t i = 0; i < count; i++)
        order[i] = &copy[i];
    qsort((void *)order, count, sizeof *order, compare_secrets);
    for (size_t i = 0; i < count; i++)
        load->secrets.items[i] = *order[i];
    arena_free(&arena);
}

static int compare_with_value(const void *text, const void *secret) {
    return slice_compare(*(const Slice *)text, ((const Field *)secret)->value);
}

bool secrecy_knows(const Plan *plan, Slice text) {
    return plan->secrets.count && bsearch(&text, plan->secrets.items, plan->secrets.count,
                                          sizeof(Field), compare_with_value);
}

void secrecy_infer(Load *load) {
    Uses *uses = &load->credential_uses;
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
    sort_secrets(load);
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
