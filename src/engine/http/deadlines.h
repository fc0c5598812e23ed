// Times that are due, earliest first. A zeroed Deadlines is empty.
#pragma once

#include "base/clock.h"
#include "base/vector.h"

// A member of whatever is due, which stays where it is while it is in the set.
typedef struct {
    Nanos due;
    size_t position;
} Deadline;

typedef VECTOR(Deadline *) Deadlines;

// Each takes logarithmic time.
void deadlines_add(Deadlines *deadlines, Deadline *deadline);
void deadlines_remove(Deadlines *deadlines, const Deadline *deadline);

// NULL if there is none.
Deadline *deadlines_earliest(const Deadlines *deadlines);
