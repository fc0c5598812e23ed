#include "record/record_secrets.h"

#include "record/transcript_secrets.h"

static void hide_strings(Transcript *transcript, const StepResult *result, SecretList *list) {
    if (transcript->hides_strings)
        return;
    transcript->hides_strings = true;
    const Part *response = transcript_response(transcript);
    secret_list_add_body(list, (TypedBody){.bytes = response->body.bytes, .key = SECRET_NAME_ALL});
    for (size_t i = 0; result->lost_in_headers && i < response->fields.count; i++)
        secret_list_add_if_token(list, response->fields.items[i].value);
}

static void hide_in_step(const KeptTranscript *kept, size_t count, const StepResult *result,
                         SecretList *list) {
    for (; count > 0 && kept[count - 1].step == result->step; count--)
        hide_strings(kept[count - 1].transcript, result, list);
}

static void read_values(const Explanation *explanation, bool hides_strings, SecretList *list) {
    for (size_t i = 0; i < explanation->line_count; i++) {
        const ExplanationLine *line = &explanation->lines[i];
        // The step's result is the record's by now.
        Piece *pieces = (Piece *)line->pieces;
        for (Piece *piece = pieces; piece < pieces + line->piece_count; piece++) {
            if (piece->kind != PIECE_VALUE)
                continue;
            if (hides_strings && ascii_is_one_of(slice_at(piece->text, 0), "{[\""))
                piece->key = SECRET_NAME_ALL;
            if (explanation->outcome != OUTCOME_HELD)
                secret_list_add_body(list, (TypedBody){.bytes = piece->text, .key = piece->key});
        }
    }
}

static void read_step(TaskRun *run, const StepResult *result, SecretList *list) {
    for (size_t i = 0; i < result->shown_count; i++) {
        if (run->transcripts_heard == 0)
            transcript_secrets_of_large_bodies(result->shown[i], list);
        if (result->lost_secret)
            hide_strings(result->shown[i], result, list);
    }
    for (size_t i = 0; i < result->verdict_count; i++)
        read_values(&result->verdicts[i].explanation, result->lost_secret, list);
    if (result->lost_secret) {
        hide_in_step(run->unsettled.items, run->unsettled.count, result, list);
        hide_in_step(run->transcripts.items, run->transcripts.count, result, list);
    }
}

// The engine publishes no result for most steps that pass, so the next step's transcript ends one
// too.
static void read_exchange(TaskRun *run, bool yields_secret, KeptTranscript sent, SecretList *list) {
    sent.transcript->hides_strings = false; // an earlier run of the task may have set it
    transcript_secrets_of_large_bodies(sent.transcript, list);
    if (!yields_secret)
        return;
    if (run->unsettled.count && run->unsettled.items[0].step != sent.step)
        task_run_settle(run);
    // One that nothing else holds can no longer be shown.
    while (run->unsettled.count &&
           atomic_load(&run->unsettled.items[run->unsettled.count - 1].transcript->references) == 1)
        transcript_release(run->unsettled.items[--run->unsettled.count].transcript);
    VECTOR_PUSH(&run->unsettled, (KeptTranscript){sent.step, transcript_retain(sent.transcript)});
}

static void learn(Record *record, Slice text, Nanos at) {
    if (!scrubber_add(record->scrubber, SLICE(""), text))
        return;
    Buffer copy = {0};
    buffer_append(&copy, text);
    record_apply(record,
                 &(Event){.kind = EVENT_SECRET, .at = at, .secret.value = blob_adopt(&copy)});
}

void record_secrets_prepare(Record *record, const Event *event) {
    if (scrubber_is_off(record->scrubber))
        return;
    SecretList list = {0};
    if (event->kind == EVENT_STEP)
        read_step(&record->runs[event->task], event->step, &list);
    else if (event->kind == EVENT_TRANSCRIPT)
        read_exchange(&record->runs[event->task], record->graph->tasks[event->task].yields_secret,
                      (KeptTranscript){event->sent.step, event->sent.transcript}, &list);
    else if (event->kind == EVENT_TASK && state_is_final(event->change.state))
        task_run_settle(&record->runs[event->task]);
    for (size_t i = 0; i < list.texts.count; i++)
        learn(record, list.texts.items[i], event->at);
    secret_list_free(&list);
}
