#include "import/har/har_import.h"

#include "import/har/har_entry.h"
#include "import/har/har_request.h"
#include "import/import_sequence.h"

#include <stdlib.h>

typedef enum { KEPT, LEFT_ASSET, LEFT_PREFLIGHT, LEFT_NOT_HTTP, FATE_COUNT } RerunDecision;

typedef struct {
    const Value *entry;
    Instant start;
} Started;

static RerunDecision fate_of(Value entry) {
    enum { SWITCHING_PROTOCOLS = 101 };
    Slice url = har_entry_text(value_at(entry, "request"), "url");
    if (!slice_starts_with_caseless(url, SLICE("http")) ||
        har_entry_status(entry) == SWITCHING_PROTOCOLS)
        return LEFT_NOT_HTTP;
    if (slice_is(har_entry_text(entry, "_resourceType"), "preflight"))
        return LEFT_PREFLIGHT;
    return har_entry_is_asset(entry) ? LEFT_ASSET : KEPT;
}

static void remark(ImportPlan *plan, const size_t *counts) {
    static const char *const words[][2] = {
        [LEFT_ASSET] = {"static asset", "static assets"},
        [LEFT_PREFLIGHT] = {"CORS preflight", "CORS preflights"},
        [LEFT_NOT_HTTP] = {"entry that is not HTTP, such as a WebSocket",
                           "entries that are not HTTP, such as WebSockets"}};
    for (size_t decision = LEFT_ASSET; decision < FATE_COUNT; decision++) {
        if (!counts[decision])
            continue;
        Slice text = arena_format(&plan->arena, "left out %zu %s", counts[decision],
                                  words[decision][counts[decision] > 1]);
        IMPORT_PUSH(plan, &plan->remarks, text);
        import_plan_comment(plan, &plan->notes,
                            arena_format(&plan->arena, "The import %s.", text.data));
    }
}

static int compare_starts(const void *left, const void *right) {
    const Started *a = left, *b = right;
    int order = instant_compare(a->start, b->start);
    return order ? order : (a->entry > b->entry) - (a->entry < b->entry);
}

// The format does not promise that entries are in order. One with no time stays after the last.
static void add_in_order(ImportPlan *plan, Started *kept, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!instant_parse(har_entry_text(*kept[i].entry, "startedDateTime"), &kept[i].start))
            kept[i].start = i ? kept[i - 1].start : (Instant){0};
    }
    qsort(kept, count, sizeof *kept, compare_starts);
    for (size_t i = 0; i < count; i++) {
        ImportStep step = har_request_step(plan, *kept[i].entry);
        import_sequence_add(plan, &step);
    }
}

bool har_import_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    Value log = value_at(input->document, "log"), entries = value_at(log, "entries");
    Slice version = har_entry_text(log, "version");
    if (version.len && !slice_starts_with(version, SLICE("1.")))
        return error_set(error, &plan->arena, "this is HAR %.*s; save it as HAR 1.2",
                         SLICE_ARG(version));
    if (entries.kind != VALUE_LIST)
        return error_set(error, &plan->arena, "log.entries must be a list");
    Started *kept = ARENA_ARRAY(&plan->arena, Started, entries.len);
    size_t counts[FATE_COUNT] = {0};
    for (size_t i = 0; i < entries.len; i++) {
        if (!har_entry_text(value_at(entries.items[i], "request"), "url").len)
            return error_set(error, &plan->arena, "log.entries[%zu] has no request.url", i);
        RerunDecision decision = fate_of(entries.items[i]);
        if (decision == KEPT)
            kept[counts[KEPT]].entry = &entries.items[i];
        counts[decision]++;
    }
    if (entries.len && !counts[KEPT])
        return error_set(error, &plan->arena,
                         "it holds only static assets and the like, and no request to import");
    remark(plan, counts);
    add_in_order(plan, kept, counts[KEPT]);
    return true;
}
