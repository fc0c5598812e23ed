// The table of flags, and the parser that reads a command line by it.
#pragma once

#include "base/error.h"
#include "cli/options.h"

// A command takes whole groups.
typedef enum {
    FLAGS_EVERY_COMMAND = 1 << 0,
    FLAGS_LOAD = 1 << 1,
    FLAGS_RUN = 1 << 2,
    FLAGS_TEXT = 1 << 3,
    FLAGS_REPORTS = 1 << 4,
    FLAGS_CHECK = 1 << 5,
    FLAGS_EXPLORER = 1 << 6,
} FlagGroup;

typedef unsigned FlagGroups;

// Each names the type of the member of Options that it sets.
typedef enum {
    FLAG_SWITCH,   // bool
    FLAG_TEXT,     // const char *
    FLAG_LIST,     // Arguments; may be given many times
    FLAG_NUMBER,   // size_t, from `min` to `max`
    FLAG_CHOICE,   // size_t: the place of the word among those of `value`, which | separates
    FLAG_DURATION, // Nanos
} FlagKind;

typedef struct {
    const char *name;  // without its dashes
    const char *value; // as help shows it; NULL for a switch
    const char *help;
    FlagGroup group;
    FlagKind kind;
    size_t offset; // in Options
    size_t min, max;
    char letter; // of the short form, or 0
} Flag;

extern const Flag flags[];
extern const size_t flag_count;

static inline bool flag_is_in(const Flag *flag, FlagGroups groups) {
    return (flag->group & (groups | FLAGS_EVERY_COMMAND)) != 0;
}

// Reads the arguments after the command's name, up to a NULL. Flags and operands may mix, and all
// that follows `--` is an operand.
bool flags_parse(char *const *arguments, FlagGroups groups, Options *options, Arena *arena,
                 Error *error);
