// What a task is doing or waiting for, or why it did not pass, in a few words.
#pragma once

#include "tui/scene.h"

// Who has each hold. A zeroed one is ready.
typedef struct {
    uint32_t *tasks;
    uint64_t version; // of the record
} Holders;

// Prints nothing for a task that passed.
void task_status_print(Printer *printer, const Scene *scene, Holders *holders, uint32_t task);
// A hold's name, and who has it unless that is `task`: "db (held by seed)".
void task_status_print_hold(Printer *printer, const Scene *scene, Holders *holders, uint32_t task,
                            uint32_t hold);
// The name of `other`, with that of its plan only where `task` is in another.
void task_status_print_name(Printer *printer, const Scene *scene, uint32_t task, uint32_t other);
void task_status_free(Holders *holders);
