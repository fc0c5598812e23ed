#include "plan/past_tasks.h"

#include "plan/phrase.h"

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

// A row's name is its join's, with its number in brackets.
static bool find_task(const Plan *plan, uint32_t file, Slice name, uint32_t *task) {
    Slice rest = name;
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

static bool find(const FileIndex *index, const Plan *plan, const PastTask *past, uint32_t *task) {
    const TableSlot *file = table_find(&index->by_location, past->location);
    if (!file)
        file = table_find(&index->by_name, past->plan);
    return file && find_task(plan, (uint32_t)file->index, past->name, task);
}

void past_tasks_mark(const PastTasks *past, const Plan *plan, bool *marks, Problems *problems) {
    FileIndex index = index_files(plan);
    Phrase gone = {0};
    for (size_t i = 0; i < past->count; i++) {
        uint32_t task = 0;
        if (find(&index, plan, &past->items[i], &task))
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
