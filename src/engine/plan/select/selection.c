#include "plan/select/selection.h"

#include "base/error.h"
#include "plan/select/clean_up.h"
#include "plan/select/shard.h"
#include "plan/select/subset.h"
#include "plan/select/undo_task.h"

#include <fnmatch.h>

typedef struct {
    Table by_location, by_name;
} FileIndex;

static FileIndex index_files(const Plan *plan) {
    FileIndex index = {0};
    for (uint32_t file = 0; file < plan->file_count; file++) {
        table_add(&index.by_location, plan->files[file].location)->index = file;
        table_add(&index.by_name, plan->files[file].name)->index = file;
    }
    return index;
}

// A row's name is its join's, with its number in brackets. An undo stands for its task.
static bool find_task(const Plan *plan, uint32_t file, Slice name, uint32_t *task) {
    Slice rest = slice_take(name, slice_find(name, SLICE(UNDO_TASK_INFIX)));
    uint64_t number = 0;
    if (!plan_find_task(plan, file, slice_split(&rest, '['), task))
        return false;
    if (!rest.data)
        return true;
    const Task *join = &plan->tasks[*task];
    bool is_row = join->is_join &&
                  slice_to_unsigned(slice_split(&rest, ']'), join->need_count, &number) && number;
    *task += (uint32_t)number;
    return is_row;
}

static bool find_past(const FileIndex *index, const Plan *plan, const PastTask *past,
                      uint32_t *task) {
    const TableSlot *file = table_find(&index->by_location, past->location);
    if (!file)
        file = table_find(&index->by_name, past->plan);
    return file && find_task(plan, (uint32_t)file->index, past->name, task);
}

// A file is known by its location or, since a log may come from another machine, by its plan's
// name. Warns of the tasks that are gone.
static void past_tasks_mark(const PastTasks *past, const Plan *plan, bool *marks,
                            Problems *problems) {
    FileIndex index = index_files(plan);
    Phrase gone = {0};
    for (size_t i = 0; i < past->count; i++) {
        uint32_t task = 0;
        if (find_past(&index, plan, &past->items[i], &task))
            marks[task] = true;
        else
            phrase_add(&gone, past->items[i].name);
    }
    if (gone.count)
        problems_warn(problems, "--failed: these plans do not have %s, which did not pass",
                      phrase_words(&gone, "and", &problems->arena));
    table_free(&index.by_location);
    table_free(&index.by_name);
}

typedef struct {
    Plan *plan;
    Problems *problems;
    Arena arena;
    bool *chosen;
} Selecting;

// One kind of condition.
typedef struct {
    const char *flag, *if_no_match;
    bool (*fits)(const Plan *plan, const Task *task, const char *word);
    void (*offer)(const Task *task, Suggestion *suggestion);
    bool takes_lists; // a word may be several, with commas between
    bool excludes;
} Filter;

// Equality comes first because the brackets of a name would be a set to fnmatch.
static bool glob_fits(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static bool has_own_name(const Plan *plan, const Task *task, const char *glob) {
    if (!strchr(glob, '/'))
        return glob_fits(glob, task->name.data);
    _Alignas(ARENA_ALIGNMENT) char storage[512];
    Arena arena = arena_over(storage, sizeof storage);
    bool fits = glob_fits(glob, plan_full_name(plan, task, &arena).data);
    arena_free(&arena);
    return fits;
}

bool selection_has_name(const Plan *plan, const Task *task, const char *glob) {
    if (task->is_join)
        return false;
    return has_own_name(plan, task, glob) ||
           (task->details->rows &&
            has_own_name(plan, &(Task){.name = task->details->rows->name, .file = task->file},
                         glob));
}

static void offer_name(const Task *task, Suggestion *suggestion) {
    suggestion_offer(suggestion, task->name);
}

static bool has_tag(const Plan *plan __attribute__((unused)), const Task *task, const char *tag) {
    for (uint32_t i = 0; i < task->details->tag_count; i++) {
        if (slice_is(task->details->tags[i], tag))
            return true;
    }
    return false;
}

static void offer_tags(const Task *task, Suggestion *suggestion) {
    for (uint32_t i = 0; i < task->details->tag_count; i++)
        suggestion_offer(suggestion, task->details->tags[i]);
}

static const Filter by_name = {
    "--only", "no task has such a name", selection_has_name, offer_name, false, false};
static const Filter by_tag = {"--tag", "no task has this tag", has_tag, offer_tags, true, false};
static const Filter without_tag = {"--skip-tag", "no task has this tag", has_tag, offer_tags, true,
                                   true};

// A misspelt word would let the run pass without its tasks, or run those that it was to keep back.
static void report_unmatched_word(Selecting *choice, const Filter *filter, const char *word) {
    const char *undo = filter == &by_name ? strstr(word, UNDO_TASK_INFIX) : NULL;
    if (undo) {
        problems_refuse(choice->problems,
                        "--only %s: an undo runs only after the step that it undoes; select its "
                        "task, with --only '%.*s'",
                        word, (int)(undo - word), word);
        return;
    }
    Suggestion suggestion = {.typed = slice_of(word)};
    for (uint32_t task = 0; task < choice->plan->task_count; task++)
        filter->offer(&choice->plan->tasks[task], &suggestion);
    const char *hint = suggestion_words(&suggestion, &choice->arena);
    problems_refuse(choice->problems, "%s %s: %s%s", filter->flag, word, filter->if_no_match,
                    *hint ? hint : "; correct it, or leave the flag out");
}

static void mark_fitting(Selecting *choice, const Filter *filter, const char *word, bool *fitting) {
    bool matches_none = true;
    for (uint32_t task = 0; task < choice->plan->task_count; task++) {
        if (filter->fits(choice->plan, &choice->plan->tasks[task], word)) {
            fitting[task] = true;
            matches_none = false;
        }
    }
    if (matches_none)
        report_unmatched_word(choice, filter, word);
}

// Returns which tasks fit any of the words.
static const bool *apply_filter(Selecting *choice, const Filter *filter, Words words) {
    const Plan *plan = choice->plan;
    bool *fitting = ARENA_ARRAY(&choice->arena, bool, plan->task_count);
    if (words.count == 0)
        return fitting;
    for (size_t i = 0; i < words.count; i++) {
        for (Slice rest = slice_of(words.items[i]); rest.data;) {
            Slice word = slice_trim(slice_split(&rest, filter->takes_lists ? ',' : '\0'));
            mark_fitting(choice, filter, arena_copy(&choice->arena, word).data, fitting);
        }
    }
    for (uint32_t task = 0; task < plan->task_count; task++)
        choice->chosen[task] &= fitting[task] != filter->excludes;
    return fitting;
}

static bool names_tasks(const Selection *selection) {
    return selection->globs.count || selection->tags.count || selection->failed;
}

static bool has_conditions(const Selection *selection) {
    return names_tasks(selection) || selection->skipped_tags.count;
}

// A join stays, so that it passes on how its rows ended.
static void leave_out(Plan *plan, const bool *skipped) {
    Task *tasks = ARENA_COPY_ARRAY(&plan->arena, plan->tasks, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        tasks[task].is_left_out = skipped[task] && !tasks[task].is_join;
    plan->tasks = tasks;
}

static bool *choose(const Selection *selection, Selecting *choice) {
    Plan *plan = choice->plan;
    choice->chosen = ARENA_ARRAY(&choice->arena, bool, plan->task_count);
    if (selection->failed)
        past_tasks_mark(selection->failed, plan, choice->chosen, choice->problems);
    else
        memset(choice->chosen, true, plan->task_count);
    apply_filter(choice, &by_name, selection->globs);
    apply_filter(choice, &by_tag, selection->tags);
    if (selection->skipped_tags.count)
        leave_out(plan, apply_filter(choice, &without_tag, selection->skipped_tags));
    // A clean-up that nobody asked for must not bring back what --skip-tag left out.
    if (!names_tasks(selection))
        for (uint32_t task = 0; task < plan->task_count; task++)
            choice->chosen[task] &= !clean_up_is_one(plan, &plan->tasks[task]);
    subset_add_needs(plan, choice->chosen);
    subset_add_joins(plan, choice->chosen);
    if (memchr(choice->chosen, true, plan->task_count))
        clean_up_bring_along(plan, choice->chosen);
    return choice->chosen;
}

static bool keep_chosen(const Selection *selection, Plan *plan, Problems *problems) {
    if (selection->failed && selection->failed->count == 0)
        return problems_refuse(problems, "--failed selects no task: every task of the log passed");
    Selecting choice = {.plan = plan, .problems = problems};
    const bool *chosen = choose(selection, &choice);
    if (memchr(chosen, false, plan->task_count))
        plan->fingerprint =
            slice_hash((Slice){(const char *)chosen, plan->task_count}, plan->fingerprint);
    Task *tasks = subset_keep(plan, chosen);
    for (uint32_t task = 0; task < plan->task_count; task++)
        tasks[task].ordinal = task;
    arena_free(&choice.arena);
    return problems->error_count == 0 &&
           (plan->task_count || problems_refuse(problems, "no task is selected; nothing ran"));
}

static void keep_shard(Plan *plan, Shard shard) {
    Arena arena = {0};
    Plan loose = *plan;
    loose.tasks = subset_loosen_joins(plan, &arena);
    bool *members = shard_members(&loose, shard);
    arena_free(&arena);
    subset_add_joins(plan, members);
    subset_keep(plan, members);
    plan->shard = shard;
    free(members);
}

bool selection_takes_all(const Selection *selection) {
    return !has_conditions(selection) && selection->shard.count <= 1;
}

bool selection_apply(const Selection *selection, Plan *plan, Problems *problems) {
    if (has_conditions(selection) && !keep_chosen(selection, plan, problems))
        return false;
    if (!undo_task_add_all(plan, problems))
        return false;
    if (selection->shard.count > 1)
        keep_shard(plan, selection->shard);
    return true;
}
