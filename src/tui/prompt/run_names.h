// The values of `env`, `run`, `results`, `tasks` and `row`, as the record has them.
#pragma once

#include "expr/scope.h"
#include "tui/scene.h"

// Sets those of `values`. They last as long as the arena. A log gives only `run`.
void run_names_take(const Record *record, const Focus *focus, Value values[NAME_COUNT],
                    Arena *arena);
