#include "cli/help.h"

enum { DESCRIPTION_COLUMN = 24 };

const HelpStatus help_statuses[] = {
    {"0", "Nothing failed or errored"},
    {"1", "A task failed or errored, or the run tested nothing"},
    {"2", "A usage or load error; nothing was sent"},
    {"3", "vero could not do its own part"},
    {"130, 143", "Interrupted by Ctrl-C or SIGTERM"},
    {NULL, NULL},
};

// Ends a row that began at `start`. A long left side puts the description on a line of its own.
static void describe(Buffer *out, size_t start, const char *description) {
    size_t width = out->len - start;
    if (width + 2 > DESCRIPTION_COLUMN) {
        buffer_append_byte(out, '\n');
        width = 0;
    }
    buffer_append_repeated(out, ' ', DESCRIPTION_COLUMN - width);
    buffer_format(out, "%s\n", description);
}

static void write_flags(Buffer *out, FlagGroups groups) {
    for (const Flag *flag = flags; flag < flags + flag_count; flag++) {
        if (!flag_is_in(flag, groups))
            continue;
        size_t start = out->len;
        buffer_append_text(out, "  ");
        if (flag->letter)
            buffer_format(out, "-%c, ", flag->letter);
        buffer_format(out, "--%s", flag->name);
        if (flag->value)
            buffer_format(out, " %s", flag->value);
        describe(out, start, flag->help);
    }
}

void help_write_overview(Buffer *out) {
    buffer_append_text(out, HELP_PURPOSE
                       "\n\nUsage: vero COMMAND [FLAG...]\n       vero --version\n\nCommands:\n");
    for (const Command *command = commands; command < commands + command_count; command++) {
        size_t start = out->len;
        buffer_format(out, "  %s %s", command->name, command->operands);
        describe(out, start, command->summary);
    }
    buffer_format(out, "\nFlags of %s (`vero COMMAND --help` lists another's):\n",
                  commands[0].name);
    write_flags(out, commands[0].flags);
    buffer_append_text(out, "\nExit status:\n");
    for (const HelpStatus *status = help_statuses; status->codes; status++) {
        size_t start = out->len;
        buffer_format(out, "  %s", status->codes);
        describe(out, start, status->meaning);
    }
}

void help_write_command(Buffer *out, const Command *command, Arena *arena) {
    buffer_format(out, "%s.\n\nUsage: %s\n\nFlags:\n", command->summary,
                  help_usage(command, arena));
    write_flags(out, command->flags);
}

const char *help_usage(const Command *command, Arena *arena) {
    return arena_format(arena, "vero %s%s%s%s", command->name, command->flags ? " [FLAG...]" : "",
                        command->operands[0] ? " " : "", command->operands)
        .data;
}
