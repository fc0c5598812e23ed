#include "tui/scratch/history.h"

#include <signal.h>

// Returns whether the request has ended.
static bool take_events(SentRequest *sent) {
    for (Event event; ring_pop(engine_events(sent->engine), &event, 1);)
        record_apply(sent->record, &event);
    return sent->record->ended;
}

static void wait_for_end(SentRequest *sent) {
    while (ring_wait(engine_events(sent->engine), 0))
        take_events(sent);
    engine_free(sent->engine);
    sent->engine = NULL;
}

static void free_request(SentRequest *sent) {
    if (sent->engine) {
        engine_interrupt(sent->engine, SIGINT);
        wait_for_end(sent);
    }
    sent->record->scrubber = NULL;
    record_free(sent->record);
    transcript_release(sent->baseline);
    free(sent);
}

SentRequest *history_add(History *history, Engine *engine) {
    SentRequest **list = history->list.items;
    if (history->list.count == HISTORY_MOST_KEPT) {
        free_request(list[0]);
        memmove((void *)list, (void *)(list + 1), --history->list.count * sizeof(SentRequest *));
    }
    SentRequest *sent = MEMORY_NEW(SentRequest);
    *sent = (SentRequest){.number = ++history->count, .engine = engine, .record = record_new()};
    scrubber_free(sent->record->scrubber);
    sent->record->scrubber = history->scrubber;
    record_retain(sent->record, 4 * (size_t)TRANSCRIPT_MAX_BODY);
    while (!sent->record->graph && ring_wait(engine_events(engine), 0))
        take_events(sent);
    VECTOR_PUSH(&history->list, sent);
    return sent;
}

bool history_follow(History *history) {
    bool is_busy = false;
    for (size_t i = 0; i < history->list.count; i++) {
        SentRequest *sent = history->list.items[i];
        if (sent->engine && take_events(sent))
            wait_for_end(sent);
        // Another record, or the run, may have taught the scrubber something.
        sent->record->secrets = scrubber_version(history->scrubber);
        is_busy |= sent->engine != NULL;
    }
    return is_busy;
}

void history_free(History *history) {
    for (size_t i = 0; i < history->list.count; i++)
        free_request(history->list.items[i]);
    VECTOR_FREE(&history->list);
    scrubber_free(history->scrubber);
}

uint32_t history_task(const SentRequest *sent) {
    const Graph *graph = sent->record->graph;
    uint32_t task = graph->task_count - 1;
    while (task > 0 && !slice_equal(graph_own_name(graph, task), sent->task))
        task--;
    return task;
}

Transcript *history_answer(const SentRequest *sent) {
    const TaskRun *run = &sent->record->runs[history_task(sent)];
    size_t count = run->details->transcripts.count;
    return count ? run->details->transcripts.items[count - 1].transcript : NULL;
}
