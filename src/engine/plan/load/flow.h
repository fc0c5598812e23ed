// The flows of a file: lists of steps with parameters, which tasks and other flows call by name.
#pragma once

#include "plan/format/section.h"

enum { FLOW_MAX_DEPTH = 32, FLOW_MAX_STEPS = 1000000 };

typedef struct {
    Slice name;
    Site fallback; // its default; the node is NULL where the caller must give it
    bool is_secret;
} FlowParameter;

typedef struct Flow {
    Slice name;
    Site site, steps; // in its own file
    const FlowParameter *parameters;
    size_t parameter_count;
    // With those of the flows that it calls. The second also counts those under `undo`.
    size_t step_count, all_step_count;
    uint32_t depth; // of calls within calls, from 1; 0 until it is measured
    uint64_t fingerprint;
    const struct Flow *measured_for; // while it is being measured: the flow that calls it, if any
    bool is_open, is_broken;
} Flow;

// Reads a file's `flows`, and reports cycles. Their steps are compiled where they are called.
void flow_declare_all(const Site *map);

// The flow that a step calls, as its own file sees it. NULL if it calls none that can be expanded.
const Flow *flow_called_by(const Site *step);
// The same for the entry of `call`, and reports a name that is no flow.
const Flow *flow_find(const Entry *call);
// Reports two included files that have a flow of one name. `seen` is for all includes of one plan.
void flow_check_names(const Site *include, const Source *included, Table *seen);
