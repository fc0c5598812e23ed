#include "tui/load_panel.h"

#include "tui/pen.h"

void load_panel_close(LoadPanel *panel) {
    buffer_free(&panel->text);
    buffer_free(&panel->file);
    *panel = (LoadPanel){0};
}

// A problem names its file as the user did, and the inputs say where that was found.
static Slice locate(Inputs inputs, Slice file) {
    for (size_t i = 0; file.len && i < inputs.count; i++)
        if (slice_equal(inputs.items[i], file))
            return file;
    for (size_t i = 0; file.len && i < inputs.count; i++)
        if (slice_ends_with(inputs.items[i], file))
            return inputs.items[i];
    return SLICE("");
}

void load_panel_show(LoadPanel *panel, const Problems *problems) {
    load_panel_close(panel);
    problems_write(&panel->text, problems);
    panel->has_errors = problems->error_count > 0;
    for (size_t i = problems->list.count; i-- > 0;) {
        const Problem *problem = &problems->list.items[i];
        if (problem->is_warning)
            continue;
        buffer_clear(&panel->file);
        buffer_append(&panel->file, locate(problems->inputs, problem->file));
        panel->line = problem->line;
    }
}

// Returns how many rows the text takes, up to one more than the area has.
static int draw_lines(Slice text, Rect area, bool for_real) {
    int row = 0;
    for (Slice rest = slice_trim(text); rest.data && row <= area.height;) {
        Slice line = slice_split(&rest, '\n');
        for (int indent = 1; line.len && row <= area.height; indent = 3) {
            Slice part = cell_wrap_words(&line, area.width - indent - 1);
            Pen pen = pen_at(for_real ? area : (Rect){0}, row++);
            pen_skip(&pen, indent);
            pen_text(&pen, ROLE_TEXT, part);
        }
    }
    return row;
}

void load_panel_draw(const LoadPanel *panel, Rect *area) {
    if (!load_panel_is_open(panel))
        return;
    Rect most = {.width = area->width, .height = area->height / 2};
    int rows = draw_lines(buffer_slice(&panel->text), most, false);
    Rect own = rect_take_bottom(area, 1 + (rows < most.height ? rows : most.height));
    Pen title = pen_at(rect_take_top(&own, 1), 0);
    pen_fill(&title, ROLE_BAR);
    pen_text_right(&title, ROLE_MUTED,
                   panel->file.len ? SLICE("e edit  esc close ") : SLICE("esc close "));
    pen_words(&title, panel->has_errors ? ROLE_FAILED : ROLE_ERRORED,
              panel->has_errors ? " The plan did not load. Above is the last good run."
                                : " The plan loaded, with warnings.");
    draw_lines(buffer_slice(&panel->text), own, true);
}
