#include "testing.h"

#include "tui/body/rows.h"
#include "tui/body/tree.h"
#include "value/json.h"

// The naive model: every value in document order, of which the first is the root.
typedef struct {
    size_t parent;
    int depth;
    bool has_children, is_open, has_needle;
    Slice path;
} Entry;

enum { MOST_ENTRIES = 90, HEIGHT = 7 };

typedef struct {
    Entry entries[MOST_ENTRIES];
    size_t count, cursor;
    uint64_t seed;
    Buffer json;
    Arena arena;
} Model;

static void grow(Model *model, Entry entry);

static void grow_children(Model *model, size_t parent, bool is_list) {
    Entry *entry = &model->entries[parent];
    uint32_t count = random_below(&model->seed, 5) + (parent == 0);
    buffer_append_byte(&model->json, is_list ? '[' : '{');
    for (uint32_t i = 0; i < count && model->count < MOST_ENTRIES; i++) {
        Entry child = {.parent = parent, .depth = entry->depth + 1};
        child.has_needle = !is_list && random_below(&model->seed, 9) == 0;
        const char *key = child.has_needle ? "needle" : "k";
        child.path = is_list ? arena_format(&model->arena, "%s[%u]", entry->path.data, i)
                             : arena_format(&model->arena, "%s.%s%u", entry->path.data, key, i);
        buffer_append_text(&model->json, i ? "," : "");
        if (!is_list)
            buffer_format(&model->json, "\"%s%u\":", key, i);
        entry->has_children = entry->is_open = true;
        grow(model, child);
    }
    buffer_append_byte(&model->json, is_list ? ']' : '}');
}

static void grow(Model *model, Entry entry) {
    static const char *const scalars[] = {"1.50", "null", "\"hay\"", "\"a Needle\""};
    size_t index = model->count++;
    model->entries[index] = entry;
    if (index == 0 || random_below(&model->seed, 2)) {
        grow_children(model, index, random_below(&model->seed, 2));
        return;
    }
    uint32_t choice = random_below(&model->seed, COUNT_OF(scalars));
    model->entries[index].has_needle |= choice == COUNT_OF(scalars) - 1;
    buffer_append_text(&model->json, scalars[choice]);
}

static bool is_shown(const Model *model, size_t index) {
    while ((index = model->entries[index].parent))
        if (!model->entries[index].is_open)
            return false;
    return true;
}

static void model_move(Model *model, int direction, int rows) {
    for (size_t i = model->cursor + (size_t)direction; rows && i > 0 && i < model->count;
         i += (size_t)direction) {
        if (is_shown(model, i)) {
            model->cursor = i;
            rows--;
        }
    }
}

static bool model_search(Model *model, SearchDirection direction) {
    size_t i = model->cursor + (size_t)direction;
    while (i > 0 && i < model->count && !model->entries[i].has_needle)
        i = direction == SEARCH_BACK ? i - 1 : i + 1;
    if (i == 0 || i == model->count)
        return false;
    for (model->cursor = i; (i = model->entries[i].parent);)
        model->entries[i].is_open = true;
    return true;
}

static void move_both(Model *model, Viewport *viewport) {
    static const struct {
        Action action;
        int direction, rows;
    } moves[] = {
        {ACTION_UP, -1, 1},
        {ACTION_DOWN, 1, 1},
        {ACTION_PAGE_UP, -1, HEIGHT - 1},
        {ACTION_PAGE_DOWN, 1, HEIGHT - 1},
        {ACTION_FIRST, -1, MOST_ENTRIES},
        {ACTION_LAST, 1, MOST_ENTRIES},
    };
    size_t i = random_below(&model->seed, COUNT_OF(moves));
    assert_true(viewport_act(viewport, moves[i].action));
    model_move(model, moves[i].direction, moves[i].rows);
}

static void act_on_both(Model *model, Tree *tree, Viewport *viewport) {
    Entry *entry = &model->entries[model->cursor];
    Position position = viewport->cursor;
    SearchDirection direction = (int)random_below(&model->seed, 3) - 1;
    switch (random_below(&model->seed, 6)) {
    case 0:
    case 1:
        position = tree_fold(position);
        if (!entry->is_open && entry->parent)
            model->cursor = entry->parent;
        entry->is_open = false;
        break;
    case 2:
        position = tree_unfold(tree, position);
        model->cursor += entry->is_open;
        entry->is_open = entry->has_children;
        break;
    case 3:
        assert_int_equal(tree_search(tree, &position, SLICE("needle"), direction),
                         model_search(model, direction));
        break;
    default:
        move_both(model, viewport);
        return;
    }
    viewport_jump(viewport, position);
}

static Slice path_at(Position position, Arena *arena) {
    Buffer path = {0};
    path_write(&path, tree_path(position.node));
    return buffer_finish(&path, arena);
}

static Tree *tree_of(const ViewSettings *settings, Slice json, Arena *arena) {
    Value value;
    Error error;
    assert_true(json_parse(json, arena, &value, &error));
    return tree_new(settings, value, (Slice){0});
}

TEST(the_cursor_moves_folds_and_searches_as_in_a_flat_list) {
    ViewSettings settings = {.width = 200};
    for (uint64_t seed = 0; seed < 200; seed++) {
        Model model = {.seed = seed, .cursor = 1};
        grow(&model, (Entry){.path = SLICE("")});
        Tree *tree = tree_of(&settings, buffer_slice(&model.json), &model.arena);
        Viewport viewport = {&tree->rows, tree_edge(&tree->rows, SEARCH_ON), 0, HEIGHT};
        for (int turn = 0; turn < 100; turn++) {
            act_on_both(&model, tree, &viewport);
            viewport_fit(&viewport, HEIGHT);
            assert_slice_equal(path_at(viewport.cursor, &model.arena),
                               model.entries[model.cursor].path.data);
            assert_in_range(viewport.cursor_row, 0, HEIGHT - 1);
        }
        tree->rows.type->free(&tree->rows);
        buffer_free(&model.json);
        arena_free(&model.arena);
    }
}

TEST(a_path_that_breaks_off_leads_to_its_last_value) {
    Arena arena = {0};
    ViewSettings settings = {.width = 80};
    Tree *tree = tree_of(&settings, SLICE("{\"z\":0,\"a\":[1,{\"b\":2}]}"), &arena);
    Path a = {.key = SLICE("a")}, item = {&a, .index = 1}, b = {&item, .key = SLICE("b")};
    assert_slice_equal(value_text(*tree_go_to(tree, &b).node->value), "2");
    item.index = 2;
    assert_slice_equal(path_at(tree_go_to(tree, &b), &arena), ".a");
    assert_slice_equal(path_at(tree_go_to(tree, NULL), &arena), ".z");
    tree->rows.type->free(&tree->rows);
    arena_free(&arena);
}

static bool spans(const char *secret, const char *json) {
    Scrubber *scrubber = scrubber_new();
    scrubber_add(scrubber, SLICE("key"), slice_of(secret));
    bool result = json_secret_spans_values(scrubber, (TypedBody){.bytes = slice_of(json)});
    scrubber_free(scrubber);
    return result;
}

TEST(a_secret_spans_values_only_where_it_takes_in_their_punctuation) {
    assert_true(spans("{\"a\":1}", "[{\"a\":1}]"));
    assert_true(spans("12,34", "[\"12,34\",12,34]"));
    assert_true(spans("a\",\"b", "[\"a\",\"b\"]"));
    assert_false(spans("12,34", "[\"\\\"\",\"12,34\"]"));
    assert_false(spans("1234", "[1234]"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cursor_moves_folds_and_searches_as_in_a_flat_list),
        cmocka_unit_test(a_path_that_breaks_off_leads_to_its_last_value),
        cmocka_unit_test(a_secret_spans_values_only_where_it_takes_in_their_punctuation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
