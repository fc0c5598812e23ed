#include "tui/exchange/detail_pane.h"

// The cursor stops on each row of a detail that is taller than this, so that all can be read.
enum { MAX_ROWS_OF_A_STOP = 4 };
enum { MIN_TEXT_WIDTH = 12, MIN_HEIGHT_FOR_GAPS = 24, MAX_BYTES_PER_ROW = 4096, WHEEL_ROWS = 3 };

void detail_pane_free(DetailPane *pane) {
    details_free(&pane->details);
    VECTOR_FREE(&pane->rows);
}

const Detail *detail_pane_selected(const DetailPane *pane) {
    static const Detail none = {.kind = DETAIL_TITLE};
    const Details *details = &pane->details;
    return pane->selected < details->list.count ? &details->list.items[pane->selected] : &none;
}

static void select_detail(DetailPane *pane, size_t index, size_t offset) {
    pane->selected = index;
    pane->offset = offset;
    pane->is_wheeled = false;
}

// The columns before a row's text.
static int indent_of(const Detail *detail, bool is_first_row) {
    switch (detail->kind) {
    case DETAIL_TITLE:
        return 1;
    case DETAIL_VERDICT:
        return 5;
    case DETAIL_READING:
        return is_first_row ? 7 : 9;
    case DETAIL_FIELD:
    case DETAIL_PART:
        return is_first_row ? 3 : 5;
    default:
        return 3;
    }
}

static void measure(DetailPane *pane) {
    const Details *details = &pane->details;
    size_t start = details_start(details);
    pane->whole_width = pane->reason_width = 0;
    for (size_t i = 0; i < details->list.count; i++) {
        const Detail *detail = &details->list.items[i];
        int width = indent_of(detail, true) + 1 +
                    cell_width(details_text(details, detail), MAX_BYTES_PER_ROW);
        if (width > pane->whole_width)
            pane->whole_width = width;
        if (i == start + 1 && detail->kind == DETAIL_READING && detail->state != STATE_PASSED)
            pane->reason_width = width;
    }
}

void detail_pane_show(DetailPane *pane, const Focus *focus, Scrubber *scrubber, bool withholds,
                      bool keeps_place) {
    Detail before = *detail_pane_selected(pane);
    details_build(&pane->details, focus, scrubber, withholds);
    pane->width = pane->pin_height = 0;
    measure(pane);
    pane->selected = details_find(&pane->details, &before);
    if (keeps_place && before.kind != DETAIL_TITLE && pane->selected < pane->details.list.count)
        return;
    select_detail(pane, details_start(&pane->details), 0);
    pane->top = 0;
}

static bool may_break_at(Slice text, size_t offset) {
    return text.data[offset] == ' ' && !slice_ends_with(slice_take(text, offset), SLICE("«secret"));
}

// For a row with no space to end at: before the last dot of a path, or else where it is full.
static size_t size_up_to_dot(Slice text, size_t size) {
    for (size_t end = size; end > size / 2; end--)
        if (text.data[end] == '.' && !ascii_is_digit(text.data[end - 1]))
            return end;
    return size;
}

// The row of a detail that starts at `start`. It ends after a space, unless that wastes most of it.
static size_t row_size(const Details *details, const Detail *detail, size_t start, int width) {
    Slice rest = slice_skip(details_text(details, detail), start);
    if (detail->kind == DETAIL_TITLE)
        return rest.len;
    int room = width - indent_of(detail, start == 0) - 1;
    size_t size =
        cell_fit(slice_take(rest, MAX_BYTES_PER_ROW), room < MIN_TEXT_WIDTH ? MIN_TEXT_WIDTH : room)
            .len;
    if (size == rest.len)
        return size;
    size_t end = size;
    while (end > size / 3 && !may_break_at(rest, end))
        end--;
    if (end == size / 3)
        return size_up_to_dot(rest, size);
    while (end < rest.len && rest.data[end] == ' ')
        end++;
    return end;
}

static void wrap(DetailPane *pane, int width, int height) {
    pane->width = width;
    pane->height = height;
    pane->rows.count = 0;
    for (size_t i = 0; i < pane->details.list.count; i++) {
        const Detail *detail = &pane->details.list.items[i];
        if (i > 0 && detail->kind == DETAIL_TITLE && height >= MIN_HEIGHT_FOR_GAPS)
            VECTOR_PUSH(&pane->rows, (DetailRow){.detail = i});
        size_t start = 0;
        do {
            size_t len = row_size(&pane->details, detail, start, width);
            VECTOR_PUSH(&pane->rows, (DetailRow){i, start, len});
            start += len;
        } while (start < detail->len);
    }
}

bool detail_pane_start_fits(const DetailPane *pane, Rect area) {
    const Details *details = &pane->details;
    size_t first = details_start(details), last = details_block_end(details, first);
    if (pane->selected != first || first >= details->list.count)
        return true;
    int rows = 0;
    for (const Detail *detail = &details->list.items[first]; detail <= &details->list.items[last];
         detail++)
        for (size_t start = 0; start < detail->len && rows <= area.height; rows++)
            start += row_size(details, detail, start, area.width);
    return rows <= area.height;
}

// The row that holds this byte of a detail.
static size_t row_of(const DetailPane *pane, size_t detail, size_t offset) {
    size_t low = 0, high = pane->rows.count;
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        DetailRow row = pane->rows.items[middle];
        if (row.detail < detail || (row.detail == detail && row.start <= offset))
            low = middle;
        else
            high = middle;
    }
    return low;
}

static const Detail *detail_at(const DetailPane *pane, size_t row) {
    return &pane->details.list.items[pane->rows.items[row].detail];
}

static bool is_failure(const Detail *detail) {
    return detail->kind == DETAIL_VERDICT && detail->state != STATE_PASSED;
}

// The last failed verdict up to `index`, or else the first after it; or else the list's length.
static size_t failure_near(const Details *details, size_t index) {
    size_t found = details->list.count;
    for (size_t i = 0; i < details->list.count && (i <= index || found > i); i++)
        if (is_failure(&details->list.items[i]))
            found = i;
    return found;
}

// A pin is a verdict's first row and, with room, what it read.
static int pin_height(int height) {
    return height >= 8 ? 2 : height >= 3;
}

// Brings the selected detail into sight, with its readings if it is a verdict, and its title. It
// keeps them clear of where a pin would be.
static void place_window(DetailPane *pane) {
    size_t height = (size_t)pane->height, cursor = row_of(pane, pane->selected, pane->offset);
    size_t last = row_of(pane, details_block_end(&pane->details, pane->selected), SIZE_MAX);
    size_t failure = failure_near(&pane->details, pane->selected);
    size_t pin = (size_t)pin_height(pane->height), above = 0;
    if (failure < pane->selected || (failure == pane->selected && pane->offset))
        above = pin < cursor ? pin : cursor;
    else if (failure > pane->selected && failure < pane->details.list.count)
        last += pin;
    if (!pane->is_wheeled) {
        if (cursor > above && pane->top + above >= cursor)
            pane->top = cursor - above - 1;
        if (pane->top + height <= last)
            pane->top = last + 1 - height;
        if (pane->top + above > cursor)
            pane->top = cursor - above;
    }
    if (pane->top + height > pane->rows.count)
        pane->top = pane->rows.count > height ? pane->rows.count - height : 0;
}

static void place_pin(DetailPane *pane) {
    size_t end = pane->top + (size_t)pane->height;
    size_t last = (end < pane->rows.count ? end : pane->rows.count) - 1;
    pane->pinned = failure_near(&pane->details, pane->rows.items[last].detail);
    pane->pin_height = 0;
    if (pane->pinned == pane->details.list.count)
        return;
    size_t row = row_of(pane, pane->pinned, 0);
    if (row < pane->top || row >= end)
        pane->pin_height = pin_height(pane->height);
    pane->pin_row = row < pane->top ? 0 : pane->height - pane->pin_height;
}

static void draw_text(Pen *pen, const Detail *detail, Slice text, DetailRow row) {
    Slice shown = slice_take(slice_skip(text, row.start), row.len);
    while (shown.len && shown.data[shown.len - 1] == ' ')
        shown.len--;
    size_t head_len = detail->head_len > row.start ? detail->head_len - row.start : 0;
    pen_text(pen, detail->head_role, slice_take(shown, head_len));
    pen_text(pen, detail->tail_role, slice_skip(shown, head_len));
}

static void draw_row(const DetailPane *pane, Pen pen, size_t index, bool has_focus) {
    DetailRow row = pane->rows.items[index];
    const Detail *detail = detail_at(pane, index);
    bool is_cursor = index == row_of(pane, pane->selected, pane->offset);
    if (is_cursor && has_focus)
        pen_fill(&pen, ROLE_SELECTED);
    Pen margin = pen_column(&pen, indent_of(detail, row.start == 0));
    pen_skip(&margin, 2);
    Pen mark = pen_column(&margin, 1);
    if (is_cursor)
        pen_words(&mark, ROLE_ACCENT, ">");
    if (detail->kind == DETAIL_VERDICT && row.start == 0)
        pen_state(&margin, detail->state);
    if (detail->leads_on && row.start == 0) {
        Pen arrow = pen_last_column(&pen, 1);
        pen_words(&arrow, ROLE_ACCENT, cell_symbol("↵", ">"));
    }
    draw_text(&pen, detail, details_text(&pane->details, detail), row);
}

static void draw_pin(const Details *details, size_t index, const Scene *scene, Rect area) {
    Focus focus = scene_focus(scene);
    const Detail *verdict = &details->list.items[index];
    const ExplanationLine *reading = details_reading(verdict, &focus);
    for (int row = 0; row < area.height; row++) {
        Pen pen = scene_pen(scene, area, row);
        pen_fill(&pen, ROLE_BAR);
        const Detail *detail = verdict;
        if (row > 0 && details_block_end(details, index) == index)
            return;
        if (row > 0)
            detail += 1 + (reading - focus.result->verdicts[verdict->item].explanation.lines);
        Pen margin = pen_column(&pen, indent_of(detail, true));
        pen_skip(&margin, 3);
        if (row == 0)
            pen_state(&margin, detail->state);
        pen_last_column(&pen, 1);
        draw_text(&pen, detail, details_text(details, detail), (DetailRow){.len = detail->len});
    }
}

void detail_pane_draw_failure(const DetailPane *pane, const Scene *scene, Rect *area) {
    size_t failure = failure_near(&pane->details, pane->selected);
    if (failure < pane->details.list.count)
        draw_pin(&pane->details, failure, scene, rect_take_top(area, pin_height(area->height)));
}

static void draw_more(Rect area, int row, const char *arrow) {
    Pen pen = pen_at(rect_take_right(&area, 1), row);
    pen_words(&pen, ROLE_MUTED, arrow);
}

void detail_pane_draw(DetailPane *pane, const Scene *scene, Rect area, bool has_focus) {
    if (area.width <= 0 || area.height <= 0)
        return;
    if (pane->width != area.width || pane->height != area.height)
        wrap(pane, area.width, area.height);
    place_window(pane);
    for (int row = 0; row < area.height && pane->top + (size_t)row < pane->rows.count; row++)
        draw_row(pane, scene_pen(scene, area, row), pane->top + (size_t)row, has_focus);
    if (pane->rows.count)
        place_pin(pane);
    if (pane->pin_height)
        draw_pin(&pane->details, pane->pinned, scene,
                 (Rect){area.x, area.y + pane->pin_row, area.width, pane->pin_height});
    if (pane->top > 0)
        draw_more(area, 0, cell_symbol("↑", "^"));
    if (pane->top + (size_t)area.height < pane->rows.count)
        draw_more(area, area.height - 1, cell_symbol("↓", "v"));
}

static bool is_stop(const DetailPane *pane, size_t row) {
    size_t detail = pane->rows.items[row].detail;
    return detail_at(pane, row)->kind != DETAIL_TITLE &&
           (pane->rows.items[row].start == 0 ||
            row_of(pane, detail, SIZE_MAX) - row_of(pane, detail, 0) >= MAX_ROWS_OF_A_STOP);
}

// To the first stop that is at least `distance` rows away, or else the farthest.
static void move(DetailPane *pane, bool down, size_t distance) {
    size_t from = row_of(pane, pane->selected, pane->offset);
    pane->is_wheeled = false;
    for (size_t gone = 1; down ? from + gone < pane->rows.count : gone <= from; gone++) {
        size_t row = down ? from + gone : from - gone;
        if (!is_stop(pane, row))
            continue;
        select_detail(pane, pane->rows.items[row].detail, pane->rows.items[row].start);
        if (gone >= distance)
            return;
    }
}

bool detail_pane_act(DetailPane *pane, Action action) {
    size_t distance = 0;
    if (action == ACTION_UP || action == ACTION_DOWN)
        distance = 1;
    else if (action == ACTION_HALF_PAGE_UP || action == ACTION_HALF_PAGE_DOWN)
        distance = ((size_t)pane->height + 1) / 2;
    else if (action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN)
        distance = (size_t)pane->height;
    else if (action == ACTION_FIRST || action == ACTION_LAST)
        distance = SIZE_MAX;
    if (distance && pane->width)
        move(pane,
             action == ACTION_DOWN || action == ACTION_HALF_PAGE_DOWN ||
                 action == ACTION_PAGE_DOWN || action == ACTION_LAST,
             distance);
    return distance > 0;
}

bool detail_pane_mouse(DetailPane *pane, Key key, int row) {
    if (key != INPUT_CLICK) {
        size_t up = pane->top > WHEEL_ROWS ? pane->top - WHEEL_ROWS : 0;
        pane->top = key == INPUT_WHEEL_DOWN ? pane->top + WHEEL_ROWS : up;
        pane->is_wheeled = true;
        return false;
    }
    if (row >= pane->pin_row && row < pane->pin_row + pane->pin_height) {
        select_detail(pane, pane->pinned, 0);
        return false;
    }
    size_t clicked = pane->top + (size_t)row, before = pane->selected;
    if (!pane->width || clicked >= pane->rows.count ||
        detail_at(pane, clicked)->kind == DETAIL_TITLE)
        return false;
    DetailRow at = pane->rows.items[clicked];
    select_detail(pane, at.detail, is_stop(pane, clicked) ? at.start : 0);
    return pane->selected == before;
}

bool detail_pane_search(DetailPane *pane, Slice query, SearchDirection direction, bool from_edge) {
    const Details *details = &pane->details;
    size_t step = direction == SEARCH_BACK ? SIZE_MAX : 1;
    size_t edge = direction == SEARCH_BACK ? details->list.count - 1 : 0;
    for (size_t i = from_edge ? edge : pane->selected + (size_t)direction; i < details->list.count;
         i += step) {
        const Detail *detail = &details->list.items[i];
        size_t offset = search_find(details_text(details, detail), query);
        if (offset != SLICE_NOT_FOUND && detail->kind != DETAIL_TITLE) {
            select_detail(pane, i, offset);
            return true;
        }
    }
    return false;
}
