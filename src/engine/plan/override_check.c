#include "plan/override_check.h"

#include "plan/override.h"

static void report_unused_flag(Load *load, Slice name) {
    const Plan *plan = load->plan;
    Arena *arena = &load->problems->arena;
    Suggestion suggestion = {.typed = name};
    for (const PlanFile *file = plan->files; file < plan->files + plan->file_count; file++) {
        for (size_t i = 0; i < file->env.len; i++)
            suggestion_offer(&suggestion, file->env.members[i].key);
    }
    if (load->uses_unsure && suggestion.best.len == 0)
        return;
    const Source *last = load->plans.items[load->plans.count - 1];
    problems_add(load->problems,
                 (Problem){.file = last->path,
                           .file_index = last->rank,
                           .path = arena_format(arena, "--env %.*s", SLICE_ARG(name)),
                           .message = arena_format(arena, "no plan declares or reads this name%s",
                                                   suggestion_words(&suggestion, arena))});
}

// From each env name of the plans, as suggestion_fold writes it, to its member of env.
static void index_names(const Plan *plan, Table *names) {
    for (const PlanFile *file = plan->files; file < plan->files + plan->file_count; file++) {
        for (size_t i = 0; i < file->env.len; i++) {
            Slice folded = suggestion_fold(file->env.members[i].key, &names->arena);
            if (!table_find(names, folded))
                table_add(names, folded)->constant = &file->env.members[i];
        }
    }
}

static bool sets(const Load *load, const Source *file, Slice name) {
    const TableSlot *slot = table_find(&load->overrides_by_name, name);
    const Override *it = slot ? slot->constant : NULL;
    while (it && it->file != file)
        it = it->earlier;
    return it != NULL;
}

// Returns whether the name is another spelling of one that the plans have.
static bool check_spelling(Load *load, const Override *unread, Table *names) {
    const TableSlot *slot = table_find(names, suggestion_fold(unread->name, &names->arena));
    const Member *meant = slot ? slot->constant : NULL;
    if (meant && !sets(load, unread->file, meant->key))
        site_error(&(Site){.source = unread->file, .line = unread->line},
                   "no plan reads %.*s, so %.*s would keep its value; write it as %.*s",
                   SLICE_ARG(unread->name), SLICE_ARG(meant->key), SLICE_ARG(meant->key));
    return meant != NULL;
}

static void check_files(Load *load) {
    Table names = {0};
    index_names(load->plan, &names);
    size_t next = 0;
    for (size_t i = 0; i < load->env_files.count; i++) {
        Source *file = load->env_files.items[i];
        bool is_related = load->uses_unsure || load->overrides_unsure;
        for (; next < load->overrides.count && load->overrides.items[next]->file == file; next++) {
            const Override *override = load->overrides.items[next];
            is_related |= override->is_used || check_spelling(load, override, &names);
        }
        if (!is_related)
            site_error(&(Site){.source = file},
                       "this env file sets nothing: no plan declares or reads any name in it");
    }
    table_free(&names);
}

void override_check(Load *load) {
    if (load->plans.count == 0)
        return;
    if (load->env_files.count)
        check_files(load);
    for (size_t i = 0; i < load->overrides.count; i++) {
        const Override *override = load->overrides.items[i];
        bool is_first_flag = !override->file && (!override->earlier || override->earlier->file);
        if (is_first_flag && !override->is_used)
            report_unused_flag(load, override->name);
    }
}
