#include "tui/task_list.h"

#include "base/vector.h"

const GraphTask *outline_edges(const GraphTask *task) {
    static const GraphTask none = {0};
    return task->row_line ? &none : graph_as_written(task);
}

static void link_dependants(Outline *outline, const Graph *graph) {
    uint32_t *first = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count + 1);
    for (uint32_t task = 0; task < graph->task_count; task++) {
        const GraphTask *edges = outline_edges(&graph->tasks[task]);
        for (uint32_t i = 0; i < edges->need_count; i++)
            first[edges->needs[i].task]++;
    }
    for (uint32_t task = 0; task < graph->task_count; task++)
        first[task + 1] += first[task];
    uint32_t *dependants = ARENA_ARRAY(&outline->arena, uint32_t, first[graph->task_count]);
    for (uint32_t task = graph->task_count; task-- > 0;) {
        const GraphTask *edges = outline_edges(&graph->tasks[task]);
        for (uint32_t i = 0; i < edges->need_count; i++)
            dependants[--first[edges->needs[i].task]] = task;
    }
    outline->first_dependant = first;
    outline->dependants = dependants;
}

static void find_heads(Outline *outline, const Graph *graph) {
    uint32_t *head = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count);
    for (uint32_t task = 0; task < graph->task_count; task++)
        head[task] = graph->tasks[task].row_line ? head[task - 1] : task;
    outline->head = head;
}

// Edges between plans do not count: a plan's tasks stay together, after the plans that they need.
static uint32_t count_needs_in_plan(const Graph *graph, const GraphTask *task) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < task->need_count; i++)
        count += graph->tasks[task->needs[i].task].file == task->file;
    return count;
}

// Depth first, so that a chain stays together and needs few lanes.
static void sort_tasks(Outline *outline, const Graph *graph) {
    uint32_t *order = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count);
    uint32_t *position = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count);
    uint32_t *unplaced_needs = MEMORY_ARRAY(uint32_t, graph->task_count);
    VECTOR(uint32_t) ready = {0};
    for (uint32_t task = graph->task_count; task-- > 0;) {
        unplaced_needs[task] = count_needs_in_plan(graph, outline_edges(&graph->tasks[task]));
        if (unplaced_needs[task] == 0 && outline->head[task] == task)
            VECTOR_PUSH(&ready, task);
    }
    for (uint32_t placed = 0; ready.count;) {
        uint32_t task = ready.items[--ready.count];
        for (uint32_t member = task; member < graph->task_count && outline->head[member] == task;
             member++) {
            order[placed] = member;
            position[member] = placed++;
        }
        for (uint32_t i = outline->first_dependant[task + 1];
             i-- > outline->first_dependant[task];) {
            uint32_t next = outline->dependants[i];
            if (graph->tasks[next].file == graph->tasks[task].file && --unplaced_needs[next] == 0)
                VECTOR_PUSH(&ready, next);
        }
    }
    VECTOR_FREE(&ready);
    free(unplaced_needs);
    outline->order = order;
    outline->position = position;
}

static Outline outline_make(const Graph *graph) {
    Outline outline = {0};
    link_dependants(&outline, graph);
    find_heads(&outline, graph);
    sort_tasks(&outline, graph);
    return outline;
}

enum { MAX_NAME_WIDTH = 60 };

static const Graph *graph_of(const TaskList *list) {
    return list->record->graph;
}

static bool has_query(const TaskList *list) {
    return query_is_on(&list->query);
}

static bool *fold_of(const TaskList *list, uint32_t task) {
    return &list->folds[has_query(list)].plans[graph_of(list)->tasks[task].file];
}

static StateSet states_of(const TaskList *list, uint32_t task) {
    const GraphTask *described = &graph_of(list)->tasks[task];
    if (!described->is_join)
        return STATE_BIT(list->record->runs[task].now.state);
    StateSet states = 0;
    for (uint32_t row = task + 1; row <= task + described->need_count; row++)
        states |= STATE_BIT(list->record->runs[row].now.state);
    return states;
}

State task_list_state(const TaskList *list, uint32_t task) {
    static const State order[STATE_COUNT] = {STATE_FAILED,  STATE_ERRORED,   STATE_RUNNING,
                                             STATE_WAITING, STATE_CANCELLED, STATE_SKIPPED,
                                             STATE_PASSED};
    StateSet states = states_of(list, task);
    const State *state = order;
    while (!(states & STATE_BIT(*state)))
        state++;
    return *state;
}

static bool passes_path(const TaskList *list, uint32_t task) {
    return !list->path || critical_path_has(list->path, &list->record->runs[task]);
}

// Whether the record has moved on under a filter.
static bool is_outdated(const TaskList *list) {
    return (list->filter != STATES_ALL || list->path) && list->filtered_at != list->record->version;
}

static bool passes_filters(const TaskList *list, uint32_t task) {
    return passes_path(list, task) && (!has_query(list) || list->scan.tasks[task].is_listed) &&
           (list->filter == STATES_ALL ||
            list->filter & STATE_BIT(list->record->runs[task].now.state));
}

bool task_list_shows(const TaskList *list, uint32_t task) {
    const GraphTask *described = &graph_of(list)->tasks[task];
    if (!described->is_join)
        return passes_filters(list, task);
    for (uint32_t row = task + 1; row <= task + described->need_count; row++)
        if (passes_filters(list, row))
            return true;
    return false;
}

// What is being read or run again does not slip away when it stops matching.
static bool is_kept(const TaskList *list, uint32_t task) {
    return has_query(list) && !list->seeks_match && !list->selected.is_heading && list->was_moved &&
           (task == list->selected.task || task == list->outline.head[list->selected.task]);
}

bool task_list_is_group(const TaskList *list, TaskRow row) {
    return row.is_heading || graph_of(list)->tasks[row.task].is_join;
}

bool task_list_is_folded(const TaskList *list, TaskRow group) {
    if (group.is_heading)
        return *fold_of(list, group.task);
    uint32_t id = list->record->runs[group.task].id;
    const Folds *folds = &list->folds[has_query(list)];
    bool starts_folded =
        !has_query(list) && graph_of(list)->tasks[group.task].need_count > TASK_LIST_MAX_OPEN_ROWS;
    return starts_folded != (id < folds->joins.count && folds->joins.items[id]);
}

static void fold(TaskList *list, TaskRow group, bool folded) {
    if (group.is_heading) {
        *fold_of(list, group.task) = folded;
        return;
    }
    uint32_t id = list->record->runs[group.task].id;
    Folds *folds = &list->folds[has_query(list)];
    while (folds->joins.count <= id)
        VECTOR_PUSH(&folds->joins, false);
    folds->joins.items[id] ^= task_list_is_folded(list, group) != folded;
}

static bool is_under_fold(const TaskList *list, uint32_t task) {
    uint32_t head = list->outline.head[task];
    return *fold_of(list, task) ||
           (head != task && task_list_is_folded(list, (TaskRow){false, head}));
}

static void unfold_above(TaskList *list, uint32_t task) {
    *fold_of(list, task) = false;
    if (list->outline.head[task] != task)
        fold(list, (TaskRow){false, list->outline.head[task]}, false);
}

// Rows are in the order of this number.
static uint64_t place_of(const TaskList *list, TaskRow row) {
    return 2 * (uint64_t)list->outline.position[row.task] + !row.is_heading;
}

static void take_selection_from_cursor(TaskList *list) {
    if (list->rows.count)
        list->selected = list->rows.items[list->scroll.cursor];
}

// To the selected row, or to the nearest one where that is gone.
static void put_cursor_on_selection(TaskList *list) {
    size_t low = 0, high = list->rows.count ? list->rows.count - 1 : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (place_of(list, list->rows.items[middle]) < place_of(list, list->selected))
            low = middle + 1;
        else
            high = middle;
    }
    list->scroll.cursor = low;
    take_selection_from_cursor(list);
}

static void build_rows(TaskList *list) {
    const Graph *graph = graph_of(list);
    list->rows.count = list->shown_count = 0;
    uint32_t first = 0;
    bool needs_heading = false;
    for (uint32_t i = 0; i < graph->task_count; i++) {
        uint32_t task = list->outline.order[i];
        if (i == 0 || graph->tasks[task].file != graph->tasks[first].file) {
            first = task;
            needs_heading = graph->file_count > 1;
        }
        bool is_shown = task_list_shows(list, task);
        list->shown_count += is_shown && !graph->tasks[task].is_join;
        if (!is_shown && !is_kept(list, task))
            continue;
        if (needs_heading)
            VECTOR_PUSH(&list->rows, (TaskRow){true, first});
        needs_heading = false;
        if (!is_under_fold(list, task))
            VECTOR_PUSH(&list->rows, (TaskRow){false, task});
    }
    list->rows_version++;
    list->filtered_at = list->record->version;
    put_cursor_on_selection(list);
}

static void fit_name(TaskList *list, Slice name, int indent) {
    int width = indent + cell_width(name, MAX_NAME_WIDTH);
    list->name_width = width > list->name_width ? width : list->name_width;
}

void task_list_init(TaskList *list, const Record *record) {
    *list = (TaskList){.record = record,
                       .outline = outline_make(record->graph),
                       .follows = true,
                       .filter = STATES_ALL};
    for (size_t i = 0; i < COUNT_OF(list->folds); i++)
        list->folds[i].plans = MEMORY_ARRAY(bool, record->graph->file_count);
    scan_init(&list->scan, SCAN_TASKS, record, &list->query);
    list->selected.task = record->graph->task_count ? list->outline.order[0] : 0;
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        fit_name(list, graph_own_name(record->graph, task),
                 record->graph->tasks[task].row_line ? TASK_LIST_INDENT : 0);
    for (uint32_t file = 0; record->graph->file_count > 1 && file < record->graph->file_count;
         file++)
        fit_name(list, record->graph->files[file].name, 0);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        if (record->graph->tasks[task].name.len > (size_t)list->full_name_width)
            list->full_name_width =
                (int)slice_take(record->graph->tasks[task].name, MAX_NAME_WIDTH).len;
    build_rows(list);
}

void task_list_free(TaskList *list) {
    arena_free(&list->outline.arena);
    VECTOR_FREE(&list->rows);
    for (size_t i = 0; i < COUNT_OF(list->folds); i++) {
        VECTOR_FREE(&list->folds[i].joins);
        free(list->folds[i].plans);
    }
    scan_free(&list->scan);
    query_free(&list->query);
}

void task_list_remember(TaskList *list) {
    list->selected_id =
        graph_of(list)->task_count ? list->record->runs[list->selected.task].id : UINT32_MAX;
    list->file_count = graph_of(list)->file_count;
}

void task_list_follow_graph(TaskList *list) {
    TaskList old = *list;
    task_list_init(list, old.record);
    const Graph *graph = graph_of(list);
    for (size_t i = 0; i < COUNT_OF(list->folds); i++) {
        if (graph->file_count == old.file_count)
            memcpy(list->folds[i].plans, old.folds[i].plans, graph->file_count * sizeof(bool));
        for (size_t id = 0; id < old.folds[i].joins.count; id++)
            VECTOR_PUSH(&list->folds[i].joins, old.folds[i].joins.items[id]);
    }
    list->query = query_parse(old.query.text, graph);
    list->path = old.path;
    list->follows = old.follows;
    list->has_followed = old.has_followed;
    list->selected = old.selected;
    list->selected.task = old.selected.task < graph->task_count ? old.selected.task : 0;
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (list->record->runs[task].id == old.selected_id)
            list->selected.task = task;
    list->scroll = old.scroll;
    list->was_moved = old.was_moved;
    // A filter would hide the task just as it runs again.
    task_list_filter(list, graph->task_count && old.filter & states_of(list, list->selected.task)
                               ? old.filter
                               : STATES_ALL);
    task_list_free(&old);
}

// Of the running tasks that started last, or within a second of it, the first. So the cursor keeps
// up with a busy run, and rests on a request that hangs once nothing else starts.
static uint32_t busiest_task(const TaskList *list) {
    const Record *record = list->record;
    VECTOR(uint32_t) running = {0};
    Nanos latest = 0;
    for (uint32_t task = 0;
         task < record->graph->task_count && running.count < record->totals.tasks[STATE_RUNNING];
         task++) {
        const TaskRun *run = &record->runs[task];
        if (run->now.state != STATE_RUNNING || record->graph->tasks[task].is_join)
            continue;
        VECTOR_PUSH(&running, task);
        latest = run->started_at > latest ? run->started_at : latest;
    }
    uint32_t best = GRAPH_NO_TASK;
    for (size_t i = 0; i < running.count; i++) {
        uint32_t task = running.items[i];
        if (record->runs[task].started_at + SECOND >= latest &&
            (best == GRAPH_NO_TASK || list->outline.position[task] < list->outline.position[best]))
            best = task;
    }
    VECTOR_FREE(&running);
    return best;
}

// A list that fits its window has all of the activity in sight. A run that ends unwatched leaves
// the list as it began.
static void follow_activity(TaskList *list) {
    list->followed_at = list->scroll.height ? list->record->version : 0;
    bool is_long = list->scroll.height > 0 && list->rows.count > (size_t)list->scroll.height;
    uint32_t task = is_long ? busiest_task(list) : GRAPH_NO_TASK;
    if (task != GRAPH_NO_TASK) {
        list->selected =
            (TaskRow){false, is_under_fold(list, task) ? list->outline.head[task] : task};
        list->has_followed = true;
    } else if (list->record->ended && list->has_followed && graph_of(list)->task_count) {
        list->selected = (TaskRow){false, list->outline.order[0]};
        list->has_followed = false;
    } else {
        return;
    }
    put_cursor_on_selection(list);
}

static void seek_match(TaskList *list) {
    size_t row = 0;
    while (row + 1 < list->rows.count && task_list_is_group(list, list->rows.items[row]))
        row++;
    list->scroll.cursor = row;
    take_selection_from_cursor(list);
    list->seeks_match = list->scan.is_first;
    list->was_moved |= !list->seeks_match && list->rows.count;
}

void task_list_refresh(TaskList *list, Scrubber *scrubber, Nanos budget) {
    if (has_query(list))
        scan_run(&list->scan, scrubber, budget);
    if (list->scan.has_changed || is_outdated(list))
        build_rows(list);
    list->scan.has_changed = false;
    if (list->seeks_match)
        seek_match(list);
    else if (list->follows && list->followed_at != list->record->version)
        follow_activity(list);
}

void task_list_set_query(TaskList *list, Slice text) {
    if (slice_equal(text, list->query.text))
        return;
    bool had_query = has_query(list), had_rows = list->rows.count > 0;
    Query query = query_parse(text, graph_of(list));
    query_free(&list->query);
    list->query = query;
    list->query_version++;
    list->folds[true].joins.count = 0;
    memset(list->folds[true].plans, 0, graph_of(list)->file_count * sizeof(bool));
    scan_restart(&list->scan);
    list->seeks_match = has_query(list);
    list->was_moved &= !has_query(list);
    if (!had_query || has_query(list))
        return;
    for (uint32_t task = 0; task < graph_of(list)->task_count; task++)
        list->scan.tasks[task].is_listed = true;
    if (had_rows && !list->selected.is_heading)
        unfold_above(list, list->selected.task);
    build_rows(list);
    list->scan.has_changed = false;
}

void task_list_filter(TaskList *list, StateSet filter) {
    list->filter = filter;
    build_rows(list);
}

static void note_move(TaskList *list) {
    list->was_moved = true;
    list->follows = list->seeks_match = false;
}

void task_list_select(TaskList *list, uint32_t task) {
    list->selected = (TaskRow){false, task};
    note_move(list);
    if (!is_outdated(list) && task_list_shows(list, task) && !is_under_fold(list, task)) {
        put_cursor_on_selection(list);
        return;
    }
    unfold_above(list, task);
    list->path = passes_path(list, task) ? list->path : NULL;
    task_list_filter(list, list->filter & states_of(list, task) ? list->filter : STATES_ALL);
}

// Goes up to the nearest group that is open, if there is one.
static void select_open_group(TaskList *list) {
    TaskRow head = {false, list->outline.head[list->selected.task]};
    if (!list->selected.is_heading && task_list_is_group(list, head) &&
        !task_list_is_folded(list, head)) {
        list->selected = head;
    } else if (graph_of(list)->file_count > 1) {
        while (!list->rows.items[list->scroll.cursor].is_heading)
            list->scroll.cursor--;
        take_selection_from_cursor(list);
    }
}

static void set_fold(TaskList *list, bool folded) {
    if (list->rows.count == 0)
        return;
    if (folded)
        select_open_group(list);
    if (!task_list_is_group(list, list->selected))
        return;
    fold(list, list->selected, folded);
    build_rows(list);
}

bool task_list_act(TaskList *list, Action action) {
    if (action == ACTION_LEFT || action == ACTION_RIGHT)
        set_fold(list, action == ACTION_LEFT);
    else if (action == ACTION_OPEN && task_list_is_group(list, list->selected))
        set_fold(list, !task_list_is_folded(list, list->selected));
    else if (!scroll_act(&list->scroll, action, list->rows.count))
        return false;
    note_move(list);
    take_selection_from_cursor(list);
    return true;
}

bool task_list_mouse(TaskList *list, Key key, int row) {
    bool opens = scroll_mouse(&list->scroll, key, row, list->rows.count);
    note_move(list);
    take_selection_from_cursor(list);
    return opens && !task_list_act(list, ACTION_OPEN);
}

static bool find_failure(TaskList *list, SearchDirection direction, bool among_matches) {
    int64_t count = graph_of(list)->task_count;
    int64_t at = count ? list->outline.position[list->selected.task] : 0;
    // From launch, the next failure is the first, wherever the cursor has followed the run to.
    if (direction == SEARCH_ON && !list->was_moved)
        at = -1;
    else if (direction == SEARCH_ON && list->selected.is_heading)
        at--;
    for (int64_t tried = 0; tried < count; tried++) {
        at = (at + count + direction) % count;
        uint32_t task = list->outline.order[at];
        if (STATES_AT_FAULT & STATE_BIT(list->record->runs[task].now.state) &&
            (!among_matches || list->scan.tasks[task].is_listed)) {
            task_list_select(list, task);
            return true;
        }
    }
    return false;
}

bool task_list_find_failure(TaskList *list, SearchDirection direction) {
    return (has_query(list) && find_failure(list, direction, true)) ||
           find_failure(list, direction, false);
}

uint32_t task_list_group_end(const TaskList *list, TaskRow group) {
    const Graph *graph = graph_of(list);
    uint32_t end = list->outline.position[group.task];
    if (!group.is_heading)
        return end + 1 + graph->tasks[group.task].need_count;
    while (end < graph->task_count &&
           graph->tasks[list->outline.order[end]].file == graph->tasks[group.task].file)
        end++;
    return end;
}
