// Load errors and lint warnings, and their text.
#pragma once

#include "plan/inputs.h"

typedef struct {
    Slice file;    // empty where the command line is at fault
    uint32_t line; // 0 where no line is at fault
    Slice path;    // "tasks.login.steps[0].http.method"; may be empty
    Slice message;
    bool is_warning;
    bool is_todo;                  // a warning of unfinished work, which --strict lets be
    uint32_t file_index, sequence; // for sorting
} Problem;

// A zeroed one is empty.
typedef struct {
    Arena arena;
    VECTOR(Problem) list; // by file, in the order given, and then by line
    size_t error_count;
    Inputs inputs; // of the load, also where it failed
} Problems;

// The problem's text must be in the arena of `problems`.
void problems_add(Problems *problems, Problem problem);
// An error, which returns false, and a warning about the command line.
__attribute__((format(printf, 2, 3))) bool problems_refuse(Problems *problems, const char *format,
                                                           ...);
__attribute__((format(printf, 2, 3))) void problems_warn(Problems *problems, const char *format,
                                                         ...);
void problems_sort(Problems *problems);

// A line for each problem, safe for a terminal, and after a file's errors their count.
void problems_write(Buffer *out, const Problems *problems);
void problems_free(Problems *problems);
