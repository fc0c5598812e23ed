#include "tui/prompt/subject.h"

#include "base/file.h"
#include "plan/format.h"
#include "plan/step_kind.h"
#include "tui/prompt/run_names.h"
#include "tui/step_exchanges.h"

static Value look_up(const Scope *scope, Name name, Arena *arena) {
    const Subject *subject = (const Subject *)scope;
    if (name >= NAME_RESPONSES)
        return subject->fixed[name];
    if (!subject->answer.transcript)
        return (Value){.text = "this task has no exchange"};
    return answer_field(&subject->answer, name, arena);
}

static Value list_header(const Scope *scope, Slice header, Arena *arena) {
    const Answer *answer = &((const Subject *)scope)->answer;
    return answer->transcript ? answer_header_values(answer, header, arena) : (Value){0};
}

static Transcript *hold(Subject *subject, Transcript *transcript) {
    transcript_release_with(transcript_retain(transcript), &subject->arena);
    subject->hides_strings |= transcript->hides_strings;
    subject->is_altered |= transcript_response(transcript)->body.logged != NULL;
    return transcript;
}

// The exchanges of one call may lie between those of others, and end with its answer.
static Answer answer_at(Subject *subject, const TaskRun *run, size_t first, size_t index) {
    Transcript *transcript = run->transcripts.items[index].transcript;
    VECTOR(Transcript *) hops = {0};
    for (size_t i = first; i < index; i++) {
        Transcript *earlier = run->transcripts.items[i].transcript;
        if (earlier->call == transcript->call && earlier->role == ROLE_REDIRECT)
            VECTOR_PUSH(&hops, hold(subject, earlier));
    }
    Answer answer = {
        .type = subject->answer.type,
        .transcript = hold(subject, transcript),
        .hops = arena_duplicate(&subject->arena, hops.items, hops.count * sizeof(Transcript *)),
        .hop_count = hops.count,
        .item =
            transcript->call < subject->items.len ? &subject->items.items[transcript->call] : NULL};
    VECTOR_FREE(&hops);
    return answer;
}

static void take_responses(Subject *subject, const TaskRun *run, uint32_t step) {
    size_t first = step_exchanges_start(run, step), end = step_exchanges_start(run, step + 1);
    Value *responses = ARENA_ARRAY(&subject->arena, Value, end - first);
    size_t *first_hops = MEMORY_ARRAY(size_t, end - first + 1); // by call, and from 1
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        const Transcript *transcript = run->transcripts.items[i].transcript;
        size_t *first_hop =
            &first_hops[transcript->call < end - first ? transcript->call : end - first];
        if (transcript->role == ROLE_REDIRECT && !*first_hop)
            *first_hop = i + 1;
        if (transcript->role != ROLE_FINAL)
            continue;
        Answer answer = answer_at(subject, run, *first_hop ? *first_hop - 1 : i, i);
        responses[count++] = answer_field(&answer, NAME_RESPONSE, &subject->arena);
        subject->lacks_bodies |= body_is_partial(transcript_response(transcript)->body);
        subject->lacks_request_body |= body_is_partial(transcript_request(transcript)->body);
    }
    free(first_hops);
    subject->fixed[NAME_RESPONSES] = value_list(responses, count);
}

static void take_exchange(Subject *subject, const TaskRun *run, const Focus *focus) {
    subject->answer =
        focus->is_unsent
            ? (Answer){subject->answer.type, .transcript = hold(subject, focus->transcript)}
            : answer_at(subject, run, step_exchanges_start(run, focus->step), focus->index);
    subject->lacks_body = body_is_partial(transcript_response(focus->transcript)->body);
    subject->lacks_request_body = body_is_partial(transcript_request(focus->transcript)->body);
}

// Those of the first kind where there is no call yet.
static const AnswerType *answers_of(const Transcript *transcript) {
    for (const StepKind *const *kind = step_kinds; *kind; kind++)
        if (!transcript || slice_is(transcript->kind, (*kind)->key->name))
            return step_kind_answers(*kind);
    return &answer_type_bare;
}

Subject *subject_new(const Scene *scene) {
    const Focus focus = scene_focus(scene);
    const Record *record = scene->record;
    const TaskRun *run = &record->runs[focus.task];
    const GraphFile *file = &record->graph->files[record->graph->tasks[focus.task].file];
    StepMode mode = step_exchanges_mode(run, focus.step);
    Subject *subject = MEMORY_NEW(Subject);
    subject->scope = (Scope){.lookup = look_up, .header_values = list_header};
    subject->answer.type = answers_of(focus.transcript);
    subject->directory = arena_copy(&subject->arena, file_directory(file->location));
    subject->is_log = !file->env;
    subject->repeats = step_mode_repeats(mode);
    run_names_take(record, &focus, subject->fixed, &subject->arena);
    subject->items = shared_value_hold(focus.result ? focus.result->items : NULL, &subject->arena);
    if (focus.transcript)
        take_exchange(subject, run, &focus);
    if (!subject->repeats)
        subject->no_responses = "only a step that repeats has responses";
    else if (!focus.result)
        subject->no_responses = "responses is not complete until the step has ended";
    else
        take_responses(subject, run, focus.step);
    return subject;
}

void subject_free(Subject *subject) {
    if (subject)
        arena_free(&subject->arena);
    free(subject);
}

// An answer from part of a body, or from a name that is not there, could be false.
static const char *what_it_lacks(const Subject *subject, const ExprFacts *facts, Arena *arena) {
    for (Name name = NAME_RESPONSES + 1; name < NAME_COUNT; name++)
        if (facts->names & NAME_BIT(name) && subject->fixed[name].kind == VALUE_ABSENT)
            return arena_format(arena,
                                subject->is_log ? "a log does not hold %s" : "%s is not known here",
                                name_text(name))
                .data;
    bool reads_all = facts->names & NAME_BIT(NAME_RESPONSES);
    if (reads_all && subject->no_responses)
        return subject->no_responses;
    if (reads_all && subject->is_log && slice_contains(facts->source, SLICE("it." ANSWER_ITEM_KEY)))
        return "a log does not hold the items of `over`";
    if (facts->response_fields & names_with(FIELD_IS_CONTENT) &&
        (subject->lacks_body || (reads_all && subject->lacks_bodies)))
        return subject->is_log ? "the log does not hold the whole body"
                               : "the body was dropped to save memory; r fetches it again";
    if (facts->response_fields & names_with(FIELD_IS_SENT) && subject->lacks_request_body &&
        slice_contains(facts->source, SLICE("body")))
        return "the request's body was not kept whole";
    return NULL;
}

const Expr *subject_compile(const Subject *subject, Slice source, Arena *arena, Error *error) {
    ExprCompiler *compiler = expr_compiler_new(arena);
    const Expr *expr = expr_compile(compiler, source, subject->directory, error);
    expr_compiler_free(compiler);
    const char *lack = expr ? what_it_lacks(subject, expr_facts(expr), arena) : NULL;
    if (lack)
        error_set(error, arena, "%s", lack);
    return lack ? NULL : expr;
}

static void free_arena(void *arena) {
    arena_free(arena);
}

Inspected subject_probe(Subject *subject, const Expr *expr, Arena *arena) {
    Answer *answer = &subject->answer;
    answer->accepts_cut = expr_facts(expr)->named_fields & names_with(FIELD_ACCEPTS_CUT);
    if (answer->transcript)
        answer_build_body(answer, expr_facts(expr)->response_fields, &subject->arena);
    // Evaluation rewinds its arena, which must not take the explanation with it.
    Arena *work = ARENA_NEW(arena, Arena);
    arena_on_release(arena, free_arena, work);
    return expr_inspect(expr, &(Evaluation){.scope = &subject->scope, .arena = work},
                        subject->is_abandoned, arena);
}

Value subject_evaluate(Subject *subject, Slice source, Arena *arena) {
    Error error = {0};
    const Expr *expr = subject_compile(subject, source, arena, &error);
    return expr ? subject_probe(subject, expr, arena).value : (Value){0};
}
