#include "plan/plan_file.h"

#include "base/file.h"
#include "plan/defaults.h"
#include "plan/edge.h"
#include "plan/env.h"
#include "plan/section.h"
#include "plan/task_plan.h"
#include "plan/usage.h"
#include "plan/yaml_trap.h"

static const Site *site_if_valid(const Entry *entry) {
    return entry->valid ? &entry->site : NULL;
}

static void mark_what_is_read(Variables *variables, size_t first_use) {
    Uses uses = {0};
    variables_append_uses(variables, variables_uses_since(variables, first_use), &uses);
    variables_spread(variables, &uses, MARK_READ);
    VECTOR_FREE(&uses);
}

static void read_root(const Site *root, PlanFile *file) {
    Source *source = root->source;
    Load *load = source->load;
    if (yaml_node_type(root->node) == VALUE_NIL) {
        site_error(root, "%s", format_plan.keys[PLAN_TASKS].if_none);
        return;
    }
    Entries entries;
    section_read(root, &format_plan, &entries);
    if (entries.at[PLAN_NAME].valid && entries.at[PLAN_NAME].text.len)
        file->name = arena_copy(load->arena, entries.at[PLAN_NAME].text);
    const Site *tasks = site_if_valid(&entries.at[PLAN_TASKS]);
    source->has_nameless_task = !tasks;
    if (tasks)
        task_plan_declare(tasks);
    file->env = env_read(root, site_if_valid(&entries.at[PLAN_ENV]));
    size_t first_use = load->variables.uses.count;
    defaults_read(source, site_if_valid(&entries.at[PLAN_DEFAULTS]));
    if (tasks)
        task_plan_read(tasks);
    usage_finish(source);
    defaults_apply(source);
    if (tasks)
        edge_finish(tasks);
    mark_what_is_read(&load->variables, first_use);
    env_finish(source);
}

static void report_syntax(Source *source, Error *error) {
    const char *trap = yaml_trap_in_syntax(source->text, error);
    Site site = {.source = source, .line = error->line};
    Slice words = trap ? slice_of(trap) : error->message;
    if (error->column)
        site_error(&site, "column %u: %.*s", error->column, SLICE_ARG(words));
    else
        site_error(&site, "%.*s", SLICE_ARG(words));
}

// Git may give one checkout CRLF line ends, and another LF.
static void add_to_fingerprint(Plan *plan, Slice text) {
    Buffer bare = {0};
    for (Slice rest = text; rest.data;)
        buffer_append(&bare, slice_split(&rest, '\r'));
    plan->fingerprint = slice_hash(buffer_slice(&bare), plan->fingerprint);
    buffer_free(&bare);
}

static bool read_document(Source *source, Slice bytes, PlanFile *file) {
    YamlDocument document = {0};
    Error error = {0};
    bool is_parsed = yaml_node_parse(bytes, &source->arena, &document, &error);
    source->text = document.source;
    add_to_fingerprint(source->load->plan, source->text);
    for (size_t i = 0; i < document.faults.count; i++) {
        const Error *fault = &document.faults.items[i];
        site_error(&(Site){.source = source, .line = fault->line}, "%.*s",
                   SLICE_ARG(fault->message));
    }
    VECTOR_FREE(&document.faults);
    if (is_parsed)
        read_root(&(Site){.source = source, .node = &document.root, .line = document.root.line},
                  file);
    else
        report_syntax(source, &error);
    return is_parsed;
}

void plan_file_read(Load *load, uint32_t index, PlanFile *file) {
    Source source = {.load = load,
                     .index = index,
                     .first_task = (uint32_t)load->tasks.count,
                     .path = arena_copy(&load->problems->arena, file->path),
                     .directory = arena_copy(load->arena, file_directory(file->location))};
    Buffer bytes = {0};
    Error error = {0};
    bool is_read = file_read(file->location, FILE_MAX_SIZE, &bytes, &source.arena, &error) ||
                   site_error(&(Site){.source = &source}, "cannot read the plan: %.*s",
                              SLICE_ARG(error.message));
    if (!is_read || !read_document(&source, buffer_slice(&bytes), file))
        load->uses_unsure = true;
    VECTOR_FREE(&source.lost_keys);
    table_free(&source.reported);
    arena_free(&source.arena);
    buffer_free(&bytes);
}
