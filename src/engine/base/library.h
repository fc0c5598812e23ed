// A shared library that is opened on first use, because linking it would slow every start-up.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

typedef struct {
    const char *name;
    size_t offset; // of its pointer in the table
} LibraryFunction;

typedef struct {
    const char *file, *package;
    void *table;                      // a struct of LIBRARY_POINTERs
    const LibraryFunction *functions; // ends with one that has no name
    void (*prepare)(void);            // runs once, before any other use; may be NULL
    atomic_bool is_open;
} Library;

#define LIBRARY_POINTER(name) __typeof__(name) *(name);
#define LIBRARY_FUNCTION(Table, name) {#name, offsetof(Table, name)},

// Fills the table, unless that is done. Any thread may call it.
bool library_open(Library *library, Arena *arena, Error *error);
