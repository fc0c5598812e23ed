#include "plan/load/plan_file.h"

#include "base/file.h"
#include "plan/env/env.h"
#include "plan/format/section.h"
#include "plan/load/compile.h"
#include "plan/load/defaults.h"
#include "plan/load/edge.h"
#include "plan/load/flow.h"
#include "plan/load/folder.h"
#include "plan/load/plan_contract.h"
#include "plan/load/site.h"
#include "plan/load/task_plan.h"

enum { MAX_INCLUDE_DEPTH = 64 };

// The files gathered so far for one plan.
typedef struct {
    VECTOR(uint32_t) files;
    Table paths, task_names, flow_names;
    bool may_clash; // one include alone has been checked already
} IncludeList;

static size_t depth_of(const Source *source) {
    size_t depth = 0;
    for (; source->includer; source = source->includer)
        depth++;
    return depth;
}

static void report_include_cycle(const Site *site, const Source *first) {
    Arena *arena = &site->source->arena;
    Slice loop = first->path;
    for (const Source *it = site->source; it != first->includer; it = it->includer)
        loop = arena_format(arena, "%.*s -> %.*s", SLICE_ARG(it->path), SLICE_ARG(loop));
    site_error(site, "files include each other in a cycle: %.*s", SLICE_ARG(loop));
}

static Source *find_or_read_include(const Site *site, Slice written);

static const Source *read_included(const Site *site) {
    Slice path = {0};
    if (!site_literal(site, "a path", &path))
        return NULL;
    if (depth_of(site->source) == MAX_INCLUDE_DEPTH) {
        site_error(site, "includes nest deeper than the limit of %d", MAX_INCLUDE_DEPTH);
        return NULL;
    }
    const Source *included = find_or_read_include(site, path);
    if (included && included->is_open) {
        report_include_cycle(site, included);
        return NULL;
    }
    return included;
}

static void check_task_names(const Site *site, uint32_t file, Table *names) {
    const Load *load = site->source->load;
    const Source *included = load->plans.items[file];
    for (size_t i = 0; i < included->task_count; i++) {
        const Task *task = &load->tasks.items[included->first_task + i].task;
        const TableSlot *known = table_find(names, task->name);
        const Task *first = known ? known->constant : NULL;
        if (!first && task->name.len)
            table_add(names, task->name)->constant = task;
        else if (first && first->file != file)
            site_error(site, "two included files have a task \"%.*s\": %.*s:%u and %.*s:%u",
                       SLICE_ARG(task->name), SLICE_ARG(load->files.items[first->file].path),
                       first->line, SLICE_ARG(load->files.items[file].path), task->line);
    }
}

static void gather_file(const Site *site, uint32_t file, IncludeList *found) {
    const Source *included = site->source->load->plans.items[file];
    if (table_find(&found->paths, included->location))
        return;
    table_add(&found->paths, included->location);
    VECTOR_PUSH(&found->files, file);
    if (found->may_clash) {
        check_task_names(site, file, &found->task_names);
        flow_check_names(site, included, &found->flow_names);
    }
}

static void gather(const Site *site, const Source *included, IncludeList *found) {
    Includes indirect = site->source->load->files.items[included->index].includes;
    for (uint32_t i = 0; i < indirect.count; i++)
        gather_file(site, indirect.items[i], found);
    gather_file(site, included->index, found);
    site->source->has_nameless_task |= included->has_nameless_task;
    for (size_t i = 0; i < included->broken_keys.count; i++)
        site_mark_broken(site, included->broken_keys.items[i]);
}

// Names that the file might have defined are not reported as unknown.
static void mark_missing_file(const Site *site) {
    site->source->has_nameless_task = true;
    site_mark_broken(site, "env");
    site_mark_broken(site, "defaults");
    site_mark_broken(site, "flows");
}

// Reads the files that the load does not have yet, and reports cycles and task names that clash.
// `list` is NULL if there is none.
static Includes read_includes(const Site *list) {
    if (!list)
        return (Includes){0};
    size_t count = site_count(list);
    const Source **included = ARENA_ARRAY(&list->source->arena, const Source *, count);
    // All are read before any is gathered, since reading moves the tasks that gathering points to.
    for (size_t i = 0; i < count; i++) {
        Site item = site_at(list, i);
        included[i] = read_included(&item);
    }
    IncludeList found = {.may_clash = count > 1};
    for (size_t i = 0; i < count; i++) {
        Site item = site_at(list, i);
        if (included[i])
            gather(&item, included[i], &found);
        else
            mark_missing_file(&item);
    }
    Includes includes = {
        ARENA_COPY_ARRAY(list->source->load->arena, found.files.items, found.files.count),
        (uint32_t)found.files.count};
    VECTOR_FREE(&found.files);
    table_free(&found.paths);
    table_free(&found.task_names);
    table_free(&found.flow_names);
    return includes;
}

static const Site *site_if_valid(const Entry *entry) {
    return entry->valid ? &entry->site : NULL;
}

static Slice without_extension(Slice path) {
    Slice name = file_name(path);
    const char *dot = name.len ? memrchr(name.data, '.', name.len) : NULL;
    return dot && dot > name.data ? slice_take(path, (size_t)(dot - path.data)) : path;
}

// A plan whose name is taken goes by its path.
static Slice claim_name(Load *load, Slice name, Slice path) {
    Slice stem = without_extension(path);
    name = name.len ? name : file_name(stem);
    if (table_find(&load->plan_names, name))
        name = stem;
    for (unsigned copy = 2; table_find(&load->plan_names, name); copy++)
        name = arena_format(&load->scratch, "%.*s-%u", SLICE_ARG(stem), copy);
    name = arena_copy(load->arena, name);
    table_add(&load->plan_names, name);
    return name;
}

// Git may give one checkout CRLF line ends, and another LF.
static void add_to_fingerprint(Plan *plan, Slice text) {
    Buffer bare = {0};
    if (slice_contains(text, SLICE("\r"))) {
        while (text.data)
            buffer_append(&bare, slice_split(&text, '\r'));
        text = buffer_slice(&bare);
    }
    plan->fingerprint = slice_hash(text, plan->fingerprint);
    buffer_free(&bare);
}

static void add_file(Source *source, const Entry *name, Includes includes) {
    Load *load = source->load;
    PlanFile file = {.name = claim_name(load, name->valid ? name->text : SLICE(""), source->path),
                     .path = arena_copy(load->arena, source->path),
                     .location = source->location,
                     .includes = includes,
                     .digest = slice_hash(buffer_slice(&source->bytes), 0)};
    source->index = (uint32_t)load->files.count;
    source->first_task = (uint32_t)load->tasks.count;
    VECTOR_PUSH(&load->files, file);
    VECTOR_PUSH(&load->plans, source);
    load->plan->files = load->files.items;
    load->plan->file_count++;
    add_to_fingerprint(load->plan, source->text);
}

static void read_entries(const Site *root, const Entries *entries) {
    Source *source = root->source;
    const Site *tasks = site_if_valid(&entries->at[PLAN_TASKS]);
    if (tasks)
        task_plan_declare(tasks);
    env_read(root, site_if_valid(&entries->at[PLAN_ENV]));
    defaults_read(root, site_if_valid(&entries->at[PLAN_DEFAULTS]));
    if (entries->at[PLAN_FLOWS].valid)
        flow_declare_all(&entries->at[PLAN_FLOWS].site);
    if (tasks)
        task_plan_read(tasks);
    compile_finish(source);
    defaults_finish(source);
    if (tasks)
        edge_finish(tasks);
    PlanFile *file = &source->load->files.items[source->index];
    env_finish(source, file);
    file->contract = plan_contract_read(source->load, &entries->at[PLAN_OPENAPI], file->includes);
    file->has_tasks = tasks != NULL;
}

static Site root_of(Source *source) {
    const YamlNode *root = &source->document.root;
    return (Site){.source = source, .node = root, .line = root->line};
}

// env takes any key, so tasks that slipped under it would silently never run.
static bool refuse_tasks_in_env(const Entry *env) {
    const YamlPair *tasks = env->valid ? folder_find_tasks(env->site.node) : NULL;
    if (tasks) {
        const Site site = site_of_pair(&env->site, tasks);
        site_error(&site, "tasks is indented under env; move it to the start of its line");
    }
    return tasks;
}

// Reads the files that it includes, and then adds it and its tasks to the load.
static void read_plan(Source *source) {
    const Site root = root_of(source);
    source_report_faults(source);
    Entries entries = {0};
    bool is_map =
        yaml_node_type(root.node) == VALUE_NIL || section_read(&root, &format_plan, &entries);
    const Entry *tasks = &entries.at[PLAN_TASKS];
    if (!tasks->written && refuse_tasks_in_env(&entries.at[PLAN_ENV])) {
        entries.at[PLAN_ENV].valid = false;
        entries.has_unknown_key = true;
    }
    source->has_nameless_task =
        !tasks->valid && (tasks->written || entries.has_unknown_key || !is_map);
    source->load->uses_incomplete |= source->has_nameless_task;
    Includes includes = read_includes(site_if_valid(&entries.at[PLAN_INCLUDE]));
    add_file(source, &entries.at[PLAN_NAME], includes);
    read_entries(&root, &entries);
}

// For a file that is to be run by itself: reports that neither it nor its includes have tasks.
static void require_tasks(Source *source) {
    const PlanFile *files = source->load->files.items, *file = &files[source->index];
    bool has_tasks = file->has_tasks || source->has_nameless_task;
    for (uint32_t i = 0; i < file->includes.count; i++)
        has_tasks |= files[file->includes.items[i]].has_tasks;
    if (has_tasks)
        return;
    const Site root = root_of(source);
    site_mark_broken(&root, "tasks");
    site_error(&root, "%s", format_plan.keys[PLAN_TASKS].if_none);
}

typedef struct {
    Slice path, location;
    const Site *named_at; // the entry of `include`, if that is what names it
    bool is_in_folder;
} PlanPath;

static Slice real_path(Slice location, Arena *arena) {
    Slice real = file_real_path(arena, location);
    return real.len ? real : arena_copy(arena, location);
}

static bool is_step_up(Slice path) {
    return slice_is(file_name(path), "..");
}

// Without "./" and "folder/../".
static Slice shortened(Slice path, Arena *arena) {
    Slice result = slice_take(path, slice_starts_with(path, SLICE("/")));
    for (Slice rest = path; rest.data;) {
        Slice part = slice_split(&rest, '/');
        if (is_step_up(part) && file_name(result).len && !is_step_up(result))
            result = file_directory(result);
        else if (part.len && !slice_is(part, "."))
            result = file_join(arena, result, part);
    }
    return arena_copy(arena, result);
}

// Behind a symbolic link, the shorter path may lead elsewhere.
static void shorten(PlanPath *named, Slice real, Arena *arena) {
    if (!slice_contains(named->location, SLICE("./")))
        return;
    Slice location = shortened(named->location, arena);
    if (!slice_equal(real_path(location, arena), real))
        return;
    named->location = location;
    named->path = shortened(named->path, arena);
}

static bool read_tree(Source *source, const Site *named_at) {
    Error error = {0};
    if (source_read(source, &error))
        return source_parse(source, slice_of(format_plan.keys[PLAN_TASKS].name));
    if (named_at)
        return site_error(named_at, "cannot read \"%.*s\": %.*s", SLICE_ARG(source->path),
                          SLICE_ARG(error.message));
    return site_error(&(Site){.source = source}, "cannot read the plan: %.*s",
                      SLICE_ARG(error.message));
}

static Source *find_or_read(Load *load, PlanPath named) {
    Slice real = real_path(named.location, &load->scratch);
    const TableSlot *known = table_find(&load->plans_by_path, real);
    if (known)
        return known->pointer;
    if (named.named_at || named.is_in_folder)
        shorten(&named, real, &load->scratch);
    Source *source = source_new(load, named.path, named.location);
    bool has_tree = read_tree(source, named.named_at);
    if (!has_tree || (named.is_in_folder && !folder_is_plan(&source->document.root))) {
        load->uses_incomplete |= !has_tree;
        if (!has_tree)
            table_add(&load->plans_by_path, real);
        source_free(source);
        return NULL;
    }
    table_add(&load->plans_by_path, real)->pointer = source;
    source->includer = named.named_at ? named.named_at->source : NULL;
    source->is_open = true;
    read_plan(source);
    source->is_open = false;
    return source;
}

static void report_folder(Load *load, Slice path, const char *message) {
    Source *folder = source_new(load, path, path);
    site_error(&(Site){.source = folder}, "%s", message);
    load->uses_incomplete = true;
    source_free(folder);
}

static void add_folder(Load *load, Slice path, Slice location) {
    FolderEntries entries = folder_list(location, &load->inputs, &load->scratch);
    size_t faults = load->fault_count;
    bool has_plan = false;
    for (const FolderEntry *it = entries.items; it < entries.items + entries.count; it++) {
        PlanPath named = {.path = file_join(&load->scratch, path, it->path),
                          .location = file_join(&load->scratch, location, it->path),
                          .is_in_folder = true};
        if (it->fault)
            report_folder(load, named.path, it->fault);
        else
            has_plan |= find_or_read(load, named) != NULL;
    }
    if (!has_plan && load->fault_count == faults && !load->options->browses)
        report_folder(load, path,
                      "no .yaml or .yml file in this folder has the key \"tasks\", and no .json "
                      "file is a plan");
}

void plan_file_add_operand(Load *load, Slice path) {
    Slice location = file_join(&load->scratch, load->options->folder, path);
    if (folder_exists(location)) {
        add_folder(load, path, location);
        return;
    }
    Source *source = find_or_read(load, (PlanPath){.path = path, .location = location});
    if (source)
        require_tasks(source);
}

// A file that a plan includes. NULL if it cannot be read or parsed, which has been reported. One
// that is_open has not been read to its end, because it leads here.
static Source *find_or_read_include(const Site *site, Slice written) {
    const Source *source = site->source;
    Arena *scratch = &source->load->scratch;
    return find_or_read(
        source->load, (PlanPath){.path = file_join(scratch, file_directory(source->path), written),
                                 .location = file_join(scratch, source->directory, written),
                                 .named_at = site});
}
