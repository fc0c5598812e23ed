// What an exec step is to run: read from its YAML, and rendered for each call.
#pragma once

#include "kinds/exec/keeper.h"
#include "plan/format/format.h"
#include "plan/step_kind.h"

// The `kind_data` of its transcript.
typedef struct {
    Launch launch;
    Slice input;
    struct Process *process; // once it has started; the transcript has a reference
} Command;

extern const Section format_exec;

// These are the operations of its StepKind.
void command_load(const Entry *entry, const Context *context, Step *step);
void command_end_file(Source *source);
Slice command_write_title(const Step *step, Buffer *target);
bool command_render(const Call *call, const Evaluation *evaluation, Transcript *into, Error *error);
void command_repeat(const Call *call, Transcript *into);
