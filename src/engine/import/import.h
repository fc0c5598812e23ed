// Other tools' files to a plan: the table of sources, and what is done for all of them.
#pragma once

#include "base/error.h"
#include "import/core/import_plan.h"

typedef struct {
    const char *name;
    ImportReader *read;
} ImportSource;

extern const ImportSource import_sources[];
extern const size_t import_source_count;

typedef struct {
    Buffer yaml;
    size_t todo_count;
} ImportOutput;

// Takes a zeroed plan, and an input without its document. A source gets only a file of its own
// kind and of a version that it reads: any other is refused here, by name.
bool import_run(const ImportSource *source, ImportInput input, ImportPlan *plan,
                ImportOutput *output, Error *error);
