// A file's `defaults`. Each kind of step reads its own keys of them, and says which tasks they
// serve.
#pragma once

#include "plan/format/section.h"

// What one default depends on.
typedef struct {
    UseRange reads;
    uint64_t fingerprint;
} Default;

// Before and after the file's tasks are read. `map` is NULL if it has no `defaults` of its own.
void defaults_read(const Site *root, const Site *map);
void defaults_finish(Source *source);

// The rest is for kinds.

// What the kind's begin_file returned.
void *defaults_of(const Source *source, const StepKind *kind);
// For the default at the site, which has just been read. The load had `first_use` uses before it.
Default defaults_close(const Site *site, size_t first_use);
// An inherited default reads the env of the plan that it serves, so its uses are made anew.
UseRange defaults_inherit_uses(const Site *root, Uses *uses, UseRange range);
// Makes the task depend on all that the default depends on.
void defaults_serve(Source *source, uint32_t task, Default served);
