#include "record/step_result.h"

const char *state_name(State state) {
    static const char *const names[STATE_COUNT] = {
        [STATE_WAITING] = "waiting",     [STATE_RUNNING] = "running", [STATE_PASSED] = "passed",
        [STATE_FAILED] = "failed",       [STATE_ERRORED] = "errored", [STATE_SKIPPED] = "skipped",
        [STATE_CANCELLED] = "cancelled",
    };
    return names[state];
}

void renewals_add(Renewals *renewals, Renewed renewed) {
    size_t place = 0;
    while (place < renewals->logins.count &&
           !slice_equal(renewals->logins.items[place].login, renewed.login))
        place++;
    if (place == renewals->logins.count)
        VECTOR_PUSH(&renewals->logins,
                    (Renewed){.login = arena_copy(&renewals->names, renewed.login)});
    renewals->logins.items[place].count += renewed.count;
}

void renewals_free(Renewals *renewals) {
    VECTOR_FREE(&renewals->logins);
    arena_free(&renewals->names);
}

StepResult *step_result_new(uint32_t step) {
    Arena arena = {0};
    StepResult *result = ARENA_NEW(&arena, StepResult);
    result->arena = arena;
    result->step = step;
    result->shown_call = STEP_NO_CALL;
    return result;
}

static ExplanationLine copy_line(ExplanationLine line, Arena *arena) {
    Piece *pieces = ARENA_ARRAY(arena, Piece, line.piece_count);
    for (uint32_t i = 0; i < line.piece_count; i++)
        pieces[i] = (Piece){line.pieces[i].kind, arena_copy(arena, line.pieces[i].text),
                            arena_copy(arena, line.pieces[i].key)};
    line.pieces = pieces;
    line.path = path_copy(line.path, arena);
    return line;
}

StepResult *step_result_copy_verdicts(const StepResult *from) {
    StepResult *result = step_result_new(from->step);
    Arena *arena = &result->arena;
    result->verdicts = ARENA_ARRAY(arena, Verdict, from->verdict_count);
    while (result->verdict_count < from->verdict_count) {
        Verdict verdict = from->verdicts[result->verdict_count];
        ExplanationLine *lines =
            ARENA_ARRAY(arena, ExplanationLine, verdict.explanation.line_count);
        for (size_t i = 0; i < verdict.explanation.line_count; i++)
            lines[i] = copy_line(verdict.explanation.lines[i], arena);
        verdict.explanation.lines = lines;
        verdict.source = arena_copy(arena, verdict.source);
        result->verdicts[result->verdict_count++] = verdict;
    }
    return result;
}

const Verdict *step_result_first_failure(const StepResult *result) {
    for (size_t i = 0; i < result->verdict_count; i++)
        if (result->verdicts[i].explanation.outcome != OUTCOME_HELD)
            return &result->verdicts[i];
    return NULL;
}

uint32_t step_result_line(const StepResult *result, uint32_t step_line) {
    const Verdict *failed = step_result_first_failure(result);
    return failed ? failed->line : result->error_line ? result->error_line : step_line;
}

void step_result_show(StepResult *result, Transcript *const *transcripts, size_t count) {
    result->shown = ARENA_COPY_ARRAY(&result->arena, transcripts, count);
    result->shown_count = count;
    for (size_t i = 0; i < count; i++)
        transcript_retain(transcripts[i]);
}

size_t step_result_count_backgrounds(const StepResult *result) {
    size_t count = result->kept_backgrounds;
    while (count + 1 < result->shown_count && result->shown[count]->role == ROLE_FINAL)
        count++;
    return count;
}

void step_result_hide(StepResult *result) {
    result->kept_backgrounds = step_result_count_backgrounds(result);
    while (result->shown_count > result->kept_backgrounds)
        transcript_release(result->shown[--result->shown_count]);
    result->shown_count = 0;
}

void step_result_free(StepResult *result) {
    if (!result)
        return;
    step_result_hide(result);
    for (size_t i = 0; i < result->kept_backgrounds; i++)
        transcript_release(result->shown[i]);
    arena_free(&result->arena);
}

const char *step_mode_name(StepMode mode) {
    static const char *const names[] = {[STEP_SINGLE] = "single",
                                        [STEP_SERIAL] = "serial",
                                        [STEP_PARALLEL] = "parallel",
                                        [STEP_POLL] = "poll"};
    return names[mode];
}
