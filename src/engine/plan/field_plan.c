#include "plan/field_plan.h"

#include "plan/compile.h"
#include "plan/secrecy.h"
#include "plan/yaml_trap.h"
#include "secrets/credential.h"

static bool is_nil(const Site *site) {
    return site->node->kind == NODE_SCALAR && yaml_node_type(site->node) == VALUE_NIL &&
           !yaml_trap_in_value(site->node, site->source->text);
}

static void read_values(const Site *site, Slice name, const Context *context, FieldPlanList *list) {
    for (size_t i = 0; i < site_count(site); i++) {
        Site item = site_at(site, i);
        const Template *value = NULL;
        if (is_nil(&item))
            site_error(
                &item,
                "has no value; write \"\" to send it empty, or \"null\" in quotes for that word");
        else
            value = compile_template(&item, context);
        if (value)
            VECTOR_PUSH(list, (FieldPlan){.name = name, .value = value});
    }
}

FieldPlans field_plan_finish(FieldPlanList *list, Arena *arena) {
    FieldPlans fields = {ARENA_COPY_ARRAY(arena, list->items, list->count), list->count};
    VECTOR_FREE(list);
    return fields;
}

FieldPlans field_plan_read(const Site *map, const Context *context) {
    Arena *arena = map->source->load->arena;
    FieldPlanList list = {0};
    for (size_t i = 0; i < map->node->len; i++) {
        Slice name = {0};
        Site site = site_of_pair(map, &map->node->pairs[i]);
        if (site_key(map, &map->node->pairs[i], &name))
            read_values(&site, arena_copy(arena, name), context, &list);
    }
    return field_plan_finish(&list, arena);
}

static bool check_header(const Site *site, Slice name, Slice value) {
    Error error = {0};
    return request_check_header(name, value, &site->source->arena, &error) ||
           site_error(site, "%.*s", SLICE_ARG(error.message));
}

static void check_literal_values(const Site *site, const FieldPlan *fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Field header = {.name = fields[i].name};
        if (template_is_literal(fields[i].value, &header.value) &&
            check_header(site, header.name, header.value))
            secrecy_add_header(site->source->load, header);
    }
}

void field_plan_read_header(const Site *map, const YamlPair *pair, const Context *context,
                            FieldPlanList *headers) {
    Load *load = map->source->load;
    Site site = site_of_pair(map, pair);
    Slice name = {0};
    if (!site_key(map, pair, &name) || !site_expect(&site, site.node->kind, "a value") ||
        !check_header(&site, name, SLICE("")))
        return;
    name = arena_copy(load->arena, name);
    if (is_nil(&site) && site.node->len) {
        VECTOR_PUSH(headers, (FieldPlan){.name = name});
        return;
    }
    if (is_nil(&site)) {
        site_error(&site, "has no value; write \"\" to send it empty, or null to remove a default");
        return;
    }
    size_t first = headers->count, uses = load->variables.uses.count;
    read_values(&site, name, context, headers);
    if (headers->count > first)
        check_literal_values(&site, headers->items + first, headers->count - first);
    if (credential_is_header(name))
        variables_append_uses(&load->variables, variables_uses_since(&load->variables, uses),
                              &load->credential_uses);
}

static int compare_names(const void *a, const void *b) {
    int order = slice_compare_caseless(*(const Slice *)a, *(const Slice *)b);
    return order ? order : slice_compare(*(const Slice *)a, *(const Slice *)b);
}

void field_plan_check_header_names(const Site *map) {
    if (map->node->len < 2)
        return;
    Slice *names = MEMORY_ARRAY(Slice, map->node->len);
    size_t count = 0;
    for (size_t i = 0; i < map->node->len; i++) {
        if (map->node->pairs[i].key.kind == NODE_SCALAR)
            names[count++] = yaml_node_text(&map->node->pairs[i].key);
    }
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++) {
        if (slice_equal_caseless(names[i - 1], names[i]))
            site_error(map,
                       "%.*s and %.*s are the same header; write it once, with a list of values to "
                       "repeat it",
                       SLICE_ARG(names[i - 1]), SLICE_ARG(names[i]));
    }
    free(names);
}

bool field_plan_has_header(FieldPlans headers, Slice name) {
    for (size_t i = 0; i < headers.count; i++) {
        if (slice_equal_caseless(headers.items[i].name, name))
            return true;
    }
    return false;
}
