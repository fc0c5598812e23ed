#include "run/rerun/rerun_decision.h"

#include "base/vector.h"
#include "plan/login_steps.h"
#include "plan/select/clean_up.h"
#include "run/schedule/scheduler.h"

typedef struct {
    bool is_needed; // by a task that is about to run
    bool is_spent;  // it has passed, on data that a clean-up has removed since
    bool spreads;   // its dependants rerun with it
    bool is_remade; // a clean-up has removed what it made
} Marks;

typedef struct {
    const RerunQuestion *question;
    const Plan *plan;
    RerunDecision *decisions;
    Marks *marks;
    bool *is_wanted;
    uint32_t send_count;
    VECTOR(uint32_t) spreading;
} Deciding;

static TaskChange state_of(const Deciding *deciding, uint32_t task) {
    uint32_t old = deciding->question->predecessors[task];
    return old == GRAPH_NO_TASK ? (TaskChange){.state = STATE_SKIPPED, .cause = CAUSE_NOT_RUN}
                                : deciding->question->old->states[old];
}

static void send(Deciding *deciding, uint32_t task) {
    deciding->send_count += deciding->decisions[task] != RERUN_SEND;
    deciding->decisions[task] = RERUN_SEND;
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

// A task that stops before its steps must show, and then send, what the plan says now.
static bool stops_at_old_steps(const Deciding *deciding, uint32_t task, const TaskEntry *entry) {
    Fingerprint now = deciding->question->new->fingerprints[task];
    return entry->active &&
           (active_task_is_stopped(entry->active) || active_task_context(entry->active)->stops) &&
           (now.requests != entry->ran_as.requests || now.checks != entry->ran_as.checks);
}

static RerunDecision own_decision(const Deciding *deciding, uint32_t task) {
    const RerunQuestion *question = deciding->question;
    TaskChange now = state_of(deciding, task);
    bool is_at_fault =
        state_is_final(now.state) && now.state != STATE_PASSED && now.state != STATE_SKIPPED;
    if (question->kind == COMMAND_RERUN_ALL || question->is_named[task])
        return RERUN_SEND;
    if (now.cause == CAUSE_NOT_RUN)
        return question->kind == COMMAND_RERUN_CHANGED && !question->browses ? RERUN_SEND
                                                                             : RERUN_KEEP;
    // A clean-up that failed has left data behind, which must not go unseen.
    if (question->kind == COMMAND_FORGET)
        return is_at_fault && deciding->plan->tasks[task].always ? RERUN_KEEP : RERUN_FORGET;
    const TaskEntry *entry = &question->old->entries[question->predecessors[task]];
    if (entry->restarts)
        return RERUN_SEND;
    if (question->kind == COMMAND_RELOAD)
        return stops_at_old_steps(deciding, task, entry) ? RERUN_SEND : RERUN_KEEP;
    // A task that runs on under an older plan must still have the holds that it has in this one.
    if (question->kind == COMMAND_RERUN_CHANGED || now.state == STATE_RUNNING)
        return decision_on_change(deciding, task, entry);
    return question->kind == COMMAND_RERUN_FAILED && is_at_fault ? RERUN_SEND : RERUN_KEEP;
}

static bool follows_clean_up(const Plan *plan, const Task *task) {
    for (uint32_t i = 0; i < task->need_count; i++)
        if (clean_up_is_one(plan, &plan->tasks[task->needs[i].task]))
            return true;
    return false;
}

static void note_if_spent(Deciding *deciding, uint32_t task) {
    const Task *planned = &deciding->plan->tasks[task];
    if (state_of(deciding, task).state != STATE_PASSED || planned->always)
        return;
    bool *is_spent = &deciding->marks[task].is_spent;
    *is_spent = deciding->question->old->entries[deciding->question->predecessors[task]].is_cleaned;
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++)
        *is_spent |= need->kind != EDGE_SUPPORT && deciding->marks[need->task].is_spent;
}

// Whether what was kept of a need is of no use to a task that is about to run. A clean-up or a join
// that only comes along makes do with what has run.
static bool falls_short(const Deciding *deciding, uint32_t task, const Edge *need) {
    const TaskTable *old = deciding->question->old;
    const Task *planned = &deciding->plan->tasks[task];
    TaskChange now = state_of(deciding, need->task);
    bool is_picked = deciding->is_wanted[task] || deciding->marks[task].is_needed;
    bool makes_do = !is_picked && (planned->always || planned->is_join);
    if (now.state != STATE_PASSED)
        return now.cause == CAUSE_NOT_RUN && (!makes_do || need->kind == EDGE_SUPPORT);
    if (deciding->marks[need->task].is_spent && deciding->decisions[task] == RERUN_SEND &&
        (planned->always ? need->kind == EDGE_DATA
                         : !makes_do && !follows_clean_up(deciding->plan, planned)))
        return true;
    uint32_t kept = deciding->question->predecessors[need->task], giver = 0;
    bool gives_jar = plan_find_jar_source(deciding->plan, planned, &giver) && giver == need->task;
    return (gives_jar && !old->entries[kept].jar) ||
           !generation_has_results(old->generation, kept, need->results);
}

// A clean-up does not need its upstream tasks to pass.
static bool is_wanted_with(const Deciding *deciding, uint32_t task, uint32_t need) {
    const Task *planned = &deciding->plan->tasks[task];
    State state = state_of(deciding, need).state;
    bool has_failed = state == STATE_FAILED || state == STATE_ERRORED;
    return deciding->is_wanted[task] &&
           (deciding->question->kind == COMMAND_RERUN_UPSTREAM ||
            (deciding->question->is_named[task] && planned->is_join) ||
            (has_failed ? !planned->always : state != STATE_PASSED && state != STATE_RUNNING));
}

static void take_needs(Deciding *deciding, uint32_t task) {
    const Task *planned = &deciding->plan->tasks[task];
    if (deciding->decisions[task] == RERUN_KEEP && state_of(deciding, task).state != STATE_WAITING)
        return;
    for (const Edge *need = planned->needs; need < planned->needs + planned->need_count; need++) {
        deciding->is_wanted[need->task] |= is_wanted_with(deciding, task, need->task);
        if (!deciding->is_wanted[need->task] && !falls_short(deciding, task, need))
            continue;
        deciding->marks[need->task].is_needed = true;
        send(deciding, need->task);
    }
}

// The clean-up tasks that have not run yet go with what has run or is about to, as under --only.
static void take_clean_ups(Deciding *deciding) {
    uint32_t count = deciding->plan->task_count;
    bool *chosen = MEMORY_ARRAY(bool, count);
    for (uint32_t task = 0; task < count; task++)
        chosen[task] = deciding->decisions[task] == RERUN_SEND ||
                       state_of(deciding, task).cause != CAUSE_NOT_RUN;
    clean_up_choose(deciding->plan, chosen);
    for (uint32_t task = 0; task < count; task++)
        if (chosen[task] && state_of(deciding, task).cause == CAUSE_NOT_RUN)
            send(deciding, task);
    free(chosen);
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
    // A clean-up that found nothing to remove would find the same again.
    return all_passed && now.cause != CAUSE_NOT_MADE && now.cause != CAUSE_NO_RESULT;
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
        send(deciding, task);
}

static void spread_to(Deciding *deciding, uint32_t task) {
    if (deciding->question->browses && state_of(deciding, task).cause == CAUSE_NOT_RUN)
        return;
    if (!deciding->marks[task].spreads)
        VECTOR_PUSH(&deciding->spreading, task);
    deciding->marks[task].spreads = true;
    send(deciding, task);
}

// A clean-up that has passed has removed what its needs made, so they must make it again. After a
// logout the login runs again too, but as it is spent, and without its other dependants.
static void remake_what_was_cleaned(Deciding *deciding, uint32_t task) {
    const Plan *plan = deciding->plan;
    const Task *planned = &plan->tasks[task];
    if (!planned->always || state_of(deciding, task).state != STATE_PASSED ||
        login_steps_is_logout(plan, planned))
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

// What is sent brings along its needs and clean-ups, and those theirs.
static void take_related(Deciding *deciding) {
    Arena arena = {0};
    uint32_t count = deciding->plan->task_count, before = 0;
    const TaskOrder order = task_order_make(deciding->plan, &arena);
    if (deciding->question->kind == COMMAND_RERUN_CHANGED)
        spread_changes(deciding, &order);
    // A task ranks before all its dependants.
    for (uint32_t rank = 0; rank < count; rank++)
        note_if_spent(deciding, order.by_rank[rank]);
    do {
        before = deciding->send_count;
        for (uint32_t rank = count; rank-- > 0;)
            take_needs(deciding, order.by_rank[rank]);
        take_clean_ups(deciding);
        for (uint32_t rank = 0; rank < count; rank++)
            follow_needs(deciding, order.by_rank[rank]);
    } while (deciding->send_count > before);
    arena_free(&arena);
}

RerunDecision *rerun_decide(const RerunQuestion *question, bool *is_wanted) {
    const Plan *plan = task_table_plan(question->new);
    uint32_t count = plan->task_count;
    Deciding deciding = {question, plan, MEMORY_ARRAY(RerunDecision, count),
                         .marks = MEMORY_ARRAY(Marks, count), .is_wanted = is_wanted};
    for (uint32_t task = 0; task < count; task++) {
        deciding.decisions[task] = own_decision(&deciding, task);
        deciding.send_count += deciding.decisions[task] == RERUN_SEND;
        is_wanted[task] = question->is_named[task];
    }
    if (deciding.send_count ||
        (question->kind != COMMAND_RELOAD && question->kind != COMMAND_FORGET))
        take_related(&deciding);
    for (uint32_t task = 0; task < count; task++)
        if (question->predecessors[task] == GRAPH_NO_TASK && deciding.decisions[task] == RERUN_KEEP)
            deciding.decisions[task] = RERUN_FORGET;
    free(deciding.marks);
    return deciding.decisions;
}
