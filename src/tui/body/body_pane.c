#include "tui/body/body_pane.h"

#include "base/system.h"
#include "base/text.h"
#include "expr/trace.h"
#include "kinds/http/decompressor.h"
#include "report/transcript_text.h"
#include "tui/body/markup_rows.h"
#include "tui/body/tree.h"
#include "tui/exchange/summary.h"
#include "value/json.h"

#include <limits.h>
#include <sys/mman.h>

// The form that a body is shown in, and what must be said about it.
typedef struct {
    TypedBody body;
    size_t size;      // of the whole body
    size_t wire_size; // if it came compressed, and else 0
    const char *coding;
    Slice note; // why it is not shown, not whole or not a tree; not scrubbed
    Rows *rows; // NULL where there is nothing to show
    Tree *tree; // the same, for JSON
    const ViewSettings *settings;
    uint64_t secrets_version; // that the tree is known to be safe for
    int width;                // that shows it whole, once that is known
    Role note_role;
    Arena arena;
    // While another thread parses a large body, it owns the arena and these three.
    Value json;
    Error error;
    bool is_json;

    bool is_parsing;
    bool is_value; // of an expression, which may have marks that its text in `body` lacks
    Wakeup parsed;
    pthread_t parser;
} Content;

enum { KIB = 1 << 10, MIB = 1 << 20 };

static void note(Content *content, Role role, Slice words) {
    content->note = words;
    content->note_role = role;
}

static void show_as_text(Content *content) {
    content->rows = transcript_text_is_binary(content->body)
                        ? hex_rows_new(content->settings, content->body)
                        : text_rows_new(content->settings, content->body,
                                        markup_rows_form(content->body), ROLE_TEXT);
}

static void parse(Content *content) {
    content->is_json =
        json_parse(content->body.bytes, &content->arena, &content->json, &content->error);
}

static void show_parsed(Content *content) {
    if (content->is_json) {
        content->tree = tree_new(content->settings, content->json, (Slice){0});
        content->rows = &content->tree->rows;
        return;
    }
    note(content, ROLE_ERRORED,
         arena_format(&content->arena, "not valid JSON: %.*s", SLICE_ARG(content->error.message)));
    show_as_text(content);
}

static void unmap(void *region) {
    const Slice *bytes = region;
    munmap((void *)bytes->data, bytes->len);
}

// Half of the time that a large tree takes would go on faulting its pages in one by one.
static void use_huge_pages(Arena *arena, size_t text_size) {
    enum { USUAL_GROWTH = 4, HUGE_PAGE = 2 * MIB };
    const size_t size = (text_size * USUAL_GROWTH / HUGE_PAGE + 1) * HUGE_PAGE;
    char *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return;
    madvise(room, size, MADV_HUGEPAGE);
    const Slice region = {room, size};
    arena_on_release(arena, unmap, ARENA_COPY_ARRAY(arena, &region, 1));
    arena->next = room;
    arena->end = room + size;
}

static void *parse_and_signal(void *content) {
    parse(content);
    wakeup_signal(((Content *)content)->parsed);
    return NULL;
}

static void read_as_json(Content *content) {
    content->is_parsing = content->body.bytes.len > MIB;
    if (content->is_parsing) {
        use_huge_pages(&content->arena, content->body.bytes.len);
        content->parsed = wakeup_open();
        content->parser = thread_start(parse_and_signal, content);
        return;
    }
    parse(content);
    show_parsed(content);
}

static void finish_parsing(Content *content) {
    if (!content->is_parsing)
        return;
    pthread_join(content->parser, NULL);
    wakeup_close(content->parsed);
    content->is_parsing = false;
    show_parsed(content);
}

static void choose_form(Content *content, Body kept, bool is_json) {
    content->size = kept.size;
    if (kept.logged && kept.logged->is_cut) {
        note(content, ROLE_ERRORED,
             kept.bytes.len ? SLICE("cut at the log's cap") : SLICE("left out of the log"));
        if (kept.bytes.len == 0)
            return;
    } else if (kept.is_growing) {
        note(content, ROLE_RUNNING,
             kept.bytes.len < kept.size ? SLICE("still arriving; this is its start")
                                        : SLICE("still arriving"));
    } else if (body_is_partial(kept)) {
        note(content, ROLE_ERRORED, SLICE("dropped to stay within the memory budget"));
        return;
    }
    if (kept.size == 0) {
        if (!content->note.len)
            note(content, ROLE_MUTED, SLICE("empty"));
        return;
    }
    if (!content->note.len && is_json)
        read_as_json(content);
    else
        show_as_text(content);
}

// A message has no type, and one that is not JSON is no fault.
bool body_pane_is_json(const Transcript *transcript, const Part *part) {
    enum { MAX_TRIED = MIB };
    if (transcript_text_is_json(transcript, part))
        return true;
    const Slice bytes = slice_trim(part->body.bytes);
    if (!slice_is_among(transcript->kind, "send receive") || part->file_count ||
        bytes.len > MAX_TRIED || !ascii_is_one_of((char)slice_at(bytes, 0), "{["))
        return false;
    Arena arena = {0};
    const bool is_json = json_parse(bytes, &arena, &(Value){0}, &(Error){0});
    arena_free(&arena);
    return is_json;
}

static void read_part(Content *content, const Transcript *transcript, const Part *part) {
    Buffer storage = {0};
    content->body = transcript_text_body(transcript, part, &storage);
    if (storage.data)
        content->body.bytes = buffer_finish(&storage, &content->arena);
    content->wire_size = part->decoded ? part->wire_size : 0;
    content->coding = coding_undone(part->fields);
    FailureKind failure = transcript->failure.kind;
    if (part->direction == DIRECTION_SENT)
        note(content, ROLE_MUTED, part->has_body ? SLICE("") : SLICE("none"));
    else if (!transcript->outcome.came && !part->label.len && !part->body.size)
        note(content, ROLE_MUTED,
             transcript->timing.deadline ? SLICE("nothing has arrived yet") : SLICE("no response"));
    else if (part->truncated)
        note(content, ROLE_ERRORED, SLICE("cut at this size, its step's maxBody"));
    else if (failure != FAILURE_NONE && failure != FAILURE_DECODE && !part->label.len)
        note(content, ROLE_ERRORED, SLICE("incomplete: the response broke off"));
    choose_form(content, part->body, body_pane_is_json(transcript, part));
}

static void content_free(Content *content) {
    finish_parsing(content);
    if (content->rows)
        content->rows->type->free(content->rows);
    arena_free(&content->arena);
}

// Turns a tree into text if a secret lies across its values, and returns whether it did.
static bool content_follow_secrets(Content *content, Scrubber *scrubber) {
    if (!content->tree ||
        (content->secrets_version == scrubber_version(scrubber) && !content->body.key.len))
        return false;
    content->secrets_version = scrubber_version(scrubber);
    if (!json_secret_spans_values(scrubber, content->body))
        return false;
    content->rows->type->free(content->rows);
    content->tree = NULL;
    if (content->is_value)
        content->body.key = SECRET_NAME_ALL;
    content->rows = text_rows_new(content->settings, content->body, TEXT_PLAIN, ROLE_TEXT);
    note(content, ROLE_MUTED,
         content->body.key.len && !content->is_value
             ? SLICE("strings hidden: a secret result could not be read")
             : SLICE("shown as text: a secret spans JSON values"));
    return true;
}

static void write_sizes(const Content *content, Buffer *out) {
    summary_write_size(out, content->size);
    if (content->wire_size) {
        buffer_format(out, " (%s ", content->coding);
        summary_write_size(out, content->wire_size);
        buffer_append_text(out, ")");
    }
}

// "application/json   212 B (gzip 131 B)"
static void content_draw_summary(const Content *content, Scrubber *scrubber, Pen *pen) {
    enum { GAP = 3, LEAST_TYPE = 4 };
    Buffer sizes = {0}, scrubbed = {0};
    write_sizes(content, &sizes);
    scrubber_write_text(scrubber, &scrubbed, content->body.content_type);
    Slice parameters = buffer_slice(&scrubbed), type = slice_trim(slice_split(&parameters, ';'));
    int room = pen_room(pen) - (int)sizes.len - GAP;
    // "json" says more than "application/…".
    if (cell_width(type, room) > room)
        slice_split(&type, '/');
    int width = cell_width(type, room);
    if (type.len && room >= LEAST_TYPE) {
        Pen column = pen_column(pen, width < room ? width : room);
        pen_text(&column, ROLE_MUTED, type);
        pen_skip(pen, GAP);
    }
    pen_format(pen, ROLE_MUTED, "%.*s", SLICE_ARG(buffer_slice(&sizes)));
    const Value *root = content->tree ? &content->tree->value : NULL;
    buffer_clear(&sizes);
    if (root && root->kind == VALUE_LIST)
        buffer_format(&sizes, "   %u item%s", root->len, root->len == 1 ? "" : "s");
    if ((int)sizes.len <= pen_room(pen))
        pen_format(pen, ROLE_MUTED, "%.*s", SLICE_ARG(buffer_slice(&sizes)));
    buffer_free(&sizes);
    buffer_free(&scrubbed);
}

enum { GUTTER = 1, GAP = 3, MOST_NOTE_ROWS = 3, WIDTH_UNTIL_DRAWN = 80 };

struct BodyPane {
    const Scene *scene;
    Transcript *transcript;
    const Part *part;
    Slice title, path;
    ViewSettings settings;
    Content content;
    Viewport viewport;
    Rect rows_area;
    bool has_goal; // where the cursor goes once the body is parsed
    const Path *goal;
    Arena goal_arena;
    bool was_visited; // until then, the cursor means nothing and is not shown
};

// Waits for the parser, follows the secrets and the width, and returns whether there are rows.
static bool refresh(BodyPane *pane) {
    Viewport *viewport = &pane->viewport;
    pane->settings.scrubber = scene_scrubber(pane->scene);
    finish_parsing(&pane->content);
    bool is_new = content_follow_secrets(&pane->content, pane->scene->record->scrubber);
    Rows *rows = pane->content.rows;
    if (!rows)
        return false;
    if (is_new || !viewport->rows)
        *viewport = (Viewport){rows, rows->type->edge(rows, SEARCH_ON), 0, viewport->height};
    viewport->cursor = rows->type->settle(rows, viewport->cursor);
    if (pane->has_goal && pane->content.tree) {
        viewport_jump(viewport, tree_go_to(pane->content.tree, pane->goal));
        pane->was_visited = true;
    }
    pane->has_goal = false;
    return true;
}

bool body_pane_is_busy(const BodyPane *pane) {
    return pane->content.is_parsing;
}

BodyPane *body_pane_new(const Scene *scene) {
    BodyPane *pane = MEMORY_NEW(BodyPane);
    *pane = (BodyPane){.scene = scene, .settings.width = WIDTH_UNTIL_DRAWN};

    return pane;
}

// A copy in the kinds that JSON has. Any other becomes words, as a number, whose text is shown as
// it is.
static Value copy_as_json(Value value, bool is_root, Arena *arena) {
    if (value.kind == VALUE_BYTES && text_is_utf8(value_text(value)))
        value.kind = VALUE_STRING;
    if (value.kind == VALUE_STRING || value.kind == VALUE_NUMBER) {
        value.text = arena_copy(arena, value_text(value)).data;
    } else if (value.kind == VALUE_LIST) {
        Value *items = ARENA_ARRAY(arena, Value, value.len);
        for (uint32_t i = 0; i < value.len; i++)
            items[i] = copy_as_json(value.items[i], false, arena);
        value.items = items;
    } else if (value.kind == VALUE_OBJECT && (is_root || !(value.flags & VALUE_CASELESS))) {
        Member *members = ARENA_ARRAY(arena, Member, value.len);
        for (uint32_t i = 0; i < value.len; i++)
            members[i] = (Member){arena_copy(arena, value.members[i].key),
                                  copy_as_json(value.members[i].value, false, arena)};
        value.members = members;
        value.flags &= VALUE_CREDENTIAL;
    } else if (value.kind != VALUE_NIL && value.kind != VALUE_BOOLEAN) {
        Buffer words = {0};
        preview_write(&words, value, false, arena);
        value = value_of_text(VALUE_NUMBER, buffer_finish(&words, arena));
    }
    return value;
}

BodyPane *body_pane_new_for_value(const Scene *scene, ShownValue shown) {
    BodyPane *pane = body_pane_new(scene);
    Content *content = &pane->content;
    *content = (Content){.settings = &pane->settings, .is_value = true};
    Arena *arena = &content->arena;
    pane->title = arena_copy(arena, shown.title);
    pane->path = arena_copy(arena, shown.path);
    content->tree = tree_new(&pane->settings, copy_as_json(shown.value, true, arena),
                             arena_copy(arena, shown.name));
    content->rows = &content->tree->rows;
    Buffer json = {0};
    json_write(&json, content->tree->value);
    content->body.bytes = buffer_finish(&json, arena);
    return pane;
}

void body_pane_free(BodyPane *pane) {
    if (!pane)
        return;
    content_free(&pane->content);
    transcript_release(pane->transcript);
    arena_free(&pane->goal_arena);
    free(pane);
}

void body_pane_show(BodyPane *pane, Transcript *transcript, const Part *part) {
    if (transcript == pane->transcript && part == pane->part)
        return;
    content_free(&pane->content);
    transcript_release(pane->transcript);
    pane->transcript = transcript ? transcript_retain(transcript) : NULL;
    pane->part = part;
    pane->content = (Content){.settings = &pane->settings};
    if (transcript)
        read_part(&pane->content, transcript, part);
    pane->title = part ? body_pane_title(part) : SLICE("");
    pane->path =
        transcript && part ? body_pane_path(transcript, part, &pane->content.arena) : SLICE("");
    pane->viewport.rows = NULL;
    pane->was_visited = pane->has_goal = false;
}

Slice body_pane_title(const Part *part) {
    return part->label.len
               ? part->label
               : slice_of(part->direction == DIRECTION_SENT ? "Request body" : "Response body");
}

Slice body_pane_path(const Transcript *transcript, const Part *part, Arena *arena) {
    if (slice_is(transcript->kind, "receive"))
        return transcript->part_count == 1
                   ? SLICE("body")
                   : arena_format(arena, "messages[%td].body", part - transcript->parts);
    return part->label.len ? part->label
                           : slice_of(part->direction == DIRECTION_SENT ? "request.body" : "body");
}

static void write_path(const BodyPane *pane, Position position, Scrubber *scrubber, Buffer *out) {
    scrubber_write_text(scrubber, out, pane->path);
    if (!pane->content.tree)
        return;
    Buffer path = {0};
    path_write(&path, tree_path(position.node));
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
    return content->size == 0 && !content->is_value && content->note_role == ROLE_MUTED;
}

// Wraps the note into as much of `area` as it needs, and returns how many rows that is.
static int place_note(BodyPane *pane, Rect area) {
    if (is_blank(&pane->content))
        return 0;
    Buffer note = {0};
    scrubber_write_text(pane->settings.scrubber, &note, pane->content.note);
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
    pen_text(&pen, ROLE_HEADING, pane->title);
    pen_skip(&pen, GAP);
    if (path.len)
        draw_path(&pen, path);
    else if (is_blank(&pane->content))
        pen_text(&pen, ROLE_MUTED, pane->content.note);
    else if (!pane->content.is_value)
        content_draw_summary(&pane->content, pane->settings.scrubber, &pen);
}

// Returns what is left of the cursor's row.
static Pen draw_rows(BodyPane *pane, Rect area, bool has_focus) {
    Viewport *viewport = &pane->viewport;
    Position position = viewport_fit(viewport, area.height);
    Pen rest = {0};
    for (int row = 0; row < area.height; row++) {
        Pen pen = scene_pen(pane->scene, area, row);
        bool is_cursor = row == viewport->cursor_row;
        if (is_cursor && has_focus)
            pen_fill(&pen, ROLE_SELECTED);
        Pen gutter = pen_column(&pen, GUTTER);
        if (is_cursor && pane->was_visited)
            pen_words(&gutter, ROLE_ACCENT, ">");
        viewport->rows->type->draw(viewport->rows, position, &pen);
        if (is_cursor)
            rest = pen;
        if (!viewport_walk(viewport, &position, 1))
            break;
    }
    return rest;
}

void body_pane_draw(BodyPane *pane, Rect area, bool has_focus) {
    enum { PATIENCE_MS = 4 };
    if (pane->content.is_parsing && !wakeup_wait(pane->content.parsed, PATIENCE_MS)) {
        pane->settings.scrubber = scene_scrubber(pane->scene);
        draw_heading(pane, pen_at(area, 0), (Slice){0});
        Pen pen = pen_at(area, 1);
        pen_words(&pen, ROLE_MUTED, " reading…");
        return;
    }
    pane->settings.width = rows_width(area.width);
    pane->was_visited |= has_focus;
    bool has_rows = refresh(pane);
    if (has_rows && has_focus)
        text_rows_read_ahead(pane->content.rows);
    Pen heading = pen_at(rect_take_top(&area, 1), 0);
    rect_take_top(&area, place_note(pane, area));
    pane->rows_area = area;
    Buffer path = {0};
    Pen rest = has_rows ? draw_rows(pane, area, has_focus) : (Pen){0};
    if (pane->content.tree && pane->was_visited)
        write_path(pane, pane->viewport.cursor, pane->settings.scrubber, &path);
    // The path stands on the cursor's row, or where that is full, in the heading.
    pen_skip(&rest, 2);
    bool is_on_row = cell_width(buffer_slice(&path), pen_room(&rest)) <= pen_room(&rest);
    if (is_on_row)
        draw_path(&rest, buffer_slice(&path));
    draw_heading(pane, heading, is_on_row ? (Slice){0} : buffer_slice(&path));
    buffer_free(&path);
}

int body_pane_height(BodyPane *pane, int width, int max) {
    if (pane->content.is_parsing)
        return max;
    pane->settings.width = rows_width(width);
    bool has_rows = refresh(pane);
    int height = 1 + place_note(pane, (Rect){.width = width});
    if (has_rows && height < max) {
        Position position = pane->content.rows->type->edge(pane->content.rows, SEARCH_ON);
        height += 1 + viewport_walk(&pane->viewport, &position, max - height - 1);
    }
    return height < max ? height : max;
}

enum { MOST_MEASURED_ROWS = 60, MOST_MEASURED_BYTES = 16 * KIB, WIDEST = 200 };

// Draws its first rows off the screen, to see how far they reach. A body with more may need any
// width.
static int measure_width(BodyPane *pane) {
    int widest = GUTTER + cell_width(pane->content.note, WIDEST);
    if (!refresh(pane))
        return widest;
    Rows *rows = pane->content.rows;
    Position position = rows->type->edge(rows, SEARCH_ON), last = position;
    if (viewport_walk(&pane->viewport, &last, MOST_MEASURED_ROWS) == MOST_MEASURED_ROWS)
        return INT_MAX;
    Buffer path = {0};
    do {
        Pen pen = {.y = -1, .end = WIDEST};
        rows->type->draw(rows, position, &pen);
        buffer_clear(&path);
        if (pane->content.tree)
            write_path(pane, position, pane->settings.scrubber, &path);
        int width = GUTTER + pen.x + 2 + cell_width(buffer_slice(&path), WIDEST);
        widest = width > widest ? width : widest;
    } while (rows->type->step(rows, &position, SEARCH_ON));
    buffer_free(&path);
    return widest;
}

int body_pane_width(BodyPane *pane) {
    Content *content = &pane->content;
    if (content->width == 0) {
        pane->settings.width = WIDEST;
        content->width = content->size > MOST_MEASURED_BYTES ? INT_MAX : measure_width(pane);
    }
    if (content->width < BODY_PANE_MIN_WIDTH)
        content->width = BODY_PANE_MIN_WIDTH;
    return content->width;
}

bool body_pane_act(BodyPane *pane, Action action) {
    if (!refresh(pane))
        return false;
    return pane->content.tree ? tree_act(pane->content.tree, &pane->viewport, action)
                              : viewport_act(&pane->viewport, action);
}

void body_pane_mouse(BodyPane *pane, Input input) {
    if (refresh(pane) && viewport_mouse(&pane->viewport, input.key, input.y - pane->rows_area.y) &&
        pane->content.tree)
        tree_act(pane->content.tree, &pane->viewport, ACTION_OPEN);
}

void body_pane_go_to(BodyPane *pane, const Path *path) {
    arena_free(&pane->goal_arena);
    pane->goal = path_copy(path, &pane->goal_arena);
    pane->has_goal = true;
    if (!pane->content.is_parsing)
        refresh(pane);
}

bool body_pane_cursor(const BodyPane *pane, const Path **path) {
    if (!pane->content.tree || !pane->viewport.rows)
        return false;
    *path = tree_path(pane->viewport.cursor.node);
    return true;
}

static bool find_from_edge(BodyPane *pane, Position *position, SearchDirection direction) {
    Rows *rows = pane->content.rows;
    Slice query = pane->scene->search;
    if (direction == SEARCH_BACK && pane->content.tree)
        return tree_search_last(pane->content.tree, position, query);
    *position = rows->type->edge(rows, direction);
    return rows->type->find(rows, position, query, SEARCH_HERE) ||
           (direction == SEARCH_BACK && rows->type->find(rows, position, query, SEARCH_BACK));
}

bool body_pane_search(BodyPane *pane, SearchDirection direction, bool from_edge) {
    if (!refresh(pane) || pane->scene->search.len == 0)
        return false;
    Rows *rows = pane->content.rows;
    Position position = pane->viewport.cursor;
    if (!(from_edge ? find_from_edge(pane, &position, direction)
                    : rows->type->find(rows, &position, pane->scene->search, direction)))
        return false;
    viewport_jump(&pane->viewport, position);
    return true;
}

// One scalar at a time, so that each is hidden as on its row.
static void write_marked(Scrubber *scrubber, Buffer *out, Slice name, const Value *value) {
    if (!tree_is_container(value)) {
        json_secret_write(scrubber, out, name, *value, SIZE_MAX);
        return;
    }
    bool is_list = value->kind == VALUE_LIST;
    buffer_append_byte(out, is_list ? '[' : '{');
    for (size_t i = 0; i < value->len; i++) {
        buffer_append_text(out, i ? "," : "");
        if (!is_list) {
            json_secret_write(scrubber, out, (Slice){0}, value_string(value->members[i].key),
                              SIZE_MAX);
            buffer_append_byte(out, ':');
        }
        write_marked(scrubber, out, tree_child_name(name, value, i), tree_child_value(value, i));
    }
    buffer_append_byte(out, is_list ? ']' : '}');
}

static void copy_value(const BodyPane *pane, Scrubber *scrubber, Buffer *out) {
    const TreeNode *node = pane->viewport.cursor.node;
    Buffer json = {0};
    if (pane->content.is_value)
        write_marked(scrubber, &json, node->name, node->value);
    else
        json_secret_write(scrubber, &json, node->name, *node->value, SIZE_MAX);
    json_secret_write_bare(out, buffer_slice(&json));
    buffer_free(&json);
}

bool body_pane_copy(BodyPane *pane, Action what, Buffer *out) {
    if (!refresh(pane))
        return false;
    Scrubber *scrubber = pane->scene->record->scrubber;
    if (what == ACTION_COPY_PATH)
        write_path(pane, pane->viewport.cursor, scrubber, out);
    else if (what == ACTION_COPY_VALUE && pane->content.tree)
        copy_value(pane, scrubber, out);
    else if (what == ACTION_PAGER)
        json_text_write_indented(scrubber, out, pane->content.body);
    else
        scrubber_write_body(scrubber, out, pane->content.body, SIZE_MAX);
    return true;
}
