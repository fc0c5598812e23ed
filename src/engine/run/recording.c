#include "run/recording.h"

// About what an exchange takes beside its bodies.
enum { EXCHANGE_OVERHEAD = 1024 };

Recording *recording_new(size_t *budget_used) {
    Recording *recording = MEMORY_NEW(Recording);
    recording->budget_used = budget_used;
    return recording;
}

void recording_spoil(Recording *recording) {
    if (!recording)
        return;
    for (size_t i = 0; i < recording->exchanges.count; i++)
        exchange_release(recording->exchanges.items[i]);
    VECTOR_FREE(&recording->exchanges);
    VECTOR_FREE(&recording->steps);
    arena_free(&recording->arena);
    *recording->budget_used -= recording->size;
    recording->size = 0;
    recording->is_spoilt = true;
}

void recording_free(Recording *recording) {
    recording_spoil(recording);
    free(recording);
}

void recording_add_call(Recording *recording, Exchange *const *sent, size_t count) {
    for (size_t i = 0; recording && !recording->is_spoilt && i < count; i++) {
        size_t size = EXCHANGE_OVERHEAD + sent[i]->request.body.size + sent[i]->response.body.size;
        VECTOR_PUSH(&recording->exchanges, exchange_compact(sent[i], true));
        recording->size += size;
        *recording->budget_used += size;
        if (*recording->budget_used > RECORDING_BUDGET)
            recording_spoil(recording);
    }
}

void recording_keep_items(Recording *recording, Value list) {
    if (recording && !recording->is_spoilt)
        recording->items = value_copy(list, &recording->arena).items;
}

void recording_end_step(Recording *recording, size_t results_before, uint32_t retries,
                        bool judged) {
    if (!recording || recording->is_spoilt)
        return;
    if (judged)
        VECTOR_PUSH(&recording->steps,
                    (RecordedStep){recording->exchanges.count, results_before, retries});
    else
        recording_spoil(recording);
}

bool recording_is_whole(const Recording *recording, uint32_t step_count) {
    return recording && !recording->is_spoilt && recording->steps.count == step_count;
}
