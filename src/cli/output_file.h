// A place that the user named for an output.
#pragma once

#include "base/error.h"

#include <stdio.h>
#include <sys/stat.h>

typedef enum {
    OUTPUT_NEW_FILE,
    OUTPUT_OLD_FILE,
    OUTPUT_STREAM, // a pipe or a device
    OUTPUT_STDOUT, // however it was spelt
    OUTPUT_STDERR,
} OutputKind;

typedef struct {
    OutputKind kind;
    Slice path;         // NUL-terminated; of a file, with its symbolic links followed
    struct stat status; // of a new file, its folder's
} OutputFile;

// Finds out whether `path` can be written, and changes nothing. "-" is standard output. The error
// gives the cause without the path.
bool output_file_find(const char *path, OutputFile *file, Arena *arena, Error *error);

// Whether writing the one would spoil the other.
bool output_file_collides(const OutputFile *a, const OutputFile *b);
// Whether writing it would change the file at `path`.
bool output_file_overwrites(const OutputFile *file, const char *path);

// Keeps standard output for the file alone: what else is printed there goes to standard error.
void output_file_reserve_stdout(void);

// Removes what an earlier run left there. The new file still gets its mode.
void output_file_remove_old(const OutputFile *file);

// A descriptor for writing as the run goes, to the file emptied; or -1 with errno set.
int output_file_open(const OutputFile *file);

// New contents, which take a file's place only once they are whole.
typedef struct {
    FILE *stream;
    char *temporary; // NULL where there is no file to replace
} OutputDraft;

// Both return false with errno set. A draft that is not `whole`, or fails, leaves nothing behind.
bool output_file_begin(const OutputFile *file, OutputDraft *draft);
bool output_file_finish(const OutputFile *file, OutputDraft *draft, bool whole);
// The two in one.
bool output_file_replace(const OutputFile *file, Slice bytes);
