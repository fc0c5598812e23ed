#include "cli/completion/completion.h"
#include "cli/completion/offer.h"

// For a specification of _arguments, within single quotes.
static void write_escaped(Buffer *out, Slice text) {
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '\'')
            buffer_append_text(out, "'\\'");
        else if (strchr("[]:\\", text.data[i]))
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, text.data[i]);
    }
}

static void write_offer(Buffer *out, Offer offer) {
    buffer_append_byte(out, ':');
    write_escaped(out, offer.shown);
    if (offer.kind == OFFER_WORDS) {
        buffer_append_text(out, ":(");
        offer_write_words(out, offer);
        buffer_append_byte(out, ')');
    } else {
        buffer_append_text(out, offer.kind == OFFER_FILES ? ":_files" : ": ");
    }
}

static void start_specification(Buffer *out, const char *prefix) {
    buffer_format(out, " \\\n        '%s", prefix);
}

static void write_flag(Buffer *out, const Flag *flag, bool is_short) {
    start_specification(out, flag->kind == FLAG_LIST ? "*" : "");
    if (is_short)
        buffer_format(out, "-%c%s[", flag->letter, flag->value ? "+" : "");
    else
        buffer_format(out, "--%s%s[", flag->name, flag->value ? "=" : "");
    write_escaped(out, slice_of(flag->help));
    buffer_append_byte(out, ']');
    if (flag->value)
        write_offer(out, offer_for_value(flag));
    buffer_append_byte(out, '\'');
}

static void write_operand(Buffer *out, const char *place, Offer offer) {
    if (offer.shown.len == 0)
        return;
    start_specification(out, place);
    write_offer(out, offer);
    buffer_append_byte(out, '\'');
}

static void write_command(Buffer *out, const Command *command) {
    buffer_format(out, "%s)\n    _arguments -S", command->name);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++) {
        if (!flag_is_in(flag, command->flags))
            continue;
        write_flag(out, flag, false);
        if (flag->letter)
            write_flag(out, flag, true);
    }
    write_operand(out, "1", offer_for_first_operand(command));
    write_operand(out, "*", offer_for_later_operands(command));
    buffer_append_text(out, " ;;\n");
}

void completion_write_zsh(Buffer *out) {
    buffer_append_text(out, "#compdef vero\nif ((CURRENT == 2)); then\n"
                            "    local -a names=(\n");
    for (const Command *command = commands; command < commands + command_count; command++) {
        buffer_format(out, "        '%s:", command->name);
        write_escaped(out, slice_of(command->summary));
        buffer_append_text(out, "'\n");
    }
    buffer_append_text(out, "    )\n    [[ $PREFIX == -* ]] && names=(--help --version)\n"
                            "    _describe command names\n    return\nfi\n"
                            "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const Command *command = commands; command < commands + command_count; command++)
        write_command(out, command);
    buffer_append_text(out, "esac\n");
}
