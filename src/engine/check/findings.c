#include "check/findings.h"

#include "kinds/http/url.h"

// Past this many findings in a step, further URLs that match nothing are only counted.
enum { MAX_NAMED_UNMATCHED = 100 };

const PlanContract *findings_contract(const Plan *plan, uint32_t task, const Step *step) {
    return step->skips_contract ? NULL : plan->files[plan->tasks[task].file].contract;
}

// Servers tend to serve a path with and without its final slash. One that redirects from the one to
// the other has not answered for the operation yet.
static uint32_t find_operation(const Contract *contract, const Transcript *transcript,
                               Arena *scratch) {
    Url url = {0};
    url_split(transcript->target, &url);
    uint32_t operation = contract_find_operation(contract, transcript->verb, url.path, scratch);
    if (operation != CONTRACT_NONE || transcript->role == ROLE_REDIRECT)
        return operation;
    Slice other = slice_ends_with(url.path, SLICE("/"))
                      ? slice_take(url.path, url.path.len - 1)
                      : arena_format(scratch, "%.*s/", SLICE_ARG(url.path));
    return contract_find_operation(contract, transcript->verb, other, scratch);
}

static Finding examine(Contract *contract, const Answer *answer, Arena *scratch) {
    const Transcript *transcript = answer->transcript;
    uint32_t operation = find_operation(contract, transcript, scratch);
    Finding finding = {.clause = {contract, operation, CONTRACT_NONE}, .count = 1};
    if (operation == CONTRACT_NONE) {
        buffer_append(&finding.unmatched, transcript->verb);
        buffer_append_byte(&finding.unmatched, ' ');
        buffer_append(&finding.unmatched,
                      slice_take(transcript->target, slice_find(transcript->target, SLICE("?"))));
        return finding;
    }
    finding.status = transcript->outcome.code;
    finding.clause.response = contract_find_response(contract, operation, finding.status);
    finding.first_fault = mismatch_find(finding.clause, answer, scratch);
    finding.faults = finding.first_fault != NULL;
    return finding;
}

Findings findings_of_call(const PlanContract *contract, const Answer *answer, Arena *scratch) {
    Findings findings = {.calls = 1};
    for (size_t i = 0; i <= answer->hop_count; i++) {
        bool is_hop = i < answer->hop_count;
        const Transcript *transcript = is_hop ? answer->hops[i] : answer->transcript;
        if (transcript->outcome.code == 0)
            continue;
        Finding finding = examine(contract->contract,
                                  is_hop ? &(Answer){answer->type, .transcript = transcript,
                                                     .accepts_cut = answer->accepts_cut}
                                         : answer,
                                  scratch);
        findings.has_fault |= finding.faults > 0;
        VECTOR_PUSH(&findings.list, finding);
    }
    return findings;
}

static Finding *find_alike(const Findings *findings, const Finding *finding) {
    for (size_t i = 0; i < findings->list.count; i++) {
        Finding *known = &findings->list.items[i];
        if (known->clause.operation == finding->clause.operation &&
            known->status == finding->status &&
            slice_equal(buffer_slice(&known->unmatched), buffer_slice(&finding->unmatched)))
            return known;
    }
    return NULL;
}

static void add_finding(Findings *findings, Finding *finding) {
    Finding *known = find_alike(findings, finding);
    if (!known && finding->unmatched.len && findings->list.count >= MAX_NAMED_UNMATCHED) {
        buffer_free(&finding->unmatched);
        known = find_alike(findings, finding);
    }
    if (!known) {
        VECTOR_PUSH(&findings->list, *finding);
        return;
    }
    known->count += finding->count;
    known->faults += finding->faults;
    if (known->first_fault)
        mismatch_free(finding->first_fault);
    else
        known->first_fault = finding->first_fault;
    buffer_free(&finding->unmatched);
}

void findings_add(Findings *findings, Findings *call, StepMode mode) {
    for (size_t i = 0; i < call->list.count; i++) {
        Finding *finding = &call->list.items[i];
        if (finding->first_fault && step_mode_repeats(mode))
            mismatch_place_in_repeat(finding->first_fault, findings->calls);
        add_finding(findings, finding);
    }
    findings->calls += call->calls;
    findings->has_fault |= call->has_fault;
    call->calls = 0;
    VECTOR_FREE(&call->list);
}

static const OperationOutline *operation_of(const Finding *finding) {
    return &contract_outline(finding->clause.contract)->operations[finding->clause.operation];
}

static ContractVisit visit_of(const Finding *finding, const PlanContract *contract, Arena *arena) {
    ContractVisit visit = {.contract = contract->number, .count = finding->count};
    visit.is_matched = finding->clause.operation != CONTRACT_NONE;
    visit.name = arena_copy(arena, visit.is_matched ? operation_of(finding)->name
                                                    : buffer_slice(&finding->unmatched));
    if (finding->clause.response != CONTRACT_NONE)
        visit.response =
            arena_copy(arena, operation_of(finding)->responses[finding->clause.response]);
    return visit;
}

static void release_mismatch(void *resource) {
    mismatch_free(resource);
}

// The result takes over the finding's mismatch.
static Verdict verdict_of(Finding *finding, StepResult *result) {
    Verdict verdict = {
        .kind = CHECK_CONTRACT,
        .source = arena_format(&result->arena, "%.*s %d in %.*s",
                               SLICE_ARG(operation_of(finding)->name), finding->status,
                               SLICE_ARG(contract_outline(finding->clause.contract)->path))};
    Mismatch *mismatch = finding->first_fault;
    if (!mismatch)
        return verdict;
    finding->first_fault = NULL;
    arena_on_release(&result->arena, release_mismatch, mismatch);
    if (finding->faults > 1)
        mismatch_count_others(mismatch, finding->faults - 1);
    verdict.explanation = mismatch->explanation;
    if (result->state == STATE_PASSED)
        result->state =
            verdict.explanation.outcome == OUTCOME_ERRORED ? STATE_ERRORED : STATE_FAILED;
    return verdict;
}

static void add_verdicts(Findings *findings, uint32_t line, StepResult *result) {
    Verdict *verdicts =
        ARENA_ARRAY(&result->arena, Verdict, result->verdict_count + findings->list.count);
    for (size_t i = 0; i < result->verdict_count; i++)
        verdicts[i] = result->verdicts[i];
    result->verdicts = verdicts;
    uint32_t number = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        if (findings->list.items[i].clause.operation == CONTRACT_NONE)
            continue;
        Verdict verdict = verdict_of(&findings->list.items[i], result);
        verdict.number = ++number;
        verdict.line = line;
        verdicts[result->verdict_count++] = verdict;
    }
}

void findings_conclude(Findings *findings, const PlanContract *contract, const Step *step,
                       bool with_held, StepResult *result) {
    if (findings->list.count == 0)
        return;
    ContractVisit *visits = ARENA_ARRAY(&result->arena, ContractVisit, findings->list.count);
    for (size_t i = 0; i < findings->list.count; i++)
        visits[i] = visit_of(&findings->list.items[i], contract, &result->arena);
    result->visits = (ContractVisits){visits, findings->list.count};
    if (result->state != STATE_CANCELLED &&
        (with_held || findings->has_fault || result->state != STATE_PASSED))
        add_verdicts(findings, step->line, result);
    findings_free(findings);
}

void findings_free(Findings *findings) {
    for (size_t i = 0; i < findings->list.count; i++) {
        mismatch_free(findings->list.items[i].first_fault);
        buffer_free(&findings->list.items[i].unmatched);
    }
    VECTOR_FREE(&findings->list);
}
