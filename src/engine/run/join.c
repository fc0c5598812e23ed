#include "run/join.h"

static void gather(Generation *generation, uint32_t join, Slice name) {
    const Task *planned = &generation->plan->tasks[join];
    VECTOR(Value) values = {0};
    for (uint32_t i = 0; i < planned->need_count; i++) {
        Value value = results_find(&generation->results[planned->needs[i].task], name);
        if (value.kind != VALUE_ABSENT)
            VECTOR_PUSH(&values, value);
    }
    if (values.count)
        results_add(&generation->results[join], name, value_list(values.items, values.count));
    VECTOR_FREE(&values);
}

static void gather_all(Generation *generation, uint32_t join) {
    const Task *row = &generation->plan->tasks[join + 1];
    results_free(&generation->results[join]);
    for (const Step *step = row->steps; step < row->steps + row->step_count; step++)
        for (size_t i = 0; i < step->capture_count; i++)
            gather(generation, join, step->captures[i].name);
}

// A false `when` is named as the cause only where it held back every row.
TaskChange join_end(const Roster *roster, uint32_t join) {
    gather_all(roster->generation, join);
    const Task *planned = &roster_plan(roster)->tasks[join];
    TaskChange end = {.state = STATE_PASSED};
    bool all_by_choice = true;
    for (uint32_t row = join + planned->need_count; row > join; row--) {
        all_by_choice &= cause_is_choice(roster->states[row].cause);
        if (roster->states[row].state != STATE_PASSED)
            end = (TaskChange){.state = STATE_SKIPPED, .cause = CAUSE_NEEDS, .subject = row};
    }
    return all_by_choice ? roster->states[join + 1] : end;
}
