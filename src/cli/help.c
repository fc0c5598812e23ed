#include "cli/help.h"

#include "cli/console.h"

enum { DESCRIPTION_COLUMN = 24 };

#define HELP_PURPOSE "vero runs YAML plans of HTTP requests and assertions as a dependency graph."

typedef struct {
    const char *codes, *meaning;
} HelpStatus;

static const HelpStatus help_statuses[] = {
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

// A bare hyphen may be typeset as a character that no shell takes for one.
static void write_roff(Buffer *out, const char *text) {
    for (; *text; text++) {
        if (*text == '-')
            buffer_append_text(out, "\\-");
        else if (*text == '\\')
            buffer_append_text(out, "\\e");
        else if (*text == '\'')
            buffer_append_text(out, "\\(aq");
        else
            buffer_append_byte(out, *text);
    }
}

// `start` is roff, such as a change of font, and keeps the text from reading as a request.
static void write_piece(Buffer *out, const char *start, const char *text) {
    buffer_append_text(out, start);
    write_roff(out, text);
}

static void write_commands(Buffer *out) {
    buffer_append_text(out, ".SH COMMANDS\n");
    for (const Command *command = commands; command < commands + command_count; command++) {
        write_piece(out, ".TP\n\\fBvero ", command->name);
        if (command->operands[0])
            write_piece(out, " \\fI", command->operands);
        write_piece(out, "\\fR\n\\&", command->summary);
        buffer_append_text(out, ".\n");
    }
}

static void write_manual_flag(Buffer *out, const Flag *flag) {
    buffer_append_text(out, ".TP\n");
    if (flag->letter)
        buffer_format(out, "\\fB\\-%c\\fR, ", flag->letter);
    write_piece(out, "\\fB\\-\\-", flag->name);
    if (flag->value)
        write_piece(out, " \\fI", flag->value);
    write_piece(out, "\\fR\n\\&", flag->help);
    buffer_append_text(out, flag->kind == FLAG_LIST ? ".\nMay be repeated.\n" : ".\n");
}

static void write_group_heading(Buffer *out, const Flag *member) {
    const char *before = ".SS Of ";
    for (const Command *command = commands; command < commands + command_count; command++) {
        if (command->flags & member->group) {
            write_piece(out, before, command->name);
            before = ", ";
        }
    }
    buffer_append_text(out, member->group == FLAGS_EVERY_COMMAND ? ".SS Of every command\n" : "\n");
}

static void write_manual_flags(Buffer *out) {
    buffer_append_text(out, ".SH OPTIONS\nFlags may stand before or after the operands.\n"
                            "All that follows\n.B \\-\\-\nis an operand.\n");
    FlagGroups written = 0;
    for (const Flag *first = flags; first < flags + flag_count; first++) {
        if (written & first->group)
            continue;
        written |= first->group;
        write_group_heading(out, first);
        for (const Flag *flag = first; flag < flags + flag_count; flag++)
            if (flag->group == first->group)
                write_manual_flag(out, flag);
    }
}

static void write_statuses(Buffer *out) {
    buffer_append_text(out, ".SH EXIT STATUS\n");
    for (const HelpStatus *status = help_statuses; status->codes; status++) {
        write_piece(out, ".TP\n.B ", status->codes);
        write_piece(out, "\n", status->meaning);
        buffer_append_byte(out, '\n');
    }
}

static void write_manual(Buffer *out) {
    buffer_append_text(out, ".TH VERO 1 " VERO_DATE " \"vero " VERO_VERSION "\"\n.nh\n.ad l\n"
                            ".SH NAME\nvero \\- test HTTP APIs\n"
                            ".SH SYNOPSIS\n\\fBvero\\fR \\fICOMMAND\\fR [\\fIFLAG\\fR...] "
                            "[\\fIOPERAND\\fR...]\n.br\n\\fBvero \\-\\-version\\fR\n"
                            ".SH DESCRIPTION\n" HELP_PURPOSE "\n"
                            "On a terminal it shows the run in an explorer, where\n.B ?\\&\n"
                            "lists the keys.\nAnywhere else it prints text.\n");
    write_commands(out);
    write_manual_flags(out);
    write_statuses(out);
    buffer_append_text(out, ".SH FILES\nThese are beside the\n.I bin\nfolder that holds vero.\n"
                            ".TP\n.I share/doc/vero\nThe reference for plans, expressions and "
                            "the rest.\n"
                            ".TP\n.I share/vero/examples\nA short plan for each feature.\n"
                            ".TP\n.I share/vero/themes\nThe themes of the explorer.\n");
}

int command_manual(Options *options) {
    (void)options;
    return console_print_made(write_manual);
}
