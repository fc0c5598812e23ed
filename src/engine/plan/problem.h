// Load errors and lint warnings, and their text.
#pragma once

#include "base/arena.h"
#include "base/file.h"
#include "base/table.h"
#include "base/vector.h"

// Names joined for a message: "a", "a and b", "a, b and c".

enum { PHRASE_MAX_NAMES = 12 };

// A zeroed one is empty. Names past PHRASE_MAX_NAMES are only counted.
typedef struct {
    Slice names[PHRASE_MAX_NAMES];
    size_t count;
} Phrase;

void phrase_add(Phrase *phrase, Slice name);
// `conjunction` is "and" or "or".
const char *phrase_words(const Phrase *phrase, const char *conjunction, Arena *arena);

// Every file and folder that a load read or tried to read.

// Each is NUL-terminated, as seen from the working directory, and there once. It may not exist.
typedef struct {
    const Slice *items;
    size_t count;
} Inputs;

typedef struct {
    FileObserver observer;
    VECTOR(Slice) paths;
    Table seen;
} InputLog;

// Until inputs_stop, notes each file that this thread reads.
void inputs_start(InputLog *log);
void inputs_note(InputLog *log, Slice path);
// The result lives in the arena.
Inputs inputs_stop(InputLog *log, Arena *arena);

Inputs inputs_copy(Inputs inputs, Arena *arena);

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
