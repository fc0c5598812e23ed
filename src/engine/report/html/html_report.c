// One HTML file: the page in page/, with the run in it as lines of JSON. page/run.js reads them.
#include "report/html/html_step.h"
#include "report/json_report.h"
#include "report/test_case.h"

// embed.cmake makes them of the files in page/: what stands before the data, and what after it.
extern const char html_page_start[], html_page_end[];

#define DATA_START "<script type=\"application/x-ndjson\">\n"
#define DATA_END "</script>\n"

// A browser limits the length of a string.
enum { TASKS_IN_ELEMENT = 1000 };

// An entry is the list of a task's steps.
static void print_steps(Report *report, Printer *printer, const Record *record, uint32_t task,
                        CallTimes *times) {
    const TaskRun *run = &record->runs[task];
    const Spool *spool = &report->spool;
    call_times_sort(times);
    for (size_t i = 0; i < run->details->steps.count; i++) {
        JsonTree tree;
        printer_words(printer, i ? "," : "");
        html_step_add(json_tree_start(&tree, printer), &record->graph->tasks[task],
                      run->details->steps.items[i], times, spool->stored + spool->text.len);
        json_tree_print_directly(&tree, 0);
    }
}

static void hear(Report *report, Printer *printer, const Record *record, const Event *event) {
    const bool ends = event->kind == EVENT_TASK && state_is_final(event->change.state);
    if (!ends && event->kind != EVENT_TRANSCRIPT && event->kind != EVENT_RERUN)
        return;
    const TaskRun *run = &record->runs[event->task];
    HeldCalls *held = report_held(report, run->id);
    if (event->kind == EVENT_TRANSCRIPT) {
        call_times_note(&held->times, event->sent.step, event->sent.transcript);
        return;
    }
    if (ends) {
        print_steps(report, printer, record, event->task, &held->times);
        report_commit(report, run, event->at);
    }
    report_release_held(held);
}

// Only a "<" can end a script element or start a comment in it. JSON has one only in a string,
// where it may be escaped.
static void write_as_script(Buffer *out, Buffer *json) {
    for (Slice rest = buffer_slice(json); rest.data;) {
        buffer_append(out, slice_split(&rest, '<'));
        buffer_append_text(out, rest.data ? "\\u003c" : "\n");
    }
    out->overflowed |= json->overflowed;
    buffer_clear(json);
}

static void add_run(JsonNode object, const Report *report, const Record *record) {
    const Graph *graph = record->graph;
    json_report_add_run(object, report, record);
    CaseEnding ending;
    if (test_case_of_run(record, &ending))
        json_tree_name(object, "fault", ending.message);
    if (graph->shard.count > 1) {
        JsonNode shard = json_tree_list(object, "shard");
        json_tree_count(shard, NULL, graph->shard.index);
        json_tree_count(shard, NULL, graph->shard.count);
    }
    JsonNode files = json_tree_list(object, "files");
    for (uint32_t i = 0; i < graph->file_count; i++)
        json_tree_name(files, NULL, graph->files[i].path);
}

static void add_needs(JsonNode list, const GraphTask *task) {
    for (uint32_t i = 0; i < task->need_count; i++) {
        JsonNode need = json_tree_object(list, NULL);
        json_tree_count(need, "task", task->needs[i].task);
        if (task->needs[i].results.len)
            json_tree_name(need, "results", task->needs[i].results);
    }
}

static void add_identity(JsonNode object, const Graph *graph, const GraphTask *task) {
    json_tree_name(object, "name", task->name);
    json_tree_count(object, "file", task->file);
    json_tree_count(object, "line", task->line);
    json_tree_count(object, "stepCount", task->step_count);
    if (task->is_join)
        json_tree_boolean(object, "join", true);
    if (task->row_line) {
        json_tree_name(object, "rowFile", task->details->row_path);
        json_tree_count(object, "rowLine", task->row_line);
    }
    add_needs(json_tree_list(object, "needs"), task);
    JsonNode tags = json_tree_list(object, "tags");
    for (uint32_t i = 0; i < task->details->tag_count; i++)
        json_tree_name(tags, NULL, task->details->tags[i]);
    JsonNode holds = json_tree_list(object, "holds");
    for (uint32_t i = 0; i < task->details->hold_count; i++)
        json_tree_name(holds, NULL, graph->holds[task->details->holds[i]]);
}

static void add_task(JsonNode object, const Record *record, uint32_t task) {
    const TaskRun *run = &record->runs[task];
    add_identity(object, record->graph, &record->graph->tasks[task]);
    json_report_add_task_run(object, record->graph, run);
    if (cause_names_task(run->now.cause))
        json_tree_count(object, "because", run->now.subject);
    json_tree_duration(object, "readyMs", run->ready_at);
    json_tree_duration(object, "claimedMs", run->claimed_at);
    json_tree_duration(object, "endMs", run->ended_at);
}

static void write_steps(Report *report, Buffer *json, const SpoolEntry *entry) {
    buffer_append_byte(json, '[');
    if (entry) {
        Scrubber *late;
        const Slice steps = report_read_entry(report, entry, &late);
        json_tree_finish(late, json, steps);
    }
    buffer_append_byte(json, ']');
}

// A line for the run, and then two for each task. The page parses the second, which has the steps,
// only when it needs them.
static void write_html(Report *report, Printer *printer, const Record *record) {
    Buffer json = {0};
    Printer data = {.out = &json, .scrubber = printer->scrubber};
    JsonTree tree;
    printer_words(printer, html_page_start);
    printer_words(printer, DATA_START);
    add_run(json_tree_start(&tree, &data), report, record);
    json_tree_print_directly(&tree, 0);
    write_as_script(printer->out, &json);
    const SpoolEntry **entries = report_index_entries(report, record);
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        printer_words(printer, task % TASKS_IN_ELEMENT ? "" : DATA_END DATA_START);
        add_task(json_tree_start(&tree, &data), record, task);
        json_tree_print_directly(&tree, 0);
        write_as_script(printer->out, &json);
        write_steps(report, &json, entries[record->runs[task].id]);
        write_as_script(printer->out, &json);
        report_flush(report, printer);
    }
    printer_words(printer, DATA_END);
    printer_words(printer, html_page_end);
    free(entries);
    printer_free(&data);
    buffer_free(&json);
}

const ReportFormat html_report = {
    {.passed_steps = true, .passed_calls = true, .passed_values = true, .transcripts = true},
    hear,
    write_html,
    "<!doctype html>\n<!-- A report of vero. -->\n"};
