#include "run/rerun/rerun_decision.h"

#include "base/vector.h"
#include "plan/select/clean_up.h"
#include "run/schedule/scheduler.h"

typedef struct {
    bool is_wanted; // the command names it, or cannot run the task that it names without it
    bool spreads;   // its dependants rerun with it
    bool is_remade; // a clean-up has removed what it made
} Marks;

typedef struct {
    const RerunQuestion *question;
    const Plan *plan;
    RerunDecision *decisions;
    Marks *marks;
    VECTOR(uint32_t) spreading;
} Deciding;

static TaskChange state_of(const Deciding *deciding, uint32_t task) {
    uint32_t old = deciding->question->predecessors[task];
    return old == GRAPH_NO_TASK ? (TaskChange){.state = STATE_SKIPPED, .cause = CAUSE_NOT_RUN}
                                : deciding->question->old->states[old];
}

static bool was_skipped_for_another(const Deciding *deciding, uint32_t task) {
    TaskChange now = state_of(deciding, task);
    bool by_own_choice =
        cause_is_choice(now.cause) && deciding->question->successors[now.subject] == task;
    return now.state == STATE_SKIPPED && now.cause != CAUSE_NOT_RUN && !by_own_choice;
}

static RerunDecision decision_on_change(const Deciding *deciding, uint32_t task,
                                        const TaskEntry *entry) {
    State state = state_of(deciding, task).state;
    Fingerprint now = deciding->question->new->fingerprints[task];
    // Whether a clean-up is skipped depends on what it reads.
    if (state == STATE_WAITING ||
        (was_skipped_for_another(deciding, task) && !deciding->plan->tasks[task].always))
        return RERUN_KEEP;
    if (now.requests != entry->ran_as.requests)
        return RERUN_SEND;
    if (now.checks == entry->ran_as.checks || state == STATE_RUNNING || state == STATE_SKIPPED)
        return RERUN_KEEP;
    return task_table_can_recheck(entry, &deciding->plan->tasks[task]) ? RERUN_RECHECK : RERUN_SEND;
}

static RerunDecision own_decision(const Deciding *deciding, uint32_t task) {
    const RerunQuestion *question = deciding->question;
    TaskChange now = state_of(deciding, task);
    if (question->kind == COMMAND_RERUN_ALL || task == question->task)
        return RERUN_SEND;
    if (now.cause == CAUSE_NOT_RUN)
        return question->kind == COMMAND_RERUN_CHANGED ? RERUN_SEND : RERUN_KEEP;
    const TaskEntry *entry = &question->old->entries[question->predecessors[task]];
    if (entry->restarts)
        return RERUN_SEND;
    // A task that runs on under an older plan must still have the holds that it has in this one.
    if (question->kind == COMMAND_RERUN_CHANGED || now.state == STATE_RUNNING)
        return decision_on_change(deciding, task, entry);
    bool is_at_fault =
        state_is_final(now.state) && now.state != STATE_PASSED && now.state != STATE_SKIPPED;
    return question->kind == COMMAND_RERUN_FAILED && is_at_fault ? RERUN_SEND : RERUN_KEEP;
}

// Whether what was kept of a need is of no use to a task that is about to run.
static bool falls_short(const Deciding *deciding, const Task *task, const Edge *need) {
    const TaskTable *old = deciding->question->old;
    TaskChange now = state_of(deciding, need->task);
    if (now.state != STATE_PASSED)
        return now.cause == CAUSE_NOT_RUN;
    uint32_t kept = deciding->question->predecessors[need->task], giver = 0;
    bool gives_jar = plan_find_jar_source(deciding->plan, task, &giver) && giver == need->task;
    return (gives_jar && !old->entries[kept].jar) ||
           !generation_has_results(old->generation, kept, need->results);
}

static bool is_wanted_with(const Deciding *deciding, uint32_t task, uint32_t need) {
    State state = state_of(deciding, need).state;
    bool is_named_join = task == deciding->question->task && deciding->plan->tasks[task].is_join;
    return deciding->marks[task].is_wanted &&
           (deciding->question->kind == COMMAND_RERUN_UPSTREAM || is_named_join ||
            state == STATE_SKIPPED || state == STATE_CANCELLED);
}

static void take_needs(Deciding *deciding, uint32_t task) {
    const Task *planned = &deciding->plan->tasks[task];
    if (deciding->decisions[task] == RERUN_KEEP && state_of(deciding, task).state != STATE_WAITING)
        return;
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++) {
        deciding->marks[need->task].is_wanted |= is_wanted_with(deciding, task, need->task);
        if (deciding->marks[need->task].is_wanted || falls_short(deciding, planned, need))
            deciding->decisions[need->task] = RERUN_SEND;
    }
}

// Whether the reason for which it was skipped may be gone.
static bool gets_another_chance(const Deciding *deciding, uint32_t task) {
    const Task *planned = &deciding->plan->tasks[task];
    TaskChange now = state_of(deciding, task);
    if (now.cause == CAUSE_FAIL_FAST) {
        uint32_t culprit = deciding->question->successors[now.subject];
        return culprit == GRAPH_NO_TASK || deciding->decisions[culprit] != RERUN_KEEP;
    }
    bool all_passed = true;
    for (uint32_t i = 0; i < planned->need_count; i++) {
        if (deciding->decisions[planned->needs[i].task] != RERUN_KEEP)
            return true;
        all_passed &= state_of(deciding, planned->needs[i].task).state == STATE_PASSED;
    }
    return all_passed;
}

// Whether it is a clean-up that has had its turn, and would now miss what a rerun makes anew.
static bool has_more_to_clean(const Deciding *deciding, uint32_t task) {
    const Task *planned = &deciding->plan->tasks[task];
    State state = state_of(deciding, task).state;
    if (!planned->always || !state_is_final(state) || state == STATE_SKIPPED)
        return false;
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++)
        if (deciding->decisions[need->task] == RERUN_SEND && need->kind == EDGE_DATA)
            return true;
    return false;
}

static void follow_needs(Deciding *deciding, uint32_t task) {
    const Task *planned = &deciding->plan->tasks[task];
    bool has_new_row = false;
    for (uint32_t i = 0; planned->is_join && i < planned->need_count; i++)
        has_new_row |= deciding->decisions[planned->needs[i].task] != RERUN_KEEP;
    if (has_new_row || has_more_to_clean(deciding, task) ||
        (was_skipped_for_another(deciding, task) && gets_another_chance(deciding, task)))
        deciding->decisions[task] = RERUN_SEND;
}

static void spread_to(Deciding *deciding, uint32_t task) {
    if (!deciding->marks[task].spreads)
        VECTOR_PUSH(&deciding->spreading, task);
    deciding->marks[task].spreads = true;
    deciding->decisions[task] = RERUN_SEND;
}

// A clean-up that has passed has removed what its needs made, so they must make it again.
static void remake_what_was_cleaned(Deciding *deciding, uint32_t task) {
    const Plan *plan = deciding->plan;
    const Task *planned = &plan->tasks[task];
    if (!planned->always || state_of(deciding, task).state != STATE_PASSED)
        return;
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++) {
        const Task *maker = &plan->tasks[need->task];
        if (deciding->marks[need->task].is_remade || !clean_up_follows(planned, need))
            continue;
        deciding->marks[need->task].is_remade = true;
        spread_to(deciding, need->task);
        for (uint32_t row = 0; maker->is_join && row < maker->need_count; row++)
            spread_to(deciding, maker->needs[row].task);
    }
}

static void spread_changes(Deciding *deciding, const TaskOrder *order) {
    for (uint32_t task = 0; task < deciding->plan->task_count; task++)
        if (deciding->decisions[task] == RERUN_SEND)
            spread_to(deciding, task);
    for (size_t next = 0; next < deciding->spreading.count; next++) {
        uint32_t task = deciding->spreading.items[next];
        for (uint32_t i = order->first_dependant[task]; i < order->first_dependant[task + 1]; i++)
            spread_to(deciding, order->dependants[i]);
        remake_what_was_cleaned(deciding, task);
    }
    VECTOR_FREE(&deciding->spreading);
}

RerunDecision *rerun_decide(const RerunQuestion *question) {
    Arena arena = {0};
    const Plan *plan = task_table_plan(question->new);
    uint32_t count = plan->task_count;
    Deciding deciding = {question, plan, MEMORY_ARRAY(RerunDecision, count),
                         .marks = ARENA_ARRAY(&arena, Marks, count)};
    for (uint32_t task = 0; task < count; task++) {
        deciding.decisions[task] = own_decision(&deciding, task);
        deciding.marks[task] = (Marks){.is_wanted = task == question->task};
    }
    const TaskOrder order = task_order_make(plan, &arena);
    if (question->kind == COMMAND_RERUN_CHANGED)
        spread_changes(&deciding, &order);
    // A task ranks before all its dependants.
    const uint32_t *by_rank = order.by_rank;
    for (uint32_t rank = count; rank-- > 0;)
        take_needs(&deciding, by_rank[rank]);
    for (uint32_t rank = 0; rank < count; rank++)
        follow_needs(&deciding, by_rank[rank]);
    for (uint32_t rank = count; rank-- > 0;)
        take_needs(&deciding, by_rank[rank]);
    arena_free(&arena);
    return deciding.decisions;
}
