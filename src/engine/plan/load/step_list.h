// A list of steps: a task's, a flow's or an undo's. A call is expanded in place, so a task gets the
// steps of the flow, and after them the calling step, which reads what they captured.
#pragma once

#include "plan/load/flow.h"

// The list that is being read, and the names that its steps see.
typedef struct Frame {
    uint32_t task;
    uint32_t id;                  // the owner of its results; 0 where those are the task's
    const struct Frame *outer;    // in an undo: that of its step, whose results it sees too
    const Flow *flow;             // whose parameters it sees, or NULL
    uint32_t call_id;             // the owner of those
    const struct Frame *returned; // once a calling step's flow has been read; else NULL
    Variable *results;            // those that its steps capture, newest first
    Step *steps;                  // of the task, or of the undo
    uint32_t next;                // among those
    uint32_t caller;              // as in Step
    uint32_t length;              // of the list as written
    Slice numbers;                // of the calls that lead here, as "2.1."
    UseRange uses;                // of a flow's steps, once they have been read
    bool is_in_undo;
    bool has_condition; // a `when` may keep the step at hand from running
} Frame;

// Gives a task its steps.
void step_list_read(const Site *list, uint32_t task);

// The rest is for a step of the load's frame.

// Reads `call` and `with`, and the flow's steps into `called`.
void step_list_read_call(const Entries *entries, Step *step, Frame *called);
// The step's results have been defined.
void step_list_read_undo(const Site *list, Step *step);
// The latest step before this one, in its task or its undo, that opens that channel; or NULL.
Step *step_list_find_opener(const Load *load, const Step *step, Slice name);
// A result that the frame's steps can read, or NULL.
Variable *step_list_find_result(Load *load, const Frame *frame, Slice name);
