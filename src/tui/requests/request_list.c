#include "tui/requests/request_list.h"

void request_list_free(RequestList *list) {
    scan_free(&list->scan);
    free(list->counted);
    VECTOR_FREE(&list->rows);
    *list = (RequestList){.order = list->order};
}

size_t request_size(const Transcript *transcript) {
    size_t size = 0;
    for (size_t i = 0; i < transcript->part_count; i++)
        if (transcript->parts[i].direction == DIRECTION_RECEIVED)
            size += transcript->parts[i].body.size;
    return size;
}

static const KeptTranscript *kept_of(const RequestList *list, FoundRequest request) {
    const TaskRun *run = &list->scan.matcher.record->runs[request.task];
    return request.index < run->details->transcripts.count
               ? &run->details->transcripts.items[request.index]
               : NULL;
}

const KeptTranscript *request_list_at(const RequestList *list, size_t row) {
    return row < list->rows.count ? kept_of(list, list->rows.items[row].request) : NULL;
}

static int64_t key_of(const Transcript *transcript, RequestOrder order) {
    return order == ORDER_TIME       ? transcript->timing.started
           : order == ORDER_DURATION ? -transcript->timing.phases[PHASE_TOTAL]
                                     : -(int64_t)request_size(transcript);
}

static int compare_rows(const void *left, const void *right) {
    const RequestRow *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->request.task != b->request.task)
        return a->request.task < b->request.task ? -1 : 1;
    return (a->request.index > b->request.index) - (a->request.index < b->request.index);
}

static bool holds(const RequestList *list, FoundRequest request) {
    return request.round == list->scan.tasks[request.task].round;
}

static void drop_outdated(RequestList *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->rows.count; i++)
        if (holds(list, list->rows.items[i].request))
            list->rows.items[kept++] = list->rows.items[i];
    list->rows.count = kept;
}

// Sorting only what is new and merging it in bounds a frame's work, however long the list is.
static void merge_found(RequestList *list) {
    RequestRow *batch = MEMORY_ARRAY(RequestRow, list->scan.found.count);
    size_t count = 0;
    for (size_t i = 0; i < list->scan.found.count; i++) {
        FoundRequest request = list->scan.found.items[i];
        if (holds(list, request))
            batch[count++] =
                (RequestRow){key_of(kept_of(list, request)->transcript, list->order), request};
    }
    qsort(batch, count, sizeof *batch, compare_rows);
    VECTOR_RESERVE(&list->rows, count);
    RequestRow *rows = list->rows.items;
    size_t old = list->rows.count;
    list->rows.count += count;
    for (size_t at = list->rows.count; count > 0;)
        rows[--at] = old > 0 && compare_rows(&rows[old - 1], &batch[count - 1]) > 0
                         ? rows[--old]
                         : batch[--count];
    free(batch);
}

// To that row, at the height that the cursor has, or to the nearest where it is gone.
static void return_to(RequestList *list, RequestRow row) {
    size_t first = 0;
    for (size_t count = list->rows.count; count > 0; count /= 2)
        if (compare_rows(&list->rows.items[first + count / 2], &row) < 0)
            first += count-- / 2 + 1;
    size_t height = list->scroll.cursor - list->scroll.top;
    list->scroll.cursor = first;
    list->scroll.top = first > height ? first - height : 0;
}

static void start_afresh(RequestList *list) {
    scan_restart(&list->scan);
    list->rows.count = 0;
    list->scroll.cursor = list->scroll.top = 0;
    list->was_moved = false;
}

void request_list_sort(RequestList *list, RequestOrder order) {
    list->order = order;
    start_afresh(list);
}

static void count_requests(RequestList *list, const Record *record) {
    list->total_version = record->version;
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        const RunDetails *details = record->runs[task].details;
        for (uint32_t *next = &list->counted[task]; *next < details->transcripts.count; ++*next)
            list->total += details->transcripts.items[*next].transcript->part_count > 0;
    }
}

void request_list_refresh(RequestList *list, const TaskList *tasks, Scrubber *scrubber,
                          Nanos budget) {
    const Record *record = tasks->record;
    if (!list->scan.tasks) {
        scan_init(&list->scan, SCAN_REQUESTS, record, &tasks->query);
        list->counted = MEMORY_ARRAY(uint32_t, record->graph->task_count);
    }
    if (list->query_version != tasks->query_version)
        start_afresh(list);
    list->query_version = tasks->query_version;
    if (list->total_version != record->version)
        count_requests(list, record);
    bool stays = list->was_moved && list->scroll.cursor < list->rows.count;
    RequestRow selected = stays ? list->rows.items[list->scroll.cursor] : (RequestRow){0};
    scan_run(&list->scan, scrubber, budget);
    if (list->scan.has_changed)
        drop_outdated(list);
    if (list->scan.found.count)
        merge_found(list);
    list->scan.has_changed = false;
    list->scan.found.count = 0;
    if (stays)
        return_to(list, selected);
    else if (list->order == ORDER_TIME && !record->ended && list->rows.count)
        list->scroll.cursor = list->rows.count - 1;
}
