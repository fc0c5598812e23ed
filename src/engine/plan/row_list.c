#include "plan/row_list.h"

#include "plan/env_value.h"
#include "plan/fingerprint.h"

bool row_list_check_count(const Site *site, size_t count) {
    if (count == 0)
        return site_error(site, "there are no rows, so the task would test nothing");
    return count <= PLAN_MAX_REPEAT ||
           site_error(site, "there are more rows than the limit of 1,000,000");
}

static size_t depth_of(const Path *path) {
    size_t depth = 0;
    for (; path; path = path->parent)
        depth++;
    return depth;
}

// The key of the row under which the hole stands; empty where the row is no map.
static Slice column_of(const Hole *hole, const Site *row) {
    if (row->node->kind != NODE_MAP)
        return SLICE("");
    const Path *path = &hole->site.path;
    for (size_t steps = depth_of(path) - depth_of(&row->path); steps > 1; steps--)
        path = path->parent;
    return path->key;
}

// What a column is made of is secret where the column is.
static void define_column(Load *load, uint32_t task, Slice name, UseRange reads) {
    Variable *column = variables_get(&load->variables, VARIABLE_COLUMN, task, name);
    variables_define(&load->variables, column, reads, NULL);
}

static void read_row(const Site *site, const Context *context, Row *row) {
    Load *load = site->source->load;
    EnvValue parts = {.context = context ? *context : (Context){0}, .is_data = !context};
    env_value_read(site, SLICE(""), &row->value, &parts);
    row->fingerprint = fingerprint_take(site);
    if (!context || parts.holes.count == 0)
        return;
    RowHole *holes = ARENA_ARRAY(load->arena, RowHole, parts.holes.count);
    for (size_t i = 0; i < parts.holes.count; i++) {
        const Hole *hole = &parts.holes.items[i];
        holes[i] = (RowHole){hole->slot, hole->template};
        define_column(load, context->task, column_of(hole, site), hole->reads);
        define_column(load, context->task, SLICE(""), hole->reads);
    }
    row->holes = holes;
    row->hole_count = (uint32_t)parts.holes.count;
    VECTOR_FREE(&parts.holes);
}

void row_list_read(const Site *list, const Context *context, RowSet *set) {
    if (!row_list_check_count(list, list->node->len))
        return;
    Arena *arena = list->source->load->arena;
    Row *rows = ARENA_ARRAY(arena, Row, list->node->len);
    uint32_t *lines = ARENA_ARRAY(arena, uint32_t, list->node->len);
    for (uint32_t i = 0; i < list->node->len; i++) {
        Site site = site_of_item(list, i);
        lines[i] = site.line;
        if (site.node->len == 0 && yaml_node_type(site.node) == VALUE_NIL)
            site_error(&site, "this row is empty");
        read_row(&site, context, &rows[i]);
    }
    set->rows = rows;
    set->lines = lines;
    set->count = list->node->len;
}
