// What an `always` task removes, and so which other tasks it goes with.
#pragma once

#include "plan/load/source.h"

// Gives each edge of the load its kind, once it is known which results are credentials.
void clean_up_classify_edges(Load *load);

// An `always` task, or the join of such rows.
bool clean_up_is_one(const Plan *plan, const Task *task);
// Whether a task other than a clean-up has a step that may make something on the server.
bool clean_up_writes(const Task *task);
// Whether a clean-up may be removing what the task at the end of this edge made. A login counts
// only where the clean-up has no other edge, as a logout has none.
bool clean_up_follows(const Task *task, const Edge *need);
// Whether the result is one that names something, and is no credential.
bool clean_up_is_data(const Task *owner, Slice result);

// Adds to `chosen` each clean-up that is not left out and may have something to remove, with the
// logins that it needs.
void clean_up_choose(const Plan *plan, bool *chosen);
// The same. In place of a need that is not chosen, a clean-up then waits for the chosen tasks
// upstream of that need.
void clean_up_bring_along(Plan *plan, bool *chosen);
