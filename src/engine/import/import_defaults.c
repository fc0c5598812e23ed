#include "import/import_defaults.h"

#include "base/vector.h"
#include "import/import_env.h"

// Only these few of the first step's are tried, which keeps the cost linear.
enum { MOST_DEFAULTS = 64 };

typedef VECTOR(ImportStep *) Steps;

static bool is_named(Field header, Slice name) {
    return header.name.len == name.len &&
           (slice_equal(header.name, name) || slice_equal_caseless(header.name, name));
}

static bool has_just(const ImportFields *headers, Field wanted) {
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++) {
        Field header = headers->items[i];
        if (is_named(header, wanted.name) &&
            (count++ || !header.value.data || !slice_equal(header.value, wanted.value)))
            return false;
    }
    return count == 1;
}

static bool may_be_default(const ImportPlan *plan, Field header) {
    return header.value.data && import_env_is_all_read(plan, header.value) &&
           !is_named(header, SLICE("Content-Type")) &&
           !fields_find((Fields){plan->headers.items, plan->headers.count}, header.name).data &&
           !(is_named(header, SLICE("Authorization")) && plan->auth.kind != IMPORT_AUTH_UNSET);
}

static void remove_shared(ImportFields *headers, const Field *shared, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < headers->count; i++) {
        size_t at = 0;
        while (at < count && !is_named(headers->items[i], shared[at].name))
            at++;
        if (at == count)
            headers->items[kept++] = headers->items[i];
    }
    headers->count = kept;
}

// Default credentials go only to the base URL's origin, so any other step keeps what it has.
static bool takes_defaults(const ImportStep *step) {
    return slice_starts_with(step->url, SLICE("/"));
}

static void extract_headers(ImportPlan *plan, const Steps *steps) {
    Field shared[MOST_DEFAULTS];
    size_t count = 0;
    const ImportFields *first = &steps->items[0]->headers;
    for (size_t i = 0; i < first->count && count < MOST_DEFAULTS; i++) {
        if (may_be_default(plan, first->items[i]))
            shared[count++] = first->items[i];
    }
    for (size_t i = 0; i < steps->count; i++) {
        size_t kept = 0;
        for (size_t j = 0; j < count; j++) {
            if (has_just(&steps->items[i]->headers, shared[j]))
                shared[kept++] = shared[j];
        }
        count = kept;
    }
    for (size_t i = 0; count && i < steps->count; i++) {
        if (takes_defaults(steps->items[i]))
            remove_shared(&steps->items[i]->headers, shared, count);
    }
    for (size_t i = 0; i < count; i++)
        IMPORT_PUSH(plan, &plan->headers, shared[i]);
}

static bool is_same_auth(const ImportAuth *a, const ImportAuth *b) {
    return a->kind == b->kind && slice_equal(a->user, b->user) && slice_equal(a->secret, b->secret);
}

static void extract_auth(ImportPlan *plan, const Steps *steps) {
    ImportAuth auth = steps->items[0]->auth;
    bool is_shared = (auth.kind == IMPORT_AUTH_BEARER || auth.kind == IMPORT_AUTH_BASIC) &&
                     import_env_is_all_read(plan, auth.user) &&
                     import_env_is_all_read(plan, auth.secret) &&
                     !import_plan_header(&plan->headers, "Authorization").data;
    for (size_t i = 1; is_shared && i < steps->count; i++)
        is_shared = is_same_auth(&auth, &steps->items[i]->auth);
    for (size_t i = 0; is_shared && i < steps->count; i++) {
        if (takes_defaults(steps->items[i]))
            steps->items[i]->auth = (ImportAuth){0};
    }
    if (is_shared)
        plan->auth = auth;
}

void import_defaults_extract(ImportPlan *plan) {
    Steps steps = {0};
    size_t takers = 0;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        for (size_t j = 0; j < plan->tasks.items[i]->steps.count; j++)
            VECTOR_PUSH(&steps, plan->tasks.items[i]->steps.items[j]);
    }
    for (size_t i = 0; i < steps.count; i++)
        takers += takes_defaults(steps.items[i]);
    if (takers > 1) {
        extract_headers(plan, &steps);
        extract_auth(plan, &steps);
    }
    VECTOR_FREE(&steps);
}
