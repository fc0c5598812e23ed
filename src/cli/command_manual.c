#include "cli/console.h"
#include "cli/help.h"

// A bare hyphen may be typeset as a character that no shell takes for one.
static void write_text(Buffer *out, const char *text) {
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
    write_text(out, text);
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

static void write_flag(Buffer *out, const Flag *flag) {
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

static void write_flags(Buffer *out) {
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
                write_flag(out, flag);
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
    write_flags(out);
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
