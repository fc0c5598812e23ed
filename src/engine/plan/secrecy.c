#include "plan/secrecy.h"

#include "plan/each_plan.h"
#include "secrets/credential.h"
#include "secrets/scrubber.h"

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

void secrecy_add_value(Load *load, Slice name, Value value, size_t min_size) {
    bool is_text =
        value.kind == VALUE_STRING || value.kind == VALUE_NUMBER || value.kind == VALUE_BYTES;
    if (is_text && value.len >= min_size)
        add_secret(load, name, value_text(value));
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.len; i++)
        secrecy_add_value(load, name, value.items[i], min_size);
    for (size_t i = 0; value.kind == VALUE_OBJECT && i < value.len; i++)
        secrecy_add_value(load, name, value.members[i].value, min_size);
}

void secrecy_add_header(Load *load, Field header) {
    if (!credential_is_header(header.name))
        return;
    Arena arena = {0};
    secrecy_add_value(load, SLICE(""), credential_list(header, &arena), SECRET_MIN_INFERRED_SIZE);
    arena_free(&arena);
}

void secrecy_add_url(Load *load, Slice url) {
    if (!slice_contains(url, SLICE("@")))
        return;
    Exchange *exchange = exchange_new();
    const RequestDraft draft = {.method = SLICE("GET"), .url = url};
    bool is_built = request_build(exchange, &draft, NULL, &(Error){0});
    for (size_t i = 0; is_built && i < exchange->request.headers.count; i++)
        secrecy_add_header(load, exchange->request.headers.items[i]);
    exchange_release(exchange);
}

// Of `env.admin.token`, only the token is secret.
static void infer_from_env(Load *load, const Use *use) {
    Value value = load->plan->files[use->variable->owner].env;
    for (size_t i = 0; i < use->reference->key_count && value.kind == VALUE_OBJECT; i++)
        value = value_field(value, use->reference->keys[i], &load->scratch);
    secrecy_add_value(load, use->variable->name, value, SECRET_MIN_INFERRED_SIZE);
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
            each_plan_hide(load, use);
        for (const Definition *it = use->variable->definitions; it; it = it->earlier) {
            if (it->capture && it->capture->secrecy == SECRECY_NONE)
                it->capture->secrecy = SECRECY_INFERRED;
        }
    }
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
