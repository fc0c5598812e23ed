#include "plan/each_plan.h"

#include "plan/edge.h"
#include "plan/phrase.h"
#include "plan/row_file.h"
#include "plan/row_list.h"
#include "plan/secrecy.h"
#include "record/scrubber.h"
#include "value/json.h"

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

// A column in another letter case takes the plan's spelling, where only one can be meant.
static void respell_column(CsvTable *table, Slice name, const Wanted *wanted, Arena *arena) {
    for (uint32_t i = 0; i < table->column_count; i++) {
        if (slice_equal(table->names[i], name))
            return;
    }
    Slice *match = NULL;
    for (Slice *column = table->names; column < table->names + table->column_count; column++) {
        if (!csv_table_names_match(*column, name))
            continue;
        if (match || table_find(&wanted->lines, *column))
            return;
        match = column;
    }
    if (match)
        *match = arena_copy(arena, name);
}

static bool has_column(const RowSet *set, Slice name, Arena *arena) {
    for (uint32_t row = 0; row < (set->table ? 1 : set->count); row++) {
        if (value_field(row_set_written(set, row, arena), name, arena).kind != VALUE_ABSENT)
            return true;
    }
    return false;
}

// Where none of the columns is there, the first row may be data, and so hold secrets.
static void report_missing(const Site *site, const RowSet *set, Slice name, bool has_header) {
    Arena *arena = &site->source->arena;
    Value first = value_force(row_set_written(set, 0, arena), arena);
    Suggestion suggestion = {.typed = name};
    Phrase known = {0};
    for (size_t i = 0; first.kind == VALUE_OBJECT && i < first.len; i++) {
        suggestion_offer(&suggestion, first.members[i].key);
        phrase_add(&known, first.members[i].key);
    }
    const char *hint = site_suggest(site, &suggestion);
    if (!*hint && !has_header)
        hint = "; the file must start with a row of column names";
    else if (!*hint && known.count)
        hint = arena_format(arena, "; there is %s", phrase_words(&known, "and", arena)).data;
    site_error(site, "the rows at %.*s:%u have no column \"%.*s\"%s", SLICE_ARG(set->path),
               set->table ? set->table->header_line : set->lines[0], SLICE_ARG(name), hint);
}

static void check_columns(const Site *each, const RowSet *set, const Wanted *wanted) {
    bool has_header = !set->table;
    for (size_t i = 0; set->table && i < wanted->names.count; i++) {
        respell_column(set->table, wanted->names.items[i], wanted, each->source->load->arena);
        has_header |= has_column(set, wanted->names.items[i], &each->source->arena);
    }
    for (size_t i = 0; i < wanted->names.count; i++) {
        Slice name = wanted->names.items[i];
        Site site = *each;
        site.line = (uint32_t)table_find(&wanted->lines, name)->index;
        if (!has_column(set, name, &each->source->arena))
            report_missing(&site, set, name, has_header);
    }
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

static void read_file(const Site *map, const Wanted *wanted, RowSet *set) {
    Entries entries;
    section_read(map, &format_each, &entries);
    if (entries.at[EACH_FILE].valid)
        row_file_read(&entries.at[EACH_FILE], wanted->names.items, wanted->names.count, set);
    add_to_fingerprint(map->source->load->plan, set);
}

void each_plan_read(const Site *each, uint32_t task, UseRange uses) {
    Load *load = each->source->load;
    RowSet *set = ARENA_NEW(load->arena, RowSet);
    set->name = load->tasks.items[task].task.name;
    Wanted wanted = list_wanted(load, uses);
    size_t faults = load->fault_count;
    if (each->node->kind == NODE_LIST)
        read_inline(each, task, set);
    else
        read_file(each, &wanted, set);
    if (load->fault_count == faults)
        check_columns(each, set, &wanted);
    load->tasks.items[task].task.rows = set->count ? set : NULL;
    VECTOR_FREE(&wanted.names);
    table_free(&wanted.lines);
}

void each_plan_hide(Load *load, const Use *use) {
    const RowSet *set = load->tasks.items[use->variable->owner].task.rows;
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
