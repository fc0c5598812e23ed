#include "tui/graph/task_sheet.h"

#include "report/step_text.h"
#include "report/verdict_text.h"

typedef struct {
    TaskSheet *sheet;
    Scene *scene;
    int width;
    bool is_brief;
} Filler;

static void add(Filler *filler, SheetLine line) {
    VECTOR_PUSH(&filler->sheet->lines, line);
}

// What the scene's printer holds, on as many lines as it takes.
static void add_printed(Filler *filler, SheetLine line, int indent) {
    Slice rest = arena_copy(&filler->sheet->arena, scene_printed(filler->scene));
    while (rest.len) {
        line.text = cell_wrap_words(&rest, filler->width - indent);
        add(filler, line);
    }
}

static void add_neighbours(Filler *filler, SheetKind kind, uint32_t count) {
    uint32_t each = filler->is_brief ? count : 1;
    for (uint32_t index = 0; index < count; index += each)
        add(filler, (SheetLine){.kind = kind, .index = index, .count = each});
}

static void add_verdicts(Filler *filler, const StepResult *result) {
    const Verdict *culprit = step_text_culprit(result);
    for (uint32_t i = 0; i < result->verdict_count; i++) {
        const Explanation *explanation = &result->verdicts[i].explanation;
        bool held = explanation->outcome == OUTCOME_HELD;
        if (!held || !filler->is_brief)
            add(filler, (SheetLine){.kind = SHEET_VERDICT, .step = result->step, .index = i});
        for (size_t line = 0; !held && line < explanation->line_count; line++) {
            verdict_text_print_line(scene_printer(filler->scene), &explanation->lines[line]);
            add_printed(filler, (SheetLine){.kind = SHEET_VALUE, .step = result->step, .index = i},
                        SHEET_VALUE_INDENT);
        }
        if (&result->verdicts[i] == culprit)
            filler->sheet->key_line = filler->sheet->lines.count - 1;
    }
}

static void add_error(Filler *filler, const StepResult *result) {
    printer_text(scene_printer(filler->scene), result->error);
    add_printed(filler, (SheetLine){.kind = SHEET_ERROR, .step = result->step}, SHEET_INDENT);
    filler->sheet->key_line = filler->sheet->lines.count - 1;
}

static void add_step(Filler *filler, const TaskRun *run, uint32_t step) {
    TaskSheet *sheet = filler->sheet;
    const StepResult *result = scene_step_result(run, step);
    if (!filler->is_brief)
        add(filler, (SheetLine){.kind = SHEET_BLANK, .step = step});
    add(filler, (SheetLine){.kind = SHEET_STEP, .step = step});
    if (run->now.state == STATE_RUNNING && step == run->steps.count)
        sheet->key_line = sheet->lines.count - 1;
    if (!result || result->is_when)
        return;
    if (result->error.len)
        add_error(filler, result);
    add_verdicts(filler, result);
}

void task_sheet_fill(TaskSheet *sheet, Scene *scene, Holders *holders, int width, bool is_brief) {
    Filler filler = {sheet, scene, width, is_brief};
    uint32_t task = scene->tasks.selected.task;
    const GraphTask *described = &scene->record->graph->tasks[task];
    const TaskRun *run = &scene->record->runs[task];
    const uint32_t *first_dependant = scene->tasks.outline.first_dependant;
    sheet->lines.count = sheet->key_line = 0;
    arena_free(&sheet->arena);
    sheet->arena = (Arena){0};
    if (described->is_join) {
        add(&filler, (SheetLine){.kind = SHEET_SUMS});
    } else if (run->now.state < STATE_PASSED || run->now.state > STATE_ERRORED) {
        Printer *printer = scene_printer(scene);
        printer_words(printer, state_name(run->now.state));
        printer_words(printer, run->now.state == STATE_WAITING ? " " : ": ");
        task_status_print(printer, scene, holders, task);
        add_printed(&filler, (SheetLine){.kind = SHEET_STATUS}, 0);
    }
    if (run->steps.count && run->steps.items[0]->is_when)
        add_error(&filler, run->steps.items[0]);
    if (described->row_line)
        add(&filler, (SheetLine){.kind = SHEET_ROW});
    add_neighbours(&filler, SHEET_NEEDS, graph_as_written(described)->need_count);
    add_neighbours(&filler, SHEET_FEEDS, first_dependant[task + 1] - first_dependant[task]);
    for (uint32_t i = 0; i < described->hold_count; i++)
        add(&filler, (SheetLine){.kind = SHEET_HOLD, .index = i});
    for (uint32_t step = 0; step < described->step_count; step++)
        add_step(&filler, run, step);
}

void task_sheet_free(TaskSheet *sheet) {
    VECTOR_FREE(&sheet->lines);
    arena_free(&sheet->arena);
}
