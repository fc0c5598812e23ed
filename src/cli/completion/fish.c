#include "cli/completion/completion.h"
#include "cli/completion/offer.h"

static const char opening[] = "# Completions of vero for fish.\n"
                              "function __vero_words_match\n"
                              "    set -l words (commandline -opc) ''\n"
                              "    string match --quiet -- $argv \"$words[2..]\"\n"
                              "end\n"
                              "complete -c vero -f\n"
                              "complete -c vero -n '__vero_words_match \"\"' -l help -l version\n";

static void end_with_description(Buffer *out, const char *text) {
    buffer_append_text(out, " -d '");
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\')
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, *text);
    }
    buffer_append_text(out, "'\n");
}

static void write_offer(Buffer *out, Offer offer) {
    buffer_append_text(out, offer.kind == OFFER_FILES ? " -F" : " -f");
    if (offer.kind == OFFER_WORDS) {
        buffer_append_text(out, " -a '");
        offer_write_words(out, offer);
        buffer_append_byte(out, '\'');
    }
}

// `rest` is a pattern for the words between the command and the cursor.
static void start_rule(Buffer *out, const Command *command, const char *rest) {
    buffer_format(out, "complete -c vero -n '__vero_words_match \"%s %s\"'", command->name, rest);
}

static void write_flag(Buffer *out, const Command *command, const Flag *flag) {
    start_rule(out, command, "*");
    buffer_format(out, " -l %s", flag->name);
    if (flag->letter)
        buffer_format(out, " -s %c", flag->letter);
    if (flag->value) {
        buffer_append_text(out, " -r");
        write_offer(out, offer_for_value(flag));
    }
    end_with_description(out, flag->help);
}

static void write_operand(Buffer *out, const Command *command, const char *rest, Offer offer) {
    if (offer.kind == OFFER_NOTHING)
        return;
    start_rule(out, command, rest);
    write_offer(out, offer);
    buffer_append_byte(out, '\n');
}

void completion_write_fish(Buffer *out) {
    buffer_append_text(out, opening);
    for (const Command *command = commands; command < commands + command_count; command++) {
        buffer_format(out, "complete -c vero -n '__vero_words_match \"\"' -a %s", command->name);
        end_with_description(out, command->summary);
        for (const Flag *flag = flags; flag < flags + flag_count; flag++)
            if (flag_is_in(flag, command->flags))
                write_flag(out, command, flag);
        write_operand(out, command, "", offer_for_first_operand(command));
        write_operand(out, command, "* ", offer_for_later_operands(command));
    }
}
