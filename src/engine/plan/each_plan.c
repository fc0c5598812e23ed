#include "plan/each_plan.h"

#include "plan/edge.h"
#include "plan/phrase.h"
#include "plan/row_file.h"
#include "plan/row_list.h"
#include "plan/secrecy.h"
#include "secrets/scrubber.h"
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
