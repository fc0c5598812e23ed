#include "plan/env_value.h"

#include "plan/compile.h"
#include "plan/secrecy.h"
#include "plan/secret_ref.h"
#include "value/json.h"
#include "value/number.h"

static void read_text(const Site *site, Slice text, Value *slot, EnvValue *value) {
    if (value->is_data || !site_is_template(text)) {
        *slot = value_string(arena_copy(site->source->load->arena, text));
        return;
    }
    const Variables *variables = &site->source->load->variables;
    size_t uses = variables->uses.count;
    const Template *template = compile_text(site, &value->context, text);
    *slot = value_string(SLICE(""));
    VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site),
                                      .slot = slot,
                                      .template = template,
                                      .reads = variables_uses_since(variables, uses)});
}

static void set_secret(const Site *site, Slice secret, const char *fault, Value *slot,
                       EnvValue *value) {
    *slot = value_string(secret);
    slot->secrecy = VALUE_HOLDS_SECRET;
    if (secret.len == 0)
        VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site), .slot = slot, .fault = fault});
}

static void read_secret_ref(const Site *site, Slice name, Value *slot, EnvValue *value) {
    const char *fault = NULL;
    Slice secret = secret_ref_read(site, name, &fault);
    set_secret(site, secret, fault, slot, value);
    secrecy_add_value(site->source->load, name, *slot, 1);
    value->has_secret_ref = true;
}

static const YamlPair *missing_value_of(const YamlNode *map, const EnvValue *value) {
    bool may_be = map->len == 1 && !value->is_data && value->context.stage == STAGE_ENV;
    return may_be ? yaml_node_find_pair(map, SLICE("missingValue")) : NULL;
}

static void read_missing(const Site *site, Slice name, Value *slot, EnvValue *value) {
    Site reason = site_of_pair(site, missing_value_of(site->node, value));
    Slice text = SLICE("");
    site_text(&reason, "text that says what to give", &text);
    Slice fault = arena_format(&site->source->arena,
                               "a value is missing (%.*s); write it here, or pass --env %.*s=VALUE",
                               SLICE_ARG(slice_trim(text)), SLICE_ARG(name));
    *slot = value_string(SLICE(""));
    VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site), .slot = slot, .fault = fault.data});
}

static void read_map(const Site *site, Slice name, Value *slot, EnvValue *value) {
    Arena *arena = site->source->load->arena;
    const YamlNode *map = site->node;
    Member *members = ARENA_ARRAY(&site->source->arena, Member, map->len);
    for (size_t i = 0; i < map->len; i++) {
        if (!site_key(site, &map->pairs[i], &members[i].key))
            return;
        members[i].key = arena_copy(arena, members[i].key);
    }
    *slot = value_object(arena, members, map->len);
    for (size_t i = 0; i < map->len; i++) {
        Site member = site_of_pair(site, &map->pairs[i]);
        env_value_read(&member, name, (Value *)&slot->members[i].value, value);
    }
}

static void read_list(const Site *site, Slice name, Value *slot, EnvValue *value) {
    Value *items = ARENA_ARRAY(site->source->load->arena, Value, site->node->len);
    *slot = value_list(items, site->node->len);
    for (size_t i = 0; i < site->node->len; i++) {
        Site item = site_of_item(site, i);
        env_value_read(&item, name, &items[i], value);
    }
}

static void read_scalar(const Site *site, Value *slot, EnvValue *value) {
    Slice text = yaml_node_text(site->node);
    ValueKind kind = yaml_node_type(site->node);
    // What JSON would spell otherwise, such as 007 or +49, is text, and so goes out as typed.
    if (kind == VALUE_STRING || (kind == VALUE_NUMBER && number_scan(text) != text.len))
        read_text(site, text, slot, value);
    else
        yaml_node_value(site->node, site->source->load->arena, slot, &(Error){0});
}

void env_value_read(const Site *site, Slice name, Value *slot, EnvValue *value) {
    YamlNodeKind kind = site->node->kind;
    if (!site_expect(site, kind, "a value"))
        return;
    if (kind == NODE_SCALAR)
        read_scalar(site, slot, value);
    else if (kind == NODE_LIST)
        read_list(site, name, slot, value);
    else if (missing_value_of(site->node, value))
        read_missing(site, name, slot, value);
    else if (value->is_data || !secret_ref_is(site->node))
        read_map(site, name, slot, value);
    else if (value->context.stage == STAGE_ENV)
        read_secret_ref(site, name, slot, value);
    else
        compile_template(site, &value->context); // to say where secretRef belongs
}

// NULL for a type that takes any text.
static const char *how_to_write(ValueKind kind) {
    switch (kind) {
    case VALUE_NUMBER:
        return "one, such as 8080";
    case VALUE_BOOLEAN:
        return "true or false";
    case VALUE_LIST:
        return "one in JSON, such as [\"a\", \"b\"]";
    case VALUE_OBJECT:
        return "one in JSON, such as {\"a\": 1}";
    default:
        return NULL;
    }
}

static void override_typed(const Site *site, const Override *override, Value *slot) {
    Arena *arena = site->source->load->arena;
    ValueKind kind = slot->kind;
    Slice text = override->text;
    if (kind == VALUE_BOOLEAN && override->file && slice_is_caseless(text, "true"))
        text = SLICE("true");
    if (kind == VALUE_BOOLEAN && override->file && slice_is_caseless(text, "false"))
        text = SLICE("false");
    if (!json_parse(arena_copy(arena, text), arena, slot, &(Error){0}) || slot->kind != kind)
        site_error(site, "the plan's value is a %s, so %s must give %s",
                   kind == VALUE_OBJECT ? "map" : value_kind_name(kind),
                   override->file ? "this file" : "--env", how_to_write(kind));
}

static void override_secret(const Site *site, const Override *override, Value *slot,
                            EnvValue *value) {
    Load *load = site->source->load;
    if (override->text.len == 0 && !override->file)
        site_error(site, "this is a secret, and --env gives it an empty value");
    bool is_needed = override->file && !load->options->skip_secrets;
    set_secret(site, arena_copy(load->arena, override->text),
               is_needed ? "this is a secret, and it is empty" : NULL, slot, value);
}

// Whether a YAML file's value is read as if the plan had it, and not as text.
static bool stands_as_written(const YamlNode *node, ValueKind kind) {
    return node && (kind == VALUE_ABSENT || kind == VALUE_NIL || secret_ref_is(node) ||
                    (node->kind != NODE_SCALAR && yaml_node_type(node) == kind));
}

void env_value_override(const Site *site, const Override *override, Value *slot, EnvValue *value) {
    const Site place = override_site(override, site);
    value->holes.count = 0;
    value->replaces_secret = value->has_secret_ref;
    if (stands_as_written(override->node, slot->kind))
        env_value_read(&place, override->name, slot, value);
    else if (how_to_write(slot->kind))
        override_typed(&place, override, slot);
    else if (override->node && !site_text(&place, "text, as the plan's value is", &(Slice){0}))
        return;
    else if (value->replaces_secret)
        override_secret(&place, override, slot, value);
    else
        read_text(&place, override->text, slot, value);
    if (value->replaces_secret)
        secrecy_add_value(site->source->load, override->name, *slot, 1);
}
