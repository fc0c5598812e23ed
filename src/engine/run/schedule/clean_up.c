#include "run/schedule/clean_up.h"

#include "plan/select/clean_up.h"

// What one step of a clean-up reads.
typedef struct {
    const Generation *generation;
    uint32_t task;
    const Table *foreseen; // before the task starts: the results that earlier steps are to capture
    bool reads_data;
    const Reference *missing;
    uint32_t missing_from; // the task, or GRAPH_NO_TASK where it is no part of the run
} StepReads;

static void add_read(StepReads *reads, const Reference *read) {
    const Plan *plan = reads->generation->plan;
    uint32_t owner = read->name == NAME_TASKS ? GRAPH_NO_TASK : reads->task;
    Slice name = read->keys[read->name == NAME_TASKS ? 2 : 0];
    if (read->name == NAME_TASKS)
        reads->reads_data |=
            !plan_find_task(plan, plan->tasks[reads->task].file, read->keys[0], &owner) ||
            clean_up_is_data(&plan->tasks[owner], name);
    bool is_there =
        owner == reads->task && reads->foreseen
            ? table_find(reads->foreseen, name) != NULL
            : owner != GRAPH_NO_TASK && generation_has_results(reads->generation, owner, name);
    if (!is_there && !reads->missing) {
        reads->missing = read;
        reads->missing_from = owner;
    }
}

static void add_row_reads(StepReads *reads, const Task *task) {
    const Row *row = task->details->rows->table ? &(Row){0} : &task->details->rows->rows[task->row];
    for (uint32_t hole = 0; hole < row->hole_count; hole++) {
        const Template *template = row->holes[hole].template;
        for (size_t part = 0; part < template->part_count && template->parts[part].expr; part++) {
            const ExprFacts *facts = expr_facts(template->parts[part].expr);
            for (size_t i = 0; i < facts->reference_count; i++)
                if (facts->references[i].name == NAME_TASKS)
                    add_read(reads, &facts->references[i]);
        }
    }
}

static StepReads read_step(const Generation *generation, uint32_t task, uint32_t index,
                           const Table *foreseen) {
    const Task *planned = &generation->plan->tasks[task];
    const Step *step = &planned->steps[index];
    StepReads reads = {.generation = generation, .task = task, .foreseen = foreseen};
    for (const Reference *read = step->reads.items; read < step->reads.items + step->reads.count;
         read++) {
        if (read->name == NAME_TASKS || (read->name == NAME_RESULTS && !step->caller))
            add_read(&reads, read);
        else if (read->name == NAME_ROW)
            add_row_reads(&reads, planned);
    }
    return reads;
}

const Reference *clean_up_find_missing(const Generation *generation, uint32_t task, uint32_t step) {
    return read_step(generation, task, step, NULL).missing;
}

static TaskChange skipped(Cause cause, uint32_t subject) {
    return (TaskChange){.state = STATE_SKIPPED, .cause = cause, .subject = subject};
}

// Whether a step reads data and can run. Else `unready` is the first step that cannot, if any.
static bool has_data_to_remove(const Generation *generation, uint32_t task, StepReads *unready) {
    const Task *planned = &generation->plan->tasks[task];
    Table foreseen = {0};
    bool has_data = false;
    for (uint32_t index = 0; index < planned->step_count && !has_data; index++) {
        const Step *step = &planned->steps[index];
        StepReads reads = read_step(generation, task, index, &foreseen);
        has_data = reads.reads_data && !reads.missing;
        if (reads.missing && !unready->missing)
            *unready = reads;
        for (size_t i = 0; !reads.missing && !step->caller && i < step->capture_count; i++)
            table_find_or_add(&foreseen, step->captures[i].name);
    }
    table_free(&foreseen);
    return has_data;
}

Value clean_up_kept_for_undo(const Generation *generation, uint32_t task) {
    const Task *planned = &generation->plan->tasks[task];
    return results_find(&generation->results[planned->needs[0].task], planned->details->undo->key);
}

TaskChange clean_up_decide(const Generation *generation, uint32_t task, Effect upstream) {
    const Task *planned = &generation->plan->tasks[task];
    if (planned->details->undo)
        return clean_up_kept_for_undo(generation, task).kind == VALUE_ABSENT
                   ? skipped(CAUSE_NOT_MADE, 0)
                   : (TaskChange){.state = STATE_WAITING};
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++)
        if (need->kind == EDGE_SUPPORT &&
            !generation_has_results(generation, need->task, need->results))
            return skipped(CAUSE_NO_RESULT, need->task);
    StepReads unready = {0};
    if (has_data_to_remove(generation, task, &unready))
        return (TaskChange){.state = STATE_WAITING};
    if (unready.missing)
        return unready.missing_from == GRAPH_NO_TASK
                   ? skipped(CAUSE_NOT_MADE, 0)
                   : skipped(CAUSE_NO_RESULT, unready.missing_from);
    if (planned->need_count == 0 || upstream == EFFECT_READ || upstream == EFFECT_MADE)
        return (TaskChange){.state = STATE_WAITING};
    return skipped(upstream == EFFECT_NONE ? CAUSE_NO_UPSTREAM : CAUSE_NOT_MADE, 0);
}

static bool captures_any(const Step *step, Slice names) {
    while (names.len)
        if (plan_step_captures(step, slice_trim(slice_split(&names, ','))))
            return true;
    return false;
}

// A step in a flow may be making what its callers capture or undo.
static void mark(const TaskTable *table, uint32_t task, Slice names, bool *awaited) {
    ActiveTask *active = table->entries[task].active;
    const Step *step = active ? active_task_planned_step(active) : NULL;
    while (step && !awaited[task]) {
        const Task *planned = task_context_task(active_task_context(active));
        awaited[task] = step->details->undo || (!step->caller && captures_any(step, names));
        step = step->caller ? &planned->steps[step->caller - 1] : NULL;
    }
}

static void mark_need(const TaskTable *table, const Edge *need, bool *awaited) {
    const Task *task = &task_table_plan(table)->tasks[need->task];
    mark(table, need->task, need->results, awaited);
    for (uint32_t row = 0; task->is_join && need->results.len && row < task->need_count; row++)
        mark(table, task->needs[row].task, need->results, awaited);
}

bool *clean_up_find_awaited(const TaskTable *table) {
    const Plan *plan = task_table_plan(table);
    bool *awaited = MEMORY_ARRAY(bool, plan->task_count);
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        if (!task->always || table->states[index].state != STATE_WAITING)
            continue;
        for (uint32_t i = 0; i < task->need_count; i++)
            mark_need(table, &task->needs[i], awaited);
    }
    return awaited;
}
