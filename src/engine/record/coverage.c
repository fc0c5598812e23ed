#include "record/coverage.h"

#include "base/table.h"
#include "openapi/deviations.h"

// In place of a contract, it marks a step that was skipped.
#define SKIPPED_STEP UINT32_MAX

void coverage_note(Record *record, const TaskRun *run, ContractVisits visits) {
    const StepResult *step = task_run_last_step(run);
    if (step->state == STATE_SKIPPED && record->graph->contracts.count)
        VECTOR_PUSH(&record->visits, (RunVisit){run->id, run->number, {.contract = SKIPPED_STEP}});
    for (size_t i = 0; i < visits.count; i++) {
        ContractVisit visit = visits.items[i];
        visit.name = arena_copy(&record->visit_names, visit.name);
        visit.response = arena_copy(&record->visit_names, visit.response);
        Slice *names = ARENA_ARRAY(&record->visit_names, Slice, visit.deviation_count);
        for (uint32_t k = 0; k < visit.deviation_count; k++)
            names[k] = arena_copy(&record->visit_names, visit.deviations[k]);
        visit.deviations = names;
        VECTOR_PUSH(&record->visits, (RunVisit){run->id, run->number, visit});
    }
}

bool coverage_is_void_for(const Record *record, uint32_t contract) {
    if (record->graph->shard.count > 1)
        return false;
    uint32_t *latest = record_latest_runs(record);
    bool has_match = false, has_response = false, has_any_response = false;
    for (size_t i = record->visits.count; !has_match && i-- > 0;) {
        const RunVisit *it = &record->visits.items[i];
        if (latest[it->id] != it->number || it->visit.contract == SKIPPED_STEP)
            continue;
        has_any_response = true;
        has_response |= it->visit.contract == contract;
        has_match = it->visit.contract == contract && it->visit.is_matched;
    }
    free(latest);
    const uint32_t *tasks = record->totals.tasks;
    return has_any_response
               ? has_response && !has_match
               : tasks[STATE_ERRORED] + tasks[STATE_CANCELLED] + record->totals.not_run == 0;
}

bool coverage_is_void(const Record *record) {
    for (uint32_t i = 0; i < record->graph->contracts.count; i++)
        if (coverage_is_void_for(record, i))
            return true;
    return false;
}

typedef struct {
    Coverage *coverage;
    Scrubber *scrubber;
    Table *operations; // for each contract, their indexes by name
    Table unmatched;
    Buffer scrubbed;
} Counting;

static void list_operations(Coverage *coverage, const ContractOutline *contract, Table *by_name) {
    for (uint32_t i = 0; i < contract->operation_count; i++) {
        const OperationOutline *outline = &contract->operations[i];
        if (!table_find(by_name, outline->name))
            table_add(by_name, outline->name)->index = coverage->operations.count;
        VECTOR_PUSH(
            &coverage->operations,
            (CoveredOperation){contract, outline, 0,
                               ARENA_ARRAY(&coverage->arena, uint64_t, outline->response_count)});
        coverage->responses += outline->response_count;
    }
}

static void count_matched(Counting *counting, const ContractVisit *visit) {
    Coverage *coverage = counting->coverage;
    const TableSlot *slot = table_find(&counting->operations[visit->contract], visit->name);
    if (!slot)
        return;
    CoveredOperation *operation = &coverage->operations.items[slot->index];
    coverage->tested_operations += operation->requests == 0;
    operation->requests += visit->count;
    for (uint32_t i = 0; i < operation->outline->response_count; i++) {
        if (!slice_equal(operation->outline->responses[i], visit->response))
            continue;
        coverage->tested_responses += operation->responses[i] == 0;
        operation->responses[i] += visit->count;
    }
}

// Names are joined once scrubbed, as a log has them.
static void count_unmatched(Counting *counting, const ContractVisit *visit) {
    Coverage *coverage = counting->coverage;
    coverage->unmatched_requests += visit->count;
    if (!visit->name.len)
        return;
    buffer_clear(&counting->scrubbed);
    scrubber_write_text(counting->scrubber, &counting->scrubbed, visit->name);
    TableSlot *slot = table_find(&counting->unmatched, buffer_slice(&counting->scrubbed));
    if (!slot) {
        Slice name = arena_copy(&coverage->arena, buffer_slice(&counting->scrubbed));
        slot = table_add(&counting->unmatched, name);
        slot->index = coverage->unmatched.count;
        VECTOR_PUSH(&coverage->unmatched, (UnmatchedRequest){name, 0});
    }
    coverage->unmatched.items[slot->index].requests += visit->count;
}

static int compare_unmatched(const void *left, const void *right) {
    return slice_compare(((const UnmatchedRequest *)left)->name,
                         ((const UnmatchedRequest *)right)->name);
}

static void count_visits(Counting *counting, const Record *record) {
    uint32_t *latest = record_latest_runs(record);
    for (size_t i = 0; i < record->visits.count; i++) {
        const RunVisit *it = &record->visits.items[i];
        if (latest[it->id] != it->number || it->visit.contract >= record->graph->contracts.count)
            continue;
        if (it->visit.is_matched)
            count_matched(counting, &it->visit);
        else
            count_unmatched(counting, &it->visit);
    }
    free(latest);
}

Coverage coverage_measure(const Record *record, Scrubber *scrubber) {
    ContractOutlines contracts = record->graph->contracts;
    Coverage coverage = {0};
    Counting counting = {&coverage, scrubber,
                         .operations = ARENA_ARRAY(&coverage.arena, Table, contracts.count)};
    for (uint32_t i = 0; i < contracts.count; i++)
        list_operations(&coverage, &contracts.items[i], &counting.operations[i]);
    count_visits(&counting, record);
    if (coverage.unmatched.count)
        qsort(coverage.unmatched.items, coverage.unmatched.count, sizeof(UnmatchedRequest),
              compare_unmatched);
    for (uint32_t i = 0; i < contracts.count; i++)
        table_free(&counting.operations[i]);
    table_free(&counting.unmatched);
    buffer_free(&counting.scrubbed);
    return coverage;
}

void coverage_free(Coverage *coverage) {
    VECTOR_FREE(&coverage->operations);
    VECTOR_FREE(&coverage->unmatched);
    arena_free(&coverage->arena);
}

// Any task that was left out or stopped early might have met a deviation.
static bool can_tell_gone(const Record *record, const KnownDeviations *known) {
    return !known->is_partial && record->graph->shard.count <= 1 && !record->is_unfinished &&
           record->totals.tasks[STATE_PASSED] == record->totals.all;
}

static void meet(Drift *drift, Table *met, const Table *listed, Slice name, bool has_passed) {
    bool is_listed = table_find(listed, name);
    if (table_find(met, name) || !(is_listed || has_passed))
        return;
    table_add(met, name);
    drift->met++;
    if (!is_listed)
        VECTOR_PUSH(&drift->added, name);
}

// Notes the operation and status that the visit checked. Under "4XX" or "default", only its
// deviations tell the status.
static void reach(Table *reached, const ContractVisit *visit, Arena *arena) {
    Slice declared =
        arena_format(arena, "%.*s %.*s", SLICE_ARG(visit->name), SLICE_ARG(visit->response));
    table_find_or_add(reached, declared);
    for (uint32_t i = 0; i < visit->deviation_count; i++)
        table_find_or_add(reached, deviation_response(visit->deviations[i]));
}

Drift coverage_drift(const Record *record, uint32_t contract) {
    const KnownDeviations *known = &record->graph->contracts.items[contract].known;
    Drift drift = {0};
    Table listed = {0}, met = {0}, reached = {0};
    Arena arena = {0};
    for (uint32_t i = 0; i < known->count; i++)
        table_find_or_add(&listed, known->names[i]);
    const TaskRun **runs = MEMORY_ARRAY(const TaskRun *, record->id_count);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        runs[record->runs[task].id] = &record->runs[task];
    bool can_tell = can_tell_gone(record, known);
    for (size_t i = 0; i < record->visits.count; i++) {
        const RunVisit *it = &record->visits.items[i];
        const TaskRun *run = runs[it->id];
        if (!run || run->number != it->number)
            continue;
        can_tell &= it->visit.contract != SKIPPED_STEP;
        if (it->visit.contract != contract)
            continue;
        if (known->count && it->visit.is_matched)
            reach(&reached, &it->visit, &arena);
        for (uint32_t k = 0; k < it->visit.deviation_count; k++)
            meet(&drift, &met, &listed, it->visit.deviations[k], run->now.state == STATE_PASSED);
    }
    for (uint32_t i = 0; i < known->count; i++) {
        Slice name = known->names[i];
        if (can_tell && !table_find(&met, name) && table_find(&reached, deviation_response(name)))
            VECTOR_PUSH(&drift.gone, name);
    }
    free(runs);
    table_free(&listed);
    table_free(&met);
    table_free(&reached);
    arena_free(&arena);
    return drift;
}

void drift_free(Drift *drift) {
    VECTOR_FREE(&drift->gone);
    VECTOR_FREE(&drift->added);
}
