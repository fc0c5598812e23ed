#include "tui/filter/filter_bar.h"

void filter_bar_open(Explorer *explorer) {
    explorer->mode = MODE_FILTER;
    line_editor_set(&explorer->search, explorer->scene.tasks.query.text);
}

void filter_bar_type(Explorer *explorer, Key key) {
    View *view = explorer_view(explorer);
    if (key == INPUT_UP || key == INPUT_DOWN || key == INPUT_PAGE_UP || key == INPUT_PAGE_DOWN)
        view->type->act(view, action_for(0, key));
    else if (key == INPUT_ESCAPE)
        line_editor_set(&explorer->search, SLICE(""));
    else
        line_editor_key(&explorer->search, key);
    task_list_set_query(&explorer->scene.tasks, buffer_slice(&explorer->search.text));
    if (key != INPUT_ESCAPE && key != INPUT_ENTER)
        return;
    explorer->mode = MODE_BROWSE;
    line_editor_set(&explorer->search, SLICE(""));
}

static void draw_count(Explorer *explorer, Pen *pen) {
    Scene *scene = &explorer->scene;
    const Record *record = scene->record;
    bool of_requests = explorer->screen == SCREEN_REQUESTS;
    const Scan *scan = of_requests ? &scene->requests.scan : &scene->tasks.scan;
    size_t count = of_requests ? scene->requests.rows.count : scene->tasks.shown_count;
    Printer *printer = scene_printer(scene);
    if (scan->is_busy && scan->is_first && scan->next < record->graph->task_count) {
        buffer_format(printer->out, "  searching: %u%%",
                      (unsigned)((uint64_t)scan->next * 100 / record->graph->task_count));
    } else {
        buffer_format(printer->out, "  %zu of ", count);
        if (of_requests)
            printer_count(printer, scene->requests.total, "request", "requests");
        else
            printer_count(printer, record->totals.all, "task", "tasks");
    }
    pen_text_right(pen, count ? ROLE_HEADING : ROLE_ERRORED, scene_printed(scene));
}

int filter_bar_draw(Explorer *explorer, Rect *area) {
    const Query *query = &explorer->scene.tasks.query;
    bool is_typed = explorer->mode == MODE_FILTER;
    if (!is_typed && (!query_is_on(query) || !explorer_shows_list(explorer)))
        return -1;
    Pen pen = pen_at(rect_take_bottom(area, 1), 0);
    pen_fill(&pen, ROLE_RELATED);
    pen_skip(&pen, 1);
    pen_last_column(&pen, 1);
    if (!is_typed)
        pen_text_right(&pen, ROLE_MUTED, SLICE("  esc clears"));
    draw_count(explorer, &pen);
    pen_words(&pen, ROLE_ACCENT, "/");
    if (is_typed)
        return line_editor_draw(&explorer->search, &pen);
    pen_text(&pen, ROLE_TEXT, query->text);
    return -1;
}

void filter_bar_draw_terms(const Query *query, Pen *pen) {
    static const char *const examples[TERM_COUNT] = {[TERM_TAG] = "smoke",
                                                     [TERM_STATE] = "failed",
                                                     [TERM_STATUS] = "5xx",
                                                     [TERM_METHOD] = "post",
                                                     [TERM_BODY] = "\"sold out\""};
    if (query->problem) {
        pen_words(pen, ROLE_ERRORED, query->problem);
        return;
    }
    pen_words(pen, ROLE_MUTED, "words");
    for (TermKind kind = TERM_TAG; kind < TERM_COUNT; kind++) {
        pen_format(pen, ROLE_ACCENT, "  %s", query_prefix(kind));
        pen_words(pen, ROLE_MUTED, examples[kind]);
    }
}
