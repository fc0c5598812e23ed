#include "import/import_secrets.h"

#include "base/encoding.h"
#include "import/credential_name.h"
#include "import/import_text.h"
#include "import/import_vault.h"
#include "import/import_walk.h"
#include "secrets/credential.h"
#include "secrets/scrubber.h"
#include "secrets/secret_place.h"
#include "value/json.h"

enum { MOST_SEPARATE_COOKIES = 3 };

typedef struct {
    ImportVisitor visitor;
    ImportVault vault;
    Masks masks;
    Unescaped scratch;
} Hider;

// Whether encoding it again gives the same bytes.
static bool decode_percent(ImportPlan *plan, Slice span, SpaceEncoding space, Slice *decoded) {
    Buffer bytes = {0}, again = {0};
    encoding_read_percent(&bytes, span, space);
    *decoded = buffer_finish(&bytes, &plan->arena);
    encoding_write_percent(&again, *decoded, space);
    bool is_same = slice_equal(buffer_slice(&again), span);
    buffer_free(&again);
    return is_same;
}

// A URL's template encodes its value, so the variable holds the decoded one where that gives the
// same bytes.
static Slice hide_in_url(Hider *hider, Slice name, Slice span) {
    ImportPlan *plan = hider->vault.plan;
    Slice decoded;
    bool is_same = decode_percent(plan, span, SPACE_AS_PERCENT, &decoded);
    if (is_same || !import_text_is_literal(plan, span))
        return import_vault_hide(&hider->vault, name, is_same ? decoded : span);
    import_vault_watch(&hider->vault, name, decoded);
    return import_text_wrap(plan, import_vault_hide(&hider->vault, name, span), "raw");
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
    ImportPlan *plan = hider->vault.plan;
    bool is_json = role == ROLE_JSON_BODY;
    Slice decoded;
    if (!import_text_is_literal(plan, span) ||
        !(is_json ? decode_json(plan, span, &decoded)
                  : decode_percent(plan, span, SPACE_AS_PLUS, &decoded)))
        return import_vault_hide(&hider->vault, name, span);
    return import_text_wrap(plan, import_vault_hide(&hider->vault, name, decoded),
                            is_json ? "jsonEscape" : "urlEncode");
}

// Empty unless the span is the whole of a string.
static Slice hide_in_expression(Hider *hider, Slice name, Slice text, Mask *mask) {
    if (!mask->start || mask->end == text.len || !strchr("\"'", text.data[mask->end]) ||
        text.data[mask->start - 1] != text.data[mask->end])
        return SLICE("");
    Slice span = {text.data + mask->start, mask->end - mask->start};
    *mask = (Mask){mask->start - 1, mask->end + 1, mask->name};
    return import_text_sole_expression(hider->vault.plan,
                                       import_vault_hide(&hider->vault, name, span));
}

static Slice hide_in_comment(Hider *hider, Slice name, Slice span) {
    const TableSlot *known = table_find(&hider->vault.variables, span);
    if (known)
        return ((const ImportVariable *)known->pointer)->text;
    if (import_text_sole_expression(hider->vault.plan, span).len)
        return span;
    import_vault_watch(&hider->vault, name, span);
    return SLICE("«secret»");
}

static Slice hide_span(Hider *hider, TextRole role, Slice text, Mask *mask) {
    Slice name = *mask->name ? slice_of(mask->name) : credential_name_before(text, mask->start);
    name = name.len ? name : SLICE("secret");
    Slice span = {text.data + mask->start, mask->end - mask->start};
    if (role == ROLE_EXPRESSION)
        return hide_in_expression(hider, name, text, mask);
    if (role == ROLE_COMMENT)
        return hide_in_comment(hider, name, span);
    if (role == ROLE_JSON_BODY || role == ROLE_FORM_BODY)
        return hide_in_body(hider, role, name, span);
    return role == ROLE_URL ? hide_in_url(hider, name, span)
                            : import_vault_hide(&hider->vault, name, span);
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
    Slice result = buffer_finish(&out, &hider->vault.plan->arena);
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
    if (table_find(&hider->vault.variables, header.value))
        return true;
    size_t count = 0;
    for (Slice rest = header.value; rest.len; count++)
        slice_split(&rest, ';');
    if (count <= MOST_SEPARATE_COOKIES || !import_text_is_literal(hider->vault.plan, header.value))
        return false;
    for (Slice rest = header.value; rest.len;) {
        Slice value = credential_next(CREDENTIAL_COOKIES, &rest);
        import_vault_watch(&hider->vault, cookie_name(header.value, value), value);
    }
    return true;
}

static Slice hide_in_header(Hider *hider, Field header) {
    if (is_cookie_jar(hider, header))
        return import_vault_hide(&hider->vault, header.name, header.value);
    CredentialLayout layout = credential_layout(header.name);
    Buffer out = {0};
    const char *written = header.value.data;
    for (Slice rest = header.value; rest.len;) {
        Slice value = credential_next(layout, &rest);
        Slice name = layout == CREDENTIAL_COOKIES ? cookie_name(header.value, value) : SLICE("");
        buffer_append(&out, (Slice){written, (size_t)(value.data - written)});
        buffer_append(&out, import_vault_hide(&hider->vault, name.len ? name : header.name, value));
        written = value.data + value.len;
    }
    buffer_append(&out, slice_skip(header.value, (size_t)(written - header.value.data)));
    return buffer_finish(&out, &hider->vault.plan->arena);
}

static Slice hide_number(Hider *hider, Slice name, Slice digits) {
    return import_text_wrap(hider->vault.plan, import_vault_hide(&hider->vault, name, digits),
                            "number");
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
        return import_vault_hide(&hider->vault, name, text);
    if (role != ROLE_EXPRESSION)
        secret_place_find(text, role == ROLE_URL ? PLACES_IN_FORM : PLACES_IN_TEXT, &hider->scratch,
                          &hider->masks);
    credential_name_find(text, role == ROLE_COMMENT, &hider->masks);
    return hide_masks(hider, role, text);
}

static Slice hide_by_value(ImportVisitor *visitor, TextRole role, Slice name, Slice text) {
    Hider *hider = CONTAINER_OF(visitor, Hider, visitor);
    if (role == ROLE_NUMBER)
        return text.len >= SECRET_MIN_INFERRED_SIZE && table_find(&hider->vault.variables, text)
                   ? hide_number(hider, name, text)
                   : text;
    for (Slice rest = text; rest.len >= SECRET_MIN_INFERRED_SIZE;) {
        Slice literal = import_text_next(visitor->plan, &rest).literal;
        size_t first = hider->masks.count, offset = (size_t)(literal.data - text.data);
        secret_search_run(&hider->vault.search, literal, false, &hider->masks);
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
        credential_name_find(issued.value, false, &hider->masks);
    for (size_t i = 0; i < hider->masks.count; i++) {
        Mask mask = hider->masks.items[i];
        Slice value = {issued.value.data + mask.start, mask.end - mask.start};
        import_vault_watch(&hider->vault,
                           issued.name.len ? cookie_name(issued.value, value)
                                           : credential_name_before(issued.value, mask.start),
                           value);
    }
    hider->masks.count = 0;
}

void import_secrets_hide(ImportPlan *plan) {
    Hider hider = {.visitor = {hide_by_place, plan}, .vault = {.plan = plan}};
    for (size_t i = 0, count = plan->env.count; i < count; i++) {
        ImportVariable *variable = plan->env.items[i];
        bool is_scalar = value_is_spelt(variable->value);
        if (variable->secret_ref.len || (is_scalar && secret_name_is(variable->name)))
            import_vault_hide_variable(&hider.vault, variable);
    }
    import_walk(&hider.visitor);
    for (size_t i = 0; i < plan->issued.count; i++)
        watch_issued(&hider, plan->issued.items[i]);
    hider.visitor.visit = hide_by_value;
    if (hider.vault.search.set.longest)
        import_walk(&hider.visitor);
    VECTOR_FREE(&hider.masks);
    escape_free(&hider.scratch);
    import_vault_free(&hider.vault);
}
