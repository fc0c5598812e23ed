#include "tui/graph/task_pane.h"

#include "report/step_text.h"
#include "tui/graph/sheet_line.h"
#include "tui/task_row.h"

static void draw_title(TaskPane *pane, Pen pen) {
    Scene *scene = pane->scene;
    const GraphTask *task = task_pane_task(pane);
    const GraphFile *file = &scene->record->graph->files[task->file];
    bool is_heading = scene->tasks.selected.is_heading;
    printer_text(scene_printer(scene), is_heading ? file->name : task->name);
    pen_text(&pen, pane->has_focus ? ROLE_ACCENT : ROLE_HEADING, scene_printed(scene));
    pen_skip(&pen, 2);
    if (is_heading)
        printer_text(scene_printer(scene), file->path);
    else
        step_text_print_place(scene_printer(scene), file->path, task->line);
    // A long path loses its folders from the left.
    Slice place = scene_printed(scene);
    while (cell_width(place, pen_room(&pen)) > pen_room(&pen) && slice_contains(place, SLICE("/")))
        slice_split(&place, '/');
    pen_text_right(&pen, ROLE_MUTED, place);
}

static void fill(TaskPane *pane) {
    TaskSheet *sheet = &pane->sheet;
    Rect area = pane->lines;
    task_sheet_fill(sheet, pane->scene, pane->holders, area.width, false);
    if (!pane->has_focus && sheet->lines.count > (size_t)area.height)
        task_sheet_fill(sheet, pane->scene, pane->holders, area.width, true);
    if (pane->has_focus) {
        scroll_fit(&pane->scroll, sheet->lines.count, area.height);
        return;
    }
    size_t needed = sheet->key_line + 1, height = (size_t)area.height;
    pane->scroll = (Scroll){.top = needed > height ? needed - height : 0, .height = area.height};
}

void task_pane_draw(TaskPane *pane, Rect area) {
    Scene *scene = pane->scene;
    Rect title = rect_take_top(&area, 1);
    pane->lines = area;
    pane->sheet.lines.count = 0;
    if (scene->tasks.rows.count == 0)
        return;
    draw_title(pane, scene_pen(scene, title, 0));
    if (scene->tasks.selected.is_heading) {
        Pen pen = pen_at(area, 0);
        task_row_draw_sums(scene, &pen, scene->tasks.selected);
        return;
    }
    fill(pane);
    for (int row = 0; row < area.height; row++) {
        size_t at = pane->scroll.top + (size_t)row;
        if (at >= pane->sheet.lines.count)
            break;
        if (pane->has_focus && at == pane->scroll.cursor) {
            Pen margin = pen_at((Rect){area.x - 1, area.y, 1, area.height}, row);
            pen_words(&margin, ROLE_ACCENT, ">");
        }
        Pen pen = scene_pen(scene, area, row);
        if (pane->has_focus && at == pane->scroll.cursor)
            pen_fill(&pen, ROLE_SELECTED);
        sheet_line_draw(pane, &pen, pane->sheet.lines.items[at]);
    }
}

void task_pane_free(TaskPane *pane) {
    task_sheet_free(&pane->sheet);
}

static SheetLine line_at(const TaskPane *pane, size_t at) {
    return at < pane->sheet.lines.count ? pane->sheet.lines.items[at] : (SheetLine){0};
}

// Returns whether it went to another task.
static bool follow(TaskPane *pane, SheetLine line) {
    if (line.kind == SHEET_NEEDS || line.kind == SHEET_FEEDS) {
        task_list_select(&pane->scene->tasks,
                         sheet_line_neighbour(pane, line.kind, line.index).task);
        pane->has_focus = false;
        return true;
    }
    if (line.kind >= SHEET_STEP)
        scene_choose_exchange(pane->scene, sheet_line_exchange(task_pane_run(pane), line.step));
    return false;
}

bool task_pane_act(TaskPane *pane, Action action) {
    Scroll *scroll = &pane->scroll;
    size_t count = pane->sheet.lines.count;
    if (action == ACTION_OPEN)
        return follow(pane, line_at(pane, scroll->cursor));
    if (!scroll_act(scroll, action, count))
        return false;
    if (line_at(pane, scroll->cursor).kind == SHEET_BLANK)
        scroll_act(scroll, action == ACTION_UP ? ACTION_UP : ACTION_DOWN, count);
    return true;
}

bool task_pane_mouse(TaskPane *pane, Input input) {
    int row = input.y - pane->lines.y;
    if (input.key != INPUT_CLICK) {
        pane->has_focus = pane->sheet.lines.count > 0;
        scroll_mouse(&pane->scroll, input.key, row, pane->sheet.lines.count);
        return false;
    }
    SheetLine line = line_at(pane, pane->scroll.top + (size_t)row);
    if (line.count > 1) {
        pane->has_focus = true;
        return false;
    }
    return !follow(pane, line) && line.kind >= SHEET_STEP;
}

uint32_t task_pane_line(const TaskPane *pane) {
    SheetLine line = line_at(pane, pane->scroll.cursor);
    if (!pane->has_focus || line.kind < SHEET_STEP)
        return 0;
    bool is_verdict = line.kind == SHEET_VERDICT || line.kind == SHEET_VALUE;
    return is_verdict ? sheet_line_verdict(pane, line)->line
                      : task_pane_task(pane)->steps[line.step].line;
}
