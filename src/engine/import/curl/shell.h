// Finds the curl commands of a shell script, without running anything.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "import/core/import_plan.h"

typedef struct {
    ImportNames words; // texts, after the word "curl"
    Slice input;       // what is piped to it; NULL data where that is not known
    Slice input_path;  // or the file that is
    ImportNotes notes;
    uint32_t line;
    Slice checker; // a program that checks its output, such as grep
} ShellCommand;

// Start with `(Shell){.plan = plan, .error = error}`.
typedef struct {
    ImportPlan *plan;
    Error *error;
    IMPORT_LIST(ShellCommand) commands;
    ImportNotes notes; // since the last command
    Table variables;
    Slice assigned; // the variable whose value is being read, if any

    Slice rest;
    const char *counted; // up to where `line` holds
    uint32_t line;
    unsigned depth;  // of substitutions and groups
    size_t expanded; // bytes that variables and files have given
    bool has_failed;

    unsigned blocks;        // open ones of `if`, `case` and loops
    unsigned conditions;    // other reasons why the command at hand may not run
    bool is_status_unknown; // of the last command
    bool has_left_out_curl;
} Shell;

// Reads POSIX shell with bash's $'…', or else cmd.exe where the text has its carets.
bool shell_read(Shell *shell, Slice text);

// The rest is for the readers of the two languages.

void shell_fail(Shell *shell, const char *message);
uint32_t shell_line(Shell *shell);
bool shell_is_conditional(const Shell *shell);
// Skips a `||` or `&&`, and tells whether what follows runs on a condition that a plan lacks. A
// plan's order stands in for the `&&` after a curl command.
bool shell_accept_condition(Shell *shell);
bool shell_is_at(const Shell *shell, const char *bytes);
// Skips the text if it is next.
bool shell_accept(Shell *shell, const char *text);
char shell_take(Shell *shell);
// The length of the variable's name that starts the text.
size_t shell_name_len(Slice text);
// Appends what an expansion gave, and fails once all of those are too much.
void shell_expand(Shell *shell, Buffer *out, Slice text);

// Appends what the escape at the start of `text` stands for, and returns what follows it.
Slice shell_escape_read(Buffer *out, Slice text);

// Takes NAME=VALUE. False if the word is no assignment.
bool shell_variable_assign(Shell *shell, Slice word);
// The text that stands for it. One that the script does not set is a secretRef of that name, unless
// `otherwise` has data. A value that may be several words or a flag is given as it is.
Slice shell_variable_read(Shell *shell, Slice name, Slice otherwise);
// Stands for what the importer cannot work out, and leaves a TODO that quotes it.
Slice shell_variable_unknown(Shell *shell, Slice source);

// Of a name in these two brackets at the start of the text, as documentation writes <id>; or 0.
size_t shell_variable_placeholder_len(Slice text, const char *brackets);
// The value that a run must be given in its place; the same one on each call.
Slice shell_variable_placeholder(ImportPlan *plan, Slice placeholder);

// Standard input or output. Where neither has data, it is not known.
typedef struct {
    Slice text, path;
    bool is_response; // it comes from curl, so what reads it only shows it
} ShellStream;

ShellStream shell_program_run(Shell *shell, const ShellCommand *command, ShellStream input);

// The stream's bytes, which are read now if they are a file's. NULL data where they are not known.
Slice shell_program_bytes(ImportPlan *plan, ShellStream stream);
