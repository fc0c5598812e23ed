#include "plan/include.h"

#include "plan/plan_set.h"

enum { MAX_INCLUDE_DEPTH = 64 };

// The files gathered so far for one plan.
typedef struct {
    VECTOR(uint32_t) files;
    Table paths, task_names;
    bool may_clash; // one include alone has been checked already
} Gathering;

static size_t depth_of(const Source *source) {
    size_t depth = 0;
    for (; source->includer; source = source->includer)
        depth++;
    return depth;
}

static void report_cycle(const Site *site, const Source *first) {
    Arena *arena = &site->source->arena;
    Slice loop = first->path;
    for (const Source *it = site->source; it != first->includer; it = it->includer)
        loop = arena_format(arena, "%.*s -> %.*s", SLICE_ARG(it->path), SLICE_ARG(loop));
    site_error(site, "files include each other in a cycle: %.*s", SLICE_ARG(loop));
}

static const Source *read_included(const Site *site) {
    Slice path = {0};
    if (!site_literal(site, "a path", &path))
        return NULL;
    if (depth_of(site->source) == MAX_INCLUDE_DEPTH) {
        site_error(site, "includes nest deeper than the limit of %d", MAX_INCLUDE_DEPTH);
        return NULL;
    }
    const Source *included = plan_set_include(site, path);
    if (included && included->is_open) {
        report_cycle(site, included);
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

static void gather_file(const Site *site, uint32_t file, Gathering *gathering) {
    const Source *included = site->source->load->plans.items[file];
    if (table_find(&gathering->paths, included->location))
        return;
    table_add(&gathering->paths, included->location);
    VECTOR_PUSH(&gathering->files, file);
    if (gathering->may_clash)
        check_task_names(site, file, &gathering->task_names);
}

static void gather(const Site *site, const Source *included, Gathering *gathering) {
    Includes indirect = site->source->load->files.items[included->index].includes;
    for (uint32_t i = 0; i < indirect.count; i++)
        gather_file(site, indirect.items[i], gathering);
    gather_file(site, included->index, gathering);
    site->source->has_nameless_task |= included->has_nameless_task;
    for (size_t i = 0; i < included->lost_keys.count; i++)
        site_lose(site, included->lost_keys.items[i]);
}

// What the file might have held is no news to the author.
static void excuse_missing_file(const Site *site) {
    site->source->has_nameless_task = true;
    site_lose(site, "env");
    site_lose(site, "defaults");
}

Includes include_read(const Site *list) {
    if (!list)
        return (Includes){0};
    size_t count = site_count(list);
    const Source **included = ARENA_ARRAY(&list->source->arena, const Source *, count);
    // All are read before any is gathered, since reading moves the tasks that gathering points to.
    for (size_t i = 0; i < count; i++) {
        Site item = site_at(list, i);
        included[i] = read_included(&item);
    }
    Gathering gathering = {.may_clash = count > 1};
    for (size_t i = 0; i < count; i++) {
        Site item = site_at(list, i);
        if (included[i])
            gather(&item, included[i], &gathering);
        else
            excuse_missing_file(&item);
    }
    Includes includes = {
        ARENA_COPY_ARRAY(list->source->load->arena, gathering.files.items, gathering.files.count),
        (uint32_t)gathering.files.count};
    VECTOR_FREE(&gathering.files);
    table_free(&gathering.paths);
    table_free(&gathering.task_names);
    return includes;
}
