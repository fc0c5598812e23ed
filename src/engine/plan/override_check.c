#include "plan/override_check.h"

#include "plan/override.h"

enum { MIN_TYPO_LENGTH = 6 };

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

// The env names of all plans, each once.
typedef struct {
    Table by_fold; // from what suggestion_fold makes of one to its place in the list
    VECTOR(Slice) list;
} Names;

static Names gather_names(const Plan *plan) {
    Names names = {0};
    for (const PlanFile *file = plan->files; file < plan->files + plan->file_count; file++) {
        for (size_t i = 0; i < file->env.len; i++) {
            Slice folded = suggestion_fold(file->env.members[i].key, &names.by_fold.arena);
            if (table_find(&names.by_fold, folded))
                continue;
            table_add(&names.by_fold, folded)->index = names.list.count;
            VECTOR_PUSH(&names.list, file->env.members[i].key);
        }
    }
    return names;
}

static bool sets(const Load *load, const Source *file, Slice name) {
    const TableSlot *slot = table_find(&load->overrides_by_name, name);
    const Override *it = slot ? slot->constant : NULL;
    while (it && it->file != file)
        it = it->earlier;
    return it != NULL;
}

// Short names are often one letter apart by chance.
static void warn_of_typo(const Site *site, const Override *unread, const Names *names) {
    if (unread->name.len < MIN_TYPO_LENGTH || !site_may_suggest(site, names->list.count))
        return;
    Suggestion near = {.typed = unread->name};
    for (size_t i = 0; i < names->list.count; i++)
        suggestion_offer(&near, names->list.items[i]);
    if (near.best.len && near.distance == 1 && !sets(site->source->load, unread->file, near.best))
        site_warn(site, "no plan reads %.*s%s", SLICE_ARG(unread->name), site_suggest(site, &near));
}

// Returns whether the name is another spelling of one that the plans have.
static bool check_spelling(const Load *load, const Override *unread, Names *names) {
    const Site site = {.source = unread->file, .line = unread->line};
    const TableSlot *slot =
        table_find(&names->by_fold, suggestion_fold(unread->name, &names->by_fold.arena));
    if (!slot) {
        warn_of_typo(&site, unread, names);
        return false;
    }
    Slice meant = names->list.items[slot->index];
    if (!sets(load, unread->file, meant))
        site_error(&site, "no plan reads %.*s, so %.*s would keep its value; write it as %.*s",
                   SLICE_ARG(unread->name), SLICE_ARG(meant), SLICE_ARG(meant));
    return true;
}

static void check_files(Load *load) {
    Names names = gather_names(load->plan);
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
    table_free(&names.by_fold);
    VECTOR_FREE(&names.list);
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
