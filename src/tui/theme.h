// A theme: a look for each role, read from a YAML file.
#pragma once

#include "tui/look.h"
#include "tui/role.h"

typedef struct {
    Slice name;
    Look looks[ROLE_COUNT];
} Theme;

// Where themes are looked for, the user's folder first.
typedef struct {
    Slice folders[2];
} ThemeFolders;

// `name` is a theme's name or a path. A role that the file leaves out looks as in "default". The
// error names the file and the line.
bool theme_load(const ThemeFolders *folders, Slice name, Arena *arena, Theme *theme, Error *error);

// Whether a folder has a theme of that name.
bool theme_exists(const ThemeFolders *folders, Slice name, Arena *arena);

// The name that follows `name` in the alphabet, among all themes, going round at the end.
Slice theme_next_name(const ThemeFolders *folders, Slice name, Arena *arena);
