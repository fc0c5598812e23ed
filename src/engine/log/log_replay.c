#include "log/log_replay.h"

#include "log/log_exchange.h"
#include "log/log_graph.h"
#include "log/log_step.h"

enum { MAX_SIGNAL = 127 };

static void pass_on(LogReplay *replay, Event event) {
    replay->latest = event.at > replay->latest ? event.at : replay->latest;
    replay->sink->take(replay->sink, &event);
}

static void forget_step(LogReplay *replay) {
    step_result_free(replay->step);
    replay->step = NULL;
    replay->verdicts.count = 0;
    while (replay->shown.count)
        transcript_release(replay->shown.items[--replay->shown.count]);
}

void log_replay_free(LogReplay *replay) {
    forget_step(replay);
    VECTOR_FREE(&replay->verdicts);
    VECTOR_FREE(&replay->shown);
    VECTOR_FREE(&replay->reruns);
    free(replay->tasks);
}

// False where two tasks would become one.
static bool carry_tasks_over(const LogReplay *replay, const Graph *graph, ReplayedTask *tasks) {
    uint32_t *successors = graph_match(replay->graph, graph);
    bool *is_taken = MEMORY_ARRAY(bool, graph->task_count);
    bool are_distinct = true;
    for (uint32_t old = 0; old < replay->graph->task_count; old++) {
        uint32_t task = successors[old];
        if (task == GRAPH_NO_TASK)
            continue;
        are_distinct &= !is_taken[task];
        is_taken[task] = true;
        tasks[task] = replay->tasks[old];
    }
    free(is_taken);
    free(successors);
    return are_distinct;
}

static void read_graph(LogReplay *replay, LogField line, Event event) {
    Graph *graph = log_graph_read(line);
    if (!graph)
        return;
    for (size_t i = 0; i < replay->reruns.count; i++)
        replay->tasks[replay->reruns.items[i]] = (ReplayedTask){0};
    ReplayedTask *tasks = MEMORY_ARRAY(ReplayedTask, graph->task_count);
    if (replay->graph &&
        !log_field_check(log_field(line, "tasks"), carry_tasks_over(replay, graph, tasks))) {
        free(tasks);
        graph_free(graph);
        return;
    }
    for (size_t i = 0; i < replay->reruns.count; i++)
        pass_on(replay,
                (Event){.kind = EVENT_RERUN, .task = replay->reruns.items[i], .at = event.at});
    replay->reruns.count = 0;
    free(replay->tasks);
    replay->tasks = tasks;
    replay->graph = graph;
    replay->in_round = true;
    pass_on(replay, (Event){.kind = EVENT_GRAPH, .at = event.at, .graph = graph});
}

static void read_rerun(LogReplay *replay, LogField line, Event event) {
    (void)line;
    VECTOR_PUSH(&replay->reruns, event.task);
}

static bool may_become(const ReplayedTask *task, State state) {
    if (state_is_final(task->state))
        return false;
    if (state == STATE_PASSED)
        return !task->has_fault;
    return state != STATE_WAITING || task->state == STATE_WAITING;
}

static void read_task(LogReplay *replay, LogField line, Event event) {
    LogField state = log_field(line, "state");
    TaskChange change = {.state = log_field_name(state, log_names_state),
                         .wait = log_field_name(log_field(line, "wait"), log_names_wait),
                         .cause = log_field_name(log_field(line, "cause"), log_names_cause),
                         .requests = log_field_count(log_field(line, "requests"))};
    if (change.wait == WAIT_HOLD)
        change.subject = log_field_index(log_field(line, "hold"), replay->graph->hold_count);
    if (cause_names_task(change.cause))
        change.subject = log_field_index(log_field(line, "because"), replay->graph->task_count);
    log_field_check(state, slice_is(log_field_text(state), state_name(change.state)) &&
                               may_become(&replay->tasks[event.task], change.state) &&
                               (state_is_final(change.state) || change.cause == CAUSE_NONE));
    log_field_check(state, !replay->graph->tasks[event.task].is_join ||
                               change.state == STATE_PASSED || change.state == STATE_SKIPPED);
    if (line.reading->fault)
        return;
    replay->tasks[event.task].state = change.state;
    event.kind = EVENT_TASK;
    event.change = change;
    pass_on(replay, event);
}

static void read_exchange(LogReplay *replay, LogField line, Event event) {
    ReplayedTask *task = &replay->tasks[event.task];
    LogField step = log_field(line, "step");
    event.kind = EVENT_TRANSCRIPT;
    event.sent.step = log_field_ordinal(step, replay->graph->tasks[event.task].step_count);
    log_field_check(step, event.sent.step >= task->last_sent);
    bool is_shown = log_field_flag(log_field(line, "shown"));
    event.sent.transcript = log_exchange_read(line);
    if (!event.sent.transcript)
        return;
    if (is_shown)
        VECTOR_PUSH(&replay->shown, transcript_retain(event.sent.transcript));
    task->last_sent = event.sent.step;
    task->transcripts++;
    pass_on(replay, event);
}

static void read_shown(LogReplay *replay, LogField line, Event event) {
    (void)event;
    Transcript *transcript = log_exchange_read(line);
    if (transcript)
        VECTOR_PUSH(&replay->shown, transcript);
}

static StepResult *open_step(LogReplay *replay) {
    if (!replay->step)
        replay->step = step_result_new(0);
    return replay->step;
}

static void read_assertion(LogReplay *replay, LogField line, Event event) {
    (void)event;
    VECTOR_PUSH(&replay->verdicts, log_step_read_verdict(line, &open_step(replay)->arena));
}

static void read_step(LogReplay *replay, LogField line, Event event) {
    ReplayedTask *task = &replay->tasks[event.task];
    StepResult *result = open_step(replay);
    LogField step = log_field(line, "step");
    result->step = log_field_ordinal(step, replay->graph->tasks[event.task].step_count);
    log_field_check(step, result->step == task->steps);
    log_step_read(line, result);
    if (line.reading->fault)
        return;
    result->verdict_count = replay->verdicts.count;
    result->verdicts =
        ARENA_COPY_ARRAY(&result->arena, replay->verdicts.items, replay->verdicts.count);
    step_result_show(result, replay->shown.items, replay->shown.count);
    replay->step = NULL;
    forget_step(replay);
    task->steps++;
    task->has_fault |= result->state != STATE_PASSED && result->state != STATE_SKIPPED;
    event.kind = EVENT_STEP;
    event.step = result;
    pass_on(replay, event);
}

static void read_summary(LogReplay *replay, LogField line, Event event) {
    event.kind = EVENT_END;
    event.signal = (int)log_field_number(log_field(line, "signal"), MAX_SIGNAL);
    for (uint32_t task = 0; task < replay->graph->task_count; task++)
        log_field_check(log_field(line, "type"), replay->tasks[task].state != STATE_RUNNING);
    if (line.reading->fault)
        return;
    replay->in_round = false;
    pass_on(replay, event);
}

typedef enum { AT_START, AFTER_START, IN_ROUND } Moment;
typedef enum { OF_RUN, OF_TASK, OF_RUNNING_TASK } Subject;

typedef struct {
    const char *name;
    void (*read)(LogReplay *replay, LogField line, Event event);
    Moment moment;
    Subject subject;
} LineType;

static const LineType line_types[] = {
    {"exchange", read_exchange, IN_ROUND, OF_RUNNING_TASK},
    {"task", read_task, IN_ROUND, OF_TASK},
    {"assertion", read_assertion, IN_ROUND, OF_RUNNING_TASK},
    {"step", read_step, IN_ROUND, OF_RUNNING_TASK},
    {"shown", read_shown, IN_ROUND, OF_RUNNING_TASK},
    {"summary", read_summary, IN_ROUND, OF_RUN},
    {"rerun", read_rerun, AFTER_START, OF_TASK},
    {"graph", read_graph, AFTER_START, OF_RUN},
    {"run", read_graph, AT_START, OF_RUN},
};

static bool is_now(const LogReplay *replay, Moment moment) {
    if (moment == IN_ROUND)
        return replay->in_round && replay->reruns.count == 0;
    return (moment == AT_START) == (replay->graph == NULL);
}

static void read_line(LogReplay *replay, LogField line, const LineType *type) {
    if (!log_field_check(log_field(line, "type"), is_now(replay, type->moment)))
        return;
    LogField task = log_field(line, "task");
    Event event = {.at = log_field_time(log_field(line, "at"))};
    if (type->subject != OF_RUN)
        event.task = log_field_index(task, replay->graph->task_count);
    if (type->subject == OF_RUNNING_TASK && !line.reading->fault)
        log_field_check(task, replay->tasks[event.task].state == STATE_RUNNING);
    if (!line.reading->fault)
        type->read(replay, line, event);
}

void log_replay_line(LogReplay *replay, LogField line) {
    LogField type = log_field(line, "type");
    Slice name = log_field_text(type);
    log_field_check(type, name.len > 0);
    for (size_t i = 0; i < COUNT_OF(line_types); i++) {
        if (slice_is(name, line_types[i].name)) {
            read_line(replay, line, &line_types[i]);
            return;
        }
    }
}

bool log_replay_is_complete(const LogReplay *replay) {
    return !replay->in_round && replay->reruns.count == 0;
}

void log_replay_break_off(LogReplay *replay) {
    for (uint32_t i = 0; replay->in_round && i < replay->graph->task_count; i++) {
        const ReplayedTask *task = &replay->tasks[i];
        TaskChange change = {.state =
                                 task->state == STATE_RUNNING ? STATE_CANCELLED : STATE_SKIPPED,
                             .cause = CAUSE_UNFINISHED,
                             .requests = task->transcripts};
        if (!state_is_final(task->state))
            pass_on(replay,
                    (Event){.kind = EVENT_TASK, .task = i, .at = replay->latest, .change = change});
    }
    pass_on(replay, (Event){.kind = EVENT_END, .at = replay->latest, .is_unfinished = true});
}
