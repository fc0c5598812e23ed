// The exec step, which runs a command with no shell.
#pragma once

#include "kinds/exec/process.h"
#include "plan/step_kind.h"

extern const StepKind exec_kind;

// The background command that a call of this kind has left running, or NULL.
Process *exec_kind_background(const Transcript *transcript);
