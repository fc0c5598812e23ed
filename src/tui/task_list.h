// The rows that the graph and the timeline share: the outline less what is folded or filtered out,
// with the cursor that selects a task.
#pragma once

#include "record/graph.h"
#include "record/record.h"
#include "tui/filter/scan.h"
#include "tui/term/scroll.h"
#include "tui/timeline/critical_path.h"

// The graph as a list: a fixed topological order in which a task's dependants follow it, and the
// edges read forwards. The rows of `each` follow their join, which has their edges in their place.
typedef struct {
    Arena arena;
    const uint32_t *order;    // the tasks, a plan at a time
    const uint32_t *position; // each task's place in that
    const uint32_t *head;     // for a row, its join; for any other task, itself
    // Those of task t are dependants[first_dependant[t]] up to first_dependant[t + 1], in plan
    // order.
    const uint32_t *first_dependant, *dependants;
} Outline;

// What gives a task the edges that lead to it here.
const GraphTask *outline_edges(const GraphTask *task);

// The rows of `each` stand so far right of their join, and start folded if they are more.
enum { TASK_LIST_INDENT = 2, TASK_LIST_MAX_OPEN_ROWS = 20 };

// In a run of several plans, each has a heading above its tasks.
typedef struct {
    bool is_heading;
    uint32_t task; // for a heading, its plan's first
} TaskRow;

typedef unsigned StateSet;

#define STATE_BIT(state) (1U << (state))
#define STATES_AT_FAULT (STATE_BIT(STATE_FAILED) | STATE_BIT(STATE_ERRORED))
#define STATES_ALL (STATE_BIT(STATE_COUNT) - 1)

typedef struct {
    bool *plans;
    VECTOR(bool) joins; // by a join's id: its fold is not as it started
} Folds;

// It must stay where it is made.
typedef struct {
    const Record *record;
    Outline outline;
    VECTOR(TaskRow) rows;
    uint64_t rows_version; // grows whenever `rows` is built again
    int name_width;        // of the widest, in columns
    int full_name_width;   // the same, with its plan's
    Scroll scroll;
    Folds folds[2]; // the second is for the time of one query, which starts with none
    StateSet filter;
    const CriticalPath *path; // if set, only its tasks pass
    uint64_t filtered_at;     // the record's version
    Query query;
    uint64_t query_version; // grows with each change
    Scan scan;
    uint32_t shown_count;       // of the tasks that the filters let through
    bool seeks_match;           // the cursor goes to the query's first, until the scan has ended
    bool follows, has_followed; // the cursor goes where tasks run
    uint64_t followed_at;       // the record's version
    TaskRow selected;           // stays, also while the filter leaves no row
    uint32_t selected_id, file_count; // as of task_list_remember, for the next graph
    bool was_moved;                   // by the user
} TaskList;

void task_list_init(TaskList *list, const Record *record);
void task_list_free(TaskList *list);

// Before the record is unlocked, and so may get another graph.
void task_list_remember(TaskList *list);
// After it has got one: the same task stays selected, at the same height.
void task_list_follow_graph(TaskList *list);

// Before each frame: follows the record, and tries the query for about that long. `scrubber` is
// NULL while secrets are shown.
void task_list_refresh(TaskList *list, Scrubber *scrubber, Nanos budget);
// The rows follow at the next refresh. Without a query, the selected task is unfolded.
void task_list_set_query(TaskList *list, Slice text);
void task_list_filter(TaskList *list, StateSet filter);
// Whether every filter that is on lets the task through, folded or not.
bool task_list_shows(const TaskList *list, uint32_t task);

// Whether the row stands for others: it is a heading or a join.
bool task_list_is_group(const TaskList *list, TaskRow row);
bool task_list_is_folded(const TaskList *list, TaskRow group);

// Unfolds what is above it and drops a filter of states or of the path that hides it. A query
// stays: the selected task has a row whether it matches or not.
void task_list_select(TaskList *list, uint32_t task);

// Moves, or folds. Returns whether the action is one of those; ACTION_OPEN is, on a group.
bool task_list_act(TaskList *list, Action action);
// `row` counts from the top of the window. Returns whether the click asks to open the task.
bool task_list_mouse(TaskList *list, Key key, int row);

// Selects the nearest, going round at the ends, and returns whether there is one. Those that the
// query lets through come first.
bool task_list_find_failure(TaskList *list, SearchDirection direction);

// Where the outline's order leaves the group.
uint32_t task_list_group_end(const TaskList *list, TaskRow group);
// Of a task; for a join, that of its rows which matters most.
State task_list_state(const TaskList *list, uint32_t task);
