#include "run/ruling.h"

static TaskChange skipped(Cause cause, uint32_t subject) {
    return (TaskChange){.state = STATE_SKIPPED, .cause = cause, .subject = subject};
}

static TaskChange rule_on_clean_up(const Roster *roster, const Task *task, bool upstream_started) {
    if (task->need_count && !upstream_started)
        return skipped(CAUSE_NO_UPSTREAM, 0);
    for (const Edge *need = task->needs; need < task->needs + task->need_count; need++)
        if (!generation_has_results(roster->generation, need->task, need->results))
            return skipped(CAUSE_NO_RESULT, need->task);
    return (TaskChange){.state = STATE_WAITING};
}

static TaskChange rule_on_join(const Roster *roster, const Task *join) {
    for (const Edge *row = join->needs; row < join->needs + join->need_count; row++)
        if (roster->states[row->task].state != STATE_PASSED)
            return skipped(CAUSE_NEEDS, row->task);
    return (TaskChange){.state = STATE_PASSED};
}

TaskChange ruling_make(const Roster *roster, uint32_t task, bool upstream_started) {
    const Task *planned = &roster_plan(roster)->tasks[task];
    return planned->is_join ? rule_on_join(roster, planned)
                            : rule_on_clean_up(roster, planned, upstream_started);
}
