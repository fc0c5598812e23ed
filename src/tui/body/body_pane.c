#include "tui/body_pane.h"

#include "base/text.h"
#include "tui/body/content.h"
#include "tui/body/json_secret.h"
#include "tui/body/tree_search.h"
#include "tui/body/viewport.h"

enum { GUTTER = 1, GAP = 3, MOST_NOTE_ROWS = 3, WIDTH_UNTIL_DRAWN = 80 };

struct BodyPane {
    Scene *scene;
    Side side;
    Transcript *transcript;
    Lens lens;
    Content content;
    Viewport viewport;
    Rect rows_area;
    bool was_visited; // until then, the cursor means nothing and is not shown
};

// Follows the secrets and the width, and returns whether there are rows.
static bool refresh(BodyPane *pane) {
    Viewport *viewport = &pane->viewport;
    pane->lens.scrubber = scene_scrubber(pane->scene);
    bool is_new = content_follow_secrets(&pane->content, pane->scene->record->scrubber);
    Rows *rows = pane->content.rows;
    if (!rows)
        return false;
    if (is_new || !viewport->rows)
        *viewport = (Viewport){rows, rows->type->edge(rows, SEARCH_ON), 0, viewport->height};
    viewport->cursor = rows->type->settle(rows, viewport->cursor);
    return true;
}

BodyPane *body_pane_new(Scene *scene, Side side) {
    BodyPane *pane = MEMORY_NEW(BodyPane);
    *pane = (BodyPane){.scene = scene, .side = side, .lens.width = WIDTH_UNTIL_DRAWN};
    content_init(&pane->content, NULL, side, &pane->lens);
    return pane;
}

void body_pane_free(BodyPane *pane) {
    content_free(&pane->content);
    transcript_release(pane->transcript);
    free(pane);
}

void body_pane_show(BodyPane *pane, Transcript *transcript) {
    if (transcript == pane->transcript)
        return;
    content_free(&pane->content);
    transcript_release(pane->transcript);
    pane->transcript = transcript ? transcript_retain(transcript) : NULL;
    content_init(&pane->content, transcript, pane->side, &pane->lens);
    pane->viewport.rows = NULL;
    pane->was_visited = false;
}

static void write_path(const BodyPane *pane, Scrubber *scrubber, Buffer *out) {
    buffer_append_text(out, pane->side == SIDE_REQUEST ? "request.body" : "body");
    if (!pane->content.tree)
        return;
    Buffer path = {0};
    path_write(&path, tree_path(pane->viewport.cursor.node));
    scrubber_write_text(scrubber, out, buffer_slice(&path));
    buffer_free(&path);
}

// Where it does not fit, its start is left out.
static void draw_path(Pen *pen, Slice path) {
    enum { MOST_BYTES_PER_COLUMN = 4 };
    int room = pen_room(pen);
    if (cell_width(path, room) > room) {
        pen_words(pen, ROLE_MUTED, cell_symbol("…", "~"));
        room = pen_room(pen);
        size_t most = (size_t)room * MOST_BYTES_PER_COLUMN;
        path = slice_skip(path, text_cut(path, path.len > most ? path.len - most : 0).len);
        while (cell_width(path, room) > room)
            path = slice_skip(path, cell_first(path).size);
    }
    pen->search = (Slice){0};
    pen_text_right(pen, ROLE_ACCENT, path);
}

static int rows_width(int pane_width) {
    return pane_width > GUTTER ? pane_width - GUTTER : 1;
}

// Without rows or a size, the note is all there is to say, and stands in the heading.
static bool is_blank(const Content *content) {
    return content->size == 0 && content->note_role == ROLE_MUTED;
}

// Wraps the note into as much of `area` as it needs, and returns how many rows that is.
static int place_note(BodyPane *pane, Rect area) {
    if (is_blank(&pane->content))
        return 0;
    Buffer note = {0};
    scrubber_write_text(pane->lens.scrubber, &note, pane->content.note);
    int count = 0;
    for (Slice rest = buffer_slice(&note); rest.len && count < MOST_NOTE_ROWS; count++) {
        Slice row =
            count + 1 == MOST_NOTE_ROWS ? rest : cell_wrap_words(&rest, rows_width(area.width));
        Pen pen = pen_at(area, count);
        pen_skip(&pen, GUTTER);
        pen_text(&pen, pane->content.note_role, row);
        rest = slice_trim(rest);
    }
    buffer_free(&note);
    return count;
}

static void draw_heading(BodyPane *pane, Pen pen, Slice path) {
    pen_words(&pen, ROLE_HEADING, pane->side == SIDE_REQUEST ? "Request body" : "Response body");
    pen_skip(&pen, GAP);
    if (path.len)
        draw_path(&pen, path);
    else if (is_blank(&pane->content))
        pen_text(&pen, ROLE_MUTED, pane->content.note);
    else
        content_draw_summary(&pane->content, pane->lens.scrubber, &pen);
}

// Returns what is left of the cursor's row.
static Pen draw_rows(BodyPane *pane, Rect area, bool has_focus) {
    Viewport *viewport = &pane->viewport;
    Spot spot = viewport_fit(viewport, area.height);
    Pen rest = {0};
    for (int row = 0; row < area.height; row++) {
        Pen pen = scene_pen(pane->scene, area, row);
        bool is_cursor = row == viewport->cursor_row;
        if (is_cursor && has_focus)
            pen_fill(&pen, ROLE_SELECTED);
        Pen gutter = pen_column(&pen, GUTTER);
        if (is_cursor && pane->was_visited)
            pen_words(&gutter, ROLE_ACCENT, ">");
        viewport->rows->type->draw(viewport->rows, spot, &pen);
        if (is_cursor)
            rest = pen;
        if (!viewport_walk(viewport, &spot, 1))
            break;
    }
    return rest;
}

void body_pane_draw(BodyPane *pane, Rect area, bool has_focus) {
    pane->lens.width = rows_width(area.width);
    pane->was_visited |= has_focus;
    bool has_rows = refresh(pane);
    Pen heading = pen_at(rect_take_top(&area, 1), 0);
    rect_take_top(&area, place_note(pane, area));
    pane->rows_area = area;
    Buffer path = {0};
    Pen rest = has_rows ? draw_rows(pane, area, has_focus) : (Pen){0};
    if (pane->content.tree && pane->was_visited)
        write_path(pane, pane->lens.scrubber, &path);
    // The path stands on the cursor's row, or where that is full, in the heading.
    pen_skip(&rest, 2);
    bool is_on_row = cell_width(buffer_slice(&path), pen_room(&rest)) <= pen_room(&rest);
    if (is_on_row)
        draw_path(&rest, buffer_slice(&path));
    draw_heading(pane, heading, is_on_row ? (Slice){0} : buffer_slice(&path));
    buffer_free(&path);
}

int body_pane_height(BodyPane *pane, int width, int max) {
    pane->lens.width = rows_width(width);
    bool has_rows = refresh(pane);
    int height = 1 + place_note(pane, (Rect){.width = width});
    if (has_rows && height < max) {
        Spot spot = pane->content.rows->type->edge(pane->content.rows, SEARCH_ON);
        height += 1 + viewport_walk(&pane->viewport, &spot, max - height - 1);
    }
    return height < max ? height : max;
}

static void fold(BodyPane *pane) {
    Spot cursor = pane->viewport.cursor;
    // The window is placed while the rows that it shows are still there.
    viewport_jump(&pane->viewport, (Spot){cursor.node, 0});
    viewport_jump(&pane->viewport, tree_fold(cursor));
}

static void toggle(BodyPane *pane) {
    if (pane->viewport.cursor.node->is_open)
        fold(pane);
    else
        tree_unfold(pane->content.tree, pane->viewport.cursor);
}

bool body_pane_act(BodyPane *pane, Action action) {
    if (!refresh(pane))
        return false;
    Viewport *viewport = &pane->viewport;
    Tree *tree = pane->content.tree;
    if (tree && action == ACTION_LEFT)
        fold(pane);
    else if (tree && action == ACTION_RIGHT)
        viewport_jump(viewport, tree_unfold(tree, viewport->cursor));
    else if (tree && action == ACTION_OPEN)
        toggle(pane);
    else
        return viewport_act(viewport, action);
    return true;
}

void body_pane_mouse(BodyPane *pane, Input input) {
    if (refresh(pane) && viewport_mouse(&pane->viewport, input.key, input.y - pane->rows_area.y) &&
        pane->content.tree)
        toggle(pane);
}

void body_pane_go_to(BodyPane *pane, const Path *path) {
    if (!refresh(pane) || !pane->content.tree)
        return;
    viewport_jump(&pane->viewport, tree_go_to(pane->content.tree, path));
    pane->was_visited = true;
}

bool body_pane_cursor(const BodyPane *pane, const Path **path) {
    if (!pane->content.tree || !pane->viewport.rows)
        return false;
    *path = tree_path(pane->viewport.cursor.node);
    return true;
}

static bool find_from_edge(BodyPane *pane, Spot *spot, SearchDirection direction) {
    Rows *rows = pane->content.rows;
    Slice query = pane->scene->search;
    if (direction == SEARCH_BACK && pane->content.tree)
        return tree_search_last(pane->content.tree, spot, query);
    *spot = rows->type->edge(rows, direction);
    return rows->type->find(rows, spot, query, SEARCH_HERE) ||
           (direction == SEARCH_BACK && rows->type->find(rows, spot, query, SEARCH_BACK));
}

bool body_pane_search(BodyPane *pane, SearchDirection direction, bool from_edge) {
    if (!refresh(pane) || pane->scene->search.len == 0)
        return false;
    Rows *rows = pane->content.rows;
    Spot spot = pane->viewport.cursor;
    if (!(from_edge ? find_from_edge(pane, &spot, direction)
                    : rows->type->find(rows, &spot, pane->scene->search, direction)))
        return false;
    viewport_jump(&pane->viewport, spot);
    return true;
}

static void copy_value(Scrubber *scrubber, const TreeNode *node, Buffer *out) {
    Buffer json = {0};
    json_secret_write(scrubber, &json, secret_name_at(tree_path(node)), *node->value, SIZE_MAX);
    json_secret_write_bare(out, buffer_slice(&json));
    buffer_free(&json);
}

bool body_pane_copy(BodyPane *pane, Action what, Buffer *out) {
    if (!refresh(pane))
        return false;
    Scrubber *scrubber = pane->scene->record->scrubber;
    if (what == ACTION_COPY_PATH)
        write_path(pane, scrubber, out);
    else if (what == ACTION_COPY_VALUE && pane->content.tree)
        copy_value(scrubber, pane->viewport.cursor.node, out);
    else
        scrubber_write_body(scrubber, out, pane->content.body, SIZE_MAX);
    return true;
}
