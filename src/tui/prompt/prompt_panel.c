// The prompt's result, or the assertion that is about to be added, below whichever screen is open.

#include "report/step_text.h"
#include "tui/explorer_state.h"

enum { MIN_ROWS = 4, MOST_ROWS = 10, MOST_WRAPPED_ROWS = 200, TYPED_TEXT_X = 2 };

// Rows that are laid out one after another, of which those in the area are drawn.
typedef struct {
    Scene *scene;
    Rect area;
    int row; // the next, counted from the area's first
} Panel;

// A value keeps its spaces, and fills each row.
static Slice take_row(Slice *text, Role role, int width) {
    Slice row = cell_fit(*text, width);
    if (role != ROLE_STRING || row.len == 0)
        return cell_wrap_words(text, width);
    *text = slice_skip(*text, row.len);
    return row;
}

static void put_wrapped(Panel *panel, Role role, Slice text) {
    for (int count = 1; text.len; count++) {
        Pen pen = pen_at(panel->area, panel->row++);
        pen_skip(&pen, 1);
        if (count == MOST_WRAPPED_ROWS) {
            pen_text(&pen, role, text);
            break;
        }
        pen_text(&pen, role, take_row(&text, role, panel->area.width - 2));
    }
}

static void put_fault(Panel *panel, const Error *fault) {
    Printer *printer = scene_printer(panel->scene);
    if (fault->column && !fault->file.len)
        buffer_format(printer->out, "column %u: ", fault->column);
    printer_text(printer, fault->message);
    put_wrapped(panel, ROLE_ERRORED, scene_printed(panel->scene));
}

static Role role_of_value(const PromptResult *result) {
    if (result->kind == VALUE_BOOLEAN)
        return result->is_true ? ROLE_PASSED : ROLE_FAILED;
    if (result->value.kind == PIECE_WORDS)
        return ROLE_MUTED;
    return role_of_scalar(result->kind);
}

static void put_value(Panel *panel, const PromptResult *result, bool with_lines) {
    Scene *scene = panel->scene;
    Printer *printer = scene_printer(scene);
    printer_words(printer, "= ");
    if (result->value.kind == PIECE_WORDS)
        printer_text(printer, result->value.text);
    else
        scrubber_write_value(printer->scrubber, printer->out, result->value.key,
                             result->value.text);
    put_wrapped(panel, role_of_value(result), scene_printed(scene));
    for (size_t i = 0; with_lines && i < result->line_count; i++) {
        Pen pen = pen_at(panel->area, panel->row++);
        if (pen_room(&pen) <= 0)
            continue;
        step_text_print_explanation(scene_printer(scene), &result->lines[i]);
        pen_skip(&pen, 3);
        pen_text(&pen, ROLE_TEXT, scene_printed(scene));
    }
}

static bool withholds(const Scene *scene) {
    return scene_withholds(scene, scene->tasks.selected.task);
}

static void put_result(Panel *panel, const PromptResult *result) {
    Scrubber *scrubber = scene_scrubber(panel->scene);
    bool is_hidden = result && scrubber && prompt_result_is_hidden(result, scrubber);
    if (result && result->caveat)
        put_wrapped(panel, ROLE_ERRORED, slice_of(result->caveat));
    if (!result)
        put_wrapped(panel, ROLE_MUTED, SLICE("Working…"));
    else if (withholds(panel->scene))
        put_wrapped(panel, ROLE_MUTED,
                    SLICE("Held back until the task ends: it may hold a secret that is not known"));
    else if (result->fault.message.len)
        put_fault(panel, &result->fault);
    else if (result->kind == VALUE_ABSENT)
        put_wrapped(panel, ROLE_MUTED,
                    SLICE("Type an expression, such as status == 200. Nothing is sent."));
    else if (is_hidden && result->kind != VALUE_BOOLEAN)
        put_wrapped(panel, ROLE_SECRET,
                    SLICE("= hidden, since it may be made from a secret; S shows a kept result"));
    else if (!result->tree)
        put_value(panel, result, !is_hidden);
}

static void draw_candidates(Scene *scene, const Completion *completion, Pen pen) {
    if (completion->count == 0 || (completion->count == 1 && !completion->replacement.len))
        return;
    Printer *printer = scene_printer(scene);
    for (size_t i = 0; i < completion->count && i < COMPLETION_MOST_LISTED; i++) {
        printer_words(printer, "  ");
        printer_text(printer, slice_trim(completion->words[i]));
    }
    printer_words(printer, completion->count > COMPLETION_MOST_LISTED ? "  …" : "");
    pen_words(&pen, ROLE_ACCENT, " tab");
    pen_text(&pen, ROLE_MUTED, scene_printed(scene));
}

// It points at the line below, unless that has scrolled.
static void draw_pointer(Slice typed, uint32_t column, Pen pen) {
    if (cell_width(typed, pen_room(&pen)) + TYPED_TEXT_X + 2 >= pen_room(&pen))
        return;
    pen_skip(&pen, TYPED_TEXT_X);
    for (; column > 1 && typed.len; column--) {
        Cell cell = cell_first(typed);
        pen_skip(&pen, cell.width);
        typed = slice_skip(typed, cell.size);
    }
    pen_words(&pen, ROLE_ERRORED, cell_symbol("▾", "v"));
}

static void draw_aids(Explorer *explorer, const PromptResult *result, Rect *area) {
    Pen last = pen_at(rect_take_bottom(area, 1), 0);
    if (!result || withholds(&explorer->scene))
        return;
    if (result->fault.column && !result->fault.file.len) {
        draw_pointer(buffer_slice(&explorer->prompt.editor.text), result->fault.column, last);
        last = pen_at(rect_take_bottom(area, 1), 0);
    }
    draw_candidates(&explorer->scene, &result->completion, last);
}

// The rest of a title's line parts the panel from the screen above it.
static void draw_rule(Pen *pen) {
    pen_skip(pen, 1);
    pen_repeat(pen, ROLE_BORDER, cell_symbol("─", "-"), pen_room(pen));
}

static void draw_title(Explorer *explorer, Pen pen, bool has_more) {
    Scene *scene = &explorer->scene;
    pen_fill(&pen, ROLE_BAR);
    pen_skip(&pen, 1);
    if (explorer->mode == MODE_PROMPT) {
        pen_text_right(&pen, ROLE_MUTED, SLICE("  enter keep  esc close "));
        pen_text_right(&pen, ROLE_ACCENT, has_more ? SLICE("  pgdn more") : SLICE(""));
        scene_draw_focus(scene, &pen);
        draw_rule(&pen);
        return;
    }
    pen_text_right(&pen, ROLE_MUTED, SLICE("  : edit  esc close "));
    if (prompt_active_tree(explorer))
        pen_text_right(&pen, ROLE_MUTED, SLICE("  Z zoom  tab leave"));
    if (explorer->options->control->save_text)
        pen_text_right(&pen, ROLE_MUTED, SLICE("  a assert"));
    scene_draw_text(scene, &pen, ROLE_HEADING, buffer_slice(&explorer->prompt.editor.text));
    draw_rule(&pen);
}

// While it is typed in, its height is fixed, so that the screen above it holds still.
static void draw_result(Explorer *explorer, Rect *area) {
    Prompt *prompt = &explorer->prompt;
    const PromptResult *result = eval_thread_result(prompt->evaluator);
    bool is_typing = explorer->mode == MODE_PROMPT;
    Panel measure = {.scene = &explorer->scene, .area.width = area->width};
    put_result(&measure, result);
    int most = larger(smaller(area->height / 3, MOST_ROWS), MIN_ROWS);
    BodyPane *tree = prompt_result_shown_tree(result, &explorer->scene);
    bool has_focus = !is_typing && prompt_active_tree(explorer);
    if (has_focus)
        most = area->height / 2;
    int tree_rows = tree ? body_pane_height(tree, area->width, most + 1) : 0;
    int rows = is_typing || measure.row + tree_rows > most ? most : measure.row + tree_rows;
    Rect own = rect_take_bottom(area, has_focus && prompt->is_zoomed ? area->height : 1 + rows);
    Pen title = pen_at(rect_take_top(&own, 1), 0);
    if (is_typing)
        draw_aids(explorer, result, &own);
    int hidden = larger(measure.row - own.height, 0);
    prompt->top = larger(smaller(prompt->top, hidden), 0);
    draw_title(explorer, title, prompt->top < hidden || tree_rows > own.height);
    put_result(&(Panel){&explorer->scene, own, -prompt->top}, result);
    rect_take_top(&own, measure.row);
    if (tree)
        body_pane_draw(tree, prompt->tree_area = own, has_focus);
}

static void put_addition(Panel *panel, const NewAssertion *adding) {
    if (adding->stage != ADDING_SHOWS) {
        put_wrapped(panel, ROLE_MUTED, SLICE("Working…"));
        return;
    }
    Printer *printer = scene_printer(panel->scene);
    if (adding->captures) {
        printer_text(printer, buffer_slice(&adding->name.text));
        printer_words(printer, ": ");
        printer_text(printer, adding->change.expression);
        put_wrapped(panel, ROLE_ACCENT, scene_printed(panel->scene));
        return;
    }
    if (adding->change.replaced.len) {
        printer_words(printer, "In place of ");
        printer_text(printer, adding->change.replaced);
        put_wrapped(panel, ROLE_FAILED, scene_printed(panel->scene));
    }
    printer_text(scene_printer(panel->scene), adding->edit.shown);
    put_wrapped(panel, ROLE_ACCENT, scene_printed(panel->scene));
    put_wrapped(panel, adding->holds ? ROLE_PASSED : ROLE_FAILED,
                adding->holds ? SLICE("It holds now.") : SLICE("It does not hold now."));
    if (adding->is_row)
        put_wrapped(panel, ROLE_ERRORED,
                    SLICE("Every row of the task will check it, and only this one was tried."));
}

static void draw_addition(Scene *scene, const NewAssertion *adding, Rect *area) {
    Panel measure = {.scene = scene, .area.width = area->width};
    put_addition(&measure, adding);
    Rect own = rect_take_bottom(area, 1 + measure.row);
    Pen title = pen_at(rect_take_top(&own, 1), 0);
    pen_fill(&title, ROLE_BAR);
    pen_words(&title, ROLE_HEADING,
              adding->captures              ? " New result"
              : adding->change.replaced.len ? " Replace the assertion"
                                            : " New assertion");
    if (adding->stage == ADDING_SHOWS) {
        Printer *printer = scene_printer(scene);
        buffer_format(printer->out, " for step %u of ", adding->change.step + 1);
        printer_text(printer, adding->task);
        if (adding->edit.line) {
            printer_words(printer, ", at ");
            printer_text(printer, adding->file);
            buffer_format(printer->out, ":%u", adding->edit.line);
        }
        pen_text(&title, ROLE_TEXT, scene_printed(scene));
    }
    draw_rule(&title);
    put_addition(&(Panel){scene, own, 0}, adding);
}

void prompt_panel_draw(Explorer *explorer, Rect *area) {
    if (explorer->mode == MODE_ADD)
        draw_addition(&explorer->scene, &explorer->prompt.adding, area);
    else if (explorer->prompt.is_shown)
        draw_result(explorer, area);
}
