// The scratch request on the screen: what is typed, and under it the response.
#include "tui/scratch/scratch_state.h"

enum { LABEL_WIDTH = 10 };

typedef struct {
    Scratch *scratch;
    Scrubber *scrubber; // NULL while secrets are revealed
    int cursor_x, cursor_y;
} Drawing;

// A star for each byte of a secret, so that the cursor keeps its place.
static Slice hidden(const Drawing *drawing, Slice text, Arena *arena) {
    char *copy = (char *)arena_copy(arena, text).data;
    const Masks *masks = drawing->scrubber ? scrubber_find_known(drawing->scrubber, text) : NULL;
    for (size_t i = 0; masks && i < masks->count; i++)
        for (size_t at = masks->items[i].start; at < masks->items[i].end; at++)
            copy[at] = copy[at] == '\n' ? '\n' : '*';
    return (Slice){copy, text.len};
}

static int count_lines(Slice text) {
    int count = 1;
    for (slice_split(&text, '\n'); text.data; slice_split(&text, '\n'))
        count++;
    return count;
}

static void draw_part(Drawing *drawing, DraftPart part, Rect *area, int most) {
    static const char *const labels[] = {"Request", "Headers", "Body"};
    static const char *const hints[] = {"A URL, a method and a URL, or a pasted curl command",
                                        "Name: value", "JSON or text"};
    const LineEditor *editor = &drawing->scratch->parts[part];
    bool is_active = drawing->scratch->place == (ScratchPlace)part;
    Arena arena = {0};
    Slice rest = hidden(drawing, buffer_slice(&editor->text), &arena);
    int count = count_lines(rest), cursor_line = count_lines(slice_take(rest, editor->cursor)) - 1;
    Rect rows = rect_take_top(area, count < most ? count : most);
    Rect labelled = rect_take_left(&rows, LABEL_WIDTH);
    Pen label = pen_at(labelled, 0);
    pen_format(&label, is_active ? ROLE_ACCENT : ROLE_MUTED, " %s", labels[part]);
    int top = is_active && cursor_line >= rows.height ? cursor_line - rows.height + 1 : 0;
    const char *start = rest.data;
    for (int line = 0; rest.data && line < top + rows.height; line++) {
        Slice text = slice_split(&rest, '\n');
        Pen pen = pen_at(rows, line - top);
        if (line == top + rows.height - 1 && rest.data)
            pen_text_right(&pen, ROLE_MUTED, arena_format(&arena, " %d more ", count - line - 1));
        if (is_active && line == cursor_line) {
            drawing->cursor_x =
                line_editor_draw_text(text, editor->cursor - (size_t)(text.data - start), &pen);
            drawing->cursor_y = pen.y;
        } else {
            pen_text(&pen, slice_starts_with(text, SLICE(DRAFT_OPTION)) ? ROLE_KEY : ROLE_TEXT,
                     text);
        }
        if (editor->text.len == 0)
            pen_words(&pen, ROLE_MUTED, hints[part]);
    }
    arena_free(&arena);
}

// The part that is typed in gets the most rows.
static void draw_request(Drawing *drawing, Rect *area) {
    const Scratch *scratch = drawing->scratch;
    int room = scratch->shown ? area->height / 2 : area->height - 4;
    int others = larger(room / 4, 1), active = larger(room - others - 1, 1);
    draw_part(drawing, DRAFT_LINE, area, 1);
    for (DraftPart part = DRAFT_HEADERS; scratch->place < AT_RESPONSE && part <= DRAFT_BODY; part++)
        draw_part(drawing, part, area,
                  scratch->place == AT_LINE              ? (others + active) / 2
                  : scratch->place == (ScratchPlace)part ? active
                                                         : others);
}

static void draw_wrapped(const Drawing *drawing, Rect *area, Role role, Slice text) {
    Buffer scrubbed = {0};
    if (drawing->scrubber)
        scrubber_write_known(drawing->scrubber, &scrubbed, text);
    for (Slice rest = drawing->scrubber ? buffer_slice(&scrubbed) : text; rest.len;) {
        Slice line = slice_split(&rest, '\n');
        while (line.len && area->height > 0) {
            Pen pen = pen_at(rect_take_top(area, 1), 0);
            pen_skip(&pen, 1);
            pen_text(&pen, role, cell_wrap_words(&line, area->width - 2));
        }
    }
    buffer_free(&scrubbed);
}

static void draw_title(const Drawing *drawing, Pen pen) {
    const Scratch *scratch = drawing->scratch;
    const DraftOrigin *origin = &scratch->origin;
    pen_fill(&pen, ROLE_BAR);
    pen_words(&pen, ROLE_HEADING, " Scratch request");
    if (scratch->shown)
        pen_format(&pen, ROLE_HEADING, " %u of %u", scratch->shown->number, scratch->history.count);
    Buffer words = {0};
    buffer_format(&words, "  in %.*s", SLICE_ARG(origin->location));
    if (origin->cookies_from.len)
        buffer_format(&words, ", with the cookies of %.*s", SLICE_ARG(origin->cookies_from));
    pen_text(&pen, ROLE_MUTED, buffer_slice(&words));
    buffer_free(&words);
}

// "key words|key words", each only if it fits whole.
static void draw_hints(Pen *pen, const char *hints) {
    for (Slice rest = slice_of(hints); rest.data;) {
        Slice words = slice_split(&rest, '|');
        if ((int)words.len + 2 > pen_room(pen))
            continue;
        pen_text(pen, ROLE_ACCENT, slice_split(&words, ' '));
        pen_format(pen, ROLE_MUTED, " %.*s  ", SLICE_ARG(words));
    }
}

static void draw_bottom_line(Drawing *drawing, Explorer *explorer, Rect line) {
    Scratch *scratch = drawing->scratch;
    Explorer *viewer = &scratch->viewer;
    bool is_reading = scratch->place == AT_RESPONSE;
    if (explorer->mode != MODE_BROWSE || explorer->is_quitting || explorer->scene.notice.len) {
        footer_draw_bottom_line(explorer, line);
        return;
    }
    if (is_reading && (viewer->mode != MODE_BROWSE || viewer->prefix || viewer->scene.notice.len)) {
        drawing->cursor_x = footer_draw_bottom_line(viewer, line);
        drawing->cursor_y = line.y;
        return;
    }
    Pen pen = pen_at(line, 0);
    pen_fill(&pen, ROLE_BAR);
    pen_skip(&pen, 1);
    if (explorer->scene.reveals)
        pen_text_right(&pen, ROLE_ERRORED, SLICE("  secrets shown "));
    if (scratch->place == AT_FILE_NAME) {
        pen_text_right(&pen, ROLE_MUTED, SLICE("  enter write  esc cancel "));
        pen_words(&pen, ROLE_HEADING, "Write it into ");
        drawing->cursor_x = line_editor_draw(&scratch->file_name, &pen);
        drawing->cursor_y = line.y;
    } else if (is_reading) {
        draw_hints(&pen, scratch->shown->engine
                             ? "x cancel|o change|esc back"
                             : "o change|w write|r resend|d compare|a assert|A capture|esc back|"
                               "[ earlier|] later|tab pane|: evaluate|e editor|? help");
    } else {
        draw_hints(&pen, scratch->place == AT_LINE
                             ? "enter send|tab headers|up history|ctrl-o editor|esc back"
                             : "enter send|tab next|ctrl-n new line|ctrl-o editor|esc back");
    }
}

bool scratch_draw(Explorer *explorer, Rect area, Rect bottom, int *cursor_x, int *cursor_y) {
    Scratch *scratch = explorer->scratch;
    Drawing drawing = {scratch, explorer->scene.reveals ? NULL : scratch->history.scrubber, -1, 0};
    bool is_busy = false;
    draw_bottom_line(&drawing, explorer, bottom);
    draw_title(&drawing, pen_at(rect_take_top(&area, 1), 0));
    draw_request(&drawing, &area);
    if (scratch->candidates.len && scratch->place < AT_RESPONSE) {
        Rect row = rect_take_top(&area, 1);
        Pen label = pen_at(rect_take_left(&row, LABEL_WIDTH - 3), 0);
        pen_words(&label, ROLE_ACCENT, " tab");
        draw_wrapped(&drawing, &row, ROLE_MUTED, buffer_slice(&scratch->candidates));
    }
    draw_wrapped(&drawing, &area, scratch->message_role, buffer_slice(&scratch->message));
    if (scratch->place == AT_FILE_NAME) {
        pen_rule_across(rect_take_top(&area, 1));
        draw_wrapped(&drawing, &area, ROLE_TEXT, buffer_slice(&scratch->preview));
    } else if (scratch->shown) {
        View *view = explorer_view(&scratch->viewer);
        prompt_panel_draw(&scratch->viewer, &area);
        view->type->draw(view, area);
        is_busy = scratch->viewer.screen == SCREEN_EXCHANGE && exchange_view_is_busy(view);
    }
    *cursor_x = drawing.cursor_x;
    *cursor_y = drawing.cursor_y;
    return is_busy;
}
