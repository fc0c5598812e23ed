#include "plan/env_value.h"

#include "plan/compile.h"
#include "plan/secrecy.h"
#include "plan/section.h"
#include "value/json.h"
#include "value/number.h"

static void read_text(const Site *site, Slice text, Value *slot, EnvValue *value) {
    if (!site_is_template(text)) {
        *slot = value_string(arena_copy(site->source->load->arena, text));
        return;
    }
    const Template *template = compile_text(site, &(Context){.stage = STAGE_ENV}, text);
    *slot = value_string(SLICE(""));
    VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site), .slot = slot, .template = template});
}

static bool is_secret_ref(const YamlNode *map) {
    for (size_t i = 0; i < map->len; i++) {
        const YamlNode *key = &map->pairs[i].key;
        if (key->kind != NODE_SCALAR)
            continue;
        // A misspelt one must not go out as an object, but `secret` is a fair name for a value.
        Suggestion near = {.typed = yaml_node_text(key)};
        suggestion_offer(&near, slice_of(format_secret_ref.keys[SECRET_REF_NAME].name));
        if (near.best.len && near.distance <= 1)
            return true;
    }
    return false;
}

static void read_secret_ref(const Site *site, Slice name, Value *slot, EnvValue *value) {
    Load *load = site->source->load;
    Entries entries;
    section_read(site, &format_secret_ref, &entries);
    const Entry *variable = &entries.at[SECRET_REF_NAME];
    bool is_wanted = variable->valid && !load->options->skip_secrets;
    const char *secret =
        is_wanted ? getenv(arena_copy(&site->source->arena, variable->text).data) : NULL;
    value->has_secret_ref = true;
    *slot = value_string(arena_copy(load->arena, slice_of(secret ? secret : "")));
    if (slot->len)
        secrecy_add_value(load, name, *slot, 1);
    else
        VECTOR_PUSH(&value->holes, (Hole){.site = site_keep(site),
                                          .slot = slot,
                                          .unset = is_wanted ? variable->text : (Slice){0}});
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
    else if (is_secret_ref(site->node))
        read_secret_ref(site, name, slot, value);
    else
        read_map(site, name, slot, value);
}

static const char *how_to_write(ValueKind kind) {
    switch (kind) {
    case VALUE_NUMBER:
        return "a number, so --env must give one, such as 8080";
    case VALUE_BOOLEAN:
        return "a boolean, so --env must give true or false";
    case VALUE_LIST:
        return "a list, so --env must give one in JSON, such as [\"a\", \"b\"]";
    case VALUE_OBJECT:
        return "a map, so --env must give one in JSON, such as {\"a\": 1}";
    default:
        return NULL;
    }
}

void env_value_override(const Site *site, Field override, Value *slot, EnvValue *value) {
    Load *load = site->source->load;
    ValueKind kind = slot->kind;
    const char *advice = how_to_write(kind);
    value->holes.count = 0;
    if (advice) {
        if (!json_parse(arena_copy(load->arena, override.value), load->arena, slot, &(Error){0}) ||
            slot->kind != kind) {
            site_error(site, "the plan's value is %s", advice);
            VECTOR_PUSH(&value->holes, (Hole){.slot = slot});
        }
    } else if (value->has_secret_ref) {
        *slot = value_string(arena_copy(load->arena, override.value));
        if (slot->len == 0)
            site_error(site, "this is a secret, and --env gives it an empty value");
    } else {
        read_text(site, override.value, slot, value);
    }
    if (value->has_secret_ref)
        secrecy_add_value(load, override.name, *slot, 1);
}
