#include "tui/filter/scan.h"

#include "tui/scene.h"

// Reading the clock costs more than most tasks do. Whoever takes what was found has to sort it.
enum { WORK_BETWEEN_LOOKS = 16, MAX_FOUND = 8 << 10 };

void scan_init(Scan *scan, ScanKind kind, const Record *record, const Query *query) {
    *scan = (Scan){kind, {record, .query = query}, .is_first = true};
    scan->tasks = MEMORY_ARRAY(TaskScan, record->graph->task_count);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        scan->tasks[task].is_listed = true;
}

void scan_free(Scan *scan) {
    matcher_free(&scan->matcher);
    VECTOR_FREE(&scan->found);
    free(scan->tasks);
}

void scan_restart(Scan *scan) {
    matcher_free(&scan->matcher);
    for (uint32_t task = 0; task < scan->matcher.record->graph->task_count; task++) {
        scan->tasks[task].stamp = 0;
        scan->tasks[task].round++;
    }
    scan->version = scan->found.count = 0;
    scan->is_busy = false;
    scan->is_first = scan->has_changed = true;
}

static bool is_out_of_time(Scan *scan, bool is_costly) {
    if (!is_costly && ++scan->work < WORK_BETWEEN_LOOKS)
        return false;
    scan->work = 0;
    return scan->found.count >= MAX_FOUND || clock_now() > scan->matcher.deadline;
}

// A new secret can only hide more, so it outdates only what was found.
static uint64_t stamp_of(const Scan *scan, const TaskRun *run, bool is_found) {
    uint64_t stamp = run->number;
    if (!query_is_on(scan->matcher.query))
        return stamp;
    stamp = (stamp * STATE_COUNT + run->now.state) << 16 ^ run->details->steps.count;
    return stamp ^ (is_found ? scan->matcher.record->secrets << 32 : 0);
}

// Returns whether it got through them.
static bool try_requests(Scan *scan, uint32_t task, TermSet open) {
    const TaskRun *run = &scan->matcher.record->runs[task];
    TaskScan *own = &scan->tasks[task];
    bool lists = scan->kind == SCAN_REQUESTS;
    // A failure's text goes with the one request that it is about.
    const StepResult *result = lists && open ? task_run_last_step(run) : NULL;
    size_t culprit = result ? scene_shown_exchange(run, result->step) : SIZE_MAX;
    while (own->searched < run->details->transcripts.count && (lists || !own->is_found)) {
        KeptTranscript kept = run->details->transcripts.items[own->searched];
        TermSet left =
            own->searched == culprit ? matcher_failure(&scan->matcher, task, result, open) : open;
        Match match = lists && kept.transcript->part_count == 0
                          ? MATCH_NO
                          : matcher_request(&scan->matcher, task, kept, left);
        if (match == MATCH_LATER)
            return false;
        if (match == MATCH_YES && lists)
            VECTOR_PUSH(&scan->found, (FoundRequest){task, own->searched, own->round});
        own->is_found |= match == MATCH_YES;
        own->searched++;
        if (is_out_of_time(scan,
                           open && transcript_body_bytes(kept.transcript) > TRANSCRIPT_SMALL_BODY))
            return false;
    }
    return true;
}

static bool try_task(Scan *scan, uint32_t task) {
    const TaskRun *run = &scan->matcher.record->runs[task];
    TaskScan *own = &scan->tasks[task];
    TermSet open;
    if (!matcher_task(&scan->matcher, task, &open))
        return true;
    if (scan->kind == SCAN_REQUESTS)
        return try_requests(scan, task, open);
    open = matcher_failure(&scan->matcher, task, task_run_last_step(run), open);
    for (uint32_t step = 0;
         !own->is_found && step < scan->matcher.record->graph->tasks[task].step_count; step++)
        own->is_found =
            matcher_request(&scan->matcher, task, (KeptTranscript){step, NULL}, open) == MATCH_YES;
    return try_requests(scan, task, open);
}

// Returns whether the task's answer is up to date.
static bool visit(Scan *scan, uint32_t task) {
    const TaskRun *run = &scan->matcher.record->runs[task];
    TaskScan *own = &scan->tasks[task];
    if (own->stamp != stamp_of(scan, run, own->is_found)) {
        scan->has_changed |= scan->kind == SCAN_REQUESTS && own->is_found;
        *own = (TaskScan){.round = own->round + 1, .is_listed = own->is_listed};
    } else if (own->is_done && own->searched == run->details->transcripts.count) {
        return true;
    }
    own->is_done = try_task(scan, task);
    own->stamp = stamp_of(scan, run, own->is_found);
    if (!own->is_done)
        return false;
    own->searched = (uint32_t)run->details->transcripts.count;
    scan->has_changed |= scan->kind == SCAN_TASKS && own->is_listed != own->is_found;
    own->is_listed = own->is_found;
    return true;
}

void scan_run(Scan *scan, Scrubber *scrubber, Nanos budget) {
    const Record *record = scan->matcher.record;
    if (scrubber != scan->matcher.scrubber)
        scan_restart(scan);
    scan->matcher.scrubber = scrubber;
    scan->matcher.deadline = clock_after(clock_now(), budget);
    while (scan->is_busy || scan->version != record->version) {
        if (!scan->is_busy) {
            scan->is_busy = true;
            scan->version = record->version;
            scan->next = 0;
        }
        for (; scan->next < record->graph->task_count; scan->next++)
            if (is_out_of_time(scan, false) || !visit(scan, scan->next))
                return;
        scan->is_busy = scan->is_first = false;
    }
}
