#include "plan/rows/each.h"

#include "base/file.h"
#include "base/text.h"
#include "plan/env/env_value.h"
#include "plan/format/section.h"
#include "plan/load/compile.h"
#include "plan/load/edge.h"
#include "plan/load/fingerprint.h"
#include "plan/load/secrecy.h"
#include "plan/load/source.h"
#include "plan/problem.h"
#include "secrets/scrubber.h"
#include "value/json.h"

// Reports a count of rows that is zero or over the limit.
static bool row_list_check_count(const Site *site, size_t count) {
    if (count == 0)
        return site_error(site, "there are no rows, so the task would test nothing");
    return count <= PLAN_MAX_REPEAT ||
           site_error(site, "there are more rows than the limit of 1,000,000");
}

static size_t path_depth(const Path *path) {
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
    for (size_t steps = path_depth(path) - path_depth(&row->path); steps > 1; steps--)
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

// `context` is that of the templates in a plan's own rows. It is NULL for a file of data, whose
// strings stay as they are.
static void row_list_read(const Site *list, const Context *context, RowSet *set) {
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

static void read_document(Source *source, RowSet *set) {
    if (!source_parse(source, (Slice){0}))
        return;
    source_report_faults(source);
    const YamlNode *root = &source->document.root;
    const Site site = {.source = source, .node = root, .line = root->line};
    if (yaml_node_type(root) == VALUE_NIL)
        row_list_check_count(&site, 0);
    else if (root->kind != NODE_LIST)
        site_error(&site, "the file must be a list, with an item for each row");
    else
        row_list_read(&site, NULL, set);
}

static bool check_text(Slice text, Arena *arena, Error *error) {
    size_t nul = slice_find(text, SLICE("\0"));
    if (nul == SLICE_NOT_FOUND && text_is_utf8(text))
        return true;
    error_set(error, arena,
              "the file holds a NUL or other bytes that are not text; save it as CSV in UTF-8");
    error_locate(error, slice_take(text, nul == SLICE_NOT_FOUND ? 0 : nul));
    return false;
}

static void read_csv(Source *source, const CsvOptions *options, RowSet *set) {
    Arena *arena = source->load->arena;
    CsvTable *table = ARENA_NEW(arena, CsvTable);
    Slice text = {0};
    Error error = {0};
    // Excel's plain "CSV" is in the Windows code page.
    if (!saved_text_decode_or(buffer_slice(&source->bytes), "Windows-1252", &source->arena, &text,
                              &error) ||
        !check_text(text, arena, &error) || !csv_table_read(text, options, arena, table, &error)) {
        site_error(&(Site){.source = source, .line = error.line}, "%.*s", SLICE_ARG(error.message));
        return;
    }
    uint32_t line = table->row_count ? table->lines[table->row_count - 1] : table->header_line;
    if (!row_list_check_count(&(Site){.source = source, .line = line ? line : 1}, table->row_count))
        return;
    set->table = table;
    set->lines = table->lines;
    set->count = table->row_count;
}

static bool is_document(Slice path) {
    return file_has_extension(path, ".json") || file_is_yaml(path);
}

// `file` is the entry that names it. `wanted` are the columns that the task reads.
static void row_file_read(const Entry *file, const Slice *wanted, size_t wanted_count,
                          RowSet *set) {
    Source *plan = file->site.source;
    set->path = file_join(plan->load->arena, file_directory(plan->path), file->text);
    Source *source =
        source_new(plan->load, set->path, file_join(&plan->arena, plan->directory, file->text));
    Error error = {0};
    if (!source_read(source, &error))
        site_error(&file->site, "cannot read \"%.*s\": %.*s", SLICE_ARG(set->path),
                   SLICE_ARG(error.message));
    else if (is_document(file->text))
        read_document(source, set);
    else
        read_csv(source, &(CsvOptions){wanted, wanted_count, PLAN_MAX_REPEAT}, set);
    source_free(source);
}

// The columns that a task reads by name.
typedef struct {
    VECTOR(Slice) names;
    Table lines; // of the first read of each
} Wanted;

static Wanted list_wanted(const Load *load, UseRange uses) {
    Wanted wanted = {0};
    for (size_t i = uses.start; i < uses.end; i++) {
        const Use *use = &load->variables.uses.items[i];
        Slice name = use->variable->name;
        if (use->variable->kind != VARIABLE_COLUMN || !name.len || table_find(&wanted.lines, name))
            continue;
        table_add(&wanted.lines, name)->index = use->line;
        VECTOR_PUSH(&wanted.names, name);
    }
    return wanted;
}

// The wanted columns that some row has. The rows of a table all have the same.
static Table find_columns(const RowSet *set, const Wanted *wanted, Arena *arena) {
    Table found = {0};
    uint32_t rows = set->table ? 1 : set->count;
    for (uint32_t row = 0; row < rows && found.count < wanted->names.count; row++) {
        Value value = value_force(row_set_written(set, row, arena), arena);
        for (size_t i = 0; value.kind == VALUE_OBJECT && i < value.len; i++) {
            if (table_find(&wanted->lines, value.members[i].key))
                table_find_or_add(&found, value.members[i].key);
        }
    }
    return found;
}

// Where none of the columns is there, the first row may be data, and so hold secrets.
static const char *list_columns(const RowSet *set, Value first, bool has_header, Arena *arena) {
    if (set->table && set->table->lookalike_line)
        return arena_format(arena,
                            "; line %u looks like the header, but only a line with fewer cells "
                            "is a title: delete the lines above it, or name the column on line %u",
                            set->table->lookalike_line, set->table->header_line)
            .data;
    if (!has_header)
        return "; the file must start with a row of column names";
    Phrase known = {0};
    for (size_t i = 0; first.kind == VALUE_OBJECT && i < first.len; i++)
        phrase_add(&known, first.members[i].key);
    return known.count
               ? arena_format(arena, "; there is %s", phrase_words(&known, "and", arena)).data
               : "";
}

static void report_missing(const Site *each, const RowSet *set, const Wanted *wanted,
                           const Table *found) {
    Arena *arena = &each->source->arena;
    Value first = value_force(row_set_written(set, 0, arena), arena);
    const char *listed = list_columns(set, first, !set->table || found->count, arena);
    for (size_t i = 0; i < wanted->names.count; i++) {
        Suggestion near = {.typed = wanted->names.items[i]};
        if (table_find(found, near.typed))
            continue;
        Site site = *each;
        site.line = (uint32_t)table_find(&wanted->lines, near.typed)->index;
        for (size_t j = 0; first.kind == VALUE_OBJECT && j < first.len && site_may_suggest(each, 1);
             j++)
            suggestion_offer(&near, first.members[j].key);
        site_error(&site, "the rows at %.*s:%u have no column \"%.*s\"%s", SLICE_ARG(set->path),
                   set->table ? set->table->header_line : set->lines[0], SLICE_ARG(near.typed),
                   near.best.len ? site_suggest(&site, &near) : listed);
    }
}

static void check_columns(const Site *each, const RowSet *set, const Wanted *wanted) {
    Table found = find_columns(set, wanted, &each->source->arena);
    if (found.count < wanted->names.count)
        report_missing(each, set, wanted, &found);
    table_free(&found);
}

static void read_inline(const Site *list, uint32_t task, RowSet *set) {
    Load *load = list->source->load;
    const RunOrigin *origin = &load->options->origin;
    Buffer seed = {0};
    buffer_append(&seed, (Slice){origin->seed, sizeof origin->seed});
    buffer_format(&seed, "%.*s %.*s ", SLICE_ARG(list->source->path), SLICE_ARG(set->name));
    set->seed = buffer_finish(&seed, load->arena);
    set->now = origin->now;
    set->path = load->files.items[list->source->index].path;
    size_t uses = load->variables.uses.count;
    row_list_read(list, &(Context){.stage = STAGE_ROW, .task = task}, set);
    edge_add_reads(load, task, variables_uses_since(&load->variables, uses));
}

// The shards of one run must have had the same rows, however each machine's file was saved.
static void add_to_fingerprint(Plan *plan, const RowSet *set) {
    Buffer text = {0};
    for (uint32_t row = 0; row < set->count; row++) {
        buffer_clear(&text);
        if (!set->table)
            json_write(&text, set->rows[row].value);
        for (uint32_t column = 0; set->table && column < set->table->column_count; column++) {
            buffer_append(&text, csv_table_cell(set->table, row, column));
            buffer_append_byte(&text, '\0');
        }
        plan->fingerprint = slice_hash(buffer_slice(&text), plan->fingerprint);
    }
    buffer_free(&text);
}

static void read_rows_file(const Site *map, const Wanted *wanted, RowSet *set) {
    Entries entries;
    section_read(map, &format_each, &entries);
    if (entries.at[EACH_FILE].valid)
        row_file_read(&entries.at[EACH_FILE], wanted->names.items, wanted->names.count, set);
    add_to_fingerprint(map->source->load->plan, set);
}

void each_read(const Site *each, uint32_t task, UseRange uses) {
    Load *load = each->source->load;
    RowSet *set = ARENA_NEW(load->arena, RowSet);
    set->name = load->tasks.items[task].task.name;
    Wanted wanted = list_wanted(load, uses);
    size_t faults = load->fault_count;
    if (each->node->kind == NODE_LIST)
        read_inline(each, task, set);
    else
        read_rows_file(each, &wanted, set);
    if (load->fault_count == faults)
        check_columns(each, set, &wanted);
    plan_task_draft(&load->tasks.items[task].task)->rows = set->count ? set : NULL;
    VECTOR_FREE(&wanted.names);
    table_free(&wanted.lines);
}

void each_hide(Load *load, const Use *use) {
    const RowSet *set = load->tasks.items[use->variable->owner].task.details->rows;
    Slice name = use->variable->name.len ? use->variable->name : SLICE("row");
    for (uint32_t row = 0; set && row < set->count; row++) {
        _Alignas(ARENA_ALIGNMENT) char storage[512];
        Arena arena = arena_over(storage, sizeof storage);
        Value value = row_set_written(set, row, &arena);
        for (size_t i = 0; i < use->reference->key_count; i++)
            value = value_field(value, use->reference->keys[i], &arena);
        secrecy_add_value(load, name, value_force(value, &arena), SECRET_MIN_INFERRED_SIZE);
        arena_free(&arena);
    }
}
