#include "cli/completion/completion.h"
#include "cli/completion/offer.h"

// The script's cases match "COMMAND PREVIOUS_WORD WORD". Bash makes a word of the = in --a=b.
static const char opening[] = "# Completions of vero for bash.\n"
                              "_vero() {\n"
                              "    local word=$2 before=$3 words=\n"
                              "    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then\n"
                              "        word=\n"
                              "    elif [[ $before == = ]]; then\n"
                              "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                              "    fi\n"
                              "    local command=${COMP_WORDS[1]}\n"
                              "    ((COMP_CWORD > 1)) || command=\n"
                              "    case \"$command $before $word\" in\n";

static const char closing[] = "    esac\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -F _vero vero\n";

static void end_case(Buffer *out, Offer offer) {
    buffer_append_text(out, ") ");
    if (offer.kind == OFFER_FILES)
        buffer_append_text(out, "compopt -o default ");
    if (offer.kind == OFFER_WORDS) {
        buffer_append_text(out, "words='");
        offer_write_words(out, offer);
        buffer_append_text(out, "' ");
    }
    buffer_append_text(out, ";;\n");
}

static void write_values(Buffer *out, const Command *command) {
    for (const Flag *flag = flags; flag < flags + flag_count; flag++) {
        if (!flag->value || !flag_is_in(flag, command->flags))
            continue;
        buffer_format(out, "    '%s --%s '*", command->name, flag->name);
        if (flag->letter)
            buffer_format(out, " | '%s -%c '*", command->name, flag->letter);
        end_case(out, offer_for_value(flag));
    }
}

static void write_command(Buffer *out, const Command *command) {
    write_values(out, command);
    buffer_format(out, "    '%s '*' -'*) words='", command->name);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (flag_is_in(flag, command->flags))
            buffer_format(out, " --%s", flag->name);
    buffer_format(out, "' ;;\n    '%s %s '*", command->name, command->name);
    end_case(out, offer_for_first_operand(command));
    buffer_format(out, "    '%s '*", command->name);
    end_case(out, offer_for_later_operands(command));
}

void completion_write_bash(Buffer *out) {
    buffer_append_text(out, opening);
    buffer_append_text(out, "    ' '*' -'*) words='--help --version' ;;\n    ' '*) words='");
    for (const Command *command = commands; command < commands + command_count; command++)
        buffer_format(out, " %s", command->name);
    buffer_append_text(out, "' ;;\n");
    for (const Command *command = commands; command < commands + command_count; command++)
        write_command(out, command);
    buffer_append_text(out, closing);
}
