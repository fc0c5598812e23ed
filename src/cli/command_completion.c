// `vero completion`: each shell's script, made from the tables of commands and flags.
#include "cli/commands.h"
#include "cli/console.h"

// What a shell offers for a flag's value or an operand, read from the way that help shows it.
typedef enum { OFFER_NOTHING, OFFER_FILES, OFFER_WORDS } OfferKind;

typedef struct {
    OfferKind kind;
    Slice shown; // such as FILE, or dot|mermaid
} Offer;

static Offer read_offer(Slice shown) {
    static const char *const paths[] = {"FILE", "FOLDER", "LOG", "PLAN"};
    if (slice_contains(shown, SLICE("|")))
        return (Offer){OFFER_WORDS, shown};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (slice_contains(shown, slice_of(paths[i])))
            return (Offer){OFFER_FILES, shown};
    return (Offer){OFFER_NOTHING, shown};
}

static Offer offer_for_value(const Flag *flag) {
    return read_offer(slice_of(flag->value));
}

static Offer offer_for_first_operand(const Command *command) {
    Slice rest = slice_of(command->operands);
    return read_offer(slice_split(&rest, ' '));
}

static Offer offer_for_later_operands(const Command *command) {
    Slice rest = slice_of(command->operands);
    Slice first = slice_split(&rest, ' ');
    return read_offer(slice_contains(first, SLICE("...")) ? first : rest);
}

// The words of OFFER_WORDS, with spaces between them.
static void offer_write_words(Buffer *out, Offer offer) {
    for (size_t i = 0; i < offer.shown.len; i++) {
        if (offer.shown.data[i] == '|')
            buffer_append_byte(out, ' ');
        else
            buffer_append_byte(out, offer.shown.data[i]);
    }
}

// The script's cases match "COMMAND PREVIOUS_WORD WORD". Bash makes a word of the = in --a=b.
static const char bash_opening[] = "# Completions of vero for bash.\n"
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

static const char bash_closing[] =
    "    esac\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "}\n"
    "complete -F _vero vero\n";

static void bash_end_case(Buffer *out, Offer offer) {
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

static void bash_write_values(Buffer *out, const Command *command) {
    for (const Flag *flag = flags; flag < flags + flag_count; flag++) {
        if (!flag->value || !flag_is_in(flag, command->flags))
            continue;
        buffer_format(out, "    '%s --%s '*", command->name, flag->name);
        if (flag->letter)
            buffer_format(out, " | '%s -%c '*", command->name, flag->letter);
        bash_end_case(out, offer_for_value(flag));
    }
}

static void bash_write_command(Buffer *out, const Command *command) {
    bash_write_values(out, command);
    buffer_format(out, "    '%s '*' -'*) words='", command->name);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++)
        if (flag_is_in(flag, command->flags))
            buffer_format(out, " --%s", flag->name);
    buffer_format(out, "' ;;\n    '%s %s '*", command->name, command->name);
    bash_end_case(out, offer_for_first_operand(command));
    buffer_format(out, "    '%s '*", command->name);
    bash_end_case(out, offer_for_later_operands(command));
}

static void completion_write_bash(Buffer *out) {
    buffer_append_text(out, bash_opening);
    buffer_append_text(out, "    ' '*' -'*) words='--help --version' ;;\n    ' '*) words='");
    for (const Command *command = commands; command < commands + command_count; command++)
        buffer_format(out, " %s", command->name);
    buffer_append_text(out, "' ;;\n");
    for (const Command *command = commands; command < commands + command_count; command++)
        bash_write_command(out, command);
    buffer_append_text(out, bash_closing);
}

// For a specification of _arguments, within single quotes.
static void zsh_write_escaped(Buffer *out, Slice text) {
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '\'')
            buffer_append_text(out, "'\\'");
        else if (strchr("[]:\\", text.data[i]))
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, text.data[i]);
    }
}

static void zsh_write_offer(Buffer *out, Offer offer) {
    buffer_append_byte(out, ':');
    zsh_write_escaped(out, offer.shown);
    if (offer.kind == OFFER_WORDS) {
        buffer_append_text(out, ":(");
        offer_write_words(out, offer);
        buffer_append_byte(out, ')');
    } else {
        buffer_append_text(out, offer.kind == OFFER_FILES ? ":_files" : ": ");
    }
}

static void zsh_start_specification(Buffer *out, const char *prefix) {
    buffer_format(out, " \\\n        '%s", prefix);
}

static void zsh_write_flag(Buffer *out, const Flag *flag, bool is_short) {
    zsh_start_specification(out, flag->kind == FLAG_LIST ? "*" : "");
    if (is_short)
        buffer_format(out, "-%c%s[", flag->letter, flag->value ? "+" : "");
    else
        buffer_format(out, "--%s%s[", flag->name, flag->value ? "=" : "");
    zsh_write_escaped(out, slice_of(flag->help));
    buffer_append_byte(out, ']');
    if (flag->value)
        zsh_write_offer(out, offer_for_value(flag));
    buffer_append_byte(out, '\'');
}

static void zsh_write_operand(Buffer *out, const char *place, Offer offer) {
    if (offer.shown.len == 0)
        return;
    zsh_start_specification(out, place);
    zsh_write_offer(out, offer);
    buffer_append_byte(out, '\'');
}

static void zsh_write_command(Buffer *out, const Command *command) {
    buffer_format(out, "%s)\n    _arguments -S", command->name);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++) {
        if (!flag_is_in(flag, command->flags))
            continue;
        zsh_write_flag(out, flag, false);
        if (flag->letter)
            zsh_write_flag(out, flag, true);
    }
    zsh_write_operand(out, "1", offer_for_first_operand(command));
    zsh_write_operand(out, "*", offer_for_later_operands(command));
    buffer_append_text(out, " ;;\n");
}

static void completion_write_zsh(Buffer *out) {
    buffer_append_text(out, "#compdef vero\nif ((CURRENT == 2)); then\n"
                            "    local -a names=(\n");
    for (const Command *command = commands; command < commands + command_count; command++) {
        buffer_format(out, "        '%s:", command->name);
        zsh_write_escaped(out, slice_of(command->summary));
        buffer_append_text(out, "'\n");
    }
    buffer_append_text(out, "    )\n    [[ $PREFIX == -* ]] && names=(--help --version)\n"
                            "    _describe command names\n    return\nfi\n"
                            "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const Command *command = commands; command < commands + command_count; command++)
        zsh_write_command(out, command);
    buffer_append_text(out, "esac\n");
}

static const char fish_opening[] =
    "# Completions of vero for fish.\n"
    "function __vero_words_match\n"
    "    set -l words (commandline -opc) ''\n"
    "    string match --quiet -- $argv \"$words[2..]\"\n"
    "end\n"
    "complete -c vero -f\n"
    "complete -c vero -n '__vero_words_match \"\"' -l help -l version\n";

static void fish_end_with_description(Buffer *out, const char *text) {
    buffer_append_text(out, " -d '");
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\')
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, *text);
    }
    buffer_append_text(out, "'\n");
}

static void fish_write_offer(Buffer *out, Offer offer) {
    buffer_append_text(out, offer.kind == OFFER_FILES ? " -F" : " -f");
    if (offer.kind == OFFER_WORDS) {
        buffer_append_text(out, " -a '");
        offer_write_words(out, offer);
        buffer_append_byte(out, '\'');
    }
}

// `rest` is a pattern for the words between the command and the cursor.
static void fish_start_rule(Buffer *out, const Command *command, const char *rest) {
    buffer_format(out, "complete -c vero -n '__vero_words_match \"%s %s\"'", command->name, rest);
}

static void fish_write_flag(Buffer *out, const Command *command, const Flag *flag) {
    fish_start_rule(out, command, "*");
    buffer_format(out, " -l %s", flag->name);
    if (flag->letter)
        buffer_format(out, " -s %c", flag->letter);
    if (flag->value) {
        buffer_append_text(out, " -r");
        fish_write_offer(out, offer_for_value(flag));
    }
    fish_end_with_description(out, flag->help);
}

static void fish_write_operand(Buffer *out, const Command *command, const char *rest, Offer offer) {
    if (offer.kind == OFFER_NOTHING)
        return;
    fish_start_rule(out, command, rest);
    fish_write_offer(out, offer);
    buffer_append_byte(out, '\n');
}

static void completion_write_fish(Buffer *out) {
    buffer_append_text(out, fish_opening);
    for (const Command *command = commands; command < commands + command_count; command++) {
        buffer_format(out, "complete -c vero -n '__vero_words_match \"\"' -a %s", command->name);
        fish_end_with_description(out, command->summary);
        for (const Flag *flag = flags; flag < flags + flag_count; flag++)
            if (flag_is_in(flag, command->flags))
                fish_write_flag(out, command, flag);
        fish_write_operand(out, command, "", offer_for_first_operand(command));
        fish_write_operand(out, command, "* ", offer_for_later_operands(command));
    }
}

static const struct {
    const char *name;
    void (*write)(Buffer *out);
} shells[] = {
    {"bash", completion_write_bash},
    {"zsh", completion_write_zsh},
    {"fish", completion_write_fish},
};

int command_completion(Options *options) {
    const char *name = options->operands.items[0];
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        if (strcmp(name, shells[i].name) == 0)
            return console_print_made(shells[i].write);
    console_complain("there are completions for bash, zsh and fish, not for \"%s\"", name);
    return EXIT_USAGE;
}
