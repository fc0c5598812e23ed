#include "import/core/import_secrets.h"

#include "base/encoding.h"
#include "import/core/credential_search.h"
#include "import/core/import_body.h"
#include "import/core/import_text.h"
#include "secrets/scrubber.h"
#include "secrets/secret_name.h"
#include "secrets/secret_place.h"
#include "secrets/secret_search.h"
#include "value/json.h"

typedef enum {
    ROLE_VALUE,  // under its name, where it has one
    ROLE_NUMBER, // in JSON, under its name
    ROLE_HEADER,
    ROLE_CREDENTIAL, // a secret part of `auth`
    ROLE_URL,
    ROLE_BODY, // a text that is neither of the next two
    ROLE_JSON_BODY,
    ROLE_FORM_BODY,
    ROLE_EXPRESSION,
    ROLE_COMMENT,
} TextRole;

typedef struct ImportVisitor {
    // Returns the text to stand in its place. An expression that comes back empty becomes a TODO.
    Slice (*visit)(struct ImportVisitor *visitor, TextRole role, Slice name, Slice text);
    ImportPlan *plan;
} ImportVisitor;

// Start with `(SecretVariables){.plan = plan}`.
typedef struct {
    ImportPlan *plan;
    Table variables;     // by value
    SecretSearch search; // of those that are long enough to be known elsewhere
} SecretVariables;

// Visits every text of an imported plan.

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

static Value walk_value(ImportVisitor *visitor, Slice key, Value value) {
    if (value_has_text(value)) {
        Slice text = value_text(value);
        walk_text(visitor, value.kind == VALUE_NUMBER ? ROLE_NUMBER : ROLE_VALUE, key, &text);
        return text.data == value.text && text.len == value.len ? value : value_string(text);
    }
    Arena *arena = &visitor->plan->arena;
    Value *items = NULL;
    Member *members = NULL;
    for (size_t i = 0; i < value_child_count(value); i++) {
        Value old = value_child(value, i);
        Value new = walk_value(visitor, value.kind == VALUE_LIST ? key : value.members[i].key, old);
        if (old.kind < VALUE_NUMBER || (new.text == old.text &&new.len == old.len))
            continue;
        if (value.kind == VALUE_LIST) {
            items = items ? items : ARENA_COPY_ARRAY(arena, value.items, value.len);
            items[i] = new;
        } else {
            members = members ? members : ARENA_COPY_ARRAY(arena, value.members, value.len);
            members[i].value = new;
        }
    }
    return items     ? value_list(items, value.len)
           : members ? value_object(arena, members, value.len)
                     : value;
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
    step->extras = walk_value(visitor, SLICE(""), step->extras);
    walk_checks(visitor, step, &step->assertions);
    walk_checks(visitor, step, &step->results);
    walk_text(visitor, ROLE_COMMENT, SLICE(""), &step->name);
    walk_notes(visitor, &step->notes);
}

// The values of variables that are hidden are left out.
static void import_walk(ImportVisitor *visitor) {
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

// The credentials that an import has met, each with the secret variable that stands for it.

// Only has the value searched for.
static void secret_variables_watch(SecretVariables *secrets, Slice name, Slice value) {
    if (value.len >= SECRET_MIN_INFERRED_SIZE)
        secret_search_add(&secrets->search, name, value);
}

static void keep(SecretVariables *secrets, Slice value, ImportVariable *variable) {
    variable->secret = value;
    if (!table_find(&secrets->variables, value))
        table_add(&secrets->variables, value)->pointer = variable;
    secret_variables_watch(secrets, variable->name, value);
}

static Slice hide_literal(SecretVariables *secrets, Slice name, Slice value) {
    const TableSlot *slot = table_find(&secrets->variables, value);
    ImportVariable *variable = slot ? slot->pointer : NULL;
    if (!variable) {
        bool has_prefix = slice_starts_with_caseless(name, SLICE("x-"));
        variable = import_env_add(secrets->plan, slice_skip(name, has_prefix ? 2 : 0), (Value){0});
        keep(secrets, value, variable);
    }
    return variable->text;
}

static Slice secret_variables_hide(SecretVariables *secrets, Slice name, Slice text);

static void secret_variables_hide_variable(SecretVariables *secrets, ImportVariable *variable) {
    Value value = variable->value;
    bool is_text = value_has_text(value);
    // Taking the value away first ends any loop of variables that read each other.
    variable->value = (Value){0};
    if (is_text && !variable->secret_ref.len &&
        !import_text_is_literal(secrets->plan, value_text(value))) {
        variable->value =
            value_string(secret_variables_hide(secrets, variable->name, value_text(value)));
        return;
    }
    import_env_hide(secrets->plan, variable);
    if (is_text)
        keep(secrets, value_text(value), variable);
}

// The text with a secret variable in place of its literal bytes. Variables that it reads become
// secrets too. Equal values share a variable, which is named after the first `name`.
static Slice secret_variables_hide(SecretVariables *secrets, Slice name, Slice text) {
    ImportPlan *plan = secrets->plan;
    if (import_text_is_literal(plan, text))
        return text.len ? hide_literal(secrets, name, text) : text;
    Buffer out = {0};
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        bool is_glue = piece.literal.len < SECRET_MIN_INFERRED_SIZE;
        buffer_append(&out, is_glue ? piece.literal : hide_literal(secrets, name, piece.literal));
        if (piece.expression.len)
            buffer_append(&out, import_text_template(plan, piece.expression));
        for (ImportVariable *read; (read = import_env_next_read(plan, &piece.expression));)
            secret_variables_hide_variable(secrets, read);
    }
    return buffer_finish(&out, &plan->arena);
}

static void secret_variables_free(SecretVariables *secrets) {
    table_free(&secrets->variables);
    secret_search_free(&secrets->search);
}

enum { MOST_SEPARATE_COOKIES = 3 };

typedef struct {
    ImportVisitor visitor;
    SecretVariables secrets;
    Scrubber *known; // or NULL
    Masks masks;
    Unescaped scratch;
} Hider;

// Whether encoding it again gives the same bytes.
static bool decode_percent(ImportPlan *plan, Slice span, SpaceEncoding space, Slice *decoded) {
    Buffer again = {0};
    *decoded = encoding_decode_percent(span, space, &plan->arena);
    encoding_write_percent(&again, *decoded, space);
    bool is_same = slice_equal(buffer_slice(&again), span);
    buffer_free(&again);
    return is_same;
}

// A URL's template encodes its value, so the variable holds the decoded one where that gives the
// same bytes.
static Slice hide_in_url(Hider *hider, Slice name, Slice span) {
    ImportPlan *plan = hider->secrets.plan;
    Slice decoded;
    bool is_same = decode_percent(plan, span, SPACE_AS_PERCENT, &decoded);
    if (is_same || !import_text_is_literal(plan, span))
        return secret_variables_hide(&hider->secrets, name, is_same ? decoded : span);
    secret_variables_watch(&hider->secrets, name, decoded);
    return import_text_wrap(plan, secret_variables_hide(&hider->secrets, name, span), "raw");
}

static bool decode_json(ImportPlan *plan, Slice span, Slice *decoded) {
    Value string;
    Slice quoted = arena_format(&plan->arena, "\"%.*s\"", SLICE_ARG(span));
    if (!json_parse(quoted, &plan->arena, &string, &(Error){0}))
        return false;
    *decoded = value_text(string);
    return true;
}

// The variable holds the credential itself, and the plan escapes it as the body needs.
static Slice hide_in_body(Hider *hider, TextRole role, Slice name, Slice span) {
    ImportPlan *plan = hider->secrets.plan;
    bool is_json = role == ROLE_JSON_BODY;
    Slice decoded;
    if (!import_text_is_literal(plan, span) ||
        !(is_json ? decode_json(plan, span, &decoded)
                  : decode_percent(plan, span, SPACE_AS_PLUS, &decoded)))
        return secret_variables_hide(&hider->secrets, name, span);
    return import_text_wrap(plan, secret_variables_hide(&hider->secrets, name, decoded),
                            is_json ? "jsonEscape" : "urlEncode");
}

// Empty unless the span is the whole of a string.
static Slice hide_in_expression(Hider *hider, Slice name, Slice text, Mask *mask) {
    if (!mask->start || mask->end == text.len || !strchr("\"'", text.data[mask->end]) ||
        text.data[mask->start - 1] != text.data[mask->end])
        return SLICE("");
    Slice span = {text.data + mask->start, mask->end - mask->start};
    *mask = (Mask){mask->start - 1, mask->end + 1, mask->name};
    return import_text_sole_expression(hider->secrets.plan,
                                       secret_variables_hide(&hider->secrets, name, span));
}

static Slice hide_in_comment(Hider *hider, Slice name, Slice span) {
    const TableSlot *known = table_find(&hider->secrets.variables, span);
    if (known)
        return ((const ImportVariable *)known->pointer)->text;
    if (import_text_sole_expression(hider->secrets.plan, span).len)
        return span;
    secret_variables_watch(&hider->secrets, name, span);
    return SLICE("«secret»");
}

static Slice hide_span(Hider *hider, TextRole role, Slice text, Mask *mask) {
    Slice name =
        *mask->name ? slice_of(mask->name) : credential_search_name_before(text, mask->start);
    name = name.len ? name : SLICE("secret");
    Slice span = {text.data + mask->start, mask->end - mask->start};
    if (role == ROLE_EXPRESSION)
        return hide_in_expression(hider, name, text, mask);
    if (role == ROLE_COMMENT)
        return hide_in_comment(hider, name, span);
    if (role == ROLE_JSON_BODY || role == ROLE_FORM_BODY)
        return hide_in_body(hider, role, name, span);
    return role == ROLE_URL ? hide_in_url(hider, name, span)
                            : secret_variables_hide(&hider->secrets, name, span);
}

static Slice hide_masks(Hider *hider, TextRole role, Slice text) {
    Masks *masks = &hider->masks;
    if (!masks->count)
        return text;
    masks_sort(masks);
    Buffer out = {0};
    size_t written = 0;
    bool is_whole = true;
    for (size_t i = 0; i < masks->count;) {
        Mask mask = masks->items[i];
        for (; i < masks->count && masks->items[i].start < mask.end; i++)
            mask.end = masks->items[i].end > mask.end ? masks->items[i].end : mask.end;
        Slice hidden = hide_span(hider, role, text, &mask);
        is_whole &= hidden.len > 0;
        buffer_append(&out, slice_skip(slice_take(text, mask.start), written));
        buffer_append(&out, hidden);
        written = mask.end;
    }
    buffer_append(&out, slice_skip(text, written));
    masks->count = 0;
    Slice result = buffer_finish(&out, &hider->secrets.plan->arena);
    return is_whole ? result : SLICE("");
}

static Slice cookie_name(Slice header, Slice value) {
    Slice before = slice_after_last(slice_take(header, (size_t)(value.data - header.data)), ';');
    return slice_trim(slice_split(&before, '='));
}

// A browser's many cookies are easier to set as one variable.
static bool is_cookie_jar(Hider *hider, Field header) {
    if (credential_layout(header.name) != CREDENTIAL_COOKIES)
        return false;
    if (table_find(&hider->secrets.variables, header.value))
        return true;
    size_t count = 0;
    for (Slice rest = header.value; rest.len; count++)
        slice_split(&rest, ';');
    if (count <= MOST_SEPARATE_COOKIES ||
        !import_text_is_literal(hider->secrets.plan, header.value))
        return false;
    for (Slice rest = header.value; rest.len;) {
        Slice value = credential_next(CREDENTIAL_COOKIES, &rest);
        secret_variables_watch(&hider->secrets, cookie_name(header.value, value), value);
    }
    return true;
}

static Slice hide_in_header(Hider *hider, Field header) {
    if (is_cookie_jar(hider, header))
        return secret_variables_hide(&hider->secrets, header.name, header.value);
    CredentialLayout layout = credential_layout(header.name);
    Buffer out = {0};
    const char *written = header.value.data;
    for (Slice rest = header.value; rest.len;) {
        Slice value = credential_next(layout, &rest);
        Slice name = layout == CREDENTIAL_COOKIES ? cookie_name(header.value, value) : SLICE("");
        buffer_append(&out, (Slice){written, (size_t)(value.data - written)});
        buffer_append(&out,
                      secret_variables_hide(&hider->secrets, name.len ? name : header.name, value));
        written = value.data + value.len;
    }
    buffer_append(&out, slice_skip(header.value, (size_t)(written - header.value.data)));
    return buffer_finish(&out, &hider->secrets.plan->arena);
}

static Slice hide_number(Hider *hider, Slice name, Slice digits) {
    return import_text_wrap(hider->secrets.plan,
                            secret_variables_hide(&hider->secrets, name, digits), "number");
}

static Slice hide_by_place(ImportVisitor *visitor, TextRole role, Slice name, Slice text) {
    Hider *hider = CONTAINER_OF(visitor, Hider, visitor);
    if (role == ROLE_NUMBER)
        return secret_name_fits_number(text) && secret_name_is(name)
                   ? hide_number(hider, name, text)
                   : text;
    if (role == ROLE_HEADER && credential_layout(name) != CREDENTIAL_NONE)
        return hide_in_header(hider, (Field){name, text});
    if (role == ROLE_CREDENTIAL || secret_name_is(name))
        return secret_variables_hide(&hider->secrets, name, text);
    if (role != ROLE_EXPRESSION)
        secret_place_find(text, role == ROLE_URL ? PLACES_IN_FORM : PLACES_IN_TEXT, &hider->scratch,
                          &hider->masks);
    credential_search_find(text, role == ROLE_COMMENT, &hider->masks);
    return hide_masks(hider, role, text);
}

static Slice hide_by_value(ImportVisitor *visitor, TextRole role, Slice name, Slice text) {
    Hider *hider = CONTAINER_OF(visitor, Hider, visitor);
    if (role == ROLE_NUMBER)
        return text.len >= SECRET_MIN_INFERRED_SIZE &&
                       (table_find(&hider->secrets.variables, text) ||
                        (hider->known && scrubber_find_known(hider->known, text)->count))
                   ? hide_number(hider, name, text)
                   : text;
    for (Slice rest = text; rest.len;) {
        Slice literal = import_text_next(visitor->plan, &rest).literal;
        size_t first = hider->masks.count, offset = (size_t)(literal.data - text.data);
        secret_search_run(&hider->secrets.search, literal, false, &hider->masks);
        const Masks *known = hider->known ? scrubber_find_known(hider->known, literal) : NULL;
        for (size_t i = 0; known && i < known->count; i++)
            masks_add(&hider->masks, known->items[i]);
        for (size_t i = first; i < hider->masks.count; i++) {
            hider->masks.items[i].start += offset;
            hider->masks.items[i].end += offset;
        }
    }
    return hide_masks(hider, role, text);
}

static void watch_issued(Hider *hider, Field issued) {
    secret_place_find_in_header(issued.value, issued.name, issued.value, &hider->masks);
    if (!issued.name.len)
        credential_search_find(issued.value, false, &hider->masks);
    for (size_t i = 0; i < hider->masks.count; i++) {
        Mask mask = hider->masks.items[i];
        Slice value = {issued.value.data + mask.start, mask.end - mask.start};
        secret_variables_watch(&hider->secrets,
                               issued.name.len
                                   ? cookie_name(issued.value, value)
                                   : credential_search_name_before(issued.value, mask.start),
                               value);
    }
    hider->masks.count = 0;
}

void import_secrets_hide(ImportPlan *plan, Scrubber *known) {
    Hider hider = {.visitor = {hide_by_place, plan}, .secrets = {.plan = plan}, .known = known};
    for (size_t i = 0, count = plan->env.count; i < count; i++) {
        ImportVariable *variable = plan->env.items[i];
        bool is_scalar = value_has_text(variable->value);
        if (variable->secret_ref.len || (is_scalar && secret_name_is(variable->name)))
            secret_variables_hide_variable(&hider.secrets, variable);
    }
    import_walk(&hider.visitor);
    for (size_t i = 0; i < plan->issued.count; i++)
        watch_issued(&hider, plan->issued.items[i]);
    hider.visitor.visit = hide_by_value;
    if (hider.secrets.search.set.longest || known)
        import_walk(&hider.visitor);
    VECTOR_FREE(&hider.masks);
    escape_free(&hider.scratch);
    secret_variables_free(&hider.secrets);
}
