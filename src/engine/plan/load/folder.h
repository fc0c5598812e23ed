// The plans in a folder.
#pragma once

#include "plan/problem.h"
#include "value/yaml_node.h"

typedef struct {
    Slice path;        // as seen from the folder
    const char *fault; // set for a folder that cannot be read
} FolderEntry;

typedef struct {
    const FolderEntry *items;
    size_t count;
} FolderEntries;

// Locations are NUL-terminated.
bool folder_exists(Slice location);

// Any YAML file, and a JSON file that has steps as a plan does, or cannot be read.
bool folder_may_hold_plan(Slice location);

// Those files at any depth, in the order of their names' bytes, less hidden ones and those in
// node_modules. Notes each folder as an input.
FolderEntries folder_list(Slice location, InputLog *inputs, Arena *arena);

// Whether a document has tasks, or was meant to.
bool folder_is_plan(const YamlNode *root);

// The key `tasks` of any map, if what it holds has the look of a plan's tasks; else NULL.
const YamlPair *folder_find_tasks(const YamlNode *map);
